"""What a voter must be given to learn from."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from symbolic.content.columns import as_categories
from symbolic.core.errors import InputError
from symbolic.core.validation import as_array, as_edges, as_labels
from symbolic.graph.edges import Edges, clean_typed_edges
from symbolic.method import UNKNOWN
from symbolic.terms import Term, TermStore


def as_labelled_graph(
    terms: Iterable[Term], edge_index: Any, y: Any, edge_type: Any = None, edge_weight: Any = None
) -> tuple[TermStore, Edges, np.ndarray]:
    """Return the terms, the edges without repeats or self-loops, and the labels."""
    store = TermStore.of(terms)
    labels = as_labels(y, len(store), "y", of="terms")
    require_two_labels(labels, "y")
    sources, targets = as_edges(edge_index, len(store))
    types = None if edge_type is None else as_categories(edge_type, len(sources), "edge_type")
    weights = None if edge_weight is None else _as_weights(edge_weight, len(sources))
    return store, clean_typed_edges(sources, targets, len(store), types, weights), labels


def _as_weights(edge_weight: Any, count: int) -> np.ndarray:
    weights = as_array(edge_weight, "edge_weight")
    if (
        weights.shape not in ((count,), (count, 1))
        or weights.dtype.kind not in "biuf"
        or not np.isfinite(weights).all()
    ):
        raise InputError(f"edge_weight must hold a finite number for each of the {count:,} edges")
    return weights.ravel().astype(float)


def require_two_labels(labels: np.ndarray, name: str) -> None:
    """With one label, every node would get it. The usual cause is a pair of classes written as -1 and 1."""
    known = labels[labels != UNKNOWN]
    if not len(known):
        raise InputError(f"no node in {name} has a label; supply at least one node of each of two labels")
    if (known == known[0]).all():
        raise InputError(
            f"only one label is known in {name}, {known[0]}; supply nodes of at least two labels. "
            "As -1 means not known, write the classes -1 and 1 as 0 and 1"
        )
