"""What a voter must be given to learn from."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from symbolic.core.errors import InputError
from symbolic.core.validation import as_edges, as_labels
from symbolic.graph.edges import clean_edges
from symbolic.method import UNKNOWN
from symbolic.terms import Term, TermStore


def as_labelled_graph(terms: Iterable[Term], edge_index: Any, y: Any) -> tuple[TermStore, np.ndarray, np.ndarray]:
    """Return the terms, the edges without repeats or self-loops, and the labels."""
    store = TermStore.of(terms)
    labels = as_labels(y, len(store), "y", of="terms")
    require_two_labels(labels, "y")
    sources, targets = as_edges(edge_index, len(store))
    return store, clean_edges(sources, targets, len(store))[0], labels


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
