"""What a method may know of the labels, and what it hands back."""

from dataclasses import dataclass, field, replace

import numpy as np

from symbolic.metrics import METRICS, Answers, Metric

UNKNOWN = -1
UNASSIGNED, TRAIN, VALID, TEST = -1, 0, 1, 2  # a node's part in a split
_DECIMALS = 12  # of a two-label score; further ones are rounding errors, which would break ties at random


@dataclass(frozen=True)
class Labels:
    """The labels that a method may use. Each array has an entry for every node, UNKNOWN outside its own set.

    There is no place here for a test label. Validation labels only choose an epoch or among a few settings, by the
    metric. With `refit`, a method makes those choices first and then learns again from both sets.
    """

    train: np.ndarray
    valid: np.ndarray
    classes: int
    refit: bool = False
    metric_name: str = "accuracy"
    chosen_positive: int | None = None

    @property
    def known(self) -> np.ndarray:
        """The labels that the final fit learns from."""
        return np.maximum(self.train, self.valid) if self.refit else self.train

    @property
    def before_refit(self) -> "Labels":
        return replace(self, refit=False, chosen_positive=self.positive)

    @property
    def for_refit(self) -> "Labels":
        return replace(self, train=self.known, valid=np.full_like(self.valid, UNKNOWN), refit=False)

    @property
    def valid_nodes(self) -> np.ndarray:
        return np.flatnonzero(self.valid != UNKNOWN)

    @property
    def commonest(self) -> np.ndarray:
        """The most frequent known labels. The validation labels break a tie, so there is seldom more than one."""
        tied = np.arange(self.classes)
        for labels in (self.known, self.valid):
            counts = self._counts(labels)[tied]
            tied = tied[counts == counts.max()]
        return tied

    @property
    def positive(self) -> int | None:
        """Of two labels, the one that is chosen, or else the one that is not the commonest, or else the second."""
        if self.chosen_positive is not None or self.classes != 2:
            return self.chosen_positive
        return 1 - int(self.commonest[0])

    @property
    def metrics(self) -> dict[str, Metric]:
        return {name: kind(self.positive) for name, kind in METRICS.items()}

    @property
    def metric(self) -> Metric:
        return METRICS[self.metric_name](self.positive)

    def as_scores(self, votes: np.ndarray) -> np.ndarray:
        """Scale each row to a sum of 1. A row of zeros gets the labels' shares of the training nodes."""
        votes = np.where(votes.any(axis=1, keepdims=True), votes, self._counts(self.train).astype(np.float32))
        return votes / votes.sum(axis=1, keepdims=True)

    def validate(self, answers: Answers) -> dict[str, float | None]:
        """Return every metric on the validation nodes, given answers for all nodes."""
        nodes = self.valid_nodes
        answers, truth = answers.of(nodes), self.valid[nodes]
        return {name: metric.measure(answers, truth) for name, metric in self.metrics.items()}

    def _counts(self, labels: np.ndarray) -> np.ndarray:
        return np.bincount(labels[labels != UNKNOWN], minlength=self.classes)


def answers_from(scores: np.ndarray, labels: np.ndarray | None = None) -> Answers:
    """Answer with each node's first best label, unless a method has its own rule for ties.

    Two scores are made to add up to 1 exactly, so that the winner's alone ranks the nodes as both do.
    """
    labels = scores.argmax(axis=1) if labels is None else labels
    if scores.shape[1] == 2:
        shares = scores / scores.sum(axis=1, keepdims=True, dtype=float)
        winning = shares.max(axis=1, keepdims=True).round(_DECIMALS)
        scores = np.where(labels[:, None] == np.arange(2), winning, 1 - winning)
    return Answers(labels, scores)


@dataclass(frozen=True)
class Prediction:
    """One method's answer under one seed."""

    labels: np.ndarray  # for every node
    scores: np.ndarray  # [nodes, classes]; each row adds up to 1
    validation: dict[str, float | None]  # each metric before any refit; empty if the method knew those labels
    seconds: float  # from loaded terms or features to predictions
    chosen: dict[str, float] = field(default_factory=dict)  # settings picked on the validation nodes
    curves: dict[str, list[float]] = field(default_factory=dict)  # a value for each epoch
    reused: bool = False  # read from the cache, with its original `seconds`

    @property
    def answers(self) -> Answers:
        return Answers(self.labels, self.scores)

    @property
    def confidence(self) -> np.ndarray:
        """The score of each node's predicted label."""
        return self.scores[np.arange(len(self.labels)), self.labels]

    def refitted(self, final: "Prediction") -> "Prediction":
        """Keep these choices and validation figures, with the answers of the fit on both sets."""
        seconds, reused = self.seconds + final.seconds, self.reused and final.reused
        return replace(self, labels=final.labels, scores=final.scores, seconds=seconds, reused=reused)
