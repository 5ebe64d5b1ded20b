"""Logistic regression on TF-IDF vectors, which ignores the graph."""

import warnings

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from neural.baselines.fit import Chosen, Fit, best_on_validation
from symbolic.core.progress import progress_bar
from symbolic.method import UNKNOWN, Labels

_INVERSE_PENALTIES = (30, 3, 300, 3000)


def fit_linear(vectors: sparse.csr_array, labels: Labels, chosen: Chosen | None = None) -> Fit:
    """Choose `C` on the validation nodes, unless it is `chosen` already."""
    grid = [chosen["C"]] if chosen else _INVERSE_PENALTIES
    return best_on_validation((Fit(_one_against_rest(vectors, labels, c), {"C": c}) for c in grid), labels)


def _one_against_rest(vectors: sparse.csr_array, labels: Labels, c: float) -> np.ndarray:
    # The dual solver's work follows the words that occur. A softmax's follows the vocabulary times the labels.
    model = LogisticRegression(C=c, solver="liblinear", dual=True, tol=0.1, max_iter=200, random_state=0)
    known = np.flatnonzero(labels.train != UNKNOWN)
    examples, answers = vectors[known], labels.train[known]
    present = np.unique(answers)
    scores = np.zeros((vectors.shape[0], labels.classes), np.float32)
    with progress_bar(f"linear, C={c:g}", len(present), "label") as bar, warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # validation judges the fit as it stands
        for label in present if len(present) > 1 else []:
            scores[:, label] = expit(model.fit(examples, answers == label).decision_function(vectors))
            bar.update()
    return labels.as_scores(scores)
