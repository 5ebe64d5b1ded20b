"""The product of a sparse and a dense matrix, in single precision, for the diffusion voter and the networks.

Each row is summed in one fixed order, so threads change no bit.
"""

import numpy as np
from scipy import sparse

from symbolic.core.kernels import in_parallel, inline_kernel, lean_kernel
from symbolic.core.prefetch import prefetch

ROWS_PER_PIECE = 8192  # the least that is worth a thread
_CACHED = 1 << 19  # floats; a dense table of this size stays in the cache, where asking for its rows only costs time
_AHEAD = 16  # rows of a larger one are asked for this long before they are added
_LINE, _PREFETCHED = 16, 64  # floats in a cache line; the processor follows a longer row by itself


def multiply(matrix: sparse.csr_array, dense: np.ndarray) -> np.ndarray:
    product = np.zeros((matrix.shape[0], dense.shape[1]), np.float32)
    add_product(matrix, dense, product)
    return product


def add_product(matrix: sparse.csr_array, dense: np.ndarray, total: np.ndarray) -> None:
    """Add `matrix @ dense` to `total`, on all cores."""

    def add_piece(first: int, last: int) -> None:
        add_block_product(matrix, slice(first, last), dense, total[first:last])

    in_parallel(add_piece, len(total), grain=ROWS_PER_PIECE)


def add_block_product(matrix: sparse.csr_array, block: slice, dense: np.ndarray, total: np.ndarray) -> None:
    """Add `matrix[block] @ dense` to `total`, on this thread."""
    _add_each_row(matrix.indptr[block.start : block.stop + 1], matrix.indices, matrix.data, dense, total)


@lean_kernel
def _add_each_row(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray, total: np.ndarray
) -> None:
    for row in range(len(total)):
        add_rows(starts[row], starts[row + 1], columns, values, dense, total[row])


@inline_kernel
def add_rows(at: int, end: int, rows: np.ndarray, factors: np.ndarray, dense: np.ndarray, total: np.ndarray) -> None:
    """Add `factors[at:end] @ dense[rows[at:end]]` to `total`."""
    is_large = dense.size > _CACHED
    while at + 4 <= end:  # four rows at once, so that `total` is read and written less often
        if is_large:
            for ahead in range(at + _AHEAD, min(at + _AHEAD + 4, len(rows))):
                for column in range(0, min(len(total), _PREFETCHED) + _LINE - 1, _LINE):
                    prefetch(dense, rows[ahead], column)  # type: ignore[call-arg]  # Numba supplies the first argument
        a, b, c, d = dense[rows[at]], dense[rows[at + 1]], dense[rows[at + 2]], dense[rows[at + 3]]
        p, q, r, s = factors[at], factors[at + 1], factors[at + 2], factors[at + 3]
        for column in range(len(total)):
            total[column] += (p * a[column] + q * b[column]) + (r * c[column] + s * d[column])
        at += 4
    for rest in range(at, end):
        a, p = dense[rows[rest]], factors[rest]
        for column in range(len(total)):
            total[column] += p * a[column]
