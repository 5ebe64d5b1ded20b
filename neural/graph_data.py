"""Reading the parts of a PyG `Data`, and adding edges to one."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch_geometric.data import Batch, Data

from symbolic.bag_of_words import is_bag_of_words, terms_from_bag_of_words
from symbolic.errors import InputError
from symbolic.inputs import as_array, as_nodes
from symbolic.method import UNKNOWN
from symbolic.terms import TermStore
from symbolic.text.parse import terms_from_text

ADDED = "added_edge_mask"
_NODE_KEYS = ("x", "y", "text", "terms")
_SUPERVISION_KEYS = ("edge_label", "edge_label_index")  # a link predictor's targets, however many there are


def require_plain_graph(data: Any) -> None:
    if not isinstance(data, Data):
        raise InputError(
            f"expected a Data with one type of node, not a {type(data).__name__}; "
            "supply dataset[0], or for a heterogeneous graph one node type or data.to_homogeneous()"
        )
    if isinstance(data, Batch) and data.num_graphs > 1:
        raise InputError("new edges would join the graphs of this batch; supply one graph at a time")
    if "adj_t" in data or "adj" in data:
        raise InputError("the graph has a sparse adjacency; supply edge_index, and apply ToSparseTensor afterwards")


def feature_matrix(x: Any) -> Any:
    """Return node features as a NumPy or SciPy matrix, or None if there are none."""
    if x is None:
        return None
    x = torch.as_tensor(x)
    if x.layout == torch.strided:
        return x.reshape(len(x), -1).float().numpy(force=True)
    entries = x.to_sparse_coo().coalesce()
    return sparse.csr_array((as_array(entries.values().float()), tuple(as_array(entries.indices()))), shape=x.shape)


def read_terms(data: Data, x: Any, parser: str) -> TermStore:
    """`x` is `feature_matrix(data.x)`."""
    key = next((key for key in ("terms", "text") if key in data), None)
    if key is None:
        if x is None or not is_bag_of_words(x):
            raise InputError(
                "the graph has nothing to compare; supply data.terms, data.text (a string for each node), "
                "or a bag of words as data.x (counts or weights, mostly zero and never negative)"
            )
        return terms_from_bag_of_words(x)
    values = data[key]
    if isinstance(values, str) or not hasattr(values, "__len__"):
        raise InputError(f"data.{key} is a single {type(values).__name__}; supply a list with an entry for each node")
    counted = any(name in data for name in ("num_nodes", "x"))  # or else PyG guesses, and misses isolated nodes
    nodes = data.num_nodes if counted else len(data.y) if "y" in data else len(values)
    if len(values) != nodes:
        raise InputError(f"data.{key} has {len(values):,} entries for {nodes:,} nodes; supply one for each, in order")
    return TermStore.of(values) if key == "terms" else terms_from_text(values, parser)


def read_edges(data: Data, nodes: int) -> np.ndarray:
    edges = np.empty((2, 0), np.int64) if data.edge_index is None else as_array(data.edge_index)
    if edges.ndim != 2 or len(edges) != 2:
        raise InputError(f"edge_index has the shape {edges.shape}; supply [2, edges]: the sources, then the targets")
    if edges.max(initial=-1) >= nodes:
        raise InputError(f"edge_index names node {edges.max()}; supply content for it, not only for {nodes:,} nodes")
    return as_nodes(edges.ravel(), nodes, "edge_index").reshape(2, -1)


def read_labels(data: Data, chosen: np.ndarray, nodes: int) -> np.ndarray:
    """Return the labels of the chosen nodes alone. A negative or NaN label is no label."""
    if data.y is None or tuple(data.y.shape) not in ((nodes,), (nodes, 1)):
        found = "is missing" if data.y is None else f"has the shape {list(data.y.shape)}"
        raise InputError(f"data.y {found}; supply one class for each of the {nodes:,} nodes, or leave out train=")
    values = as_array(data.y).ravel()[chosen].astype(np.float64)
    if np.isinf(values).any() or (values % 1 > 0).any():
        raise InputError("data.y holds numbers that are not whole; supply classes, or leave out train=")
    labels = np.full(nodes, UNKNOWN)
    labels[chosen] = np.where(values >= 0, values, UNKNOWN)
    return labels


def append_edges(data: Data, edges: np.ndarray, nodes: int) -> None:
    """Put the edges after the graph's own, mark them, and lengthen every edge attribute. No tensor is written into."""
    if data.edge_index is None:
        device = next((value.device for _, value in data if torch.is_tensor(value)), None)
        data.edge_index = torch.empty((2, 0), dtype=torch.int64, device=device)
    own, added = data.edge_index, edges.shape[1]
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
