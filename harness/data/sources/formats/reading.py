"""From a file's name to its reader, and the tidying that every format needs."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.sources.formats.delimited import find_rows, read_rows
from harness.data.sources.formats.edge_lists import find_edge_rows
from harness.data.sources.formats.encodings import is_code_page, read_utf8
from harness.data.sources.formats.json_records import read_json
from harness.data.sources.formats.parquet import read_parquet
from harness.data.sources.tables import TableFile, listed, plain_name
from harness.data.sources.unpack import DAMAGE
from symbolic.core.errors import InputError

TABLE_NAME = re.compile(
    r"(.+?)\.(csv|tsv|tab|txt|edgelist|jsonl|ndjson|json|parquet|pq|xlsx)(\.(gz|bz2|xz|zst|zip))?", re.I
)


def read_table(
    path: Path,
    keys: Sequence[str],
    encoding: str | None = None,
    like: TableFile | None = None,
    ids: pa.ChunkedArray | None = None,
) -> TableFile:
    """Read a file whose name matches TABLE_NAME. `keys` are the columns that mark its header.

    A table of edges is given the table of nodes as `like`, and its `ids`, which tell an edge from a header.
    """
    try:
        table = _read(path, [plain_name(key) for key in keys], encoding, like, ids)
    except (*DAMAGE, pa.ArrowException) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    if not table.cells:
        return TableFile.of(path, keys, [[]] * len(keys))
    return _without_repeated_headers(_without_empty_rows(table))


def _read(
    path: Path, keys: list[str], encoding: str | None, like: TableFile | None, ids: pa.ChunkedArray | None
) -> TableFile:
    parts = TABLE_NAME.fullmatch(path.name)
    kind = parts[2].lower() if parts else "csv"
    if kind in ("parquet", "pq"):
        return read_parquet(path, keys)
    if kind == "xlsx":
        from harness.data.sources.formats.xlsx import read_xlsx  # openpyxl is slow to import

        return read_xlsx(path, keys)
    content, found = read_utf8(path, encoding, like.encoding if like else None)
    if not content or content.isspace():
        return TableFile(path, [], [])
    if "json" in kind:
        table = read_json(path, content.decode())
    else:
        rows = find_rows(path, content, keys) if ids is None else find_edge_rows(path, content, keys, ids)
        del content  # before its cells take as much again
        table = read_rows(rows)
    guessed = not encoding and is_code_page(found)
    notes = [f"{path.name} is read as {found}, which is a guess; data.encoding names another."] * guessed
    return replace(table, encoding=found, notes=[*table.notes, *notes])


def _without_empty_rows(table: TableFile) -> TableFile:
    filled = np.zeros(len(table.cells[0]), bool)
    for cells in table.cells:
        filled |= pc.not_equal(cells, "").to_numpy()
        if filled.all():
            return table
    return _with_rows(table, filled)


def _without_repeated_headers(table: TableFile) -> TableFile:
    """Files that were joined with `cat` keep a header each."""
    names = pa.array(table.names)
    rows = np.arange(len(table.cells[0]))
    for cells in table.cells:
        candidates = cells if len(rows) == len(cells) else cells.take(rows)
        rows = rows[pc.is_in(pc.utf8_lower(candidates), names).to_numpy()]
        if not len(rows):
            return table
    kept = np.ones(len(table.cells[0]), bool)
    for row in rows:
        header = [plain_name(cells[row].as_py()) for cells in table.cells]
        kept[row] = header != table.names
        if kept[row] and sorted(header) == sorted(table.names):
            raise InputError(
                f"{table.path}: row {row + 1} below the header is another header, in another order "
                f"({listed(header)}). Give all the joined files one order of columns"
            )
    if kept.all():
        return table
    note = f"Rows of {table.path.name} that repeat its header are skipped ({(~kept).sum():,})."
    return replace(_with_rows(table, kept), notes=[*table.notes, note])


def _with_rows(table: TableFile, kept: np.ndarray) -> TableFile:
    for place, cells in enumerate(table.cells):  # in place, so that a large table is never held twice
        table.cells[place] = cells.filter(kept)
    return table
