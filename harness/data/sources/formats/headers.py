"""The header of a delimited file. No dialect is sniffed: the separator is what cuts a row into the expected names."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from harness.data.sources.tables import TITLE_ROWS, plain_name

SEPARATORS = ("\t", ",", ";", "|")
SPACES = " "  # as a separator, any run of spaces and tabs
_MAX_HEADER_BYTES = 4_000_000  # the names of some 400,000 columns


class Header(NamedTuple):
    names: list[str]
    separator: str
    end: int  # where the rows start, in bytes


def first_line(content: bytes) -> str:
    line = re.search(rb"\S[^\n]{0,10000}", content)
    return line[0].decode(errors="replace").strip() if line else ""


def find_header(content: bytes, keys: Sequence[str]) -> Header | None:
    """Return the first row that has all the keys. Spaces come last, as a title or a comment may have those words."""
    headers = [row for separator in SEPARATORS for row in _top_rows(content, separator) if set(keys) <= set(row.names)]
    spaced = (row for row in _top_rows(content, SPACES) if set(keys) <= set(row.names) and row.names[0][:1] not in "#%")
    return min(headers, key=lambda header: header.end) if headers else next(spaced, None)


def _top_rows(content: bytes, separator: str) -> Iterator[Header]:
    file = io.BytesIO(content[:_MAX_HEADER_BYTES])
    lines = (line.decode(errors="replace") for line in file)
    with suppress(csv.Error):  # a cell too long for a header
        for cells in islice(split_lines(lines, separator), TITLE_ROWS):
            yield Header([plain_name(cell) for cell in cells], separator, file.tell())


def split_lines(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    if separator == SPACES:
        lines = (" ".join(line.split()) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)
