"""How the sources' votes become one score for each label: a few forms of each vote, and a weight for each form."""

import numpy as np
from scipy.special import log_softmax, softmax

K = dict(forms=("sq", "log"), l2=0.5, neg=10.0, w0=8.0, floor=0.1, em=2, js=1.0)


def forms(votes: np.ndarray, typical: float) -> np.ndarray:
    """Return `[forms, nodes, labels]`: how strong the vote for each label is, and the logarithm of its share.

    Both are 0 for no vote and near 1 for a unanimous one of `typical` size. A far smaller vote counts for little.
    """
    votes = np.maximum(votes, 0) / np.float32(typical)
    shares = votes / (votes.sum(1, keepdims=True) + np.float32(0.1))
    sharpness = votes.shape[1] / K["floor"]
    all = dict(
        sq=lambda: np.sqrt(votes),
        sh=lambda: shares,
        log=lambda: np.log(1 + sharpness * shares) / np.float32(np.log1p(sharpness)),
    )
    return np.stack([all[k]() for k in K["forms"]])


def fit_weights(
    evidence: np.ndarray, labels: np.ndarray, importance: np.ndarray, start: float, pull: float, against: float = 0.0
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
    for _ in range(30):
        expected = np.einsum("fnc,nc->fn", evidence, chances)
        slope = (expected - observed) @ importance + pull * (weights - start) + against * np.minimum(weights, 0)
        likely = np.flatnonzero(chances > 0.1 / classes)  # the rest add next to no curvature
        spread = flat.take(likely, 1) - expected.take(likely // classes, 1)
        spread *= np.sqrt(chances.ravel()[likely] * importance[likely // classes])
        step = np.linalg.solve(spread @ spread.T + np.diag(pull + against * (weights < 0)), slope)
        if step @ slope < 1e-2:
            break
        for _ in range(10):
            new_loss, chances = judge(weights - step)
            if new_loss < loss:
                break
            step /= 2
        else:
            break
        weights, loss = weights - step, new_loss
    return weights.astype(np.float32)


def label_shift(held_out: np.ndarray, labels, importance: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """Return what to add to each label's score, as the unknown nodes' mix of labels may not be the known nodes'.

    These are the first steps of Saerens et al. (2002), from the scores of both, damped where chance explains the gap.
    """
    classes = unknown.shape[1]
    shift = np.zeros(classes, np.float32)
    if not len(unknown) or not importance.any():
        return shift
    chances, importance = softmax(held_out, axis=1), importance / importance.sum()
    usual = importance @ chances + 1e-6
    noise = np.square(importance) @ np.square(chances - np.eye(classes)[labels]) + chances.var(0) / len(unknown)
    gap = softmax(unknown, axis=1).mean(0) - usual
    trust = max(0, 1 - K["js"] * np.sum(noise / usual) / (np.sum(np.square(gap) / usual) + 1e-12))
    for _ in range(K["em"]):
        shift = (trust * np.log((softmax(unknown + shift, axis=1).mean(0) + 1e-6) / usual)).astype(np.float32)
    return shift
