"""The ways in which programs and people spell one value, or none."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# What can only mean "missing": from NumPy and pandas, database dumps, and spreadsheets in several languages.
NO_VALUE = (
    *("", "NaN", "-NaN", "<NA>", "\\N", "<null>", "(null)", "#N/A", "#NA", "#VALUE!", "#REF!", "#DIV/0!"),
    *("#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!", "#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#N/D"),
    *("#VALEUR!", "#NOM?", "#¡VALOR!", "#¡REF!", "#¡DIV/0!", "Err:502", "Err:504"),
)
# What usually does, though NA is also Namibia, and `none` an answer.
MAYBE_NO_VALUE = (
    *(
        "NA",
        "NaT",
        "N/A",
        "N.A.",
        "null",
        "none",
        "nil",
        "unknown",
        "unk",
        "missing",
        "undefined",
        "unlabeled",
        "unlabelled",
    ),
    *("not available", "no label", "(blank)", "?", "??", "???", "-", "--", "–", "—"),
)
NO_NUMBER = (*NO_VALUE, *MAYBE_NO_VALUE, ".")  # among numbers there is no doubt; SAS and Stata write a point
PROBE_ROWS = 100  # enough to rule out most readings of a column, at no cost
_BOOLEANS = {
    **dict.fromkeys(["true", "t", "yes", "y", "on", "1", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "vero"], True),
    **dict.fromkeys(["false", "f", "no", "n", "off", "0", "falsch", "nein", "faux", "non", "falso"], False),
}
_FLOAT = re.compile(r"[-+]?(0|[1-9][0-9]*)(\.[0-9]*|,0{1,2})?([eE][-+]?[0-9]{1,2})?")


def usual_spelling(cell: str) -> str:
    """Return text in NFC, and a whole number without a point, as pandas and NumPy add one. 007 stays as it is."""
    if _FLOAT.fullmatch(cell) and (number := Decimal(cell.replace(",", "."))) == number.to_integral_value():
        return f"{number.to_integral_value():f}" if number else "0"
    return unicodedata.normalize("NFC", cell)


def one_spelling_each(cells: Iterable[str]) -> dict[str, str]:
    """Map each cell to the shortest of those that spell its value. So 1.0 stays, unless there is also a 1."""
    shortest: dict[str, str] = {}
    return {
        cell: shortest.setdefault(usual_spelling(cell), unicodedata.normalize("NFC", cell))
        for cell in sorted(cells, key=lambda cell: (len(cell), cell))
    }


def as_boolean(cell: str) -> bool | None:
    return _BOOLEANS.get(usual_spelling(cell).lower())


def in_any_case(marks: Iterable[str]) -> set[str]:
    """Return the marks as they are, and in lower case, capitals and title case. Nan alone is a name."""
    return {spelling for mark in marks for spelling in (mark, mark.lower(), mark.upper(), mark.title())} - {"Nan"}


def without(cells: pa.ChunkedArray, marks: Iterable[str]) -> pa.ChunkedArray:
    """Return the cells with a null for each of the marks."""
    marked = pc.is_in(cells, pa.array(in_any_case(marks), cells.type))
    return pc.if_else(marked, None, cells) if pc.any(marked).as_py() else cells


def quick_cast(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """Arrow is slow to fail, so try a few cells first."""
    cells[:PROBE_ROWS].cast(kind)
    return cells.cast(kind)


def distinct(cells: pa.ChunkedArray) -> tuple[list[str], np.ndarray]:
    """Return the distinct cells, with a null as an empty one, and each row's place among them."""
    encoded = cells.fill_null("").dictionary_encode().combine_chunks()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
