"""The two kinds of column. Each has an entry for every node, or for every edge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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
