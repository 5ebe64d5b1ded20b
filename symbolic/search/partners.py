"""Which nodes each node would like an edge from, by the similarity of their terms."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from symbolic.core.arrays import owners_of
from symbolic.core.errors import InputError
from symbolic.method import UNKNOWN
from symbolic.search.nearest import Search
from symbolic.similarities import make_similarity
from symbolic.terms import ROOT, TermStore

_PAIRS_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Picks:
    """Edges from partners to the nodes that picked them: all first choices, then all second ones, and so on."""

    edges: np.ndarray
    ranks: np.ndarray

    @classmethod
    def of(cls, parts: Iterable[np.ndarray]) -> "Picks":
        """Each part has three rows: the partners, the nodes, and the ranks from 0."""
        table = np.hstack([np.empty((3, 0), np.int64), *parts])
        table = table[:, np.argsort(table[2], kind="stable")]
        return cls(table[:2], table[2])

    def best(self, k: int) -> np.ndarray:
        return self.edges[:, : np.searchsorted(self.ranks, k)]


def members_of(groups: np.ndarray) -> list[np.ndarray]:
    """List the nodes of each group but UNKNOWN."""
    return [np.flatnonzero(groups == group) for group in np.unique(groups[groups != UNKNOWN])]


class Partners:
    """A node without content neither picks nor is picked, though all such nodes have the same term."""

    def __init__(self, terms: TermStore, sim: str, **options: int) -> None:
        self._is_root = np.array([symbol == ROOT for symbol in terms.symbols], bool)
        self._has_content = (terms.sizes > 1) | ~self._is_root[terms.heads[terms.starts[:-1]]]
        if not self._has_content.any():
            raise InputError("no node has any content to add edges by; supply terms, text, columns or a bag of words")
        self._terms, self._sim, self._options = terms, sim, options
        self._nodes = np.arange(len(terms))

    def within(self, classes: np.ndarray, k: int) -> Picks:
        """Each node picks the `k` most similar nodes of its own class."""
        return self._pick([(members, members) for members in members_of(classes)], k)

    def peers(self, labels: np.ndarray, k: int) -> Picks:
        """Each node picks the `k` most similar known nodes of every label."""
        return self._pick([(self._nodes, members) for members in members_of(labels)], k)

    def mutual(self, links: sparse.csr_array, k: int) -> np.ndarray:
        """Return the pairs, both ways round, that need no label to vouch for them.

        They share more than the root, and each is among the other's `k` most similar. Unless both are first choices,
        the symmetric `links` must agree too: the two are at most two steps apart.
        """
        count, picks = len(self._nodes), self._pick([(self._nodes, self._nodes)], k)
        partners, nodes = picks.edges
        _, here, back = np.intersect1d(partners * count + nodes, nodes * count + partners, True, return_indices=True)
        pairs, are_first = picks.edges[:, here], picks.ranks[here] + picks.ranks[back] == 0
        pairs = pairs[:, are_first | _overlap(links + sparse.eye_array(count, dtype=links.dtype), pairs)]
        heads = self._terms.heads
        return pairs[:, _overlap(sparse.csr_array((~self._is_root[heads], heads, self._terms.starts)), pairs)]

    def _pick(self, groups: list[tuple[np.ndarray, np.ndarray]], k: int) -> Picks:
        search = Search(make_similarity(self._sim, self._terms, **self._options))  # too large to keep
        parts = []
        for group in groups:
            nodes, others = (side[self._has_content[side]] for side in group)
            found = search.nearest(nodes, others, k)
            rows = owners_of(found.indptr)
            parts.append(np.stack([found.indices, nodes[rows], np.arange(found.nnz) - found.indptr[rows]]))
        return Picks.of(parts)


def _overlap(matrix: sparse.csr_array, pairs: np.ndarray) -> np.ndarray:
    """Tell which pairs of rows have a column in common."""
    batches = np.array_split(pairs, 1 + pairs.shape[1] // _PAIRS_AT_ONCE, axis=1)
    return np.concatenate([np.diff((matrix[first] * matrix[second]).indptr) > 0 for first, second in batches])
