"""Under `augment=`, a method runs again with added edges, as its twin."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from harness.methods.contract import Method
from symbolic.method import Labels, Prediction

if TYPE_CHECKING:
    from harness.config import AugmentConfig
    from harness.methods.inputs import Inputs

AUGMENTED = "_augmented"


class Augmentation:
    """The added edges, which all twins share."""

    def __init__(self, config: AugmentConfig) -> None:
        self._config, self._is_found = config, False
        self.edges, self.seconds = np.empty((2, 0), np.int64), 0.0

    def find(self, inputs: Inputs, labels: Labels) -> None:
        from harness.methods.augment import added_edges

        if not self._is_found:
            with inputs.stopwatch() as watch:
                self.edges = added_edges(self._config.kind, inputs, labels, self._config.sim, self._config.k)
            self.seconds, self._is_found = watch.seconds, True


class Twin(Method):
    content, edges = "as terms and features", "all, and added ones"

    def __init__(self, original: Method, augmentation: Augmentation) -> None:
        super().__init__(original.config)
        self.original, self.augmentation = original, augmentation
        self.name, self.has_seeds = original.name + AUGMENTED, original.has_seeds
        self.settings = (*original.settings, "augment", "parser")
        augment = original.config.augment
        self.chooses = original.chooses or (augment.k is None and augment.kind not in ("label_free", "peers"))

    def run_name_settings(self) -> dict[str, Any]:
        return self.original.run_name_settings() | {"augment": self.config.augment.kind}

    def predict(self, inputs: Inputs, labels: Labels, seed: int) -> Prediction:
        self.augmentation.find(inputs, labels)
        prediction = self.original.predict(inputs.with_edges(self.augmentation.edges), labels, seed)
        return replace(prediction, seconds=prediction.seconds + self.augmentation.seconds)
