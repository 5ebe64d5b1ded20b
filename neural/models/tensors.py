"""SciPy's sparse matrices as torch's."""

import warnings

import torch
from scipy import sparse


def csr_tensor(matrix: sparse.csr_array) -> torch.Tensor:
    matrix = matrix.sorted_indices()
    starts, columns = (torch.tensor(array, dtype=torch.int64) for array in (matrix.indptr, matrix.indices))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        return torch.sparse_csr_tensor(starts, columns, torch.tensor(matrix.data), matrix.shape, check_invariants=True)
