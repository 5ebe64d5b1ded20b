"""Similarities between terms, one to a file."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module

import numpy as np

from symbolic.core.errors import require_choice
from symbolic.similarities.base import Options, Similarity
from symbolic.similarities.names import DEFAULT_SIMILARITY, NAMES
from symbolic.terms import Term, TermStore


def similarity_class(name: str) -> type[Similarity]:
    require_choice("similarity", name, NAMES)
    return getattr(import_module(f"{__name__}.{name}"), name.title().replace("_", ""))


def make_similarity(name: str, terms: Iterable[Term], **options: int) -> Similarity:
    """Bind a similarity to a collection. The options are `max_termlet_size`, `edge_depth` and `forest_depth`."""
    return similarity_class(name)(TermStore.of(terms), Options.of(options))


def similarity(a: Term, b: Term, sim: str = DEFAULT_SIMILARITY, *, among: Iterable[Term] = (), **options: int) -> float:
    """Return the raw score of two terms, before any threshold.

    `tfidf` weighs symbols by how rare they are in a collection: these two terms, and any others in `among`.
    """
    measure = make_similarity(sim, [a, b, *among], **options)
    return float(measure.score_lists(np.array([0]), np.array([0, 1]), np.array([1]))[0])
