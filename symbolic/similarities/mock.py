"""`mock`: every pair scores 1, so the voter sees only the graph."""

import numpy as np

from symbolic.similarities.base import Scorer, Similarity


class Mock(Similarity):
    threshold = 0.0

    def _score_lists(self, queries: np.ndarray, starts: np.ndarray, others: np.ndarray) -> np.ndarray:
        return np.ones(len(others))

    def against(self, others: np.ndarray) -> Scorer:
        return lambda queries: np.ones((len(queries), len(others)))

    def shared(self, a: int, b: int) -> list[str]:
        return []
