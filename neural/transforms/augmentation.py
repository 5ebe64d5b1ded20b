"""The choice of edges to add, apart from PyG so that the harness can share it without importing torch."""

import logging
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from neural.models.adjacency import undirected
from neural.transforms.proxy import MAX_EXAMPLES, Proxies
from symbolic.content.features import Matrix
from symbolic.diffusion.voter import DiffusionVoter
from symbolic.diffusion.weights import Penalty, fit_weights
from symbolic.graph.edges import clean_edges
from symbolic.graph.holdout import every_fifth
from symbolic.method import UNKNOWN, Labels, answers_from
from symbolic.metrics import Accuracy
from symbolic.search.partners import Partners
from symbolic.terms import TermStore

AMOUNTS = (10, 30)  # of partners for each node; validation chooses one of these, or none
MUTUAL_AMONG = 10
MARGIN = 0.5  # in standard errors; small, because real GNNs gain more than their proxies
CLEAR_LOSS = 2.0  # in standard errors
MIN_GAIN = 0.002  # less is not worth a GNN's time, however certain
# The voter and the two proxies start with a like say, and a negative weight is all but ruled out.
_POOLING = Penalty(centre=0.4, l2_penalty=10.0, negative_penalty=1000.0)
_LEAST_PROBABILITY = 1e-6  # keeps the logarithm of a vote finite

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ClassEdges:
    edges: np.ndarray
    classes: np.ndarray  # the filter: every node's predicted class
    k: int


class Augmenter:
    """Finds new edges for one graph. With `symmetric`, messages pass both ways along every edge, new ones included."""

    def __init__(self, terms: TermStore, edge_index: np.ndarray, symmetric: bool, sim: str, **options: int) -> None:
        self._terms, self._edge_index, self._symmetric = terms, edge_index, symmetric
        self._partners = Partners(terms, sim, **options)
        self._inbox = undirected(edge_index, len(terms)) if symmetric else self._as_inbox(edge_index)

    def label_free(self, k: int | None = None) -> np.ndarray:
        links = undirected(self._edge_index, len(self._terms))
        return self.new(self._partners.mutual(links, k or MUTUAL_AMONG))

    def to_peers(self, train: np.ndarray, k: int) -> np.ndarray:
        return self.new(self._partners.peers(train, k).edges)

    def within_classes(
        self, x: Matrix | None, train: np.ndarray, valid: np.ndarray, k: int | None = None, metric: str = Accuracy.name
    ) -> ClassEdges:
        """Link each node to the `k` most similar nodes of its predicted class. `valid` only chooses a missing `k`."""
        train, valid = _renumbered(*(_with_validation(train, valid) if k is None else (train, valid)))
        with threadpool_limits(1, "blas"):  # the same edges on any number of cores
            votes = DiffusionVoter().fit(self._terms, self._edge_index, train).predict_proba()
            proxies = Proxies(x, self._terms, train)
            plain = proxies.scores(self._inbox, held_out=True)
            classes = _pooled_classes(np.stack([np.log(votes + _LEAST_PROBABILITY), *plain]), train)
            picks = self._partners.within(classes, k or max(AMOUNTS))
            if k is None:
                labels = Labels(train, valid, int(train.max()) + 1, metric_name=metric)
                k, best = 0, _contributions(plain, labels)
                for amount in AMOUNTS:
                    inbox = self._inbox + self._as_inbox(self.new(picks.best(amount)))
                    trial = _contributions(proxies.scores(inbox), labels)
                    if is_better(trial, best):
                        k, best = amount, trial
                log.info("The validation labels chose %d similar partners for each node", k)
        return ClassEdges(self.new(picks.best(k)), classes, k)

    def new(self, proposed: np.ndarray) -> np.ndarray:
        """Drop loops, repeats and what the graph has, keeping the order. If symmetric, each edge's mirror is next."""
        proposed = np.sort(proposed, axis=0) if self._symmetric else proposed
        sources, targets = edges = clean_edges(proposed[0], proposed[1], len(self._terms))[0]
        if len(sources):
            edges = edges[:, self._inbox[targets, sources] == 0]
        return np.stack([edges, edges[::-1]], axis=2).reshape(2, -1) if self._symmetric else edges

    def _as_inbox(self, edge_index: np.ndarray) -> sparse.csr_array:
        nodes = len(self._terms)
        sources, targets = clean_edges(edge_index[0], edge_index[1], nodes)[0]
        return sparse.csr_array((np.ones(len(sources), np.float32), (targets, sources)), shape=(nodes, nodes))


def is_better(trial: np.ndarray, best: np.ndarray) -> bool:
    """Compare two `[proxies, nodes]` arrays of contributions: the proxies must gain, and neither clearly lose."""
    gains = trial.astype(float) - best
    if not gains.size:
        return False
    pooled, root = gains.mean(axis=0), np.sqrt(gains.shape[1])
    one_loses = (gains.mean(axis=1) < -CLEAR_LOSS * gains.std(axis=1) / root).any()
    return bool(not one_loses and pooled.mean() > max(MARGIN * pooled.std() / root, MIN_GAIN))


def _contributions(log_scores: np.ndarray, labels: Labels) -> np.ndarray:
    """Return each proxy's contributions to the metric on the validation nodes, or none if it has no value there."""
    nodes, metric = labels.valid_nodes, labels.metric
    truth = labels.valid[nodes]
    if not metric.applies_to(truth):
        return np.empty((len(log_scores), 0))
    answers = (answers_from(np.exp(of_proxy), of_proxy.argmax(axis=1)) for of_proxy in log_scores[:, nodes])
    return np.array([metric.contributions(each, truth) for each in answers])


def _pooled_classes(opinions: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Weigh log-probabilities by how well they label the training nodes, none of which had a say in its own row.

    A GNN ends up following these classes, so they must also know what its features know and the terms don't.
    """
    known = np.sort(_shuffled_known(train)[:MAX_EXAMPLES])
    weights = fit_weights(opinions[:, known], train[known], np.ones(len(known)), _POOLING)
    return np.tensordot(weights, opinions, 1).argmax(axis=1)


def _with_validation(train: np.ndarray, valid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without validation labels, a fifth of each label's training nodes give up their own."""
    if (valid != UNKNOWN).any():
        return train, valid
    given_up = np.isin(np.arange(len(train)), every_fifth(train, _shuffled_known(train)))
    return np.where(given_up, UNKNOWN, train), np.where(given_up, train, UNKNOWN)


def _shuffled_known(labels: np.ndarray) -> np.ndarray:
    """A sample taken in the nodes' own order could miss whole labels, as where they rotate."""
    return np.random.default_rng(0).permutation(np.flatnonzero(labels != UNKNOWN))


def _renumbered(train: np.ndarray, valid: np.ndarray) -> list[np.ndarray]:
    """Number the training labels without gaps. No choice of edges gets any other label right."""
    values = np.unique(train[train != UNKNOWN])
    return [np.where(np.isin(labels, values), np.searchsorted(values, labels), UNKNOWN) for labels in (train, valid)]
