"""A cheap stand-in for the path similarities, from which a search draws its shortlist."""

import numpy as np

from symbolic.core.arrays import select_lists
from symbolic.similarities.bag import UNWEIGHTED, BagSimilarity, Occurrences
from symbolic.similarities.bag_kernels import PLAIN
from symbolic.similarities.forest_path import ForestPath
from symbolic.similarities.hashing import split_pair_key


class Levels(BagSimilarity):
    """Counts the symbols that two terms have at the same depth, which are all that a shared path is made of."""

    threshold = 0.0
    formula = PLAIN

    def __init__(self, paths: ForestPath) -> None:
        super().__init__(paths.terms, paths.options)
        self._paths = paths

    def occurrences(self, nodes: np.ndarray) -> Occurrences:
        starts, sources = select_lists(self.terms.starts, nodes)
        keys = (self._paths.shapes.depths[sources].astype(np.int64) + 1) << 32 | self.terms.heads[sources]
        # A forest counts a path again in each pair of its trees; a single pair of trees counts it once.
        return Occurrences(starts, keys, np.ones(len(keys), np.float32) if self._paths.split_depth else UNWEIGHTED)

    def name_keys(self, node: int, keys: list[int]) -> list[str]:
        return [self.terms.symbols[split_pair_key(key)[1]] for key in keys]
