"""Which of a PyG graph's attributes belong to its edges, and how they follow edges that come and go."""

from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data

from neural.graph_data import TEXTS
from symbolic.core.errors import InputError
from symbolic.core.validation import as_array

_WEIGHTS = ("edge_weight", "weight", "weights")  # PyG's name, and those that NetworkX and its users give
_NEVER_OF_EDGES = ("x", "y", "terms", *TEXTS, "n_id", "input_id", "num_sampled_nodes", "num_sampled_edges")
# These decide only where nodes and edges are equally many.
_USUALLY_OF_EDGES = (*_WEIGHTS, "e_id")
_USUALLY_OF_NODES = ("pos", "batch", "id", "ids", "name", "names", "title", "titles", "label", "labels")


def edge_attributes(data: Data, nodes: int, edges: int) -> list[str]:
    """List the keys with an entry for each edge. Lengths tell them, unless nodes and edges are equally many."""
    keys = [key for key, _ in data if _length(data, key) == edges and _may_be_of_edges(data, key)]
    if edges not in (0, nodes):
        return keys
    of_edges = [key for key in keys if _is_named_for_edges(data, key)]
    for key in keys:
        if edges and key not in of_edges and not _is_named_for_nodes(data, key):
            raise InputError(
                f"the graph has {nodes:,} nodes and as many edges, so data.{key} could belong to either; "
                f"rename it node_{key} or edge_{key}"
            )
    return of_edges


def selected(data: Data, key: str, edges: np.ndarray) -> Any:
    """Return an attribute's entries for the edges at these positions."""
    value, dim = data[key], data.__cat_dim__(key, data[key])
    if isinstance(value, list | tuple):
        return [value[edge] for edge in edges.tolist()]
    if torch.is_tensor(value):
        return value.index_select(dim, torch.as_tensor(edges, device=value.device))
    return as_array(value, f"data.{key}").take(edges, dim)


def lengthened(data: Data, key: str, added: int) -> Any:
    """A new edge looks like an average one. Where there is no average it gets a weight of 1, and else 0 or None."""
    value, dim = data[key], data.__cat_dim__(key, data[key])
    if isinstance(value, list | tuple):
        return [*value, *[None] * added]
    if not torch.is_tensor(value):
        value = as_array(value, f"data.{key}").copy()  # torch wants it writeable, and a pandas column isn't
        if value.dtype.kind not in "fiub":
            return np.concatenate([value, np.zeros_like(value, shape=(added, *value.shape[1:]))])
    rows = torch.as_tensor(value).movedim(dim, 0)
    has_mean = rows.is_floating_point() and len(rows)
    filler = rows.mean(dim=0) if has_mean else rows.new_full(rows.shape[1:], key in _WEIGHTS)
    longer = torch.cat([rows, filler.expand(added, *filler.shape)]).movedim(0, dim)
    return longer if torch.is_tensor(value) else longer.numpy()


def _length(data: Data, key: str) -> int | None:
    value = data[key]
    if isinstance(value, list | tuple):
        return len(value)
    return np.shape(value)[data.__cat_dim__(key, value)] if hasattr(value, "__array__") and np.ndim(value) else None


def _may_be_of_edges(data: Data, key: str) -> bool:
    """Positions of nodes, lists of other edges and a link predictor's targets are as many as the edges by chance."""
    is_positions = key.endswith("_index") or (key.endswith("_idx") and "edge" not in key)
    is_target = "edge_label" in key and f"{key.removesuffix('_time')}_index" in data
    return not (key in _NEVER_OF_EDGES or is_positions or is_target)


def _is_named_for_edges(data: Data, key: str) -> bool:
    return _has_word(key, "edge") or (key in _USUALLY_OF_EDGES and not _is_named_for_nodes(data, key))


def _is_named_for_nodes(data: Data, key: str) -> bool:
    """Where both have an attribute, `from_networkx` leaves the nodes its name and prefixes the edges'."""
    return key in _USUALLY_OF_NODES or _has_word(key, "node") or key.endswith("_mask") or f"edge_{key}" in data


def _has_word(key: str, start: str) -> bool:
    return any(word.startswith(start) for word in key.lower().split("_"))
