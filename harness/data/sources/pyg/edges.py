"""The edges of a PyG graph, with their types and weights."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np

from harness.data.sources.pyg.parts import NodeSet, Part, Parts, Relation, as_types, one_column
from neural.graph_data import read_edge_list
from symbolic.content.columns import Categories
from symbolic.core.errors import InputError
from symbolic.core.validation import as_array
from symbolic.graph.edges import Edges, clean_typed_edges

_REVERSE = "rev_"  # how ToUndirected names the relations that it adds


def read_typed_edges(parts: Parts) -> tuple[Edges, list[str]]:
    """Return the edges, and sentences on how they were read."""
    return _of_relations(parts) if parts.relations else _of_one_list(parts.whole, parts.nodes[0])


def _of_one_list(part: Part, nodes: NodeSet) -> tuple[Edges, list[str]]:
    (sources, targets), weights, weight_key = _read(part, nodes, nodes)
    account = [f"The edges' weights are in {weight_key}."] if weight_key else []
    types = None
    if (given := part.take("edge_type")) is not None:
        names = _type_names(getattr(part.data, "_edge_type_names", ()))
        types = as_types(one_column(given, len(sources), "edge_type", "edges"), names)
        account.append(f"The edges have {len(types.names):,} types, from edge_type.")
    return clean_typed_edges(sources, targets, nodes.count, types, weights), account


def _of_relations(parts: Parts) -> tuple[Edges, list[str]]:
    sets = {nodes.name: nodes for nodes in parts.nodes}
    lists, weights, weight_keys = [], [], []
    for (source, _, target), part in parts.relations.items():
        with part.blamed():
            ends, own_weights, key = _read(part, sets[source], sets[target])
        lists.append(ends)
        weights.append(np.ones(ends.shape[1]) if own_weights is None else own_weights)
        weight_keys += [part.spelled(key)] if key else []

    relations = Categories.of(_type_names(parts.relations))
    types = relations.take(np.repeat(np.arange(len(lists)), [ends.shape[1] for ends in lists]))
    account = [f"The edges' types are its relations: {', '.join(types.names)}."]
    if len(types.names) < len(lists):
        account.append(f"A {_REVERSE} relation between two types of node has the type of the relation that it mirrors.")
    if weight_keys:
        others = "; the other edges weigh 1" if len(weight_keys) < len(lists) else ""
        account.append(f"The edges' weights are in {', '.join(weight_keys)}{others}.")
    sources, targets = np.concatenate(lists, axis=1)
    all_weights = np.concatenate(weights) if weight_keys else None
    return clean_typed_edges(sources, targets, parts.node_count, types, all_weights), account


def _read(part: Part, sources: NodeSet, targets: NodeSet) -> tuple[np.ndarray, np.ndarray | None, str | None]:
    """Return the edges as positions in the whole graph, their weights, and the attribute that held those."""
    key = "edge_index" if "edge_index" in part.data else "adj_t"
    part.used.add(key)
    ends, adjacency_values = read_edge_list(part.data)
    for positions, nodes in zip(ends, (sources, targets), strict=True):
        if (strays := positions[(positions < 0) | (positions >= nodes.count)]).size:
            kind = nodes.name or "node"
            raise InputError(f"{key} names {kind} {strays[0]}, but those run from 0 to {nodes.count - 1}")
    ends = ends + np.array([[sources.start], [targets.start]])

    count = ends.shape[1]
    if "edge_weight" in part.data:
        key, weights = "edge_weight", part.take("edge_weight")
        if not _are_weights(one_column(weights, count, key, "edges"), count):
            raise InputError("edge_weight must be a finite number for each edge")
    elif _are_weights(part.data.edge_attr, count):
        key, weights = "edge_attr", part.take("edge_attr")
    elif adjacency_values is not None and _are_weights(adjacency_values, count) and (adjacency_values != 1).any():
        weights = adjacency_values
    else:
        return ends, None, None
    return ends, as_array(weights).ravel().astype(np.float64), key


def _are_weights(values: Any, count: int) -> bool:
    if getattr(values, "shape", None) not in ((count,), (count, 1)):
        return False
    array = as_array(values)
    return array.dtype.kind in "biuf" and bool(np.isfinite(array).all())


def _type_names(relations: Collection[Relation]) -> list[str]:
    """Name each relation by its middle word, or in full where several share that word, as with `to`.

    A reverse takes the type of its original, so that ToUndirected reads as data.undirected=true does. Within one type
    of node it keeps its own, as nothing else would tell the two directions apart.
    """
    originals = []
    for source, word, target in relations:
        original = (target, word.removeprefix(_REVERSE), source)
        is_reverse = word.startswith(_REVERSE) and source != target and original in relations
        originals.append(original if is_reverse else (source, word, target))
    uses = Counter(word for _, word, _ in set(originals))
    return [relation[1] if uses[relation[1]] == 1 else "_".join(relation) for relation in originals]
