"""The `tfidf` vectors that the content votes pass through."""

import numpy as np

from symbolic.diffusion.products import compact, unit_rows
from symbolic.similarities.tfidf import Tfidf
from symbolic.similarities import make_similarity
from symbolic.terms import TermStore


class Content:
    """Keeps the symbols that can carry a vote: those in more than one term, but not in all."""

    def __init__(self, terms: TermStore) -> None:
        self._measure = make_similarity("tfidf", terms)
        vectors = compact(self._measure.vectors())
        holders = np.bincount(vectors.indices, minlength=vectors.shape[1])
        self._columns = np.flatnonzero((holders > 1) & (holders < len(terms)))
        self.vectors = unit_rows(compact(vectors[:, self._columns]))

    def name(self, column: int) -> str:
        return self._measure.feature_name(self._columns[column])
