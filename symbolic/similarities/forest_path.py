"""`forest_path`: `shared_path`'s weight, summed over all pairs of branches at `forest_depth`, under one root."""

from collections import Counter

import numpy as np

from symbolic.core.kernels import in_parallel
from symbolic.similarities import path_kernels
from symbolic.similarities.base import LARGE_TERM, Options, Scorer, Similarity
from symbolic.similarities.path_kernels import Shapes, Workspace
from symbolic.similarities.pruning import Pruner
from symbolic.terms import MAX_TERM_SYMBOLS, TermStore

_PATHS_SHOWN = 1000
_PRUNED_AT_ONCE = 256


class ForestPath(Similarity):
    threshold = 1.0

    def __init__(self, terms: TermStore, options: Options) -> None:
        super().__init__(terms, options)
        self._largest = int(terms.sizes.max(initial=0))
        self._pruners: dict[int, Pruner] = {}
        self.shapes = shapes = Shapes(terms.starts, terms.heads, terms.spans, np.empty_like(terms.spans))

        def fill_depths(first: int, last: int) -> None:
            path_kernels.fill_depths(first, last, shapes, np.zeros(self._largest + 1, np.int32))

        in_parallel(fill_depths, len(terms), grain=4096)

    @property
    def split_depth(self) -> int:
        return min(self.options.forest_depth, MAX_TERM_SYMBOLS)

    def _score_lists(self, queries: np.ndarray, starts: np.ndarray, others: np.ndarray) -> np.ndarray:
        scores, is_large = np.empty(len(others)), self.terms.sizes[queries] > LARGE_TERM

        def score(first: int, last: int) -> None:
            for large in [*(first + np.flatnonzero(is_large[first:last])), last]:
                self._walk(queries[first:large], starts[first:], others, scores)
                if large < last:
                    for begin in range(starts[large], starts[large + 1], _PRUNED_AT_ONCE):
                        part = slice(begin, min(begin + _PRUNED_AT_ONCE, starts[large + 1]))
                        self._walk_pruned(queries[large], others[part], scores[part])
                first = large + 1

        in_parallel(score, len(queries))
        return scores

    def _walk_pruned(self, large: int, others: np.ndarray, scores: np.ndarray) -> None:
        if large not in self._pruners:
            self._pruners[large] = Pruner(self.terms, self.shapes, large)
        pairs, places = type(self)(self._pruners[large].beside(others), self.options), np.arange(len(others))
        pairs._walk(places + len(others), np.arange(len(others) + 1), places, scores)

    def against(self, others: np.ndarray) -> Scorer:
        def score(queries: np.ndarray) -> np.ndarray:
            starts = np.arange(len(queries) + 1) * len(others)
            return self.score_lists(queries, starts, np.tile(others, len(queries))).reshape(len(queries), len(others))

        return score

    def shared(self, a: int, b: int) -> list[str]:
        space = self._walk(np.array([a]), np.array([0, 1]), np.array([b]), np.empty(1), ends=_PATHS_SHOWN)
        weights: Counter[str] = Counter()
        for x, y in space.ends[: space.counts[1]].tolist():
            ours, theirs = self._lineage(a, x), self._lineage(b, y)
            top = min(self.split_depth, len(ours) - 1)
            path = ours[top:][ours[top:] == theirs[top:]]
            weights[" → ".join(self.terms.symbols[head] for head in path)] += len(path)
        return [path for path, _ in weights.most_common()]

    def _lineage(self, node: int, position: int) -> np.ndarray:
        """Return the symbols from a term's root down to this position."""
        part = slice(self.terms.starts[node], self.terms.starts[node] + position + 1)
        return self.terms.heads[part][np.arange(position + 1) + self.terms.spans[part] > position]

    def _walk(
        self, queries: np.ndarray, starts: np.ndarray, others: np.ndarray, scores: np.ndarray, ends: int = 0
    ) -> Workspace:
        sequences, largest_query = 1 << 10, self.terms.sizes[queries].max(initial=0)
        while True:
            space = path_kernels.new_workspace(self._largest, largest_query, sequences, ends)
            if path_kernels.score_lists(queries, starts, others, self.shapes, self.split_depth, space, scores):
                return space
            sequences *= 8
