"""The `tfidf` vectors that the content votes pass through."""

import numpy as np

from symbolic.diffusion.products import compact, unit_rows
from symbolic.similarities import Options
from symbolic.similarities.tfidf import Tfidf, name_key
from symbolic.terms import TermStore


class Content:
    """Keeps the symbols and pairs that can carry a vote: those in more than one term, but not in all."""

    def __init__(self, terms: TermStore) -> None:
        measure = Tfidf(terms, Options())
        vectors = compact(measure.vectors())
        holders = np.bincount(vectors.indices, minlength=vectors.shape[1])
        columns = np.flatnonzero((holders > 1) & (holders < len(terms)))
        self.vectors = unit_rows(compact(vectors[:, columns]))
        self._symbols, self._keys = terms.symbols, measure.column_keys()[columns]

    def name(self, column: int) -> str:
        return name_key(self._symbols, self._keys[column])
