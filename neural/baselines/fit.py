"""What each baseline hands back, and how it chooses among its settings."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from symbolic.method import Labels, answers_from

Chosen = dict[str, float]


@dataclass(frozen=True)
class Fit:
    probabilities: np.ndarray  # [nodes, classes]
    chosen: Chosen
    curves: dict[str, list[float]] = field(default_factory=dict)


def best_on_validation(candidates: Iterator[Fit], labels: Labels) -> Fit:
    """Return the first of the best. Without validation nodes that is the very first, so lead with a safe choice."""
    nodes, metric = labels.valid_nodes, labels.metric
    if not len(nodes):
        return next(candidates)
    truth = labels.valid[nodes]
    return max(candidates, key=lambda fit: metric.measure(answers_from(fit.probabilities[nodes]), truth) or 0)
