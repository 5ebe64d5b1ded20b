"""Checks on what users pass to the voters. Kernels don't check bounds, so everything goes through here first."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from symbolic.edges import clean_edges
from symbolic.errors import InputError
from symbolic.method import UNKNOWN
from symbolic.terms import Term, TermStore


def as_array(values: Any) -> np.ndarray:
    """Accept a list, an array or a tensor on any device."""
    return np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)


def _integers(values: Any, name: str) -> np.ndarray:
    array = as_array(values)
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"{name} must hold integers, not {array.dtype}")
    return np.require(array, np.int64, ["C_CONTIGUOUS", "WRITEABLE"])  # the one form that kernels compile for


def as_nodes(nodes: Any, count: int, name: str = "nodes") -> np.ndarray:
    """Return int64 positions, given positions, a mask, or None for every node."""
    array = np.arange(count) if nodes is None else np.atleast_1d(as_array(nodes))
    if array.ndim != 1:
        raise InputError(f"{name} has the shape {array.shape}; supply one mask, such as mask[:, 0], or a list of nodes")
    # Read as positions, a mask of 0s and 1s would name the first two nodes over and over.
    if array.dtype == bool or (len(array) == count > 2 and array.dtype.kind in "iu" and np.isin(array, (0, 1)).all()):
        if len(array) != count:
            raise InputError(f"the mask {name} has {len(array)} entries for {count} nodes")
        return np.flatnonzero(array)
    return _within(_integers(array, name), count, name)


def as_node(node: Any, count: int) -> int:
    array = _within(_integers(node, "node"), count, "node")
    if array.size != 1:
        raise InputError(f"node has {array.size} entries; supply one node's position")
    return int(array.item())


def as_edges(edge_index: Any, count: int) -> np.ndarray:
    """Return an int64 `[2, edges]` array."""
    edges = _integers(edge_index, "edge_index")
    if edges.size and (edges.ndim != 2 or len(edges) != 2):
        raise InputError(f"edge_index has the shape {edges.shape}; supply [2, edges]: the sources, then the targets")
    return _within(edges.reshape(2, -1), count, "edge_index")


def _within(array: np.ndarray, count: int, name: str) -> np.ndarray:
    if array.size and not 0 <= array.min() <= array.max() < count:
        stray = array.min() if array.min() < 0 else array.max()
        raise InputError(f"{name} names node {stray}, but the nodes run from 0 to {count - 1}")
    return array


def as_labelled_graph(terms: Iterable[Term], edge_index: Any, y: Any) -> tuple[TermStore, np.ndarray, np.ndarray]:
    """Return the terms, the edges without repeats or self-loops, and the labels, of which some must be known."""
    store, labels = TermStore.of(terms), _integers(y, "y")
    if labels.shape not in [(len(store),), (len(store), 1)]:
        raise InputError(f"y has the shape {labels.shape}; supply one label for each of the {len(store)} terms")
    if (labels < UNKNOWN).any() or (labels == UNKNOWN).all():
        raise InputError("y needs labels from 0 for the known nodes, at least one of them, and -1 for the rest")
    sources, targets = as_edges(edge_index, len(store))
    return store, clean_edges(sources, targets, len(store))[0], labels.flatten()
