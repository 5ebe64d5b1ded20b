"""The exact search over bags.

An inverted index spends nearly all its time on the few features that most terms have. Those are kept here as dense rows
of bytes, rounded up, which the processor adds many at a time; only the rare features are lists. The sum is an upper
bound on every score. The few terms whose bound could place them are then scored by the similarity's own kernel.
"""

from typing import NamedTuple

import numpy as np

from symbolic.core.kernels import lean_kernel
from symbolic.similarities.bag_kernels import JACCARD, SQUARE_ROOT, Bags, finish, score_lists
from symbolic.similarities.hashing import extend

_FUSED = 8  # dense rows added in one pass


class Index(NamedTuple):
    """The collection, padded to a whole number of tiles. A term's *place* is its position in `members`."""

    members: np.ndarray
    sizes: np.ndarray  # float32, of each place's bag
    dense_row: np.ndarray  # for each feature; -1 if it is rare
    dense: np.ndarray  # uint8 [rows, places], in units of the row's step
    steps: np.ndarray
    starts: np.ndarray  # the rare features' lists
    places: np.ndarray
    weights: np.ndarray


class Workspace(NamedTuple):
    bounds: np.ndarray  # float32, by place
    peaks: np.ndarray  # the greatest bound at each offset within a tile
    highest: np.ndarray  # the k + 1 highest peaks, and where they are
    highest_offsets: np.ndarray
    sums: np.ndarray  # uint16, by offset
    rows: np.ndarray  # the query's dense rows, and their factors
    factors: np.ndarray
    candidates: np.ndarray
    scores: np.ndarray
    limits: np.ndarray  # the start and end of the candidates
    table: np.ndarray
    table_weights: np.ndarray


def new_workspace(index: Index, k: int, tile: int, table_size: int) -> Workspace:
    places, rows = len(index.sizes), len(index.dense) + _FUSED
    return Workspace(
        bounds=np.empty(places, np.float32),
        peaks=np.empty(tile, np.float32),
        highest=np.empty(k + 1),
        highest_offsets=np.empty(k + 1, np.int64),
        sums=np.empty(tile, np.uint16),
        rows=np.zeros(rows, np.int64),
        factors=np.empty(rows, np.float32),
        candidates=np.empty(places, np.int64),
        scores=np.empty(places),
        limits=np.zeros(2, np.int64),
        table=np.empty(table_size, np.int64),
        table_weights=np.zeros(table_size, np.float32),
    )


@lean_kernel
def hash_bags(bags: Bags, hashes: np.ndarray) -> None:
    for term in range(len(hashes)):
        key = 0
        for at in range(bags.starts[term], bags.starts[term + 1]):
            key = extend(key, bags.keys[at])
            if len(bags.right):
                key = extend(key, np.float32(bags.right[at]).view(np.int32))
        hashes[term] = key


@lean_kernel
def offer(best: np.ndarray, best_scores: np.ndarray, term: int, score: float) -> None:
    """Keep a row of the best terms in order. A tie goes to the earlier term; the row starts as -1 at the threshold."""
    at = len(best)
    while at and (score > best_scores[at - 1] or (score == best_scores[at - 1] and term < best[at - 1])):
        at -= 1
        if at + 1 < len(best):
            best[at + 1], best_scores[at + 1] = best[at], best_scores[at]
    if at < len(best):
        best[at], best_scores[at] = term, score


@lean_kernel
def keep_best(queries: np.ndarray, others: np.ndarray, scores: np.ndarray, best: np.ndarray, top: np.ndarray) -> None:
    """Offer each query its row of `others`, but never itself."""
    for row in range(len(queries)):
        for at in range(others.shape[1]):
            if others[row, at] != queries[row]:
                offer(best[row], top[row], others[row, at], scores[row, at])


@lean_kernel
def _sum_rows(sums: np.ndarray, dense: np.ndarray, first: int, rows: np.ndarray, factors: np.ndarray) -> np.float32:
    """Sum eight rows in 16 bits, which have twice the lanes of floats, and return the unit. Factors are rounded up."""
    unit = factors[:_FUSED].sum() / (256 - _FUSED)
    r0, r1, r2, r3 = dense[rows[0], first:], dense[rows[1], first:], dense[rows[2], first:], dense[rows[3], first:]
    r4, r5, r6, r7 = dense[rows[4], first:], dense[rows[5], first:], dense[rows[6], first:], dense[rows[7], first:]
    f0, f1, f2, f3 = _up(factors[0], unit), _up(factors[1], unit), _up(factors[2], unit), _up(factors[3], unit)
    f4, f5, f6, f7 = _up(factors[4], unit), _up(factors[5], unit), _up(factors[6], unit), _up(factors[7], unit)
    for at in range(len(sums)):
        low = f0 * r0[at] + f1 * r1[at] + f2 * r2[at] + f3 * r3[at]
        high = f4 * r4[at] + f5 * r5[at] + f6 * r6[at] + f7 * r7[at]
        sums[at] = low + high
    return np.float32(unit)


