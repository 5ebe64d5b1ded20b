"""Vectors of the nodes' content: TF-IDF for the linear model, and its 128 leading directions (LSA) for the networks."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from neural.features.scaling import centred, standardised
from symbolic.core.arrays import owners_of
from symbolic.similarities import Options
from symbolic.similarities.tfidf import Tfidf
from symbolic.terms import TermStore

LSA_DIMENSIONS = 128


def linear_vectors(content: list[str] | TermStore | np.ndarray) -> sparse.csr_array:
    """Return unit vectors: TF-IDF of words and word pairs, or of symbols and parent-child pairs, or given features."""
    if isinstance(content, np.ndarray):
        return sparse.csr_array(normalize(standardised(content)), dtype=np.float64)
    return _tfidf(content, pairs=True).astype(np.float64)


def lsa(content: list[str] | TermStore) -> np.ndarray:
    vectors = _tfidf(content, pairs=False)
    with threadpool_limits(1, "blas"):  # the same bits on any number of cores, so that cached results stay valid
        _, _, axes = randomized_svd(vectors, min(LSA_DIMENSIONS, *vectors.shape), n_iter=5, random_state=0)
    return centred(normalize(vectors @ axes.T))


def _tfidf(content: list[str] | TermStore, pairs: bool) -> sparse.csr_array:
    counts = _symbol_counts(content, pairs) if isinstance(content, TermStore) else _word_counts(content, pairs)
    shared = np.flatnonzero(np.bincount(counts.indices) > 1)  # a word of one node says nothing about another
    if not len(shared):
        return sparse.csr_array(np.ones((len(content), 1), np.float32))
    counts = counts[:, shared]
    counts.indices, counts.indptr = sparse.safely_cast_index_arrays(counts)  # liblinear takes only 32 bits
    return sparse.csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts))


def _word_counts(texts: list[str], pairs: bool) -> sparse.csr_array:
    counter = CountVectorizer(stop_words="english", ngram_range=(1, 2 if pairs else 1), dtype=np.float32)
    if not any(map(counter.build_analyzer(), texts)):
        return sparse.csr_array((len(texts), 1), dtype=np.float32)
    return sparse.csr_array(counter.fit_transform(texts))


def _symbol_counts(terms: TermStore, pairs: bool) -> sparse.csr_array:
    starts, columns = terms.starts, terms.heads.astype(np.int64)
    if pairs:
        starts, keys, _ = Tfidf(terms, Options()).occurrences(np.arange(len(terms)))
        columns = np.unique(keys, return_inverse=True)[1]
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, (owners_of(starts), columns)), shape=(len(terms), columns.max() + 1))
