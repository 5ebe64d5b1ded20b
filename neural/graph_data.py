"""Reading the parts of a PyG `Data`, for the transform and for the harness's `data=pyg`."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch_geometric.data import Data
from torch_geometric.utils import to_edge_index

from symbolic.content.features import narrowest
from symbolic.core.errors import InputError
from symbolic.core.validation import are_whole, as_array, as_edge_list, as_edges, in_order, is_missing, with_unknowns
from symbolic.method import UNKNOWN
from symbolic.terms import Term, TermStore

TEXTS = ("text", "texts", "raw_text", "raw_texts")

torch.serialization.add_safe_globals([Term])  # or PyG reloads a processed dataset with a warning, and unguarded


def count_nodes(data: Data) -> int:
    """PyG's last resort is the greatest node with an edge, which misses isolated ones."""
    if "num_nodes" not in data:
        for key in ("x", "y", "terms", *TEXTS):
            if key in data and (length := _length(data[key])) is not None:
                return length
    return data.num_nodes or 0


def read_features(data: Data) -> Any:
    """Return `x` as a NumPy or SciPy matrix, or None if there is none."""
    if data.x is None:
        return None
    if sparse.issparse(data.x):
        return sparse.csr_array(data.x, dtype=np.float32)
    x = torch.as_tensor(data.x if torch.is_tensor(data.x) else np.require(as_array(data.x, "data.x"), None, "W"))
    if x.layout == torch.strided:
        return narrowest(as_array((x.float() if x.element_size() < 4 else x).reshape(len(x), -1)))
    entries = x.to_sparse_coo().coalesce()
    return sparse.csr_array((as_array(entries.values().float()), tuple(as_array(entries.indices()))), shape=x.shape)


def read_terms(data: Data, nodes: int) -> TermStore | None:
    if "terms" not in data:
        return None
    hint = (
        " (as list(terms): PyG keeps only a list in step with the nodes)" if isinstance(data.terms, TermStore) else ""
    )
    return TermStore.of(_one_for_each(data.terms, "terms", nodes, hint))


def text_key(holder: Any) -> str | None:
    """Name the attribute with the text. `holder` is a graph or a dataset."""
    for key in TEXTS:
        texts = getattr(holder, key, None)
        if texts is not None and not callable(texts) and not torch.is_tensor(texts):
            return key
    return None


def read_texts(holder: Any, nodes: int) -> list[str] | None:
    """A missing text is an empty one."""
    if (key := text_key(holder)) is None:
        return None
    texts = list(_one_for_each(getattr(holder, key), key, nodes))
    if strays := [text for text in texts if not isinstance(text, str) and not is_missing(text)]:
        raise InputError(f"data.{key} holds a {type(strays[0]).__name__}; supply a string for each node")
    return [str(text) if isinstance(text, str) else "" for text in texts]


def read_edge_list(data: Data) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the edges with their range unchecked, and the values of `adj_t` if they come from there."""
    if data.edge_index is None and "adj_t" in data:
        transposed, values = to_edge_index(data.adj_t)
        return as_edge_list(transposed.flip(0)), as_array(values)
    return as_edge_list([] if data.edge_index is None else data.edge_index), None


def read_edges(data: Data, nodes: int) -> np.ndarray:
    return as_edges(read_edge_list(data)[0], nodes)


def read_labels(data: Data, nodes: int, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return the labels of the chosen nodes alone. A node with a negative or missing label has none."""
    y = None if data.y is None else with_unknowns(data.y.double() if torch.is_tensor(data.y) else data.y, "data.y")
    if y is None or y.shape not in ((nodes,), (nodes, 1)):
        found = "is missing" if y is None else f"has the shape {list(y.shape)}"
        raise InputError(f"data.y {found}; supply one class for each of the {nodes:,} nodes")
    values = y.ravel()[chosen]
    if values.dtype != bool and not are_whole(values):
        raise InputError("data.y holds values that are not whole numbers; supply the nodes' classes, numbered from 0")
    labels = np.full(nodes, UNKNOWN)
    labels[chosen] = np.where(values >= 0, values.astype(np.float64), UNKNOWN)
    return labels


def _length(values: Any) -> int | None:
    if hasattr(values, "shape"):
        return values.shape[0] if len(values.shape) else None
    return len(values) if hasattr(values, "__len__") and not isinstance(values, str) else None


def _one_for_each(values: Any, key: str, nodes: int, hint: str = "") -> Any:
    if (length := _length(values)) is None:
        raise InputError(f"data.{key} is a single {type(values).__name__}; supply a list with an entry for each node")
    if length != nodes:
        raise InputError(f"data.{key} has {length:,} entries for {nodes:,} nodes; supply one for each, in order{hint}")
    return in_order(values, f"data.{key}")
