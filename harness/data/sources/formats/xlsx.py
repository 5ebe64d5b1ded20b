"""Excel workbooks. openpyxl parses them with defusedxml, which refuses XML entities."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import openpyxl
from defusedxml import DefusedXmlException

from harness.data.sources.tables import TITLE_ROWS, TableFile, listed, no_header, plain_name
from harness.data.sources.unpack import checked_archive, read_bytes
from symbolic.core.errors import InputError, first_line
from symbolic.core.limits import require_within_limit

_MAX_ROWS = 1_048_576  # Excel's own limit
_CELL_BYTES = 8  # what even an empty cell takes in a list
_FORMULA_WITHOUT_VALUE = re.compile(rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_xlsx(path: Path, keys: Sequence[str]) -> TableFile:
    content = io.BytesIO(read_bytes(path))
    with checked_archive(path, content) as archive:
        for name in archive.namelist():
            if "worksheets/" in name and (cell := _FORMULA_WITHOUT_VALUE.search(archive.read(name))):
                raise InputError(
                    f"{path}: the formula in {cell[1].decode()} has no saved value. Open it in a spreadsheet, and save"
                )
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no values
            book = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
            return _read_book(path, book.worksheets, keys)
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part happens to raise
        if isinstance(error.__cause__ or error, DefusedXmlException):
            raise InputError(f"{path} declares XML entities, which are never expanded; save it again") from None
        raise InputError(f"cannot read {path} as an Excel workbook: {first_line(error)}") from None


def _read_book(path: Path, sheets: list[Any], keys: Sequence[str]) -> TableFile:
    """Read the sheet that has the header, or of several, the one that is named like the file."""
    tops = {sheet: list(islice(_rows(path, sheet), TITLE_ROWS)) for sheet in sheets}
    filled = [sheet for sheet in sheets if tops[sheet]]
    if not filled:
        return TableFile(path, [], [])
    fitting = [sheet for sheet in filled if any(_is_header(row, keys) for row in tops[sheet])]
    if not fitting:
        raise no_header(path, keys, ", ".join(tops[filled[0]][0]))
    stem = plain_name(path.name.partition(".")[0])
    chosen, *rivals = [sheet for sheet in fitting if plain_name(sheet.title) == stem] or fitting
    if rivals:
        raise InputError(
            f"{path} has such a table on both {chosen.title!r} and {rivals[0].title!r}; "
            f"join them, or name the sheet to read {stem!r}"
        )
    rows = _rows(path, chosen)
    header = next(row for row in rows if _is_header(row, keys))
    columns = list(zip_longest(header, *rows, fillvalue=""))
    table = TableFile.of(path, [column[0] for column in columns], [column[1:] for column in columns])
    others = [sheet.title for sheet in filled if sheet is not chosen]
    return replace(table, notes=[f"Other sheets of {path.name} are left out: {listed(others)}."] * bool(others))


def _is_header(row: list[str], keys: Sequence[str]) -> bool:
    return set(keys) <= set(map(plain_name, row))


def _rows(path: Path, sheet: Any) -> Iterator[list[str]]:
    """Yield the rows that hold something. Far-flung cells and shared strings can fill more than the archive does."""
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
    characters = width = count = 0
    for number, cells in enumerate(sheet.iter_rows()):
        if number >= _MAX_ROWS:
            raise InputError(f"{path} has more rows than a sheet can hold")
        count, width = count + bool(cells), max(width, len(cells))
        row = ["" if cell.value is None else _text(cell) for cell in cells]
        characters += sum(map(len, row))
        require_within_limit(path, characters + count * width * _CELL_BYTES)
        if any(row):
            yield row


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and set(cell.number_format) == {"0"}:  # as a sheet shows 007
        return str(value).zfill(len(cell.number_format))
    return str(value).replace("_x000D_", "")  # Excel's escape for the first half of a Windows line end
