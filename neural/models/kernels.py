"""The parts of a layer that are not products, each as one pass over a block of rows."""

import numpy as np
from numpy import float32, float64, uint32

from symbolic.core.kernels import kernel


@kernel
def moments(inputs: np.ndarray) -> np.ndarray:
    """Return each column's sum, and its sum of squares."""
    sums, squares = np.zeros(inputs.shape[1]), np.zeros(inputs.shape[1])
    for row in range(len(inputs)):
        for unit in range(inputs.shape[1]):
            value = float64(inputs[row, unit])
            sums[unit] += value
            squares[unit] += value * value
    return np.stack((sums, squares))


@kernel
def activate(
    inputs: np.ndarray, scale: np.ndarray, shift: np.ndarray, row_keys: np.ndarray, unit_keys: np.ndarray, cut: int
) -> np.ndarray:
    """Apply batch norm, ReLU and dropout.

    An entry is dropped when a hash of its row's and its unit's random keys falls below `cut`. That is far cheaper
    than a draw for each entry, and lets the backward pass rebuild the mask instead of storing it.
    """
    out = np.empty_like(inputs)
    for row in range(len(inputs)):
        row_key = row_keys[row]
        for unit in range(inputs.shape[1]):
            draw = uint32(uint32(row_key ^ unit_keys[unit]) * uint32(0x85EBCA6B))
            draw = uint32(uint32(draw ^ (draw >> uint32(15))) * uint32(0xC2B2AE35))
            value = inputs[row, unit] * scale[unit] + shift[unit]
            out[row, unit] = float32(0) if (value <= 0) | (draw < uint32(cut)) else value
    return out


@kernel
def gate(gradient: np.ndarray, activations: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """Zero the gradient where nothing was passed on. Return its column sums, plain and weighted by `inputs`."""
    sums, weighted = np.zeros(inputs.shape[1]), np.zeros(inputs.shape[1])
    for row in range(len(inputs)):
        for unit in range(inputs.shape[1]):
            gradient[row, unit] *= float32(activations[row, unit] > 0)
        for unit in range(inputs.shape[1]):
            value = float64(gradient[row, unit])
            sums[unit] += value
            weighted[unit] += value * inputs[row, unit]
    return np.stack((sums, weighted))


@kernel
def mix(gradient: np.ndarray, inputs: np.ndarray, scale: np.ndarray, of_inputs: np.ndarray, shift: np.ndarray) -> None:
    """Carry a gradient back through batch norm, in place."""
    for row in range(len(inputs)):
        for unit in range(inputs.shape[1]):
            gradient[row, unit] = gradient[row, unit] * scale[unit] + (
                inputs[row, unit] * of_inputs[unit] + shift[unit]
            )
