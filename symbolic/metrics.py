"""The metrics that judge a method, with scikit-learn's definitions. Each runs from 0 to 1, and higher is better.

They are written out here, as an interval also needs each node's part in a metric: its influence function (Hampel 1974).
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np


class Answers(NamedTuple):
    """What a method says of some nodes."""

    labels: np.ndarray  # negative for no answer, which counts as wrong
    scores: np.ndarray  # [nodes, labels]

    def of(self, nodes: np.ndarray) -> "Answers":
        return Answers(self.labels[nodes], self.scores[nodes])


@dataclass(frozen=True)
class Metric(ABC):
    """`truth` has a label for each answer. It may hold labels that the scores have no column for."""

    name: ClassVar[str]
    title: ClassVar[str]
    ranks: ClassVar[bool] = False  # whether it reads the scores, and not the predicted labels

    positive: int | None = None  # where the methods know two labels

    def applies_to(self, truth: np.ndarray) -> bool:
        """A ranking needs nodes of two sides to put in order."""
        sides = truth if self.positive is None else truth == self.positive
        return bool(len(truth)) and (not self.ranks or bool((sides != sides[0]).any()))

    def measure(self, answers: Answers, truth: np.ndarray) -> float | None:
        return float(self._value(answers, truth)) if self.applies_to(truth) else None

    @abstractmethod
    def contributions(self, answers: Answers, truth: np.ndarray) -> np.ndarray:
        """Return a number for each node. Their mean is the metric, and their spread gives its sampling error."""

    def effective_nodes(self, truth: np.ndarray) -> float:
        """Return how many nodes the figure rests on. Where each label has an equal say, the rare ones set that."""
        is_one_contest = self.ranks and self.positive is not None
        sizes = np.unique(truth == self.positive if is_one_contest else truth, return_counts=True)[1]
        return float(len(sizes) ** 2 / np.sum(1 / sizes))

    @abstractmethod
    def _value(self, answers: Answers, truth: np.ndarray) -> float: ...

    def _linearised(self, answers: Answers, truth: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        """Turn the metric's derivative by each node's weight, where every weight is 1, into contributions."""
        return self._value(answers, truth) + len(truth) * gradient


class Accuracy(Metric):
    name = title = "accuracy"

    def contributions(self, answers: Answers, truth: np.ndarray) -> np.ndarray:
        return (answers.labels == truth).astype(float)

    def effective_nodes(self, truth: np.ndarray) -> float:
        return len(truth)

    def _value(self, answers: Answers, truth: np.ndarray) -> float:
        return float(np.mean(answers.labels == truth))


class MacroF1(Metric):
    """The mean F1 of the labels that are true or predicted for some node."""

    name, title = "macro_f1", "macro-F1"

    def _value(self, answers: Answers, truth: np.ndarray) -> float:
        f1, mentions = _f1_by_label(answers.labels, truth)
        return float(f1[mentions > 0].mean())

    def contributions(self, answers: Answers, truth: np.ndarray) -> np.ndarray:
        predicted = answers.labels
        f1, mentions = _f1_by_label(predicted, truth)
        of_true_label = (2 * (predicted == truth) - f1[truth]) / mentions[truth]
        of_predicted_label = np.where(predicted >= 0, -f1[predicted] / np.maximum(mentions[predicted], 1), 0)
        return self._linearised(answers, truth, (of_true_label + of_predicted_label) / np.count_nonzero(mentions))


def _f1_by_label(predicted: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each label's F1, and how often it is true plus how often it is predicted."""
    mentions = np.bincount(np.concatenate([truth, predicted[predicted >= 0]]))
    hits = np.bincount(truth[predicted == truth], minlength=len(mentions))
    return 2 * hits / np.maximum(mentions, 1), mentions


class _Ranking(Metric):
    """The positive label against the rest, or else the mean of each true label against the rest."""

    ranks = True

    def _value(self, answers: Answers, truth: np.ndarray) -> float:
        return float(np.mean([self._of_positives(*contest).mean() for contest in self._contests(answers, truth)]))

    def contributions(self, answers: Answers, truth: np.ndarray) -> np.ndarray:
        total, contests = np.zeros(len(truth)), 0
        for scores, is_positive in self._contests(answers, truth):
            total += self._gradient(scores, is_positive)
            contests += 1
        return self._linearised(answers, truth, total / contests)

    def _contests(self, answers: Answers, truth: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield every node's score for a label, and whether it has that label."""
        columns = answers.scores.shape[1]
        for label in np.unique(truth).tolist() if self.positive is None else [self.positive]:
            scores = answers.scores[:, label].copy() if label < columns else np.zeros(len(truth))
            yield scores, truth == label

    @abstractmethod
    def _of_positives(self, scores: np.ndarray, is_positive: np.ndarray) -> np.ndarray:
        """Return a figure for each positive node. The metric is their mean."""

    @abstractmethod
    def _gradient(self, scores: np.ndarray, is_positive: np.ndarray) -> np.ndarray: ...


class RocAuc(_Ranking):
    """The chance that a positive node outscores a negative one. Its gradient gives DeLong's variance (1988)."""

    name, title = "roc_auc", "ROC-AUC"

    def _of_positives(self, scores: np.ndarray, is_positive: np.ndarray) -> np.ndarray:
        return _share_beaten(scores[is_positive], scores[~is_positive])

    def _gradient(self, scores: np.ndarray, is_positive: np.ndarray) -> np.ndarray:
        gradient = np.empty(len(scores))
        for side, sign in ((is_positive, 1), (~is_positive, -1)):
            beaten = _share_beaten(scores[side], scores[~side])
            gradient[side] = sign * (beaten - beaten.mean()) / len(beaten)
        return gradient


class AveragePrecision(_Ranking):
    """The mean, over the positive nodes, of the precision among the nodes that score at least as high."""

    name, title = "average_precision", "average precision"

    def effective_nodes(self, truth: np.ndarray) -> float:
        positives = int(np.sum(truth == self.positive))
        return positives or super().effective_nodes(truth)

    def _of_positives(self, scores: np.ndarray, is_positive: np.ndarray) -> np.ndarray:
        positives = scores[is_positive]
        return _count_at_least(positives, positives) / _count_at_least(positives, scores)

    def _gradient(self, scores: np.ndarray, is_positive: np.ndarray) -> np.ndarray:
        """A node takes part in the precision of each positive that it reaches, and a positive has its own too."""
        precisions = self._of_positives(scores, is_positive)
        order = np.argsort(scores[is_positive])
        thresholds = scores[is_positive][order]
        retrieved = _count_at_least(thresholds, scores)
        reached = np.searchsorted(thresholds, scores, side="right")
        as_hit = np.append(0, np.cumsum(1 / retrieved))[reached]
        as_retrieved = np.append(0, np.cumsum(precisions[order] / retrieved))[reached]
        gradient = is_positive * as_hit - as_retrieved
        gradient[is_positive] += precisions - precisions.mean()
        return gradient / len(precisions)


def _share_beaten(scores: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Return the share of the rivals under each score. A tie counts half."""
    rivals = np.sort(rivals)
    return (rivals.searchsorted(scores, "left") + rivals.searchsorted(scores, "right")) / (2 * len(rivals))


def _count_at_least(thresholds: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return len(scores) - np.sort(scores).searchsorted(thresholds, "left")


METRICS: dict[str, type[Metric]] = {kind.name: kind for kind in (Accuracy, MacroF1, RocAuc, AveragePrecision)}
