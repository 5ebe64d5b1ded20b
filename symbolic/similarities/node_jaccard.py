"""`node_jaccard`: the Jaccard index of two terms' sets of symbols."""

import numpy as np

from symbolic.core.arrays import starts_of
from symbolic.core.kernels import lean_kernel
from symbolic.similarities.bag import BagSimilarity, Occurrences
from symbolic.similarities.bag_kernels import JACCARD


class NodeJaccard(BagSimilarity):
    threshold = 0.01
    formula = JACCARD

    def occurrences(self, nodes: np.ndarray) -> Occurrences:
        starts = starts_of(self.terms.sizes[nodes])
        keys = np.empty(starts[-1], np.int64)
        _symbols(nodes, self.terms.starts, self.terms.heads, starts, keys)
        return Occurrences(starts, keys)

    def name_keys(self, node: int, keys: list[int]) -> list[str]:
        return [self.terms.symbols[key - 1] for key in keys]


@lean_kernel
def _symbols(
    nodes: np.ndarray, term_starts: np.ndarray, heads: np.ndarray, starts: np.ndarray, keys: np.ndarray
) -> None:
    for index in range(len(nodes)):
        source, target = heads[term_starts[nodes[index]] :], keys[starts[index] : starts[index + 1]]
        for at in range(len(target)):
            target[at] = source[at] + 1
