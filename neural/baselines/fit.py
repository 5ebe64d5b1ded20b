"""What each baseline hands back, and how it chooses among its settings."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from symbolic.method import UNKNOWN, Labels, accuracy

Chosen = dict[str, float]


@dataclass(frozen=True)
class Fit:
    probabilities: np.ndarray  # [nodes, classes]
    chosen: Chosen
    curves: dict[str, list[float]] = field(default_factory=dict)


def best_on_validation(candidates: Iterator[Fit], labels: Labels) -> Fit:
    """Return the first of the best. Without validation nodes that is the very first, so lead with a safe choice."""
    if (labels.valid == UNKNOWN).all():
        return next(candidates)
    return max(candidates, key=lambda fit: accuracy(fit.probabilities.argmax(axis=1), labels.valid) or 0)


def as_probabilities(scores: np.ndarray, labels: Labels) -> np.ndarray:
    """Scale each row to a sum of 1. A row of zeros gets the labels' shares of the training nodes."""
    counts = np.bincount(labels.train[labels.train != UNKNOWN], minlength=labels.classes).astype(np.float32)
    scores = np.where(scores.any(axis=1, keepdims=True), scores, counts)
    return scores / scores.sum(axis=1, keepdims=True)
