"""Sets of edges that vote apart, as one kind of link may join equal labels where another doesn't."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from symbolic.content.atoms import ranges_of
from symbolic.content.columns import MISSING, Categories, Numbers
from symbolic.core.matrices import as_float32_csr
from symbolic.diffusion.constants import HEAVIEST_EDGE, MAX_EDGE_TYPES, WEIGHT_RANGES
from symbolic.graph.edges import Edges
from symbolic.graph.normalisation import symmetric_normalised


def steps_by_kind(edges: Edges, nodes: int) -> dict[str, sparse.csr_array]:
    """Return a step both ways along each type of edge, along each range of weights, and in proportion to weight."""
    weights = {name: chosen.astype(float) for name, chosen in _kinds(edges)}
    if edges.weights is not None and len(np.unique(edges.weights)) > 1 and (edges.weights > 0).any():
        typical = np.median(edges.weights[edges.weights > 0])
        weights["weighted links"] = np.clip(edges.weights, 0, HEAVIEST_EDGE * float(typical)) / typical
    steps = {}
    for name, of_edges in weights.items():
        kept = np.flatnonzero(of_edges)
        links = as_float32_csr(sparse.coo_array((of_edges[kept], tuple(edges.edge_index[:, kept])), (nodes, nodes)))
        steps[name] = symmetric_normalised(as_float32_csr(links.maximum(links.T)))
    return steps


def _kinds(edges: Edges) -> Iterator[tuple[str, np.ndarray]]:
    if edges.types is not None:
        yield from _groups(edges.types, "links of type {}", "links of other types")
    if edges.weights is not None:
        yield from _groups(ranges_of(Numbers(edges.weights), WEIGHT_RANGES), "links of weight {}", "")


def _groups(kinds: Categories, naming: str, name_of_rest: str) -> Iterator[tuple[str, np.ndarray]]:
    """Yield a mask for each of the commonest kinds, and one for the rest. A single kind tells no edges apart."""
    codes, counts = np.unique(kinds.codes, return_counts=True)
    if len(codes) < 2:
        return
    commonest = [code for code in codes[np.argsort(-counts, kind="stable")] if code != MISSING][:MAX_EDGE_TYPES]
    for code in commonest:
        yield naming.format(kinds.names[code]), kinds.codes == code
    if len(commonest) < len(codes):
        yield name_of_rest, ~np.isin(kinds.codes, commonest)
