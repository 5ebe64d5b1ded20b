"""The symmetrised graph that every baseline works on, and its normalisations."""

import numpy as np
from scipy import sparse


def undirected(edge_index: np.ndarray, nodes: int) -> sparse.csr_array:
    """Return a 1 for each linked pair, both ways round, without self-loops."""
    sources, targets = edge_index[:, edge_index[0] != edge_index[1]]
    links = sparse.csr_array((np.ones(len(sources), np.float32), (sources, targets)), shape=(nodes, nodes))
    links = links + links.T
    links.sum_duplicates()
    links.data[:] = 1
    return links


def symmetric_normalised(links: sparse.csr_array) -> sparse.csr_array:
    scale = sparse.diags_array(_degrees(links) ** -0.5)
    return (scale @ links @ scale).tocsr()


def gcn_normalised(links: sparse.csr_array) -> sparse.csr_array:
    return symmetric_normalised(links + sparse.eye_array(links.shape[0], dtype=np.float32))


def mean_normalised(links: sparse.csr_array) -> sparse.csr_array:
    return (sparse.diags_array(1 / _degrees(links)) @ links).tocsr()


def _degrees(links: sparse.csr_array) -> np.ndarray:
    return np.maximum(links.sum(axis=1), 1)
