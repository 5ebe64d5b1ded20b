"""The two kinds of column. Each has an entry for every node, or for every edge."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np

from symbolic.core.errors import InputError
from symbolic.core.validation import as_array, is_missing

MISSING = -1


@dataclass(frozen=True)
class Numbers:
    values: np.ndarray  # float64, NaN where missing
    is_date: bool = False  # then the values are seconds since 1970


@dataclass(frozen=True)
class Categories:
    """Booleans are the categories `false` and `true`."""

    codes: np.ndarray  # int32 indices into `names`, or MISSING
    names: list[str]

    @staticmethod
    def of(cells: Sequence[str]) -> "Categories":
        """An empty cell is a missing one."""
        names = sorted(set(cells) - {""})
        numbers = {name: number for number, name in enumerate(names)} | {"": MISSING}
        return Categories(np.fromiter(map(numbers.__getitem__, cells), np.int32, len(cells)), names)

    def take(self, positions: np.ndarray) -> "Categories":
        return Categories(self.codes[positions], self.names)


Column = Numbers | Categories


def as_column(values: Any, count: int, name: str) -> Column:
    """Read a list, an array or a pandas column: numbers and dates as Numbers, and anything else as Categories."""
    if isinstance(values, Numbers | Categories):
        return values
    cells = _cells(values, count, name)
    given = [cell for cell in cells if cell is not None]
    if str(getattr(values, "dtype", "")) == "category" or all(isinstance(cell, str | bool) for cell in given):
        return as_categories(values, count, name)
    try:
        numbers = np.array([np.nan if cell is None else _as_number(cell) for cell in cells])
    except TypeError as stray:
        fix = "supply only numbers, only dates or only strings, with None for a gap"
        raise InputError(f"{name} holds {stray}; {fix}") from None
    return Numbers(numbers, is_date=isinstance(given[0], date))


def _as_number(cell: Any) -> float:
    """Times are in seconds, and in UTC unless they have a zone."""
    if isinstance(cell, int | float | Decimal):
        return float(cell)
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    if isinstance(cell, datetime):
        return (cell if cell.tzinfo else cell.replace(tzinfo=UTC)).timestamp()
    if isinstance(cell, date):
        return datetime.combine(cell, time(), UTC).timestamp()
    raise TypeError(repr(cell)[:40])


def as_categories(values: Any, count: int, name: str) -> Categories:
    if isinstance(values, Categories):
        return values
    cells = _cells(values, count, name)
    return Categories.of(
        ["" if cell is None else str(cell).lower() if type(cell) is bool else str(cell) for cell in cells]
    )


def _cells(values: Any, count: int, name: str) -> list[Any]:
    """Return Python's own values, with None for a missing one. Like NaN, a missing time equals nothing."""
    array = np.array(values, object) if isinstance(values, list | tuple) else as_array(values, name)
    if array.shape not in ((count,), (count, 1)):
        raise InputError(f"{name} has the shape {list(array.shape)}; supply {count:,} entries")
    if array.dtype.kind in "mM":  # Python's own times go down to microseconds
        array = array.astype(f"{array.dtype.kind}8[us]")
    cells = (cell.item() if isinstance(cell, np.generic) else cell for cell in array.ravel().tolist())
    return [None if is_missing(cell) or cell != cell else cell for cell in cells]
