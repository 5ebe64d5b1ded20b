"""What every method says of itself, and what it does. The rest of the harness knows a method by nothing else."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from symbolic.core.errors import InputError
from symbolic.method import Labels, Prediction, answers_from

if TYPE_CHECKING:
    from harness.config import Config
    from harness.methods.inputs import Inputs
    from symbolic.metrics import Answers

NOT_READ = "no"


class Method:
    """One instance serves one comparison. A simple method sets a few of these attributes, and writes `scores`."""

    name: str
    summary: str  # a line for --help
    content = NOT_READ  # how it reads the nodes' content, in the report's words
    edges = NOT_READ  # and which edges
    settings: tuple[str, ...] = ()  # the keys, or whole sections, that can change its answers
    chooses = False  # whether the validation labels pick an epoch or a setting
    has_seeds = False  # whether it runs `neural.runs` times
    takes_augment = False  # whether it gets a twin under `augment=`
    is_voter = False  # the headline sets a voter against the best of the others
    explanation_layout: str | None = None  # the report's template for `explain`'s result, if it has one

    def __init__(self, config: Config) -> None:
        self.config = config

    def check(self) -> None:
        """Refuse bad settings, before any work starts."""

    def run_name_settings(self) -> dict[str, Any]:
        """Return the settings that name its MLflow run even where they are not swept."""
        return {}

    def scores(self, inputs: Inputs, labels: Labels, seed: int) -> np.ndarray:
        """Learn from `labels.train`, and return `[nodes, labels.classes]` numbers from 0 up. Rows are scaled to 1."""
        raise NotImplementedError

    def predict(self, inputs: Inputs, labels: Labels, seed: int) -> Prediction:
        """Score and time the method. Under `refit` it is validated first, and then learns from both sets."""
        first = self._predict_once(inputs, labels.before_refit, seed)
        return first.refitted(self._predict_once(inputs, labels.for_refit, seed)) if labels.refit else first

    def explain(self, node: int) -> Any:
        """Return the reasons for the last prediction's answer, as something with `describe(ids, label_names)`."""
        raise NotImplementedError

    def limits(self, nodes: np.ndarray, truth: np.ndarray) -> dict[str, float]:
        """Return any ceilings on its accuracy for these nodes. This is asked only after it has answered."""
        return {}

    def ablation(self, inputs: Inputs, labels: Labels, nodes: np.ndarray) -> Ablation | None:
        """Answer for some of these nodes from links alone and from content alone, if it can."""
        return None

    def _predict_once(self, inputs: Inputs, labels: Labels, seed: int) -> Prediction:
        with inputs.stopwatch() as watch:
            votes = np.asarray(self.scores(inputs, labels, seed))
        shape = (inputs.nodes, labels.classes)
        if votes.shape != shape or not np.isfinite(votes).all() or (votes < 0).any():
            raise InputError(f"{self.name} must give finite scores from 0 up, in the shape {list(shape)}")
        answers = answers_from(labels.as_scores(votes))
        return Prediction(*answers, labels.validate(answers), watch.seconds)


class Ablation(NamedTuple):
    subject: str
    drawn: np.ndarray  # positions among the nodes that were offered
    both: Answers
    links: Answers
    content: Answers
