"""Batch norm, ReLU and dropout as one step, with the constants and the gradients that torch's layers have."""

import numpy as np

from neural.models import kernels

_EPSILON = 1e-5
_MOMENTUM = 0.1


class Activation:
    """One pass's view of what follows a hidden layer. It reads `inputs`, the layer's output without its bias.

    It is in evaluation mode until `train` is called.
    """

    def __init__(self, inputs: np.ndarray, layer: dict[str, np.ndarray]) -> None:
        self._inputs, self._layer = inputs, layer
        self._row_keys, self._unit_keys = np.zeros(len(inputs), np.uint32), np.zeros(inputs.shape[1], np.uint32)
        self._normalise(layer["running_mean"] - layer["bias"], layer["running_var"], dropout=0)

    def train(self, moments: np.ndarray, rows: int, dropout: float, random: np.random.Generator) -> None:
        """Switch to the statistics of a batch, move the running ones towards them, and draw a dropout mask."""
        mean = moments[0] / rows
        variance = np.maximum(moments[1] / rows - mean**2, 0)
        layer = self._layer
        layer["running_mean"] += _MOMENTUM * (mean + layer["bias"] - layer["running_mean"])
        layer["running_var"] += _MOMENTUM * (variance * rows / max(rows - 1, 1) - layer["running_var"])
        self._row_keys = random.integers(2**32, size=len(self._row_keys), dtype=np.uint32)
        self._unit_keys = random.integers(2**32, size=len(self._unit_keys), dtype=np.uint32)
        self._normalise(mean, variance, dropout)

    def _normalise(self, mean: np.ndarray, variance: np.ndarray, dropout: float) -> None:
        self._mean, self._deviation = mean, np.sqrt(variance + _EPSILON)
        self._cut, self._boost = int(dropout * 2**32), 1 / (1 - dropout)
        scale = self._layer["gamma"] / self._deviation
        self._scale = (self._boost * scale).astype(np.float32)
        self._shift = (self._boost * (self._layer["beta"] - mean * scale)).astype(np.float32)

    def __call__(self, block: slice) -> np.ndarray:
        keys = self._row_keys[block], self._unit_keys
        return kernels.activate(self._inputs[block], self._scale, self._shift, *keys, self._cut)

    def gradients(self, sums: np.ndarray, rows: int) -> dict[str, np.ndarray]:
        """Return the gradients of gamma and beta from the whole batch's `kernels.gate`, and get ready for `back`."""
        beta, gamma = sums[0], (sums[1] - self._mean * sums[0]) / self._deviation
        of_inputs = -self._scale * gamma / (rows * self._deviation)
        self._back = (
            of_inputs.astype(np.float32),
            (-self._scale * beta / rows - of_inputs * self._mean).astype(np.float32),
        )
        return {"gamma": (self._boost * gamma).astype(np.float32), "beta": (self._boost * beta).astype(np.float32)}

    def back(self, gradient: np.ndarray, block: slice) -> None:
        """Turn a block of the gated gradient into the gradient of `inputs`."""
        kernels.mix(gradient[block], self._inputs[block], self._scale, *self._back)
