"""Where predictions meet the test labels."""

from collections.abc import Sequence

import numpy as np

from symbolic.core.errors import InputError
from symbolic.method import Labels, Prediction
from symbolic.metrics import Answers, Metric


class Scorer:
    """Scores methods on some test nodes. A `metric` of None is the comparison's own."""

    def __init__(self, nodes: np.ndarray, truth: np.ndarray, labels: Labels) -> None:
        self.nodes, self.truth, self._labels = nodes, truth, labels
        self.metric = labels.metric

    def within(self, members: np.ndarray) -> "Scorer":
        """Return a scorer of some of these nodes, given as a mask or as positions among them."""
        return Scorer(self.nodes[members], self.truth[members], self._labels)

    def by_seed(self, seeds: Sequence[Prediction], metric: str | None = None) -> list[float | None]:
        return [self._metric(metric).measure(seed.answers.of(self.nodes), self.truth) for seed in seeds]

    def mean(self, seeds: Sequence[Prediction], metric: str | None = None) -> float | None:
        return mean_of_measured(self.by_seed(seeds, metric))

    def contributions(self, seeds: Sequence[Prediction]) -> np.ndarray:
        """Return `[seeds, nodes]`, for the bootstrap."""
        return np.array([self.metric.contributions(seed.answers.of(self.nodes), self.truth) for seed in seeds])

    def majority(self, metric: str | None = None) -> float | None:
        """Score the guess of the commonest label. Labels that tie for that get their mean score."""
        chosen = self._metric(metric)
        return mean_of_measured([chosen.measure(guess, self.truth) for guess in self._guesses(chosen)])

    def majority_contributions(self) -> np.ndarray:
        return np.mean([self.metric.contributions(guess, self.truth) for guess in self._guesses(self.metric)], axis=0)

    def _guesses(self, metric: Metric) -> list[Answers]:
        """A guess gives every node the same scores, so all rank alike."""
        nodes, classes, tied = len(self.nodes), self._labels.classes, self._labels.commonest
        scores = np.broadcast_to(1 / classes, (nodes, classes))
        return [Answers(np.full(nodes, label), scores) for label in (tied[:1] if metric.ranks else tied)]

    def _metric(self, name: str | None) -> Metric:
        return self._labels.metrics[name] if name else self.metric


def mean_of_measured(values: Sequence[float | None]) -> float | None:
    measured = [value for value in values if value is not None]
    return float(np.mean(measured)) if measured else None


def why_undefined(metric: Metric, truth: np.ndarray, part: str, label_names: list[str]) -> str | None:
    """Say why these labelled nodes have no such figure, if they have none."""
    if not len(truth) or metric.applies_to(truth):
        return None
    if (truth != truth[0]).any():
        return f"{metric.title} needs the positive label, and no {part} node has it"
    only = label_names[truth[0]]
    return f"{metric.title} ranks nodes of different labels, but every {part} node has the label {only!r}"


def require_measurable(metric: Metric, truth: np.ndarray, part: str, label_names: list[str]) -> None:
    if reason := why_undefined(metric, truth, part, label_names):
        raise InputError(f"metric={metric.name} can't be computed: {reason}. Choose another metric, or another split")
