"""The diffusion voter: votes by content and along links, weighted by how well they label held-out nodes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from symbolic.content.features import features_from
from symbolic.core.errors import InputError
from symbolic.core.validation import as_node, as_nodes, with_unknowns
from symbolic.diffusion.content import Content
from symbolic.diffusion.explanation import Explanation, explain
from symbolic.diffusion.rounds import Rounds
from symbolic.diffusion.sources import Electorate
from symbolic.graph.labelled_graph import as_labelled_graph
from symbolic.method import UNKNOWN
from symbolic.terms import Term, TermStore


class _Fit(NamedTuple):
    content: Content
    rounds: Rounds
    label_values: np.ndarray  # the user's, for each column of the scores


class DiffusionVoter:
    """Labels nodes from their terms, features and links. It has no settings, and the same input gives the same answer.

    A known node is answered as if its label were unknown, by a vote from which its fold was left out.
    """

    def __init__(self) -> None:
        self._fitted: _Fit | None = None

    def fit(
        self,
        terms: Iterable[Term] | None,
        edge_index: Any,
        y: Any,
        x: Any = None,
        edge_type: Any = None,
        edge_weight: Any = None,
    ) -> DiffusionVoter:
        """`y` is -1 or missing where the label is not known. `x` is a matrix, a DataFrame or a dict of columns."""
        store = None if terms is None else TermStore.of(terms)
        nodes = with_unknowns(y, "y").size if store is None else len(store)
        features = features_from(x, nodes)
        if store is None:
            store = features.words(nodes)
        elif features.bag is not None:  # beside terms, its words are a vector
            features = replace(features, vector=features.bag)
        store, edges, y = as_labelled_graph(store, edge_index, y, edge_type, edge_weight)
        known = y != UNKNOWN
        label_values = np.unique(y[known])
        labels = np.where(known, np.searchsorted(label_values, y), UNKNOWN)
        content = Content(store)
        with threadpool_limits(1, user_api="blas"):  # BLAS may split a sum among threads, which changes the last bits
            self._fitted = _Fit(content, Rounds(Electorate(content, features, edges), labels), label_values)
        return self

    def predict(self, nodes: Any = None) -> np.ndarray:
        """Return the labels of these nodes: positions, a mask, or None for all."""
        return self._fit.label_values[self._scores(nodes).argmax(1)]

    def predict_proba(self, nodes: Any = None) -> np.ndarray:
        """Return a row of probabilities for each node, with a column for each label up to the greatest known."""
        scores, values = self._scores(nodes), self._fit.label_values
        probabilities = np.zeros((len(scores), values[-1] + 1), np.float32)
        probabilities[:, values] = softmax(scores, axis=1)
        return probabilities

    def confidence(self, nodes: Any = None) -> np.ndarray:
        """Return the probability of each node's predicted label."""
        return softmax(self._scores(nodes), axis=1).max(1)

    def explain(self, node: int) -> Explanation:
        content, rounds, label_values = self._fit
        return explain(as_node(node, len(rounds.labels)), rounds, content, label_values)

    def _scores(self, nodes: Any) -> np.ndarray:
        rounds = self._fit.rounds
        return rounds.scores(as_nodes(nodes, len(rounds.labels)))

    @property
    def _fit(self) -> _Fit:
        if self._fitted is None:
            raise InputError("call fit(terms, edge_index, y) first")
        return self._fitted
