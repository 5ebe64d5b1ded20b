"""Single-precision sparse algebra. Each row is summed in one fixed order, so threads change no bit."""

import numpy as np
from scipy import sparse

from symbolic.core.arrays import narrowed, starts_of
from symbolic.core.kernels import in_parallel, inline_kernel, kernel, lean_kernel
from symbolic.core.prefetch import prefetch

_ROWS_PER_PIECE = 8192
_AHEAD = 16  # rows of the dense table are asked for this long before they are added
_LINE, _PREFETCHED = 16, 64  # floats in a cache line; the processor follows a longer row by itself


def as_float32_csr(matrix: sparse.sparray) -> sparse.csr_array:
    """Return the matrix in the one layout that the kernels are compiled for."""
    rows = sparse.csr_array(matrix, dtype=np.float32)
    index = np.int32 if max(rows.nnz, *rows.shape) < 2**31 else np.int64
    rows.indices, rows.indptr = rows.indices.astype(index, copy=False), rows.indptr.astype(index, copy=False)
    return rows


def scaled(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray | None = None) -> sparse.csr_array:
    """Multiply each row, and each column, by its own factor."""
    data = matrix.data * np.repeat(rows.astype(np.float32), np.diff(matrix.indptr))
    if columns is not None:
        data *= columns.astype(np.float32)[matrix.indices]
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def unit_rows(matrix: sparse.csr_array, length: float = 1.0) -> sparse.csr_array:
    return scaled(matrix, length / np.sqrt(np.maximum(squared_lengths(matrix), 1e-12)))


def squared_lengths(matrix: sparse.csr_array) -> np.ndarray:
    squares = sparse.csr_array((np.square(matrix.data), matrix.indices, matrix.indptr), shape=matrix.shape)
    return squares @ np.ones(matrix.shape[1], np.float32)


def multiply(matrix: sparse.csr_array, dense: np.ndarray) -> np.ndarray:
    product = np.zeros((matrix.shape[0], dense.shape[1]), np.float32)
    add_product(matrix, dense, product)
    return product


def add_product(matrix: sparse.csr_array, dense: np.ndarray, total: np.ndarray) -> None:
    parts = (matrix.indptr, matrix.indices, matrix.data, dense, total)
    in_parallel(_multiply_rows, len(total), *parts, grain=_ROWS_PER_PIECE)


@lean_kernel
def _multiply_rows(
    first: int,
    last: int,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    dense: np.ndarray,
    product: np.ndarray,
) -> None:
    for row in range(first, last):
        add_rows(starts[row], starts[row + 1], columns, values, dense, product[row])


@inline_kernel
def add_rows(at: int, end: int, rows: np.ndarray, factors: np.ndarray, dense: np.ndarray, total: np.ndarray) -> None:
    """Add `factors[at:end] @ dense[rows[at:end]]` to `total`."""
    while at + 4 <= end:  # four rows at once, so that `total` is read and written less often
        for ahead in range(at + _AHEAD, min(at + _AHEAD + 4, len(rows))):
            for column in range(0, min(len(total), _PREFETCHED) + _LINE - 1, _LINE):
                prefetch(dense, rows[ahead], column)  # type: ignore[call-arg]  # Numba supplies the first argument
        a, b, c, d = dense[rows[at]], dense[rows[at + 1]], dense[rows[at + 2]], dense[rows[at + 3]]
        p, q, r, s = factors[at], factors[at + 1], factors[at + 2], factors[at + 3]
        for label in range(len(total)):
            total[label] += p * a[label] + q * b[label] + r * c[label] + s * d[label]
        at += 4
    for rest in range(at, end):
        a, p = dense[rows[rest]], factors[rest]
        for label in range(len(total)):
            total[label] += p * a[label]


def largest_of_product(left: sparse.csr_array, right: sparse.csr_array, keep: int) -> sparse.csr_array:
    """Return the `keep` largest entries in each row of `left @ right`, whose entries are positive."""
    parts = (left.indptr, left.indices, left.data, right.indptr, right.indices, right.data, right.shape[1], keep)
    pieces = in_parallel(_largest_in_rows, left.shape[0], *parts, grain=_ROWS_PER_PIECE)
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
