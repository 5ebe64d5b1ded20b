"""Single-precision sparse matrices: their layout, and the scale of their rows and columns."""

import numpy as np
from scipy import sparse

_LEAST_SQUARED_LENGTH = 1e-12  # so that an empty row stays empty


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
    return scaled(matrix, length / np.sqrt(np.maximum(squared_lengths(matrix), _LEAST_SQUARED_LENGTH)))


def squared_lengths(matrix: sparse.csr_array) -> np.ndarray:
    squares = sparse.csr_array((np.square(matrix.data), matrix.indices, matrix.indptr), shape=matrix.shape)
    return squares @ np.ones(matrix.shape[1], np.float32)
