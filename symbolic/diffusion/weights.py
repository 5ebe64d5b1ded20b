"""How the sources' votes become one score for each label: a few forms of each vote, and a weight for each form.

The weights are those of a conditional logit model: a logistic regression whose weights all the labels share.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from symbolic.diffusion import constants


class Penalty(NamedTuple):
    """`l2_penalty` draws each weight to `centre`, and `negative_penalty` draws a negative one to 0 as well."""

    centre: float | np.ndarray
    l2_penalty: float | np.ndarray
    negative_penalty: float = 0.0

    def loss(self, weights: np.ndarray) -> float:
        off_centre, negative = weights - self.centre, np.minimum(weights, 0)
        return np.sum(self.l2_penalty * np.square(off_centre) + self.negative_penalty * np.square(negative)) / 2

    def gradient(self, weights: np.ndarray) -> np.ndarray:
        return self.l2_penalty * (weights - self.centre) + self.negative_penalty * np.minimum(weights, 0)

    def hessian(self, weights: np.ndarray) -> np.ndarray:
        return np.diag(self.l2_penalty + self.negative_penalty * (weights < 0))


def forms(votes: np.ndarray, typical: float) -> np.ndarray:
    """Return `[FORMS, nodes, labels]`: how strong the vote for each label is, and the logarithm of its share.

    Both are 0 for no vote and near 1 for a unanimous one of `typical` size. A far smaller vote counts for little.
    """
    both = np.empty((constants.FORMS, *votes.shape), np.float32)
    strength, share = both  # filled in place, as this runs on every vote of every node
    np.maximum(votes, 0, out=strength)
    strength /= typical
    sharpness = constants.SHARE_SHARPNESS * votes.shape[1]
    totals = np.einsum("nc->n", strength)[:, None] + constants.FAINT_VOTE
    np.multiply(strength, sharpness / totals, out=share)
    share += 1
    np.log(share, out=share)
    share /= math.log1p(sharpness)
    np.sqrt(strength, out=strength)
    return both


def fit_weights(evidence: np.ndarray, labels: np.ndarray, importance: np.ndarray, penalty: Penalty) -> np.ndarray:
    """Fit `softmax(weights @ evidence)` to the labels by Newton's method; `evidence` is `[forms, nodes, labels]`."""
    size, nodes, classes = evidence.shape
    flat, importance = evidence.reshape(size, -1), importance.astype(np.float32)
    observed = evidence[:, np.arange(nodes), labels]

    def loss_and_probabilities(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax((weights.astype(np.float32) @ flat).reshape(nodes, classes), axis=1)
        log_likelihood = np.sum(importance * logs[np.arange(nodes), labels], dtype=float)
        return penalty.loss(weights) - log_likelihood, np.exp(logs)

    weights = np.full(size, penalty.centre)
    loss, probabilities = loss_and_probabilities(weights)
    for _ in range(constants.NEWTON_STEPS):
        expected = np.einsum("fnc,nc->fn", evidence, probabilities)
        gradient = (expected - observed) @ importance + penalty.gradient(weights)
        hessian = _hessian(evidence, probabilities, expected, importance) + penalty.hessian(weights)
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient < constants.NEWTON_TOLERANCE:
            break
        for _ in range(constants.HALVINGS):
            new_loss, probabilities = loss_and_probabilities(weights - step)
            if new_loss < loss:
                break
            step /= 2
        else:  # no step lowers the loss
            break
        weights, loss = weights - step, new_loss
    return weights.astype(np.float32)


def leave_one_out_scores(
    evidence: np.ndarray, labels: np.ndarray, importance: np.ndarray, weights: np.ndarray, penalty: Penalty
) -> np.ndarray:
    """Return the scores that each node would get from weights fitted without it, which are a Newton step away."""
    scores = np.tensordot(weights, evidence, 1)
    probabilities = softmax(scores, axis=1)
    expected = np.einsum("fnc,nc->fn", evidence, probabilities)
    observed = evidence[:, np.arange(len(labels)), labels]
    gradients = (expected - observed) * importance  # a column for each node
    hessian = _hessian(evidence, probabilities, expected, importance) + penalty.hessian(weights)
    steps = np.linalg.solve(hessian, gradients)
    return scores + np.einsum("fn,fnc->nc", steps.astype(np.float32), evidence)


def _hessian(
    evidence: np.ndarray, probabilities: np.ndarray, expected: np.ndarray, importance: np.ndarray
) -> np.ndarray:
    """Return that of the negative log-likelihood: the evidence's covariance over the labels, summed over the nodes."""
    classes = probabilities.shape[1]
    cells = np.flatnonzero(probabilities > constants.UNLIKELY / classes)
    nodes = cells // classes
    deviations = evidence.reshape(len(evidence), -1).take(cells, 1) - expected.take(nodes, 1)
    deviations *= np.sqrt(probabilities.ravel()[cells] * importance[nodes])
    return deviations @ deviations.T
