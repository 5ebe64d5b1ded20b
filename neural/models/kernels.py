"""The parts of a layer that are not dense products, each as one pass over a block of rows."""

import numpy as np
from numpy import float32, float64, uint32

from symbolic.core.kernels import kernel


@kernel
def add_neighbours(
    out: np.ndarray, starts: np.ndarray, neighbours: np.ndarray, weights: np.ndarray, values: np.ndarray
) -> None:
    """Add the product of some CSR rows, which `starts` delimits, and the dense `values` to `out`."""
    for row in range(len(out)):
        total = out[row]
        edge, end = starts[row], starts[row + 1]
        # Four neighbours at a time: their cache misses overlap, and `total` is stored a quarter as often.
        while edge + 4 <= end:
            a, b = values[neighbours[edge]], values[neighbours[edge + 1]]
            c, d = values[neighbours[edge + 2]], values[neighbours[edge + 3]]
            of_a, of_b, of_c, of_d = weights[edge], weights[edge + 1], weights[edge + 2], weights[edge + 3]
            for unit in range(len(total)):
                total[unit] += (of_a * a[unit] + of_b * b[unit]) + (of_c * c[unit] + of_d * d[unit])
            edge += 4
        while edge < end:
            a, of_a = values[neighbours[edge]], weights[edge]
            for unit in range(len(total)):
                total[unit] += of_a * a[unit]
            edge += 1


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
