"""One `.npz` in the form of the heterophilous graphs (Platonov et al. 2023)."""

from pathlib import Path

import numpy as np

from harness.data.graph import Graph
from harness.data.sources.graph_files.npz_arrays import read_arrays
from harness.data.sources.labels import number_labels
from harness.data.sources.own_split import from_masks, own_split
from symbolic.content.features import narrowest
from symbolic.core.errors import InputError
from symbolic.core.validation import are_whole, with_unknowns
from symbolic.graph.edges import clean_typed_edges, mirrored
from symbolic.method import TEST, TRAIN, VALID

FEATURES, LABELS, EDGES = "node_features", "node_labels", "edges"
MASKS = {TRAIN: "train_masks", VALID: "val_masks", TEST: "test_masks"}
# A label stands for a node, with its id as a Python string. An edge's end is an int64, in both directions.
_BYTES_PER_ENTRY = {FEATURES: 4, LABELS: 100, EDGES: 16} | dict.fromkeys(MASKS.values(), 1)
_DIRECTED = "_directed"  # how the authors' file names mark the few graphs that are


def read_npz(path: Path, fold: int = 0, test_on_rest: bool = False) -> Graph:
    arrays, others = read_arrays(path, _BYTES_PER_ENTRY)
    if missing := [key for key in (LABELS, EDGES) if key not in arrays]:
        raise InputError(
            f"{path} has no array {missing[0]!r}, but: {', '.join([*arrays, *others]) or 'none'}. "
            f"The arrays of a graph are: {', '.join(_BYTES_PER_ENTRY)}"
        )
    if not arrays.keys() & MASKS.values() and (unread := [key for key in others if "train" in key.lower()]):
        raise InputError(f"{path} seems to keep a split in {unread[0]!r}; save it as {', '.join(MASKS.values())}")
    if arrays[LABELS].shape[1:] not in ((), (1,)) or not arrays[LABELS].ndim:
        raise _wrong_shape(path, LABELS, arrays[LABELS], "one class for each node")
    nodes = len(arrays[LABELS])
    masks = {part: key for part, key in MASKS.items() if key in arrays}
    sets = {part: from_masks(arrays[key], nodes, key, path.name, fold_axis=0) for part, key in masks.items()}
    split, has_real_label, about_split = own_split(sets, nodes, path.name, fold, test_on_rest)
    labels, label_names = number_labels(_label_texts(path, arrays[LABELS].ravel(), has_real_label))
    x = _features(path, arrays[FEATURES], nodes) if FEATURES in arrays else None

    sources, targets = _ends(path, arrays[EDGES], nodes)
    edges = clean_typed_edges(sources, targets, nodes)
    is_directed = path.stem.endswith(_DIRECTED)
    content = f"no {FEATURES}" if x is None else f"{FEATURES} ({x.shape[1]:,} columns) as the nodes' content"
    direction = f"are directed, as its name ends in {_DIRECTED}" if is_directed else "each stand for both directions"
    account = [f"{path.name} has {content}. Its {len(sources):,} edges {direction}.", *about_split]
    if others:
        account.append(f"Not used: {', '.join(others)}.")
    graph = Graph(
        name=path.stem,
        ids=list(map(str, range(nodes))),
        edge_index=edges.edge_index,
        labels=labels,
        label_names=label_names,
        split=split,
        load_features=None if x is None else lambda: x,
        account=account,
    )
    return graph.with_edges(edges if is_directed else mirrored(edges, nodes))


def _label_texts(path: Path, given: np.ndarray, has_real_label: np.ndarray) -> list[str]:
    """As in PyG, a negative or NaN label is none."""
    values = with_unknowns(given, LABELS)
    if values.dtype != bool and not are_whole(values[has_real_label]):
        raise InputError(f"{LABELS} in {path} must hold the nodes' classes as whole numbers")
    is_known = has_real_label & (values >= 0)
    return [str(int(value)) if known else "" for value, known in zip(values.tolist(), is_known, strict=True)]


def _features(path: Path, x: np.ndarray, nodes: int) -> np.ndarray | None:
    if x.ndim not in (1, 2) or len(x) != nodes:
        raise _wrong_shape(path, FEATURES, x, f"a row for each of the {nodes:,} nodes")
    if x.dtype.kind not in "biuf":
        raise InputError(f"{FEATURES} in {path} must hold numbers, not {x.dtype}")
    return narrowest(x.reshape(nodes, -1)) if x.size else None


def _ends(path: Path, edges: np.ndarray, nodes: int) -> np.ndarray:
    if not edges.size:
        return np.empty((2, 0), np.int64)
    if edges.ndim != 2 or 2 not in edges.shape:
        raise _wrong_shape(path, EDGES, edges, "a row of two nodes for each edge")
    if not are_whole(edges):
        raise InputError(f"{EDGES} in {path} must hold the nodes' positions as whole numbers")
    if (strays := edges[(edges < 0) | (edges >= nodes)]).size:
        raise InputError(f"{EDGES} in {path} names node {strays[0]}, but the nodes run from 0 to {nodes - 1}")
    return (edges.T if edges.shape[1] == 2 else edges).astype(np.int64, copy=False)


def _wrong_shape(path: Path, key: str, array: np.ndarray, wanted: str) -> InputError:
    return InputError(f"{key} in {path} has the shape {list(array.shape)}; supply {wanted}")
