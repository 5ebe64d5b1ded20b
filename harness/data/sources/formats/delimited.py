"""The rows of a delimited file, which Arrow cuts into cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from harness.data.sources.formats.headers import SPACES, Header, find_header, first_line
from harness.data.sources.formats.quotes import standard_quotes, unquoted
from harness.data.sources.tables import TableFile, no_header, trimmed
from symbolic.core.errors import InputError

MAX_ROW_BYTES = 16_000_000  # Arrow needs a block to hold a row, and this holds a long book


@dataclass(frozen=True)
class Rows:
    """What is below a header. It waits in a temporary file, so that text and cells are never in memory together."""

    path: Path
    header: Header
    text: IO[bytes]
    first_row: int
    quotes: bool  # whether any cell is in quotes
    stray_quotes: bool  # then all quotes are plain text
    comment: re.Pattern[bytes] | None
    notes: Sequence[str] = ()


def find_rows(path: Path, content: bytes, keys: Sequence[str]) -> Rows:
    header = find_header(content, keys)
    if header is None:
        raise no_header(path, keys, first_line(content))
    return rows_below(path, content, header)


def rows_below(path: Path, content: bytes, header: Header, comment: re.Pattern[bytes] | None = None) -> Rows:
    body = memoryview(content)[header.end :]
    if header.separator == SPACES:
        body = memoryview(_single_spaced(bytes(body)))
    has_quotes = content.find(b'"', header.end) >= 0
    standard = standard_quotes(body, header.separator) if has_quotes else body
    text = NamedTemporaryFile()  # noqa: SIM115 - `read_rows` closes it
    text.writelines([b"\n", body if standard is None else standard, b"\n"])  # Arrow refuses a file without a line
    text.flush()
    first_row = content.count(b"\n", 0, header.end) + 1
    return Rows(path, header, text, first_row, has_quotes and standard is not None, standard is None, comment)


def read_rows(rows: Rows) -> TableFile:
    """A row of the wrong length is refused, unless it is a comment or empty."""
    with rows.text:
        cells = _parse(rows)
        if rows.quotes and rows.header.separator == "\t":
            _refuse_swallowed_rows(rows, cells)
    if rows.stray_quotes:
        cells = [unquoted(column) for column in cells]
    return TableFile(rows.path, rows.header.names, cells, separator=rows.header.separator, notes=rows.notes)


def _single_spaced(content: bytes) -> bytes:
    content = content.replace(b"\t", b" ")
    while b"  " in content:
        content = content.replace(b"  ", b" ")
    return content.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")


def _parse(rows: Rows) -> list[pa.ChunkedArray]:
    places, separator = [str(place) for place in range(len(rows.header.names))], rows.header.separator
    broken: list[pyarrow.csv.InvalidRow] = []

    def judge(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(f" \t{separator}") or (rows.comment and rows.comment.match(row.text.encode())):
            return "skip"
        broken.append(row)
        return "error"

    try:
        cells = pyarrow.csv.read_csv(
            rows.text.name,
            pyarrow.csv.ReadOptions(column_names=places, block_size=MAX_ROW_BYTES, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char='"' if rows.quotes else False,
                newlines_in_values=rows.quotes,
                invalid_row_handler=judge,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string()), check_utf8=False),
        ).columns
    except pa.ArrowInvalid:
        if broken:
            raise _wrong_length(rows, broken[0]) from None
        raise InputError(f"{rows.path} has a row of more than {MAX_ROW_BYTES:,} bytes") from None
    for place, column in enumerate(cells):  # in place, so that a large table is never held twice
        cells[place] = trimmed(column)
    return cells


def _wrong_length(rows: Rows, row: pyarrow.csv.InvalidRow) -> InputError:
    rows.text.seek(0)
    text = rows.text.read()
    line = rows.first_row + text.count(b"\n", 0, max(text.find(f"\n{row.text}\n".encode()), 0))
    return InputError(
        f"{rows.path}, row {line}: the table has {row.expected_columns} columns, and {row.text[:80]!r} has "
        f"{row.actual_columns}. Quote any text that holds the separator or a line break"
        + (", close every quote, and double a quote inside quotes" if rows.stray_quotes else "")
    )


def _refuse_swallowed_rows(rows: Rows, cells: list[pa.ChunkedArray]) -> None:
    """In a TSV without quoting, a text that opens with " and a later one that ends with it look like one cell."""
    spanning = (column.filter(pc.match_substring(column, "\n")) for column in cells)
    example = next((column[0].as_py() for column in spanning if len(column)), None)
    if example is None:
        return
    try:
        _parse(replace(rows, quotes=False))
    except InputError:
        return
    raise InputError(
        f"{rows.path} is ambiguous: the quote that opens {example[:40]!r} may be part of that text, "
        "or may enclose the next lines. Save it as CSV, JSON Lines or Parquet"
    )
