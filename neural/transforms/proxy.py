"""Stand-ins for a GCN and for GraphSAGE that train in a moment: logistic regression on propagated features."""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import log_softmax
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from neural.features.scaling import centred, with_wide_columns_shrunk
from neural.features.tfidf import LSA_DIMENSIONS, lsa
from symbolic.content.bag_of_words import is_bag_of_words, terms_from_bag_of_words
from symbolic.content.features import Matrix
from symbolic.core.kernels import in_parallel
from symbolic.diffusion.folds import NO_FOLD, deal_folds
from symbolic.graph.normalisation import gcn_normalised, mean_normalised
from symbolic.method import UNKNOWN
from symbolic.terms import TermStore

MAX_EXAMPLES = 20_000
_LEAST_SCORE = -20.0  # of a label, as a log-probability


class Proxies:
    """`x` is the GNN's input. Without one, the terms' own LSA takes its place. `train` is numbered without gaps."""

    def __init__(self, x: Matrix | None, terms: TermStore, train: np.ndarray) -> None:
        # The column of ones keeps a row's length from being lost when rows are normalised.
        self._x = np.hstack([_reduced(x, terms), np.ones((len(train), 1), np.float32)])
        self._classes = train.max() + 1
        self._examples = train.copy()
        self._examples[np.random.default_rng(0).permutation(np.flatnonzero(train != UNKNOWN))[MAX_EXAMPLES:]] = UNKNOWN

    def scores(self, inbox: sparse.csr_array, held_out: bool = False) -> np.ndarray:
        """Return log-probabilities, `[proxies, nodes, labels]`. `inbox[i, j]` is 1 if `j` sends messages to `i`.

        With `held_out`, a training node is scored by a model that did not learn from it.
        """
        folds = deal_folds(self._examples) if held_out else np.full(len(self._x), NO_FOLD)
        numbers = np.unique(folds)
        scores = np.full((2, len(self._x), self._classes), _LEAST_SCORE, np.float32)

        def fill(first: int, last: int, view: np.ndarray, out: np.ndarray) -> None:
            for fold in numbers[first:last]:
                taught = (self._examples != UNKNOWN) & ((folds != fold) | (fold == NO_FOLD))
                if len(np.unique(self._examples[taught])) > 1:
                    model = LogisticRegression(C=3, max_iter=40, tol=1e-3).fit(view[taught], self._examples[taught])
                    out[np.ix_(folds == fold, model.classes_)] = _log_probabilities(model, view[folds == fold])

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="sklearn")  # it stops early by design, and labels may be rare
            for view, out in zip(self._views(inbox), scores, strict=True):
                in_parallel(fill, len(numbers), normalize(view, copy=False), out, grain=1)
        return scores

    def _views(self, inbox: sparse.csr_array) -> Iterator[np.ndarray]:
        """A GCN sees a node only through its surroundings. GraphSAGE keeps the node and each step apart."""
        step = gcn_normalised(inbox)
        yield step @ (step @ self._x)
        step = mean_normalised(inbox)
        near = step @ self._x
        yield np.hstack([self._x, near, step @ near])


def _log_probabilities(model: LogisticRegression, rows: np.ndarray) -> np.ndarray:
    logits = model.decision_function(rows)
    logits = np.stack([-logits, logits], axis=1) / 2 if logits.ndim == 1 else logits
    return np.maximum(log_softmax(logits, axis=1), _LEAST_SCORE)


def _reduced(x: Matrix | None, terms: TermStore) -> np.ndarray:
    """Return the features in at most LSA_DIMENSIONS columns, on the scale of `centred`."""
    if x is None or not x.shape[1]:
        return lsa(terms)
    if x.shape[1] > LSA_DIMENSIONS and is_bag_of_words(x):
        return lsa(terms_from_bag_of_words(x))
    if x.shape[1] > LSA_DIMENSIONS and sparse.issparse(x):
        return centred(TruncatedSVD(LSA_DIMENSIONS, random_state=0).fit_transform(x))
    dense = np.nan_to_num(x if isinstance(x, np.ndarray) else x.toarray(), posinf=0, neginf=0)
    varies = dense.std(axis=0).any()
    dense = centred(with_wide_columns_shrunk(dense))
    if varies and min(dense.shape) > LSA_DIMENSIONS:
        return PCA(LSA_DIMENSIONS, svd_solver="randomized", random_state=0).fit_transform(dense)
    return dense