@lean_kernel
def _up(factor: float, unit: float) -> np.uint16:
    return np.uint16(np.ceil(factor / unit))


@lean_kernel
def _finish_bounds(formula: int, bounds: np.ndarray, size: np.float32, sizes: np.ndarray) -> None:
    for at in range(len(bounds)):
        bounds[at] = finish(formula, bounds[at], size, sizes[at])


@lean_kernel
def _bound_tile(first: int, rows: int, size: np.float32, formula: int, index: Index, space: Workspace) -> None:
    bounds, sums = space.bounds[first : first + len(space.peaks)], space.sums
    for group in range(0, rows, _FUSED):
        unit = _sum_rows(sums, index.dense, first, space.rows[group:], space.factors[group:])
        for at in range(len(sums)):
            bounds[at] += unit * np.float32(sums[at])
    if formula == JACCARD:  # a constant formula lets the loop use vector instructions
        _finish_bounds(JACCARD, bounds, size, index.sizes[first:])
    elif formula == SQUARE_ROOT:
        _finish_bounds(SQUARE_ROOT, bounds, size, index.sizes[first:])
    bits, peak_bits = bounds.view(np.int32), space.peaks.view(np.int32)  # ordered as the floats are, and quicker
    for at in range(len(bits)):
        peak_bits[at] = max(peak_bits[at], bits[at])


@lean_kernel
def _bound_scores(query: int, bags: Bags, columns: np.ndarray, formula: int, index: Index, space: Workspace) -> None:
    bounds, rows = space.bounds, 0
    bounds[:] = 0
    space.peaks[:] = 0
    for at in range(bags.starts[query], bags.starts[query + 1]):
        feature, weight = columns[at], bags.left[at] if len(bags.left) else np.float32(1)
        row = index.dense_row[feature]
        if row >= 0:
            space.rows[rows], space.factors[rows] = row, weight * index.steps[row]
            rows += 1
        else:
            for post in range(np.uint64(index.starts[feature]), np.uint64(index.starts[feature + 1])):
                bounds[index.places[post]] += weight * index.weights[post]
    space.factors[rows : rows + _FUSED] = 0
    for first in range(0, len(bounds), len(space.peaks)):
        _bound_tile(first, rows, np.float32(bags.starts[query + 1] - bags.starts[query]), formula, index, space)


@lean_kernel
def search(
    queries: np.ndarray,
    bags: Bags,
    columns: np.ndarray,
    formula: int,
    index: Index,
    space: Workspace,
    best: np.ndarray,
    top: np.ndarray,
) -> None:
    """Fill each query's row of `best` and `top`, as `offer` does."""
    bounds, peaks, highest = space.bounds, space.peaks, space.highest
    for row in range(len(queries)):
        query, threshold = queries[row], top[row, 0]
        _bound_scores(query, bags, columns, formula, index, space)
        rounding = 1 - (bags.starts[query + 1] - bags.starts[query] + 32) * 2.0**-21  # of single-precision sums

        # The highest peaks, one of which may be the query's own, give k candidates and so a score to beat.
        # A second round takes whatever else could beat it.
        highest[:], space.highest_offsets[:] = threshold, -1
        for offset in range(len(peaks)):
            if peaks[offset] > highest[-1]:
                offer(space.highest_offsets, highest, offset, peaks[offset])
        floor, ceiling = highest[-1] * rounding, np.inf
        while floor < ceiling:
            count = 0
            for offset in range(len(peaks)):
                for place in range(offset, len(index.members) if peaks[offset] > floor else 0, len(peaks)):
                    if floor < bounds[place] <= ceiling and index.members[place] != query:
                        space.candidates[count] = index.members[place]
                        count += 1
            space.limits[1] = count
            asker = queries[row : row + 1]
            score_lists(
                asker, space.limits, space.candidates, bags, formula, space.table, space.table_weights, space.scores
            )
            for at in range(count):
                offer(best[row], top[row], space.candidates[at], space.scores[at])
            floor, ceiling = top[row, -1] * rounding, floor
