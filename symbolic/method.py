"""The contract between the comparison and its methods: what a method may know, and what it hands back."""

from dataclasses import dataclass, field

import numpy as np

UNKNOWN = -1
UNASSIGNED, TRAIN, VALID, TEST = -1, 0, 1, 2  # a node's part in a split


@dataclass(frozen=True)
class Labels:
    """The labels that a method may use. Each array has an entry for every node, UNKNOWN outside its own set.

    There is no place here for a test label. Validation labels only choose an epoch or among a few settings.
    With `refit`, a method makes those choices first and then learns again from both sets.
    """

    train: np.ndarray
    valid: np.ndarray
    classes: int
    refit: bool = False

    @property
    def known(self) -> np.ndarray:
        """The labels that the final fit learns from."""
        return np.maximum(self.train, self.valid) if self.refit else self.train


@dataclass(frozen=True)
class Prediction:
    """One method's answer under one seed."""

    labels: np.ndarray  # for every node
    confidence: np.ndarray  # for every node, from 0 to 1
    valid_accuracy: float | None  # measured before any refit; None if the method knew those labels throughout
    seconds: float  # from loaded terms or features to predictions
    chosen: dict[str, float] = field(default_factory=dict)  # settings picked on the validation nodes
    curves: dict[str, list[float]] = field(default_factory=dict)  # a value for each epoch
    reused: bool = False  # read from the cache, with its original `seconds`


def accuracy(predicted: np.ndarray, labels: np.ndarray) -> float | None:
    """Return the share of labelled nodes that are predicted right, or None if there are none."""
    labelled = labels != UNKNOWN
    return float(np.mean(predicted[labelled] == labels[labelled])) if labelled.any() else None
