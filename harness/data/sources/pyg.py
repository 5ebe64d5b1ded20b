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

from harness.data.graph import Graph
from harness.data.sources.labels import number_labels
from neural.graph_data import count_nodes, read_edges, read_features, read_labels, read_terms, read_texts
from symbolic.content import choose_content
from symbolic.core.errors import InputError
from symbolic.core.storage import fingerprint
from symbolic.core.validation import as_array
from symbolic.graph.edges import clean_edges
from symbolic.method import TEST, TRAIN, UNASSIGNED, UNKNOWN, VALID
from symbolic.terms import TermStore

MASKS = {TRAIN: ("train_mask",), VALID: ("val_mask", "valid_mask"), TEST: ("test_mask",)}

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
    loaded = _instantiate(dataset, root or cache_dir / "pyg" / _folder_name(name, dataset))
    if isinstance(loaded, Dataset) and len(loaded) != 1:
        raise InputError(f"{name} has {len(loaded):,} graphs; node classification needs exactly one")
    data = loaded[0] if isinstance(loaded, Dataset) else loaded
    if not isinstance(data, Data):
        raise InputError(f"{name} gives a {type(data).__name__}; data=pyg needs a Data, with one type of node")
    return graph_from_data(data, str(dataset.get("name", name)), fold, holder=loaded)


def graph_from_data(data: Data, name: str, fold: int = 0, holder: Any = None) -> Graph:
    """`holder` is the dataset, as some keep the text there and not on the graph."""
    nodes = count_nodes(data)
    labels, label_names = number_labels(["" if y == UNKNOWN else str(y) for y in read_labels(data, nodes).tolist()])
    sources, targets = read_edges(data, nodes)
    edge_index, dropped = clean_edges(sources, targets, nodes)
    texts, x = read_texts(data, nodes) or read_texts(holder, nodes), read_features(data)
    content = choose_content(read_terms(data, nodes), texts, x)
    if content is None:
        log.warning("%s has neither text nor a bag of words, so the voters can use only its links", name)
    return Graph(
        name=name,
        ids=list(map(str, range(nodes))),
        edge_index=edge_index,
        labels=labels,
        label_names=label_names,
        split=_split(data, nodes, fold, name),
        load_texts=None if texts is None else lambda: texts,
        terms=content if isinstance(content, TermStore) else None,
        load_features=None if x is None else lambda: x.toarray() if sparse.issparse(x) else x,
        columns={
            key: value.reshape(-1).numpy(force=True)
            for key, value in data.items()
            if torch.is_tensor(value) and value.shape in ((nodes,), (nodes, 1)) and key not in ("x", "y")
            if not key.endswith("_mask")
        },
        dropped=dropped,
    )


def _folder_name(name: str, dataset: dict[str, Any]) -> str:
    """PyG loads any processed file that it finds, and only its own classes are known to keep their variants apart."""
    is_stock = str(dataset["_target_"]).startswith("torch_geometric.")
    is_altered = dataset.get("pre_transform") or dataset.get("pre_filter")
    return name if is_stock and not is_altered else f"{name}-{fingerprint(dataset)}"


def _instantiate(dataset: dict[str, Any], root: Path) -> Any:
    seed_everything(0)  # some datasets draw their masks at random, and a command must give the same answer twice
    try:
        takes_root = "root" in inspect.signature(get_object(dataset["_target_"])).parameters
        return instantiate(({"root": str(root)} if takes_root else {}) | dataset, _convert_="all")
    except (ImportError, ValueError, TypeError, InstantiationException) as error:
        raise InputError(f"cannot load {dataset['_target_']}: {error.__cause__ or error!r}") from None


def _split(data: Data, nodes: int, fold: int, name: str) -> np.ndarray | None:
    masks = {part: as_array(data[key]) for part, keys in MASKS.items() for key in keys if key in data}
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
