"""A matrix of links, divided by the nodes' degrees. `links[i, j]` carries a vote or a message from `j` to `i`."""

import numpy as np
from scipy import sparse

from symbolic.core.matrices import scaled


def symmetric_normalised(links: sparse.csr_array) -> sparse.csr_array:
    """Divide each link by the square roots of its row's and its column's sums."""
    return scaled(links, _degrees(links) ** -0.5, _degrees(links.T) ** -0.5)


def gcn_normalised(links: sparse.csr_array) -> sparse.csr_array:
    """Add self-loops first. As in PyG's GCNConv, both ends of a directed link count the messages that they receive."""
    looped = links + sparse.eye_array(links.shape[0], dtype=np.float32)
    factors = _degrees(looped) ** -0.5
    return scaled(looped, factors, factors)


def mean_normalised(links: sparse.csr_array) -> sparse.csr_array:
    return (sparse.diags_array(1 / _degrees(links)) @ links).tocsr()


def _degrees(links: sparse.sparray) -> np.ndarray:
    return np.maximum(links.sum(axis=1), 1)
