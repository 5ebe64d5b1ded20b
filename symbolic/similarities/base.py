"""What every similarity offers. The pair call, the voter, its explanations and the search all score through this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import ClassVar

import numpy as np

from symbolic.core.arrays import starts_of
from symbolic.core.errors import InputError, require_at_least, require_choice
from symbolic.terms import TermStore

MAX_EDGE_DEPTH = 100  # a term has up to this many links for each of its symbols
LARGE_TERM = 5_000  # in symbols; more than any abstract gives

Scorer = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Options:
    max_termlet_size: int = 4
    edge_depth: int = 4
    forest_depth: int = 1

    def __post_init__(self) -> None:
        require_at_least(1, max_termlet_size=self.max_termlet_size)
        require_at_least(0, edge_depth=self.edge_depth, forest_depth=self.forest_depth)
        if self.edge_depth > MAX_EDGE_DEPTH:
            raise InputError(f"edge_depth must be at most {MAX_EDGE_DEPTH}, not {self.edge_depth}")

    @classmethod
    def of(cls, options: Mapping[str, int]) -> "Options":
        for name in options:
            require_choice("option", name, [option.name for option in fields(cls)])
        return cls(**options)


class Similarity(ABC):
    """A similarity bound to a collection. Terms are named by their int64 positions in it."""

    threshold: ClassVar[float]  # a score counts only when it is strictly above this

    def __init__(self, terms: TermStore, options: Options) -> None:
        self.terms, self.options = terms, options
        self.collection = len(terms)  # any terms past this many are queries, which must not affect each other

    def score_lists(self, queries: np.ndarray, starts: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Score each query `i` against its own list, `others[starts[i]:starts[i + 1]]`, on all cores."""
        sizes = self.terms.sizes[others]
        if sizes.max(initial=0) <= LARGE_TERM:
            return self._score_lists(queries, starts, others)
        # A query is read once and the others once for each pair. Scores are symmetric, so a large term asks instead.
        askers = np.repeat(queries, np.diff(starts))
        swapped = sizes > np.maximum(self.terms.sizes[askers], LARGE_TERM)
        askers, others = np.where(swapped, others, askers), np.where(swapped, askers, others)
        order, (queries, lengths) = np.argsort(askers, kind="stable"), np.unique(askers, return_counts=True)
        scores = np.empty(len(others))
        scores[order] = self._score_lists(queries, starts_of(lengths), others[order])
        return scores

    @abstractmethod
    def _score_lists(self, queries: np.ndarray, starts: np.ndarray, others: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def against(self, others: np.ndarray) -> Scorer:
        """Return a function from queries to their `[queries, others]` scores. Several threads may call it at once."""

    @abstractmethod
    def shared(self, a: int, b: int) -> list[str]:
        """Name what the score of two terms rests on, the weightiest first."""
