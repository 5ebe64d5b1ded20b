"""Which kind of column the cells make: numbers, dates, booleans or categories."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.sources.columns.dates import read_dates
from harness.data.sources.columns.numbers import read_numbers
from harness.data.sources.columns.spellings import (
    NO_NUMBER,
    NO_VALUE,
    PROBE_ROWS,
    as_boolean,
    distinct,
    one_spelling_each,
    without,
)
from harness.data.sources.config import DataConfig
from harness.data.sources.tables import TableFile, listed, plain_name
from symbolic.content.columns import MISSING, Categories, Column, Numbers
from symbolic.core.errors import InputError

_VALUES_PER_STRAY = 10  # beside this many distinct numbers, a word such as `private` is stray however often it comes


def read_features(nodes: TableFile, data: DataConfig) -> tuple[dict[str, Column], list[str]]:
    """Return the columns of `data.columns.features`, and the account's sentences on them.

    Each column of numbers is dropped from `nodes` once it is read, as its text takes up to three times its memory.
    """
    names = list(dict.fromkeys(map(plain_name, data.columns.features)))
    categories = set(map(plain_name, data.columns.categories))
    if unnamed := sorted(categories - set(names)):
        raise InputError(f"data.columns.categories has {unnamed[0]!r}, so data.columns.features needs it too")
    features: dict[str, Column] = {}
    kinds: dict[str, list[str]] = {}
    infinite = []
    for name in names:
        column = read_categories(nodes[name]) if name in categories else read_column(nodes, name, data)
        if isinstance(column, Numbers) and (endless := np.isinf(column.values)).any():
            column = Numbers(np.where(endless, np.nan, column.values))
            infinite.append(f"{name} ({endless.sum():,})")
        missing = int((np.isnan(column.values) if isinstance(column, Numbers) else column.codes == MISSING).sum())
        is_empty = missing == len(nodes[name])
        if isinstance(column, Numbers):
            nodes.drop(name)
        if is_empty:
            kinds.setdefault("left out as empty", []).append(name)
        else:
            features[name] = column
            kinds.setdefault(_kind(column), []).append(f"{name} ({missing:,} missing)" if missing else name)
    said = "; ".join(f"{listed(members)} {kind}" for kind, members in kinds.items())
    sentences = [f"Features: {said}."] * bool(kinds)
    return features, sentences + [f"Infinite values count as missing: {listed(infinite)}."] * bool(infinite)


def _kind(column: Column) -> str:
    if isinstance(column, Numbers):
        return "as dates" if column.is_date else "as numbers"
    return "as true or false" if column.names == ["false", "true"] else "as categories"


def read_column(table: TableFile, name: str, data: DataConfig) -> Column:
    cells = without(table[name], NO_NUMBER)
    if (booleans := read_booleans(cells)) is not None:
        return booleans
    values = read_numbers(cells, name, table, data.decimal)
    if _has_leading_zeros(cells, values):
        return read_categories(table[name])
    if _is_mostly(values, cells, "numbers", name, table):
        return Numbers(values)
    values = read_dates(cells, name, table, data.day_first)
    if _is_mostly(values, cells, "dates", name, table):
        return Numbers(values, is_date=True)
    return read_categories(table[name])


def read_booleans(cells: pa.ChunkedArray) -> Categories | None:
    """Return None unless each cell is a boolean, null or empty."""
    if any(cell and as_boolean(cell) is None for cell in cells[:PROBE_ROWS].to_pylist()):
        return None
    spelled, places = distinct(cells)
    if any(cell and as_boolean(cell) is None for cell in spelled):
        return None
    return Categories(
        np.array([as_boolean(cell) if cell else MISSING for cell in spelled], np.int32)[places], ["false", "true"]
    )


def read_categories(cells: pa.ChunkedArray) -> Categories:
    spelled, places = distinct(without(cells, NO_VALUE))
    usual = one_spelling_each(spelled)
    return Categories.of([usual[cell] for cell in spelled]).take(places)


def _has_leading_zeros(cells: pa.ChunkedArray, values: np.ndarray) -> bool:
    """Tell codes such as 007 from numbers such as 0.07."""
    suspects = np.flatnonzero(pc.starts_with(cells, "0").fill_null(False).to_numpy() & (values >= 1))
    return bool(len(suspects)) and bool(pc.any(pc.utf8_is_digit(cells.take(suspects))).as_py())


def _is_mostly(values: np.ndarray, cells: pa.ChunkedArray, kind: str, name: str, table: TableFile) -> bool:
    """Return whether the cells were all read. If only most were, the others are mistakes or the column is of codes."""
    read, filled = int((~np.isnan(values)).sum()), len(cells) - cells.null_count
    if read in (0, filled):
        return read == filled
    strays = np.flatnonzero(np.isnan(values) & cells.is_valid().to_numpy())
    if read >= len(strays) or len(np.unique(values)) > _VALUES_PER_STRAY * len(cells.take(strays).unique()):
        raise InputError(
            f"{table.path}: the column {name!r} holds {kind}, but row {strays[0] + 1} below the header has "
            f"{cells[strays[0]].as_py()[:60]!r} ({len(strays):,} such in all). Correct or empty those cells, "
            f"or set data.columns.categories=[{name}] to read each value as a category"
        )
    return False


@dataclass(frozen=True, eq=False)
class OtherColumns(Mapping[str, np.ndarray]):
    """The columns that `split.by` may name, each read on demand: as numbers if it can be, or else as text."""

    table: TableFile
    data: DataConfig

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self.table.names:
            raise KeyError(name)
        with suppress(InputError):
            if isinstance(column := read_column(self.table, name, self.data), Numbers):
                return column.values
        return self.table[name].to_numpy()

    def __iter__(self) -> Iterator[str]:
        return iter(self.table.names)

    def __len__(self) -> int:
        return len(self.table.names)
