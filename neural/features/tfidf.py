"""Vectors of the nodes' content: TF-IDF for the linear model, and its 128 leading directions (LSA) for the networks."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from neural.features.scaling import centred, standardised
from symbolic.content.bag_of_words import is_bag_of_words
from symbolic.content.features import Matrix
from symbolic.core.arrays import owners_of
from symbolic.similarities import Options
from symbolic.similarities.tfidf import Tfidf
from symbolic.terms import TermStore

LSA_DIMENSIONS = 128


def linear_vectors(content: list[str] | TermStore | Matrix | None, columns: Matrix | None = None) -> sparse.csr_array:
    """Return the content as unit vectors, beside the encoded columns.

    Those are scaled by one factor, to about the same length. Scaling each row would bend a threshold on a column.
    """
    parts = [] if content is None else [_unit_vectors(content)]
    if columns is not None:
        rows = sparse.csr_array(columns, dtype=np.float64)
        parts.append(rows / (np.sqrt(rows.data @ rows.data / rows.shape[0]) or 1))
    vectors = sparse.hstack(parts, format="csr", dtype=np.float64)
    vectors.indices, vectors.indptr = sparse.safely_cast_index_arrays(vectors)  # liblinear takes only 32 bits
    return vectors


def _unit_vectors(content: list[str] | TermStore | Matrix) -> sparse.csr_array:
    """Take TF-IDF of words and word pairs, of symbols and parent-child pairs, or of a bag's counts."""
    if isinstance(content, list | TermStore):
        return _tfidf(content, pairs=True)
    if is_bag_of_words(content):
        return sparse.csr_array(TfidfTransformer().fit_transform(sparse.csr_array(content).log1p()))
    return sparse.csr_array(normalize(standardised(content) if isinstance(content, np.ndarray) else content))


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
