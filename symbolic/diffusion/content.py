"""The `tfidf` vectors that the content votes pass through."""

import numpy as np
from scipy import sparse

from symbolic.core.matrices import as_float32_csr, unit_rows
from symbolic.diffusion.constants import GIST_FADE, GIST_SYMBOLS, MAX_SYMBOLS
from symbolic.diffusion.largest import largest_of_product
from symbolic.similarities import Options
from symbolic.similarities.tfidf import Tfidf, name_key
from symbolic.terms import TermStore


class Content:
    """Keeps the symbols and pairs that can carry a vote: those in more than one term, but not in all.

    A term's gist is its heaviest symbols, when its title and first sentence count for still more than in `vectors`.
    """

    def __init__(self, terms: TermStore) -> None:
        vectors, keys, fading = Tfidf(terms, Options()).weights()
        holders = np.zeros(len(keys), np.int64)
        np.add.at(holders, vectors.indices, 1)  # `bincount` would first copy them all to 64 bits
        columns = np.flatnonzero((holders > 1) & (holders < len(terms)))
        columns = columns[np.argsort(-holders[columns], kind="stable")[:MAX_SYMBOLS]]  # the busiest lie together
        self.vectors = unit_rows(as_float32_csr(vectors[:, columns]))
        vectors.data *= np.power(fading, GIST_FADE, dtype=np.float32)
        # Multiplying by this selects the columns.
        kept = sparse.coo_array((np.ones(len(columns)), (columns, np.arange(len(columns)))), (len(keys), len(columns)))
        self.gists = unit_rows(largest_of_product(as_float32_csr(vectors), as_float32_csr(kept), GIST_SYMBOLS))
        self._symbols, self._keys = terms.symbols, keys[columns]

    def name(self, column: int) -> str:
        return name_key(self._symbols, self._keys[column])
