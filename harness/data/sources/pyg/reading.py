"""`data=pyg`: any PyG node-classification dataset, named by its `_target_`."""

import inspect
from pathlib import Path
from typing import Any

import numpy as np
import torch
from hydra.errors import InstantiationException
from hydra.utils import get_object, instantiate
from torch_geometric import seed_everything
from torch_geometric.data import Data, Dataset, HeteroData

from harness.data.graph import Graph
from harness.data.sources.labels import number_labels
from harness.data.sources.own_split import own_split
from harness.data.sources.pyg.content import read_content
from harness.data.sources.pyg.edges import read_typed_edges
from harness.data.sources.pyg.labels import labelled_set, read_classes
from harness.data.sources.pyg.parts import NodeSet, Parts, as_types, one_column, parts_of
from harness.data.sources.pyg.split import find_sets
from symbolic.content.columns import Categories
from symbolic.core.errors import InputError
from symbolic.core.storage import fingerprint
from symbolic.method import UNASSIGNED, UNKNOWN


def read_pyg(
    dataset: dict[str, Any],
    root: Path | None,
    cache_dir: Path,
    fold: int = 0,
    test_on_rest: bool = False,
    labelled_type: str | None = None,
) -> Graph:
    """`dataset` holds the `_target_` and its arguments. It may yield a dataset of one graph, or the graph."""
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
    if not isinstance(data, Data | HeteroData):
        raise InputError(f"{name} gives a {type(data).__name__}; data=pyg needs a Data or a HeteroData")
    return graph_from_data(data, str(dataset.get("name", name)), fold, loaded, test_on_rest, labelled_type)


def graph_from_data(
    data: Data | HeteroData,
    name: str,
    fold: int = 0,
    dataset: Any = None,
    test_on_rest: bool = False,
    labelled_type: str | None = None,
) -> Graph:
    """`dataset` is the graph's holder, as some keep the text or the split there."""
    parts = parts_of(data)
    labelled = labelled_set(parts, labelled_type, name)
    sets, unused_splits = find_sets(parts, labelled, dataset, name)
    split, has_real_label, about_split = own_split(sets, labelled.count, name, fold, test_on_rest)
    classes = _on_all_nodes(read_classes(parts, labelled, has_real_label), UNKNOWN, parts, labelled)
    labels, label_names = number_labels(["" if y == UNKNOWN else str(y) for y in classes.tolist()])
    node_types, about_types = _node_types(parts, labelled)
    content = read_content(parts, dataset)
    edges, about_edges = read_typed_edges(parts)

    account = [*about_types, *content.account, *about_edges, *about_split]
    if unused := parts.unused() + unused_splits:
        account.append(f"Not used: {', '.join(unused)}.")
    graph = Graph(
        name=name,
        ids=[f"{nodes.name}:{at}" if nodes.name else str(at) for nodes in parts.nodes for at in range(nodes.count)],
        edge_index=edges.edge_index,
        labels=labels,
        label_names=label_names,
        split=None if split is None else _on_all_nodes(split, UNASSIGNED, parts, labelled),
        load_texts=content.load_texts,
        terms=content.terms,
        load_features=content.load_features,
        node_types=node_types,
        columns=_other_columns(parts, labelled),
        account=account,
    )
    return graph.with_edges(edges)


def _on_all_nodes(values: np.ndarray, fill: int, parts: Parts, nodes: NodeSet) -> np.ndarray:
    return np.pad(values, (nodes.start, parts.node_count - nodes.start - nodes.count), constant_values=fill)


def _node_types(parts: Parts, labelled: NodeSet) -> tuple[Categories | None, list[str]]:
    if parts.is_heterogeneous:
        positions = np.repeat(np.arange(len(parts.nodes)), [nodes.count for nodes in parts.nodes])
        counts = ", ".join(f"{nodes.name} ({nodes.count:,})" for nodes in parts.nodes)
        about = f"The nodes' types are {counts}. The labels are on {labelled.name}, with ids such as {labelled.name}:0."
        return Categories.of([nodes.name for nodes in parts.nodes]).take(positions), [about]
    if (given := labelled.take("node_type")) is None:
        return None, []
    names = getattr(labelled.data, "_node_type_names", None)
    types = as_types(one_column(given, labelled.count, "node_type", "nodes"), names)
    return types, [f"The nodes have {len(types.names):,} types, from node_type."]


def _other_columns(parts: Parts, labelled: NodeSet) -> dict[str, np.ndarray]:
    """These serve `split.by`, which looks only at labelled nodes."""
    others = {key: labelled.data[key] for key in labelled.unused() if not key.endswith("_mask")}
    return {
        key: _on_all_nodes(values.reshape(-1).numpy(force=True), 0, parts, labelled)
        for key, values in others.items()
        if torch.is_tensor(values) and values.shape in ((labelled.count,), (labelled.count, 1))
    }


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
