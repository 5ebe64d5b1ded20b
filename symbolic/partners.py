"""Which nodes each node would like an edge from, by the similarity of their terms."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from symbolic.arrays import owners_of
from symbolic.errors import InputError
from symbolic.method import UNKNOWN
from symbolic.search import Search
from symbolic.similarities import make_similarity
from symbolic.terms import ROOT, TermStore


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
        is_root = np.array([symbol == ROOT for symbol in terms.symbols], bool)
        self._has_content = (terms.sizes > 1) | ~is_root[terms.heads[terms.starts[:-1]]]
        if not self._has_content.any():
            raise InputError("no node has any content to compare; supply terms, text or a bag of words")
        self._search = Search(make_similarity(sim, terms, **options))
        self._nodes = np.arange(len(terms))

    def within(self, classes: np.ndarray, k: int) -> Picks:
        """Each node picks the `k` most similar nodes of its own class."""
        return Picks.of(self._pick(members, members, k) for members in members_of(classes))

    def peers(self, labels: np.ndarray, k: int) -> Picks:
        """Each node picks the `k` most similar known nodes of every label."""
        return Picks.of(self._pick(self._nodes, members, k) for members in members_of(labels))

    def mutual(self, links: sparse.csr_array, k: int) -> np.ndarray:
        """Return the pairs, both ways round, that need no label to vouch for them.

        Each is among the other's `k` most similar, and either both are first choices or the symmetric `links` agree:
        the two are at most two steps apart.
        """
        partners, nodes, ranks = self._pick(self._nodes, self._nodes, k)
        _, here, back = np.intersect1d(
            partners * len(self._nodes) + nodes, nodes * len(self._nodes) + partners, True, return_indices=True
        )
        pairs = np.stack([partners[here], nodes[here]])
        around = links + sparse.eye_array(len(self._nodes), dtype=links.dtype)
        are_close = np.diff((around[pairs[0]] * around[pairs[1]]).indptr) > 0
        return pairs[:, are_close | (ranks[here] + ranks[back] == 0)]

    def _pick(self, nodes: np.ndarray, others: np.ndarray, k: int) -> np.ndarray:
        nodes, others = nodes[self._has_content[nodes]], others[self._has_content[others]]
        found = self._search.nearest(nodes, others, k)
        rows = owners_of(found.indptr)
        return np.stack([found.indices, nodes[rows], np.arange(found.nnz) - found.indptr[rows]])
