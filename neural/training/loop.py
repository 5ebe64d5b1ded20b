"""The protocol that every network is trained by: early stopping, and the best validation epoch's weights."""

import math
from typing import Protocol

import numpy as np
from scipy.special import softmax

from neural.baselines.fit import Fit
from neural.settings import Schedule
from symbolic.core.errors import InputError
from symbolic.core.progress import progress_bar
from symbolic.method import Labels, answers_from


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


@np.errstate(all="ignore")  # a run that diverges gets one clear error, and no warnings before it
def train(name: str, learner: Learner, labels: Labels, schedule: Schedule) -> Fit:
    """Predict with the weights of the first best validation epoch, or of the last if there are no validation nodes."""
    truth, metric = labels.valid[labels.valid_nodes], labels.metric
    losses: list[float] = []
    scores: list[float] = []
    best_epoch = 0
    with progress_bar(name, schedule.epochs, "epoch") as bar:
        for epoch in range(1, schedule.epochs + 1):
            losses.append(learner.step())
            if not math.isfinite(losses[-1]):
                raise _diverged(name, f"its loss became {losses[-1]} in epoch {epoch}")
            if len(truth):
                logits = learner.validation_logits()
                answers = answers_from(softmax(logits, axis=1), logits.argmax(axis=1))
                scores.append(metric.measure(answers, truth) or 0.0)
            if not scores or epoch == 1 or scores[-1] > scores[best_epoch - 1]:
                best_epoch = epoch
                learner.keep()
            elif epoch - best_epoch == schedule.patience:
                break
            bar.update()
    logits = learner.kept_logits()
    if not np.isfinite(logits.max(axis=1)).all():
        raise _diverged(name, "its output is NaN or infinite")
    curves = {"loss": losses} | ({f"valid_{metric.name}": scores} if scores else {})
    return Fit(softmax(logits, axis=1), {"epoch": best_epoch}, curves)


def _diverged(name: str, symptom: str) -> InputError:
    return InputError(f"{name} diverged: {symptom}. Lower the learning rate (lr), or check the model and its features")
