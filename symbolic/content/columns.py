"""The two kinds of column. Each has an entry for every node, or for every edge."""

from collections.abc import Sequence
from dataclasses import dataclass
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
    kind = getattr(getattr(values, "dtype", None), "kind", None)
    if kind == "M":
        moments = np.asarray(values, "datetime64[s]")
        return Numbers(np.where(np.isnat(moments), np.nan, moments.astype(float)), is_date=True)
    cells = _cells(values, count, name)
    is_declared_category = str(getattr(values, "dtype", "")) == "category"
    if is_declared_category or not all(cell is None or type(cell) in (int, float) for cell in cells):
        return as_categories(values, count, name)
    return Numbers(np.array(cells, float))


def as_categories(values: Any, count: int, name: str) -> Categories:
    if isinstance(values, Categories):
        return values
    cells = _cells(values, count, name)
    return Categories.of(
        ["" if cell is None else str(cell).lower() if type(cell) is bool else str(cell) for cell in cells]
    )


def _cells(values: Any, count: int, name: str) -> list[Any]:
    """Return Python's own values, with None for a missing one."""
    array = np.array(values, object) if isinstance(values, list | tuple) else as_array(values, name)
    if array.shape not in ((count,), (count, 1)):
        raise InputError(f"{name} has the shape {list(array.shape)}; supply {count:,} entries")
    cells = (cell.item() if isinstance(cell, np.generic) else cell for cell in array.ravel().tolist())
    return [None if is_missing(cell) else cell for cell in cells]
