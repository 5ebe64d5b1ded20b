"""The symmetrised graph that every baseline works on."""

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
