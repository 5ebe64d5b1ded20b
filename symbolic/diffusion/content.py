"""The `tfidf` vectors that the content votes pass through."""

import numpy as np

from symbolic.diffusion.products import compact, unit_rows
from symbolic.similarities import Options
from symbolic.similarities.tfidf import Tfidf, name_key
from symbolic.terms import TermStore

_MAX_SYMBOLS = 1 << 18  # the most widely held; bounds the tables that have a row for each symbol


class Content:
    """Keeps the symbols and pairs that can carry a vote: those in more than one term, but not in all."""

    def __init__(self, terms: TermStore) -> None:
        vectors, keys = Tfidf(terms, Options()).weights()
        holders = np.zeros(len(keys), np.int64)
        np.add.at(holders, vectors.indices, 1)  # `bincount` would first copy them all to 64 bits
        columns = np.flatnonzero((holders > 1) & (holders < len(terms)))
        columns = columns[np.argsort(-holders[columns], kind="stable")[:_MAX_SYMBOLS]]  # the busiest lie together
        vectors = vectors[:, columns]
        self.vectors = unit_rows(compact(vectors))
        self._symbols, self._keys = terms.symbols, keys[columns]

    def name(self, column: int) -> str:
        return name_key(self._symbols, self._keys[column])
