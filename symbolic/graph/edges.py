"""Edge lists: which edges a graph keeps, and each node's own."""

from typing import NamedTuple

import numpy as np

from symbolic.content.columns import MISSING, Categories
from symbolic.core.arrays import starts_of


class Edges(NamedTuple):
    edge_index: np.ndarray  # int64 [2, edges]
    types: Categories | None
    weights: np.ndarray | None  # float64
    dropped: dict[str, int]  # how many edges were left out, by reason


def clean_edges(sources: np.ndarray, targets: np.ndarray, nodes: int) -> tuple[np.ndarray, dict[str, int]]:
    """Return the edge index and the dropped edges of `clean_typed_edges`, for edges without types or weights."""
    edges = clean_typed_edges(sources, targets, nodes)
    return edges.edge_index, edges.dropped


def clean_typed_edges(
    sources: np.ndarray,
    targets: np.ndarray,
    nodes: int,
    types: Categories | None = None,
    weights: np.ndarray | None = None,
) -> Edges:
    """Drop self-loops, repeats, and edges with an end of -1, which is an unknown id. The rest keep their order.

    A repeat has the same source, target and type. The first stays, with the weights of them all added up.
    """
    unknown = (sources < 0) | (targets < 0)
    loops = (sources == targets) & ~unknown
    edges = Edges(np.stack([sources, targets]).astype(np.int64, copy=False), types, weights, {})
    if unknown.any() or loops.any():
        edges = _taken(edges, np.flatnonzero(~(unknown | loops)))
    keys = edges.edge_index[0] * nodes + edges.edge_index[1]
    if edges.types is not None:
        keys = keys * (len(edges.types.names) + 1) + (edges.types.codes - MISSING)
    ordered = np.sort(keys)  # several times quicker than finding each edge's first place
    repeated = int((ordered[1:] == ordered[:-1]).sum())
    if repeated:
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        if edges.weights is not None:
            edges = edges._replace(weights=np.bincount(groups, edges.weights)[groups])
        edges = _taken(edges, np.sort(firsts))
    return edges._replace(dropped={"repeated": repeated, "self_loops": int(loops.sum()), "unknown": int(unknown.sum())})


def mirrored(edges: Edges, nodes: int) -> Edges:
    """Follow each edge with its reverse, so that a node meets its neighbours in the order of the input.

    Where both directions are given, each keeps its own weight.
    """
    pairs, twice = edges.edge_index.T, np.repeat(np.arange(edges.edge_index.shape[1]), 2)
    both = _taken(edges, twice)._replace(edge_index=np.stack([np.ravel(pairs), np.ravel(pairs[:, ::-1])]))
    kinds = np.zeros(len(twice), np.int64) if both.types is None else both.types.codes - MISSING
    keys = (both.edge_index[0] * nodes + both.edge_index[1]) * (kinds.max(initial=0) + 1) + kinds
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    if both.weights is not None:
        by_key = both.weights[firsts]
        by_key[groups[::2]] = edges.weights  # the even places hold the edges as they were given
        both = both._replace(weights=by_key[groups])
    return _taken(both, np.sort(firsts))


def _taken(edges: Edges, positions: np.ndarray) -> Edges:
    types = None if edges.types is None else edges.types.take(positions)
    weights = None if edges.weights is None else edges.weights[positions]
    return Edges(edges.edge_index.take(positions, axis=1), types, weights, edges.dropped)


def outgoing(edge_index: np.ndarray, nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the starts and the targets of each node's edges, in their given order."""
    sources, targets = edge_index
    return starts_of(np.bincount(sources, minlength=nodes)), targets[np.argsort(sources, kind="stable")]
