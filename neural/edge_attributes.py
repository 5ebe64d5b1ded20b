"""Adding edges to a PyG `Data`, with all that is attached to them."""

from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data

from neural.graph_data import TEXTS

ADDED = "added_edge_mask"
_NODE_KEYS = ("x", "y", "terms", *TEXTS)
_SUPERVISION_KEYS = ("edge_label", "edge_label_index")  # a link predictor's targets, however many there are


def append_edges(data: Data, edges: np.ndarray, nodes: int) -> None:
    """Put the edges after the graph's own, mark them, and lengthen every edge attribute. No tensor is written into."""
    if data.edge_index is None:
        device = next((value.device for _, value in data if torch.is_tensor(value)), None)
        data.edge_index = torch.empty((2, 0), dtype=torch.int64, device=device)
    data.edge_index = own = torch.as_tensor(data.edge_index)
    added = edges.shape[1]
    for key, value in list(data):
        if key not in (ADDED, "edge_index") and _is_edge_attribute(data, key, nodes):
            data[key] = _lengthened(key, value, data.__cat_dim__(key, value), added)
    marks = data[ADDED] if ADDED in data else own.new_zeros(own.shape[1], dtype=torch.bool)
    data[ADDED] = torch.cat([marks, marks.new_ones(added)])
    data.edge_index = torch.cat([own, torch.tensor(edges, dtype=own.dtype, device=own.device)], dim=1)


def _is_edge_attribute(data: Data, key: str, nodes: int) -> bool:
    """PyG's own test goes by lengths, and takes any list for an edge attribute if nodes and edges are equally many."""
    value, edges = data[key], data.edge_index.shape[1]
    if key in _NODE_KEYS or (key in _SUPERVISION_KEYS and "edge_label_index" in data):
        return False
    if isinstance(value, list | tuple):
        length = len(value)
    elif isinstance(value, torch.Tensor | np.ndarray) and value.ndim:
        length = value.shape[data.__cat_dim__(key, value)]
    else:
        return False
    # Positions of nodes, such as a split's, can match the number of edges only by chance.
    return length == edges and ("edge" in key or (edges not in (0, nodes) and not key.endswith(("_idx", "_index"))))


def _lengthened(key: str, value: Any, dim: int, added: int) -> Any:
    """A new edge looks like an average one, and gets 0 or None where there is no average."""
    if isinstance(value, list | tuple):
        return [*value, *[None] * added]
    if isinstance(value, np.ndarray) and value.dtype.kind not in "fiub":
        return np.concatenate([value, np.zeros_like(value, shape=(added, *value.shape[1:]))])
    rows = torch.as_tensor(value).movedim(dim, 0)
    has_mean = rows.is_floating_point() and len(rows)
    filler = rows.mean(dim=0) if has_mean else rows.new_full(rows.shape[1:], key == "edge_weight")
    longer = torch.cat([rows, filler.expand(added, *filler.shape)]).movedim(0, dim)
    return longer if torch.is_tensor(value) else longer.numpy()
