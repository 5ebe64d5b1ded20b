"""The exact search over bags.

An inverted index spends nearly all its time on the few features that most terms have. Those are kept here as dense rows
of bytes, rounded up, which the processor adds many at a time; only the rare features are lists. The sum is an upper
bound on every score. The few terms whose bound could place them are then scored by the similarity's own kernel.
"""

from typing import NamedTuple

import numba
import numpy as np

from symbolic.kernels import lean_kernel
from symbolic.similarities.bag_kernels import Bags, finish, score_lists
from symbolic.similarities.hashing import extend

_FUSED = 4  # dense rows added in one pass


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
    rows: np.ndarray  # the query's dense rows, and their factors
    factors: np.ndarray
    candidates: np.ndarray
    scores: np.ndarray
    limits: np.ndarray  # the start and end of the candidates
    table: np.ndarray
    table_weights: np.ndarray


def new_workspace(index: Index, tile: int, table_size: int) -> Workspace:
    places, rows = len(index.sizes), len(index.dense) + _FUSED
    return Workspace(
        bounds=np.empty(places, np.float32),
        peaks=np.empty(tile, np.float32),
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


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True, _nrt=False)  # bounds need no exact rounding
def _bound_tile(first: int, rows: int, size: np.float32, formula: int, index: Index, space: Workspace) -> None:
    peaks = space.peaks
    bounds, sizes = space.bounds[first:], index.sizes[first:]
    for group in range(0, rows, _FUSED):
        chosen, factors = space.rows[group:], space.factors[group:]
        a, b = index.dense[chosen[0], first:], index.dense[chosen[1], first:]
        c, d = index.dense[chosen[2], first:], index.dense[chosen[3], first:]
        p, q, r, s = factors[0], factors[1], factors[2], factors[3]
        for at in range(len(peaks)):
            bounds[at] += p * np.float32(a[at]) + q * np.float32(b[at]) + r * np.float32(c[at]) + s * np.float32(d[at])
    for at in range(len(peaks)):
        bound = bounds[at] = finish(formula, bounds[at], size, sizes[at])
        peaks[at] = bound if bound > peaks[at] else peaks[at]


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
    bounds, peaks = space.bounds, space.peaks
    for row in range(len(queries)):
        query, threshold = queries[row], top[row, 0]
        _bound_scores(query, bags, columns, formula, index, space)
        rounding = 1 - (bags.starts[query + 1] - bags.starts[query] + 32) * 2.0**-21  # of single-precision sums

        # The k-th highest peak guesses the k-th score. A second round takes whatever the true one still admits.
        for offset in range(len(peaks)):
            if peaks[offset] > top[row, -1]:
                offer(best[row], top[row], offset, peaks[offset])
        floor, ceiling = top[row, -1] * rounding, np.inf
        best[row], top[row] = -1, threshold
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
