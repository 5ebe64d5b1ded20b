"""The largest entries of a product of two sparse matrices, which is never held whole."""

import numpy as np
from scipy import sparse

from symbolic.core.arrays import narrowed, starts_of
from symbolic.core.kernels import in_parallel, kernel
from symbolic.core.matrices import as_float32_csr
from symbolic.core.products import ROWS_PER_PIECE


def largest_of_product(left: sparse.csr_array, right: sparse.csr_array, keep: int) -> sparse.csr_array:
    """Return the `keep` largest entries in each row of `left @ right`, whose entries are positive."""
    parts = (left.indptr, left.indices, left.data, right.indptr, right.indices, right.data, right.shape[1], keep)
    pieces = in_parallel(_largest_in_rows, left.shape[0], *parts, grain=ROWS_PER_PIECE)
    values, columns, counts = (np.concatenate(of_pieces) for of_pieces in zip(*pieces, strict=True))
    starts = narrowed(starts_of(counts))
    return as_float32_csr(sparse.csr_array((values, columns, starts), shape=(left.shape[0], right.shape[1])))


@kernel
def _largest_in_rows(
    first: int,
    last: int,
    left_starts: np.ndarray,
    left_columns: np.ndarray,
    left_values: np.ndarray,
    right_starts: np.ndarray,
    right_columns: np.ndarray,
    right_values: np.ndarray,
    width: int,
    keep: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values, columns = np.empty((last - first) * keep, np.float32), np.empty((last - first) * keep, np.int32)
    counts, filled = np.zeros(last - first, np.int32), 0
    sums, touched, found = np.zeros(width, np.float32), np.empty(width + 1, np.int32), np.empty(width, np.float32)
    for row in range(first, last):
        size = 0
        for link in range(left_starts[row], left_starts[row + 1]):
            other, factor = left_columns[link], left_values[link]
            for entry in range(right_starts[other], right_starts[other + 1]):
                column = right_columns[entry]
                touched[size] = column
                size += sums[column] == 0
                sums[column] += factor * right_values[entry]
        for place in range(size):
            found[place] = sums[touched[place]]
        least = _kth_largest(found, size, keep) if size > keep else np.float32(0)
        ties = keep
        for place in range(size):
            ties -= found[place] > least
        for place in range(size):
            column = touched[place]
            value, sums[column] = sums[column], 0
            if value > least or (value == least and ties > 0):
                ties -= value == least
                values[filled], columns[filled] = value, column
                filled += 1
                counts[row - first] += 1
    return values[:filled], columns[:filled], counts


@kernel
def _kth_largest(values: np.ndarray, size: int, k: int) -> float:
    """Bisect on the bits, which order positive floats. Counting is vectorised, and so beats a quickselect."""
    bits, least = values.view(np.int32), np.zeros(1, np.int32)
    for bit in range(30, -1, -1):
        trial, count = np.int32(least[0] | 1 << bit), 0
        for place in range(size):
            count += bits[place] >= trial
        if count >= k:
            least[0] = trial
        if count == k:
            break
    return least.view(np.float32)[0]
