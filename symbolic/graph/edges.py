"""Edge lists: which edges a graph keeps, and each node's own."""

import numpy as np

from symbolic.core.arrays import starts_of


def clean_edges(sources: np.ndarray, targets: np.ndarray, nodes: int) -> tuple[np.ndarray, dict[str, int]]:
    """Return the int64 `[2, edges]` index in its given order, and how many edges were dropped for each reason.

    An end of -1 is an unknown id. Of repeated edges the first stays.
    """
    unknown = (sources < 0) | (targets < 0)
    loops = (sources == targets) & ~unknown
    edges = np.stack([sources, targets]).astype(np.int64, copy=False)
    if unknown.any() or loops.any():
        edges = edges.compress(~(unknown | loops), axis=1)
    keys = edges[0] * nodes + edges[1]
    ordered = np.sort(keys)  # several times quicker than finding each edge's first place
    repeated = int((ordered[1:] == ordered[:-1]).sum())
    if repeated:
        edges = edges.take(np.sort(np.unique(keys, return_index=True)[1]), axis=1)
    return edges, {"repeated": repeated, "self_loops": int(loops.sum()), "unknown": int(unknown.sum())}


def outgoing(edge_index: np.ndarray, nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the starts and the targets of each node's edges, in their given order."""
    sources, targets = edge_index
    return starts_of(np.bincount(sources, minlength=nodes)), targets[np.argsort(sources, kind="stable")]
