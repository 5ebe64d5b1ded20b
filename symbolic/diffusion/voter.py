"""The diffusion voter: votes by content and along links, weighted by how well they label held-out nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from symbolic.diffusion.content import Content
from symbolic.diffusion.election import Election, Rule
from symbolic.diffusion.explanation import Explanation, explain
from symbolic.diffusion.folds import NO_FOLD, deal_folds, held_out_sample, resemblance
from symbolic.diffusion.sources import Electorate, Source
from symbolic.diffusion import weights as W
from symbolic.diffusion.weights import fit_weights, label_shift
from symbolic.errors import InputError
from symbolic.inputs import as_labelled_graph, as_nodes
from symbolic.kernels import in_parallel
from symbolic.method import UNKNOWN
from symbolic.progress import progress_bar
from symbolic.terms import Term, TermStore

K = dict(rounds=3)
Item = TypeVar("Item")


class DiffusionVoter:
    """Labels nodes from their terms and links. It has no settings, and the same input gives the same answer.

    A known node is answered as if its label were unknown, by a vote from which its fold was left out.
    """

    def __init__(self) -> None:
        self._fitted: _Fit | None = None

    def fit(self, terms: Iterable[Term], edge_index: Any, y: Any) -> DiffusionVoter:
        """`y` is -1 where the label is not known."""
        with _one_blas_thread():
            self._fitted = _Fit(*as_labelled_graph(terms, edge_index, y))
        return self

    def predict(self, nodes: Any = None) -> np.ndarray:
        """Return the labels of these nodes: positions, a mask, or None for all."""
        return self._fit.label_values[self._fit.scores(nodes).argmax(1)]

    def predict_proba(self, nodes: Any = None) -> np.ndarray:
        """Return a row of probabilities for each node, with a column for each label up to the greatest known."""
        scores, values = self._fit.scores(nodes), self._fit.label_values
        probabilities = np.zeros((len(scores), values[-1] + 1), np.float32)
        probabilities[:, values] = softmax(scores, axis=1)
        return probabilities

    def confidence(self, nodes: Any = None) -> np.ndarray:
        """Return the probability of each node's predicted label."""
        return softmax(self._fit.scores(nodes), axis=1).max(1)

    def explain(self, node: int) -> Explanation:
        fit = self._fit
        [node] = as_nodes([int(node)], len(fit.labels), "node").tolist()
        fold, rule = fit.folds[node], fit.rules[-1]
        prior = rule.prior + rule.shift * (fold == NO_FOLD)
        [scores] = fit.scores([node])
        return explain(node, scores, fit.sources(fold), rule.weights, prior, fit.content, fit.label_values)

    @property
    def _fit(self) -> _Fit:
        if self._fitted is None:
            raise InputError("call fit(terms, edge_index, y) first")
        return self._fitted


class _Fit:
    """Learns each round's rule on held-out folds, and applies it to an election that knows every label."""

    def __init__(self, terms: TermStore, edge_index: np.ndarray, y: np.ndarray) -> None:
        known = y != UNKNOWN
        self.labels = np.full(len(y), UNKNOWN)  # renumbered without gaps
        self.label_values, self.labels[known] = np.unique(y[known], return_inverse=True)
        self.content = Content(terms)
        self.electorate = Electorate(self.content.vectors, edge_index)
        self.folds = deal_folds(self.labels)
        self.rules: list[Rule] = []
        self._scores = np.empty((len(y), len(self.label_values)), np.float32)
        self._scored_folds: set[int] = set()
        self._shown: tuple[int, list[tuple[Source, float]]] | None = None

        sample, importance = held_out_sample(self.labels, self.folds, resemblance(self.electorate.links, known))
        folds = [*range(len(sample)), NO_FOLD]
        with progress_bar("Diffusion voter", K["rounds"] + 1, "round") as bar:
            elections = _each(self._open, folds)
            bar.update()
            for last in [False] * (K["rounds"] - 1) + [True]:
                self._play_round(elections, sample, importance, last)
                bar.update()
        self._election = elections[-1]

    def _open(self, fold: int) -> Election:
        return Election(self.electorate, np.where(self.folds == fold, UNKNOWN, self.labels), len(self.label_values))

    def _play_round(
        self, elections: list[Election], sample: list[np.ndarray], importance: np.ndarray, last: bool
    ) -> None:
        truth, unknown = self.labels[np.concatenate(sample)], self.labels == UNKNOWN
        sizes = np.log(np.bincount(self.labels[~unknown]), dtype=np.float32)
        prior = (sizes - sizes.mean()) / 4
        by_fold = _each(lambda fold: elections[fold].evidence(sample[fold]), range(len(sample)))
        evidence = np.stack([*map(np.concatenate, zip(*by_fold, strict=True)), np.tile(prior, (len(truth), 1))])
        weights = fit_weights(evidence, truth, importance, W.K["w0"] / len(evidence), W.K["l2"], W.K["neg"])
        rule = Rule(weights[:-1].reshape(-1, len(W.K["forms"])), weights[-1] * prior, np.zeros_like(prior))
        scores = _each(lambda election: election.scores(rule), elections)
        rule.shift[:] = label_shift(np.tensordot(weights, evidence, 1), truth, importance, scores[-1][unknown])
        self.rules.append(rule)
        for fold, fold_scores in zip([*range(len(sample)), NO_FOLD], scores, strict=True):
            fold_scores[unknown] += rule.shift
            if last:
                self._keep(fold, fold_scores)
        if not last:
            _each(lambda place: elections[place].next_round(scores[place]), range(len(elections)))

    def _keep(self, fold: int, scores: np.ndarray) -> None:
        self._scores[self.folds == fold] = scores[self.folds == fold]
        self._scored_folds.add(fold)

    def _replay(self, fold: int) -> Election:
        election = self._open(fold)
        for rule in self.rules[:-1]:
            scores = election.scores(rule)
            scores[self.labels == UNKNOWN] += rule.shift
            election.next_round(scores)
        return election

    def scores(self, nodes: Any) -> np.ndarray:
        """Folds that the weights did not need are run when one of their nodes is first asked about."""
        nodes = as_nodes(nodes, len(self.labels))
        missing = sorted(set(np.unique(self.folds[nodes]).tolist()) - self._scored_folds)
        _each(lambda fold: self._keep(fold, self._replay(fold).scores(self.rules[-1])), missing)
        return self._scores[nodes]

    def sources(self, fold: int) -> list[tuple[Source, float]]:
        """Return the last round's sources for the nodes of this fold. They are kept for the next explanation."""
        if self._shown is None or self._shown[0] != fold:
            self._shown = fold, list((self._election if fold == NO_FOLD else self._replay(fold)).sources())
        return self._shown[1]


def _each(work: Callable[[Item], Any], items: Sequence[Item]) -> list[Any]:
    pieces = in_parallel(lambda first, last: list(map(work, items[first:last])), len(items), grain=1)
    return [result for piece in pieces for result in piece]


def _one_blas_thread() -> threadpool_limits:
    """BLAS may split a sum among its threads, which changes the last bits."""
    return threadpool_limits(1, user_api="blas")
