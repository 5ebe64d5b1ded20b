"""Checks on the sequences that users pass. Kernels don't check bounds, so everything goes through here first.

A sequence is always read by position. A pandas index is never looked at.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from symbolic.core.errors import InputError
from symbolic.method import UNKNOWN


def in_order(values: Any, name: str) -> Iterable[Any]:
    """Return the values if a loop over them yields one entry for each position."""
    _require_order(values, name)
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"expected a list as {name}, not a single one; put the {type(values).__name__} in a list")
    if hasattr(values, "columns"):  # a loop would yield the columns' names
        raise InputError(f"{name} is a table; supply one of its columns, as in table[column]")
    return values


def _require_order(values: Any, name: str) -> None:
    if isinstance(values, Mapping):
        raise InputError(f"{name} is a mapping, whose keys would be read; supply a list, such as list(d.values())")
    if isinstance(values, set | frozenset):
        raise InputError(f"{name} is a set, which has no order; supply a list")


def is_missing(value: Any) -> bool:
    """Tell None, NaN, a masked entry and pandas' NA, which is known by name so that pandas need not be imported."""
    is_nan = isinstance(value, float | np.floating) and math.isnan(value)
    return is_nan or value is None or value is np.ma.masked or type(value).__name__ == "NAType"


def as_array(values: Any, name: str = "the input") -> np.ndarray:
    """Accept a list, an array, a column or a tensor on any device."""
    _require_order(values, name)
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise InputError(f"{name} has masked entries; fill them or leave them out")
    try:
        return np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} can't be read as an array ({error}); supply a dense one with equal rows") from None


def with_unknowns(labels: Any, name: str) -> np.ndarray:
    """Return labels as an array, with UNKNOWN for each one that is missing."""
    array = as_array(labels.tolist() if isinstance(labels, np.ma.MaskedArray) else labels, name)  # None where masked
    if array.dtype == object:
        missing = np.vectorize(is_missing, otypes=[bool])(array)
        array = as_array(np.where(missing, UNKNOWN, array).tolist(), name)
    return np.where(np.isnan(array), UNKNOWN, array) if array.dtype.kind == "f" else array


def are_whole(values: np.ndarray) -> bool:
    if values.dtype.kind == "f":
        return bool(np.isfinite(values).all() and (values % 1 == 0).all())
    return values.dtype.kind in "iu"


def as_labels(labels: Any, count: int, name: str, of: str) -> np.ndarray:
    """Return `count` int64 labels. Floats will do, as a column with gaps can't hold integers."""
    array = with_unknowns(labels, name)
    if array.shape not in [(count,), (count, 1)]:
        raise InputError(f"{name} has the shape {array.shape}; supply one label for each of the {count} {of}")
    array = array.ravel()
    if not are_whole(array):
        raise InputError(f"{name} must hold integers, not {array.dtype}; number the labels from 0")
    if (array < UNKNOWN).any():
        raise InputError(f"{name} holds {array.min()}; number the labels from 0, and write -1 where none is known")
    return array.astype(np.int64)


def _integers(values: Any, name: str) -> np.ndarray:
    array = as_array(values, name)
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"{name} must hold integers, not {array.dtype}; supply nodes' positions, with none missing")
    return np.require(array, np.int64, ["C_CONTIGUOUS", "WRITEABLE"])  # the one form that kernels compile for


def as_positions(chosen: Any, count: int, name: str) -> np.ndarray:
    """Turn a mask into int64 positions. Positions are returned with their range unchecked."""
    array = np.atleast_1d(as_array(chosen, name))
    if array.ndim != 1:
        raise InputError(f"{name} has the shape {array.shape}; supply one mask, such as mask[:, 0], or a list of nodes")
    # Read as positions, three or more 0s and 1s would name the first two nodes over and over.
    is_mask = array.dtype == bool or (len(array) > 2 and array.dtype.kind in "iu" and np.isin(array, (0, 1)).all())
    if not is_mask:
        return _integers(array, name)
    if len(array) != count:
        raise InputError(
            f"the mask {name} has {len(array)} entries for {count} nodes; "
            "supply one made for these nodes, or positions without repeats"
        )
    return np.flatnonzero(array)


def as_nodes(nodes: Any, count: int, name: str = "nodes") -> np.ndarray:
    """Return int64 positions, given positions, a mask, or None for every node."""
    return np.arange(count) if nodes is None else _within(as_positions(nodes, count, name), count, name)


def as_node(node: Any, count: int) -> int:
    array = _within(_integers(node, "node"), count, "node")
    if array.size != 1:
        raise InputError(f"node has {array.size} entries; supply one node's position")
    return int(array.item())


def as_edges(edge_index: Any, count: int) -> np.ndarray:
    return _within(as_edge_list(edge_index), count, "edge_index")


def as_edge_list(edge_index: Any) -> np.ndarray:
    """Return an int64 `[2, edges]` array, with its range unchecked."""
    if len(getattr(edge_index, "columns", ())) == 2:  # with two rows, its shape would not give it away
        raise InputError("edge_index is a table with a row for each edge; supply [table[source], table[target]]")
    edges = _integers(edge_index, "edge_index")
    if edges.size and (edges.ndim != 2 or len(edges) != 2):
        raise InputError(f"edge_index has the shape {edges.shape}; supply [2, edges]: the sources, then the targets")
    return edges.reshape(2, -1)


def _within(array: np.ndarray, count: int, name: str) -> np.ndarray:
    if array.size and not 0 <= array.min() <= array.max() < count:
        stray = array.min() if array.min() < 0 else array.max()
        raise InputError(f"{name} names node {stray}, but the nodes run from 0 to {count - 1}")
    return array
