"""Parquet, a column at a time. Its dictionaries and runs can unpack to far more than its footer says."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from harness.data.sources.tables import TableFile, plain_name, trimmed
from harness.data.sources.unpack import read_bytes
from symbolic.core.errors import InputError
from symbolic.core.limits import ALWAYS_UNPACKED_BYTES, require_within_limit

_CELL_BYTES = 4  # what even an empty cell takes in Arrow
_BATCH_ROWS = 65_536  # Arrow's default
_UNNAMED_INDEX = "__index_level_0__"


def read_parquet(path: Path, keys: Sequence[str]) -> TableFile:
    content = pa.py_buffer(read_bytes(path))
    footer = pq.read_metadata(pa.BufferReader(content))
    leaves = [footer.schema.column(place) for place in range(footer.num_columns)]
    flat = [place for place, leaf in enumerate(leaves) if not leaf.max_repetition_level]
    groups = [footer.row_group(group) for group in range(footer.num_row_groups)]
    rows = max(footer.num_rows, sum(group.num_rows for group in groups))
    require_within_limit(path, sum(group.column(place).total_uncompressed_size for group in groups for place in flat))
    size = rows * sum(max(leaves[place].length, _CELL_BYTES) for place in flat)
    require_within_limit(path, size)

    columns: dict[str, pa.ChunkedArray] = {}
    for place in flat:
        pieces = []
        for piece in _pieces(content, footer, place):
            size += _text_bytes(piece)
            require_within_limit(path, size)
            pieces.append(piece)
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):  # images aren't text
            columns[leaves[place].path] = _as_text(pieces)
    nested = [leaf.path.partition(".list.")[0] for leaf in leaves if leaf.path not in columns]
    columns |= _range_index(path, footer, rows, columns)
    if _UNNAMED_INDEX in columns:
        index = columns.pop(_UNNAMED_INDEX)
        if keys[0] not in map(plain_name, columns):
            columns.setdefault(_name_for_index(path, index, keys[0]), index)
    names = [plain_name(name) for name in columns]
    return TableFile(path, names, list(columns.values()), nested=list(dict.fromkeys(map(plain_name, nested))))


def _pieces(content: pa.Buffer, footer: pq.FileMetaData, place: int) -> Iterator[pa.Array]:
    """Yield a column in pieces that are safe to hold, with repeated text still in its dictionary."""
    chunks = [footer.row_group(group).column(place) for group in range(footer.num_row_groups)]
    encodings = {encoding for chunk in chunks for encoding in chunk.encodings}
    batch_rows = _BATCH_ROWS
    if "DELTA_BYTE_ARRAY" in encodings:  # each cell may repeat all of the one before
        largest = max(chunk.total_uncompressed_size for chunk in chunks)
        batch_rows = int(np.clip(ALWAYS_UNPACKED_BYTES // max(largest, 1), 1, _BATCH_ROWS))
    has_dictionary = bool(encodings & {"PLAIN_DICTIONARY", "RLE_DICTIONARY"})
    file = pq.ParquetFile(pa.BufferReader(content), metadata=footer, read_dictionary=[place] * has_dictionary)
    for group in range(footer.num_row_groups):
        for batch in file.reader.iter_batches(batch_rows, [group], column_indices=[place], use_threads=False):
            piece = batch.column(0)
            while pa.types.is_struct(piece.type):
                (piece,) = piece.flatten()
            yield piece


def _text_bytes(piece: pa.Array) -> int:
    if pa.types.is_dictionary(piece.type):
        with suppress(pa.ArrowNotImplementedError):  # a dictionary of numbers
            return pc.sum(pc.binary_length(piece.dictionary).take(piece.indices)).as_py() or 0
    return 0 if pa.types.is_primitive(piece.type) else piece.nbytes


def _as_text(pieces: list[pa.Array]) -> pa.ChunkedArray:
    column = pa.chunked_array(pieces) if pieces else pa.chunked_array([], pa.string())
    if pa.types.is_floating(column.type):  # pandas stores integers with a gap among them as floats, and NaN
        column = pc.if_else(pc.is_nan(column), None, column)
        if pc.all(pc.equal(pc.floor(column), column)).as_py():
            with suppress(pa.ArrowInvalid):
                column = column.cast(pa.int64())
    text = column.cast(pa.string())
    text.validate(full=True)
    return trimmed(text)


def _range_index(
    path: Path, footer: pq.FileMetaData, rows: int, columns: dict[str, pa.ChunkedArray]
) -> dict[str, pa.ChunkedArray]:
    """pandas writes an index of evenly spaced integers as a note in the footer, and not as a column."""
    try:
        for index in (footer.schema.to_arrow_schema().pandas_metadata or {}).get("index_columns", []):
            if isinstance(index, dict) and len(range(index["start"], index["stop"], index["step"])) == rows:
                name = _UNNAMED_INDEX if index["name"] is None else str(index["name"])
                if columns and name not in columns:
                    numbers = np.arange(index["start"], index["stop"], index["step"])
                    return {name: pa.chunked_array([numbers]).cast(pa.string())}
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
        raise InputError(f"cannot read {path}: pandas' note on its index is damaged") from None
    return {}


def _name_for_index(path: Path, index: pa.ChunkedArray, key: str) -> str:
    """An index of names can only be the ids. One of integers may be mere row numbers."""
    if key != "id":
        return "index"
    if pc.all(pc.utf8_is_digit(index)).as_py():
        raise InputError(
            f"{path} has no column 'id'. If pandas' index holds the ids, set data.columns.id=index; "
            "otherwise name their column there"
        )
    return key
