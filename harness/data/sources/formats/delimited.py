"""CSV and its kin. No dialect is sniffed: the separator is the one that cuts the header into the expected names."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from harness.data.sources.formats.quotes import standard_quotes, unquoted
from harness.data.sources.tables import TITLE_ROWS, TableFile, no_header, plain_name, trimmed
from symbolic.core.errors import InputError

SEPARATORS = ("\t", ",", ";", "|")
SPACES = " "  # as a separator, any run of spaces and tabs
MAX_ROW_BYTES = 16_000_000  # Arrow needs a block to hold a row, and this holds a long book
_MAX_HEADER_BYTES = 1_000_000  # the names of some 100,000 columns


class Header(NamedTuple):
    names: list[str]
    separator: str
    end: int  # where the rows start, in bytes


def read_delimited(path: Path, content: bytes, keys: Sequence[str]) -> TableFile:
    header = find_header(content, keys)
    if header is None:
        raise no_header(path, keys, first_line(content))
    return read_rows(path, content, header)


def first_line(content: bytes) -> str:
    line = re.search(rb"\S[^\n]{0,10000}", content)
    return line[0].decode(errors="replace").strip() if line else ""


def find_header(content: bytes, keys: Sequence[str]) -> Header | None:
    """Return the first row that has all the keys. Spaces come last, as a title or a comment may have those words."""
    headers = [row for separator in SEPARATORS for row in top_rows(content, separator) if set(keys) <= set(row.names)]
    spaced = (row for row in top_rows(content, SPACES) if set(keys) <= set(row.names) and row.names[0][:1] not in "#%")
    return min(headers, key=lambda header: header.end) if headers else next(spaced, None)


def top_rows(content: bytes, separator: str) -> Iterator[Header]:
    file = io.BytesIO(content[:_MAX_HEADER_BYTES])
    lines = (line.decode(errors="replace") for line in file)
    with suppress(csv.Error):  # a cell too long for a header
        for cells in islice(split_lines(lines, separator), TITLE_ROWS):
            yield Header([plain_name(cell) for cell in cells], separator, file.tell())


def split_lines(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    if separator == SPACES:
        lines = (" ".join(line.split()) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def read_rows(path: Path, content: bytes, header: Header, comment: re.Pattern[bytes] | None = None) -> TableFile:
    """Read what is below the header. A row of the wrong length is refused, unless it is a comment or empty."""
    first_row = content.count(b"\n", 0, header.end) + 1
    body = memoryview(content)[header.end :]
    if header.separator == SPACES:
        body = memoryview(_single_spaced(bytes(body)))
    quoted = standard_quotes(body, header.separator) if b'"' in content else body
    if quoted is None:
        cells = [unquoted(column) for column in _parse(path, body, header, first_row, comment, quotes=False)]
    else:
        cells = _parse(path, quoted, header, first_row, comment, quotes=True)
        if header.separator == "\t" and b'"' in content:
            _refuse_swallowed_rows(path, body, header, cells)
    return TableFile(path, header.names, cells, separator=header.separator)


def _single_spaced(content: bytes) -> bytes:
    content = content.replace(b"\t", b" ")
    while b"  " in content:
        content = content.replace(b"  ", b" ")
    return content.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")


def _parse(
    path: Path, body: memoryview, header: Header, first_row: int, comment: re.Pattern[bytes] | None, quotes: bool
) -> list[pa.ChunkedArray]:
    places = [str(place) for place in range(len(header.names))]
    if not re.search(rb"\S", body):
        return [pa.chunked_array([], pa.string()) for _ in places]
    broken: list[pyarrow.csv.InvalidRow] = []

    def judge(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(f" \t{header.separator}") or (comment and comment.match(row.text.encode())):
            return "skip"
        broken.append(row)
        return "error"

    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=places, block_size=MAX_ROW_BYTES, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=header.separator,
                quote_char=quotes and '"',
                newlines_in_values=quotes,
                invalid_row_handler=judge,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string()), check_utf8=False),
        ).columns
    except pa.ArrowInvalid:
        if not broken:
            raise InputError(f"{path} has a row of more than {MAX_ROW_BYTES:,} bytes") from None
        raise _wrong_length(path, bytes(body), broken[0], first_row, quotes) from None
    for place, column in enumerate(cells):  # in place, so that a large table is never held twice
        cells[place] = trimmed(column)
    return cells


def _wrong_length(path: Path, body: bytes, row: pyarrow.csv.InvalidRow, first_row: int, quotes: bool) -> InputError:
    line = first_row + body.count(b"\n", 0, (b"\n" + body + b"\n").find(f"\n{row.text}\n".encode()))
    message = (
        f"{path}, row {line}: {row.actual_columns} cells where the table has {row.expected_columns}, "
        f"in {row.text[:80]!r}. Quote any text that holds the separator or a line break"
    )
    if not quotes:
        message += ", close every quote, and double a quote inside quotes"
    return InputError(message)


def _refuse_swallowed_rows(path: Path, body: memoryview, header: Header, cells: list[pa.ChunkedArray]) -> None:
    """In a TSV without quoting, a text that opens with " and a later one that ends with it look like one cell."""
    spanning = pa.chunked_array(
        [chunk for column in cells for chunk in column.filter(pc.match_substring(column, "\n")).chunks], pa.string()
    )
    if not len(spanning):
        return
    try:
        _parse(path, body, header, first_row=1, comment=None, quotes=False)
    except InputError:
        return
    raise InputError(
        f"{path} is ambiguous: the quote that opens {spanning[0].as_py()[:40]!r} may be part of that text, "
        "or may enclose the next lines. Save it as CSV, JSON Lines or Parquet"
    )
