"""How the sources' votes become one score for each label: a few forms of each vote, and a weight for each form."""

import math

import numpy as np
from scipy.special import log_softmax, softmax

FORMS = 2
_NEWTON_STEPS, _HALVINGS, _SHIFT_STEPS = 30, 10, 10
_UNSHIFTED = 0.1  # a label keeps this much of its usual share, or a rare one could never win again


def forms(votes: np.ndarray, typical: float) -> np.ndarray:
    """Return `[FORMS, nodes, labels]`: how strong the vote for each label is, and the logarithm of its share.

    Both are 0 for no vote and near 1 for a unanimous one of `typical` size. A far smaller vote counts for little.
    """
    strength, share = both = np.empty((FORMS, *votes.shape), np.float32)
    np.maximum(votes, 0, out=strength)
    strength /= typical
    sharpness = 10 * votes.shape[1]  # a share counts from a tenth of an even one
    np.multiply(strength, sharpness / (np.einsum("nc->n", strength)[:, None] + 0.1), out=share)
    share += 1
    np.log(share, out=share)
    share /= math.log1p(sharpness)
    np.sqrt(strength, out=strength)
    return both


def fit_weights(
    evidence: np.ndarray,
    labels: np.ndarray,
    importance: np.ndarray,
    start: float | np.ndarray,
    pull: float | np.ndarray,
    against: float = 0.0,
) -> np.ndarray:
    """Fit `softmax(weights @ evidence)` to the labels by Newton's method; `evidence` is `[forms, nodes, labels]`.

    A quadratic penalty `pull` draws each weight to `start`, and a second one, `against`, resists a negative weight.
    """
    size, nodes, classes = evidence.shape
    flat, importance = evidence.reshape(size, -1), importance.astype(np.float32)
    observed = evidence[:, np.arange(nodes), labels]

    def judge(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax((weights.astype(np.float32) @ flat).reshape(nodes, classes), axis=1)
        penalty = pull * np.square(weights - start) + against * np.square(np.minimum(weights, 0))
        return penalty.sum() / 2 - np.sum(importance * logs[np.arange(nodes), labels], dtype=float), np.exp(logs)

    weights = np.full(size, start)
    loss, chances = judge(weights)
    for _ in range(_NEWTON_STEPS):
        expected = np.einsum("fnc,nc->fn", evidence, chances)
        slope = (expected - observed) @ importance + pull * (weights - start) + against * np.minimum(weights, 0)
        step = np.linalg.solve(_curvature(evidence, chances, expected, importance, weights, pull, against), slope)
        if step @ slope < 1e-2:
            break
        for _ in range(_HALVINGS):
            new_loss, chances = judge(weights - step)
            if new_loss < loss:
                break
            step /= 2
        else:
            break
        weights, loss = weights - step, new_loss
    return weights.astype(np.float32)


def leave_one_out_scores(
    evidence: np.ndarray, labels: np.ndarray, importance: np.ndarray, weights: np.ndarray, pull: float, against: float
) -> np.ndarray:
    """Return the scores that each node would get from weights fitted without it, which are a Newton step away."""
    scores = np.tensordot(weights, evidence, 1)
    chances = softmax(scores, axis=1)
    expected = np.einsum("fnc,nc->fn", evidence, chances)
    slopes = (expected - evidence[:, np.arange(len(labels)), labels]) * importance
    steps = np.linalg.solve(_curvature(evidence, chances, expected, importance, weights, pull, against), slopes)
    return scores + np.einsum("fn,fnc->nc", steps.astype(np.float32), evidence)


def _curvature(
    evidence: np.ndarray,
    chances: np.ndarray,
    expected: np.ndarray,
    importance: np.ndarray,
    weights: np.ndarray,
    pull: float | np.ndarray,
    against: float,
) -> np.ndarray:
    classes = chances.shape[1]
    likely = np.flatnonzero(chances > 0.1 / classes)  # the rest add next to nothing
    spread = evidence.reshape(len(evidence), -1).take(likely, 1) - expected.take(likely // classes, 1)
    spread *= np.sqrt(chances.ravel()[likely] * importance[likely // classes])
    return spread @ spread.T + np.diag(pull + against * (weights < 0))


def label_shift(held_out: np.ndarray, labels: np.ndarray, importance: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """Return what to add to each label's score, as the unknown nodes' mix of labels may not be the known nodes'.

    These are the first steps of Saerens et al. (2002), from the scores of both, damped where chance explains the gap.
    """
    shift = np.zeros(unknown.shape[1], np.float32)
    # A label that no held-out node has would seem to have surged, so it and its likely nodes stay out.
    judged, labels = np.unique(labels, return_inverse=True)
    unknown = unknown[np.isin(unknown.argmax(1), judged)]
    if len(unknown):
        shift[judged] = _shift(held_out.take(judged, 1), labels, importance, unknown.take(judged, 1))
    return shift


def _shift(held_out: np.ndarray, labels: np.ndarray, importance: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    classes = unknown.shape[1]
    shift = np.zeros(classes, np.float32)

    def mix() -> np.ndarray:
        return softmax(unknown + shift, axis=1).mean(0) + 1e-6

    chances, importance = softmax(held_out, axis=1), importance / importance.sum()
    usual = importance @ chances + 1e-6
    errors = chances - (labels[:, None] == np.arange(classes))
    noise = np.square(importance) @ np.square(errors) + chances.var(0) / len(unknown)
    trust = max(0, 1 - 0.5 * np.sum(noise / usual) / (np.sum(np.square(mix() - usual) / usual) + 1e-12))
    for _ in range(_SHIFT_STEPS):
        shift[:] = trust * np.log(_UNSHIFTED + (1 - _UNSHIFTED) * mix() / usual)
    return shift
