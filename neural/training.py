"""The protocol that every network is trained by: the best validation epoch, early stopping, and the refit."""

import math
import time
from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy.special import softmax

from neural.settings import Schedule
from symbolic.errors import InputError
from symbolic.method import UNKNOWN, Labels, Prediction, accuracy
from symbolic.progress import progress_bar


class Learner(Protocol):
    """A freshly seeded model with its optimiser, its data and its training labels."""

    def step(self) -> float:
        """Train for one epoch, and return the loss."""

    def validation_logits(self) -> np.ndarray:
        """Evaluate the validation nodes, in their order."""

    def keep(self) -> None:
        """Remember the current weights."""

    def kept_logits(self) -> np.ndarray:
        """Evaluate every node with the remembered weights. This ends the training."""


def train(name: str, make_learner: Callable[[Labels], Learner], labels: Labels, schedule: Schedule) -> Prediction:
    """Predict with the weights of the first best validation epoch, or refit for that many epochs on both sets."""
    start = time.perf_counter()
    logits, epoch, curves = _fit(name, make_learner, labels, schedule)
    valid_accuracy = accuracy(logits.argmax(axis=1), labels.valid)
    if labels.refit and valid_accuracy is not None:
        both = Labels(labels.known, np.full_like(labels.valid, UNKNOWN), labels.classes)
        logits, _, _ = _fit(f"{name}, refit", make_learner, both, Schedule(epoch, 0, schedule.lr))
    confidence = softmax(logits, axis=1).max(axis=1)
    seconds = time.perf_counter() - start
    return Prediction(logits.argmax(axis=1), confidence, valid_accuracy, seconds, {"epoch": epoch}, curves)


@np.errstate(all="ignore")  # a run that diverges gets one clear error, and no warnings before it
def _fit(
    name: str, make_learner: Callable[[Labels], Learner], labels: Labels, schedule: Schedule
) -> tuple[np.ndarray, int, dict[str, list[float]]]:
    """Return every node's logits, the epoch that they come from, and the curves."""
    learner = make_learner(labels)
    answers = labels.valid[labels.valid != UNKNOWN]
    losses: list[float] = []
    scores: list[float] = []
    best_epoch = 0
    with progress_bar(name, schedule.epochs, "epoch") as bar:
        for epoch in range(1, schedule.epochs + 1):
            losses.append(learner.step())
            if not math.isfinite(losses[-1]):
                raise _diverged(name, f"its loss became {losses[-1]} in epoch {epoch}")
            if len(answers):
                scores.append(float(np.mean(learner.validation_logits().argmax(axis=1) == answers)))
            if not scores or epoch == 1 or scores[-1] > scores[best_epoch - 1]:
                best_epoch = epoch
                learner.keep()
            elif epoch - best_epoch == schedule.patience:
                break
            bar.update()
    logits = learner.kept_logits()
    if not np.isfinite(logits.max(axis=1)).all():
        raise _diverged(name, "its output is NaN or infinite")
    return logits, best_epoch, {"loss": losses} | ({"valid_accuracy": scores} if scores else {})


def _diverged(name: str, symptom: str) -> InputError:
    return InputError(f"{name} diverged: {symptom}. Lower the learning rate (lr), or check the model and its features")
