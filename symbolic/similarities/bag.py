"""Similarities that compare two terms by the features they have in common."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from symbolic.core.arrays import longest_list, narrowed, owners_of, starts_of
from symbolic.core.kernels import in_parallel
from symbolic.similarities import bag_kernels
from symbolic.similarities.bag_kernels import Bags, Postings
from symbolic.similarities.base import Scorer, Similarity
from symbolic.similarities.hashing import table_size

if TYPE_CHECKING:
    from scipy.sparse import csr_array

UNWEIGHTED = np.empty(0, np.float32)
_BATCH_SYMBOLS = 1 << 16  # keeps a batch's occurrences in the processor's cache


class Occurrences(NamedTuple):
    """Each term's features with their repeats. Without weights, the repeats don't count."""

    starts: np.ndarray
    keys: np.ndarray
    weights: np.ndarray = UNWEIGHTED


class BagSimilarity(Similarity):
    """A subclass says what a term's features are, what one is called, and which formula gives the score."""

    formula: ClassVar[int]

    @abstractmethod
    def occurrences(self, nodes: np.ndarray) -> Occurrences: ...

    @abstractmethod
    def name_keys(self, node: int, keys: list[int]) -> list[str]:
        """Name some features of this term."""

    def bags(self, nodes: np.ndarray) -> Bags:
        """Return the bags of these terms. Only the terms asked for are read, so one query costs little."""
        sizes = self.terms.sizes[nodes]
        if sizes.sum() <= _BATCH_SYMBOLS:
            return self._tally(nodes)
        batches = np.split(nodes, np.flatnonzero(np.diff(sizes.cumsum() // _BATCH_SYMBOLS)) + 1)
        pieces = in_parallel(lambda first, last: list(map(self._tally, batches[first:last])), len(batches), grain=4)
        starts, *values = zip(*(bags for piece in pieces for bags in piece), strict=True)
        return Bags(starts_of(np.concatenate(list(map(np.diff, starts)))), *map(np.concatenate, values))

    def _tally(self, nodes: np.ndarray) -> Bags:
        starts, keys, weights = self.occurrences(nodes)
        size = table_size(longest_list(starts))
        bags = Bags(np.zeros_like(starts), np.empty(starts[-1], np.int64), *np.zeros((2, len(weights)), np.float32))
        bag_kernels.tally(starts, keys, weights, np.empty(size, np.int64), np.empty(size, np.int64), bags)
        return Bags(bags.starts, *(values[: bags.starts[-1]] for values in bags[1:]))

    def _score_lists(self, queries: np.ndarray, starts: np.ndarray, others: np.ndarray) -> np.ndarray:
        needed = np.zeros(len(self.terms), bool)
        needed[queries[starts[1:] > starts[:-1]]] = needed[others] = True
        bags, places = self.bags(needed.nonzero()[0]), needed.cumsum() - 1
        queries, others = places[queries], places[others]
        scores, size = np.empty(len(others)), table_size(longest_list(bags.starts))

        def score(first: int, last: int) -> None:
            table, weights = np.empty(size, np.int64), np.zeros(size, np.float32)
            bag_kernels.score_lists(
                queries[first:last], starts[first:], others, bags, self.formula, table, weights, scores
            )

        in_parallel(score, len(queries), grain=512)
        return scores

    def against(self, others: np.ndarray) -> Scorer:
        postings = _invert(self.bags(others))

        def score(queries: np.ndarray) -> np.ndarray:
            scores = np.zeros((len(queries), len(others)))
            bag_kernels.score_postings(self.bags(queries), postings, self.formula, scores)
            return scores

        return score

    def shared(self, a: int, b: int) -> list[str]:
        (_, middle, _), keys, left, right = self.bags(np.array([a, b]))
        _, ours, theirs = np.intersect1d(keys[:middle], keys[middle:], return_indices=True)
        weights = left[ours] * right[middle + theirs] if len(left) else np.ones(len(ours))
        return self.name_keys(a, keys[ours[np.lexsort((ours, -weights))]].tolist())

    def vectors(self) -> csr_array:
        """Return a row for each term and a column for each feature."""
        return as_matrix(self.bags(np.arange(len(self.terms))))


def as_matrix(bags: Bags) -> csr_array:
    """Return the bags' `right` weights in the order of their keys, with a column for each distinct key."""
    from scipy.sparse import csr_array

    columns, width = bag_kernels.number_keys(bags.keys)
    weights = bags.right if len(bags.right) else np.ones(len(columns), np.float32)
    return csr_array((weights, columns, narrowed(bags.starts)), shape=(len(bags.starts) - 1, width))


def _invert(bags: Bags) -> Postings:
    table, slots = np.zeros(table_size(len(bags.keys)), np.int64), np.empty(len(bags.keys), np.int64)
    bag_kernels.place_keys(bags.keys, table, slots)
    order = np.argsort(slots, kind="stable")
    owners = owners_of(bags.starts)[order].astype(np.uint32)
    right = bags.right[order] if len(bags.right) else UNWEIGHTED
    return Postings(table, starts_of(np.bincount(slots, minlength=len(table))), owners, right, np.diff(bags.starts))
