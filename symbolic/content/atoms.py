"""Columns as atoms that a person can read: a category by its name, and a number by the ranges that it lies in."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from symbolic.content.columns import MISSING, Categories, Column, Numbers
from symbolic.core.arrays import owners_of, starts_of
from symbolic.terms import TermStore

MISSING_ATOM = "missing"
# Coarse ranges let near values vote for each other, and fine ones find a threshold.
_RANGES = (2, 8, 32)
_NODES_PER_RANGE = 5  # a finer cut is left out if its ranges would hold fewer
_FEWEST_DIGITS, _MOST_DIGITS = 3, 17  # of a bound; the most tell any two doubles apart
_DAY = 86_400  # seconds


def atoms_of(column: Column) -> list[Categories]:
    """Return each node's atoms, the coarsest first. A node has none at a level that would only repeat the last."""
    if isinstance(column, Categories):
        return [_with_missing_named(column)]
    values, places, counts = _distinct(column)
    finer = [count for count in _RANGES[1:] if count * _NODES_PER_RANGE <= len(column.values)]
    cuts = [_cut(counts, count) for count in (_RANGES[0], *finer)]
    cuts = [cut for cut in cuts[:-1] if cut.any()] + cuts[-1:]  # a range that holds every value says nothing
    levels, coarser_names = [], set()
    for cut, names in zip(cuts, _range_names(values, cuts, column.is_date), strict=True):
        is_new = np.array([name not in coarser_names for name in names], bool)
        codes = np.append(np.where(is_new[cut], cut, MISSING), MISSING)
        levels.append(Categories(codes[places].astype(np.int32), names))
        coarser_names.update(names)
    return [_with_missing_named(levels[0]), *levels[1:]]


def ranges_of(column: Numbers, count: int) -> Categories:
    """Cut the values into at most this many ranges, of about equally many entries."""
    values, places, counts = _distinct(column)
    cut = _cut(counts, count)
    [names] = _range_names(values, [cut], column.is_date)
    return Categories(np.append(cut, MISSING)[places].astype(np.int32), names)


def with_columns(terms: TermStore, columns: Mapping[str, Column]) -> TermStore:
    """Give each term a further argument for each column, such as `country(es)` or `views('0..950','120..380')`.

    A similarity over single symbols can't tell whose `true` is whose. So an atom that several columns have also stands
    beside them with its column's name, as `'partner=true'`.
    """
    if not columns:
        return terms
    numbers = {symbol: number for number, symbol in enumerate(terms.symbols)}
    heads: list[np.ndarray] = []
    spans: list[Any] = []

    def add_leaves(names: list[str | None], codes: np.ndarray) -> None:
        symbols = [MISSING if name is None else numbers.setdefault(name, len(numbers)) for name in names]
        heads.append(np.array([*symbols, MISSING], np.int32)[codes])
        spans.append(np.ones(len(terms), np.uint8))

    atoms = {name: atoms_of(column) for name, column in columns.items()}
    owners = Counter(atom for levels in atoms.values() for atom in {atom for level in levels for atom in level.names})
    for name, levels in atoms.items():
        heads.append(np.full(len(terms), numbers.setdefault(name, len(numbers)), np.int32))
        spans.append(1 + np.sum([level.codes != MISSING for level in levels], axis=0, dtype=np.uint8))
        for level in levels:
            add_leaves([*level.names], level.codes)
        for level in levels:
            if any(owners[atom] > 1 for atom in level.names):
                add_leaves([f"{name}={atom}" if owners[atom] > 1 else None for atom in level.names], level.codes)
    all_heads, all_spans = np.stack(heads, axis=1), np.stack(spans, axis=1)
    is_present = all_heads != MISSING
    return _with_arguments(terms, list(numbers), all_heads[is_present], all_spans[is_present], is_present.sum(axis=1))


def _with_arguments(
    terms: TermStore, symbols: list[str], heads: np.ndarray, spans: np.ndarray, added: np.ndarray
) -> TermStore:
    """Append to each term its share of `heads` and `spans`, which is `added` symbols long."""
    starts = starts_of(terms.sizes + added)
    is_own = np.zeros(starts[-1], bool)
    is_own[np.arange(len(terms.heads)) + (starts - terms.starts)[owners_of(terms.starts)]] = True
    all_heads, all_spans = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.uint16)
    all_heads[is_own], all_heads[~is_own] = terms.heads, heads
    all_spans[is_own], all_spans[~is_own] = terms.spans, spans
    all_spans[starts[:-1]] = np.diff(starts)
    return TermStore(symbols, all_heads, all_spans, starts)


def _with_missing_named(column: Categories) -> Categories:
    """That a value is missing often says something."""
    if (column.codes != MISSING).all():
        return column
    codes = np.where(column.codes == MISSING, np.int32(len(column.names)), column.codes)
    return Categories(codes, [*column.names, MISSING_ATOM])


def _distinct(column: Numbers) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the values in order, each entry's place among them or MISSING, and how often each occurs."""
    is_given, places = ~np.isnan(column.values), np.full(len(column.values), MISSING)
    values, places[is_given], counts = np.unique(column.values[is_given], return_inverse=True, return_counts=True)
    return values, places, counts


def _cut(counts: np.ndarray, ranges: int) -> np.ndarray:
    """Return the range of each distinct value. Going by rank makes a heavy tail harmless."""
    if len(counts) <= ranges:
        return np.arange(len(counts))
    middles = (counts.cumsum() - counts / 2) / counts.sum()
    return np.unique((middles * ranges).astype(int), return_inverse=True)[1]


def _range_names(values: np.ndarray, cuts: list[np.ndarray], is_date: bool) -> list[list[str]]:
    """Name each range by the least and the greatest value in it."""
    firsts = [np.flatnonzero(np.diff(cut, prepend=-1)) for cut in cuts]
    lasts = [np.flatnonzero(np.diff(cut, append=len(cut))) for cut in cuts]
    bounds = np.unique(np.concatenate([*firsts, *lasts]))
    spelled = dict(zip(bounds.tolist(), _spelled(values[bounds], is_date), strict=True))
    return [
        [spelled[low] if low == high else f"{spelled[low]}..{spelled[high]}" for low, high in zip(*ends, strict=True)]
        for ends in zip(firsts, lasts, strict=True)
    ]


def _spelled(values: np.ndarray, is_date: bool) -> list[str]:
    """Spell whole numbers in full, and others with as few digits as keep them apart."""
    if is_date:
        moments = values.astype("datetime64[s]")
        return np.datetime_as_string(moments, "s" if (values % _DAY).any() else "D").tolist()
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS + 1):
        names = [str(int(value)) if value.is_integer() else f"{value:.{digits}g}" for value in values.tolist()]
        if len(set(names)) == len(names):
            break
    return names
