"""Flat terms from a bag-of-words matrix, for data that ships word vectors without the words."""

from typing import Any

import numpy as np

from symbolic.core.arrays import starts_of
from symbolic.core.errors import InputError
from symbolic.terms import ROOT, TermStore


def is_bag_of_words(x: Any) -> bool:
    """Tell word counts or weights from embeddings: nothing is negative, and most entries are zero or all are counts."""
    if x.ndim != 2:
        return False
    values = x.tocsr().data if hasattr(x, "tocsr") else np.asarray(x)
    filled, entries = np.count_nonzero(values), x.shape[0] * x.shape[1]
    if not filled or not (values.min() >= 0 and np.isfinite(values.max())):
        return False
    return bool(2 * filled <= entries or (filled < entries and not np.any(values % 1)))


def terms_from_bag_of_words(x: Any) -> TermStore:
    """Turn each row of a dense or SciPy matrix into `text_term(w3, w17, …)`, with an atom for each filled column."""
    from scipy import sparse

    if not is_bag_of_words(x):
        raise InputError("the features are not a bag of words: a [nodes, words] matrix of counts or weights")
    present = sparse.csr_array(x != 0)
    present.sort_indices()
    sizes = np.diff(present.indptr) + 1
    starts = starts_of(sizes)
    spans = np.ones(starts[-1], np.int64)
    spans[starts[:-1]] = sizes
    heads = np.insert(present.indices + 1, present.indptr[:-1], 0)
    return TermStore([ROOT, *(f"w{column}" for column in range(x.shape[1]))], heads, spans, starts)
