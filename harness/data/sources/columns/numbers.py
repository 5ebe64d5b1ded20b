"""Numbers as programs and spreadsheets write them."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.sources.columns.spellings import PROBE_ROWS, quick_cast
from harness.data.sources.tables import TableFile
from symbolic.core.errors import InputError

DECIMAL_MARKS = {"point": ".", "comma": ","}
_THOUSANDS = {"point": ", '’", "comma": ". '’"}
_CURRENCIES = "$€£¥₹"
_WITHOUT_WORDS = r"(?i)^([^\pL:/]|e|inf|inity)+$"  # spares names and times the slow reading
_EITHER_MARK = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # 1.234 is a thousand times more in Berlin
_SIGNS = ((r"^\((.*)\)$", r"-\1"), (r"^([^-]+)-$", r"-\1"), ("^[−–]", "-"))  # accountants', SAP's and typographers'


def read_numbers(cells: pa.ChunkedArray, name: str, table: TableFile, decimal: str | None) -> np.ndarray:
    """Return float64 values, with NaN for a null and for what is no number.

    The decimal mark is `decimal`, or else the one under which more cells are numbers.
    """
    # Spreadsheets separate with semicolons where the comma is the decimal mark.
    points_may_group = decimal == "comma" or (decimal is None and table.separator == ";")
    if not (points_may_group and _all_fit_either_mark(cells)):
        with suppress(pa.ArrowInvalid):
            return quick_cast(cells, pa.float64()).to_numpy()

    encoded = cells.dictionary_encode().combine_chunks()
    likely = np.flatnonzero(pc.match_substring_regex(encoded.dictionary, _WITHOUT_WORDS))
    spelled, scale = _bare(encoded.dictionary.take(likely))
    readings = {mark: _with_mark(spelled, mark) for mark in ([decimal] if decimal else DECIMAL_MARKS)}
    best, *others = sorted(readings.values(), key=lambda values: np.isnan(values).sum())
    if others and table.separator != "," and not np.isnan(best).all():
        differing = np.flatnonzero(np.abs(best - others[0]) > 0)
        if len(differing) and np.isnan(best).sum() == np.isnan(others[0]).sum():
            raise InputError(
                f"{table.path}: in the column {name!r}, {spelled[differing[0]].as_py()!r} may have a decimal mark or "
                "a thousands separator. Set data.decimal=point or data.decimal=comma"
            )
    values = np.full(len(encoded.dictionary) + 1, np.nan)  # the last is for the nulls
    values[likely] = best * scale
    return values[encoded.indices.fill_null(-1).to_numpy()]


def _all_fit_either_mark(cells: pa.ChunkedArray) -> bool:
    pointed = cells.filter(pc.match_substring(cells, "."))
    grouped = (pc.all(pc.match_substring_regex(some, _EITHER_MARK)).as_py() for some in (pointed[:PROBE_ROWS], pointed))
    return all(grouped)


def _bare(cells: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Return the cells without their currency or per cent sign, and with a plain minus, and the factor of each."""
    scale = np.ones(len(cells))
    if not pc.any(pc.match_substring_regex(cells, r"[^-+0-9.,eE]|-$")).as_py():
        return cells, scale
    cells = pc.utf8_normalize(cells, "NFKC")
    scale[pc.ends_with(cells, "%").to_numpy(zero_copy_only=False)] = 0.01
    # A second currency isn't removed, so that its amounts are pointed out.
    currency = next((sign for sign in _CURRENCIES if pc.any(pc.match_substring(cells, sign)).as_py()), "$")
    for pattern, replacement in ((f" *[{currency}] *| *%$", ""), *_SIGNS, ("∞", "inf")):
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells, scale


def _with_mark(cells: pa.Array, decimal: str) -> np.ndarray:
    mark, thousands = DECIMAL_MARKS[decimal], _THOUSANDS[decimal]
    whole = rf"\d+|[1-9]\d{{0,2}}([{thousands}]\d{{3}})+"
    if decimal == "point":
        whole += r"|[1-9]\d?(,\d\d)+,\d{3}"  # India's 12,34,567
    number = rf"(?i)^[-+]?((({whole})([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?|inf|infinity)$"
    fits = pc.match_substring_regex(cells, number)
    plain = cells.filter(fits)
    for separator in thousands:
        plain = pc.replace_substring(plain, separator, "")
    values = np.full(len(cells), np.nan)
    values[fits.to_numpy(zero_copy_only=False)] = pc.replace_substring(plain, mark, ".").cast(pa.float64())
    return values
