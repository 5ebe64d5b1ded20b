"""`data=pyg`: any PyG node-classification dataset, named by its `_target_`."""

import inspect
import logging
from pathlib import Path
from typing import Any

import numpy as np
import torch
from hydra.errors import InstantiationException
from hydra.utils import get_object, instantiate
from scipy import sparse
from torch_geometric import seed_everything
from torch_geometric.data import Data, Dataset
from torch_geometric.utils import to_edge_index

from harness.graph import Graph
from harness.sources.labels import number_labels
from symbolic.bag_of_words import is_bag_of_words, terms_from_bag_of_words
from symbolic.edges import clean_edges
from symbolic.errors import InputError
from symbolic.method import TEST, TRAIN, UNASSIGNED, VALID
from symbolic.terms import TermStore

MASKS = {TRAIN: ("train_mask",), VALID: ("val_mask", "valid_mask"), TEST: ("test_mask",)}
TEXTS = ("text", "texts", "raw_text", "raw_texts")

log = logging.getLogger(__name__)


def read_pyg(dataset: dict[str, Any], root: Path | None, cache_dir: Path, fold: int = 0) -> Graph:
    """`dataset` holds the `_target_` and its arguments. It may yield a dataset of one graph, or a `Data`."""
    target = dataset.get("_target_")
    if not target:
        raise InputError(
            "data=pyg needs a dataset, such as: "
            "data.dataset._target_=torch_geometric.datasets.Planetoid +data.dataset.name=Cora"
        )
    name = str(target).rpartition(".")[2]
    loaded = _instantiate(dataset, root or cache_dir / "pyg" / name)
    if isinstance(loaded, Dataset) and len(loaded) != 1:
        raise InputError(f"{name} has {len(loaded):,} graphs; node classification needs exactly one")
    data = loaded[0] if isinstance(loaded, Dataset) else loaded
    if not isinstance(data, Data):
        raise InputError(f"{name} gives a {type(data).__name__}; data=pyg needs a Data, with one type of node")
    return graph_from_data(data, str(dataset.get("name", name)), fold, holder=loaded)


def graph_from_data(data: Data, name: str, fold: int = 0, holder: Any = None) -> Graph:
    """`holder` is the dataset, as some keep the text there and not on the graph."""
    nodes = data.num_nodes or 0
    labels, label_names = number_labels(_labels(data.y, nodes, name))
    edge_index, dropped = clean_edges(*_edge_ends(data, nodes, name), nodes)
    texts = _texts([data, holder], nodes, name)
    x = _matrix(data.x)

    terms = None
    if "terms" in data:
        terms = TermStore.of(data.terms)
        if len(terms) != nodes:
            raise InputError(f"{name} has {len(terms):,} terms for {nodes:,} nodes")
    elif texts is None and x is not None and is_bag_of_words(x):
        terms = terms_from_bag_of_words(x)
    elif texts is None:
        log.warning("%s has neither text nor a bag of words, so the voters can use only its links", name)
    return Graph(
        name=name,
        ids=list(map(str, range(nodes))),
        edge_index=edge_index,
        labels=labels,
        label_names=label_names,
        split=_split(data, nodes, fold, name),
        load_texts=None if texts is None else lambda: texts,
        terms=terms,
        load_features=None if x is None else lambda: np.asarray(x.toarray() if sparse.issparse(x) else x, np.float32),
        columns={
            key: value.reshape(-1).numpy(force=True)
            for key, value in data.items()
            if torch.is_tensor(value) and value.shape in ((nodes,), (nodes, 1)) and key not in ("x", "y")
            if not key.endswith("_mask")
        },
        dropped=dropped,
    )


def _instantiate(dataset: dict[str, Any], root: Path) -> Any:
    seed_everything(0)  # some datasets draw their masks at random, and a command must give the same answer twice
    try:
        takes_root = "root" in inspect.signature(get_object(dataset["_target_"])).parameters
        return instantiate(({"root": str(root)} if takes_root else {}) | dataset, _convert_="all")
    except (ImportError, ValueError, TypeError, InstantiationException) as error:
        raise InputError(f"cannot load {dataset['_target_']}: {error.__cause__ or error!r}") from None


def _labels(y: Any, nodes: int, name: str) -> list[str]:
    """A negative or NaN label is PyG's way to say that a node has none."""
    if not torch.is_tensor(y) or y.shape not in ((nodes,), (nodes, 1)):
        found = f"has the shape {list(y.shape)}" if torch.is_tensor(y) else "is missing"
        raise InputError(f"{name} needs one label for each of its {nodes:,} nodes, but its y {found}")
    values = y.reshape(-1).double().numpy(force=True)
    if np.any(values % 1 > 0):
        raise InputError(f"the y of {name} holds fractions; node classification needs whole numbers")
    return [str(int(value)) if value >= 0 else "" for value in values.tolist()]


def _edge_ends(data: Data, nodes: int, name: str) -> tuple[np.ndarray, np.ndarray]:
    if data.edge_index is not None:
        edges = data.edge_index.numpy(force=True)
    elif "adj_t" in data:
        edges = to_edge_index(data.adj_t)[0].numpy(force=True)[::-1]
    else:
        edges = np.empty((2, 0), np.int64)
    if edges.size and not 0 <= edges.min() <= edges.max() < nodes:
        raise InputError(f"the edges of {name} go outside its {nodes:,} nodes")
    return edges[0], edges[1]


def _texts(holders: list[Any], nodes: int, name: str) -> list[str] | None:
    for texts in (getattr(holder, key, None) for holder in holders for key in TEXTS):
        if isinstance(texts, list | tuple | np.ndarray):
            if len(texts) != nodes:
                raise InputError(f"{name} has {len(texts):,} texts for {nodes:,} nodes")
            return [str(text) if isinstance(text, str) else "" for text in texts]
    return None


def _matrix(x: Any) -> Any:
    """Return the features as a NumPy or SciPy matrix."""
    if x is None:
        return None
    if x.layout == torch.strided:
        return x.reshape(len(x), -1).float().numpy(force=True)
    entries = x.to_sparse_coo().coalesce()
    return sparse.csr_array((entries.values().float().numpy(), tuple(entries.indices().numpy())), shape=x.shape)


def _split(data: Data, nodes: int, fold: int, name: str) -> np.ndarray | None:
    masks = {part: data[key].numpy(force=True) for part, keys in MASKS.items() for key in keys if key in data}
    folds = min((mask.shape[1] for mask in masks.values() if mask.ndim == 2), default=1)
    if not 0 <= fold < folds:
        raise InputError(f"data.fold must be from 0 to {folds - 1} for {name}, not {fold}")
    if not masks:
        return None
    # Without a mask of their own, the training or the test nodes are all the others.
    split = np.full(nodes, TRAIN if TRAIN not in masks else TEST if TEST not in masks else UNASSIGNED, np.int8)
    taken = np.zeros(nodes, bool)
    for part, mask in masks.items():
        column = mask[:, fold] if mask.ndim == 2 else mask
        if column.shape != (nodes,) or not np.isin(column, (0, 1)).all():
            raise InputError(f"the {MASKS[part][0]} of {name} must be true or false for each of its {nodes:,} nodes")
        chosen = column.astype(bool)
        if (taken & chosen).any():
            raise InputError(f"the masks of {name} overlap at node {np.argmax(taken & chosen)}, which leaks labels")
        split[chosen], taken = part, taken | chosen
    return split
