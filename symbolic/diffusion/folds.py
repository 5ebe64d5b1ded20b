"""Which known nodes are held out to fit the weights, and how much each of them counts."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from symbolic.diffusion.weights import fit_weights
from symbolic.method import UNKNOWN

FOLDS, NO_FOLD = 5, -1
_MAX_ODDS = 30
_SET_APART, _ALIKE = 0.25, 0.5  # the odds' evenness within labels: under the first by time, over the second otherwise
_NODES_TO_COMPARE = 20_000
_CELLS_TO_JUDGE, _FEWEST_JUDGED, _MOST_JUDGED = 400_000, 2_000, 10_000  # a cell is one label of one node


class HeldOut(NamedTuple):
    nodes: list[np.ndarray]  # for each of the first few folds
    importance: np.ndarray  # of those nodes, end to end; adds up to their effective number
    likeness: float  # of the known nodes' links to the unknown nodes', from 0 to 1


def deal_folds(labels: np.ndarray) -> np.ndarray:
    """Deal each label's known nodes round the folds. Unknown nodes get NO_FOLD."""
    known = np.random.default_rng(0).permutation(np.flatnonzero(labels != UNKNOWN))
    folds = np.full(len(labels), NO_FOLD)
    folds[known[np.argsort(labels[known], kind="stable")]] = np.arange(len(known)) % FOLDS
    return folds


def hold_out(links: sparse.csr_array, labels: np.ndarray, folds: np.ndarray) -> HeldOut:
    """Choose the nodes to judge the weights by. On a large graph one fold has enough of them."""
    known = labels != UNKNOWN
    odds, sizes = _beyond_labels(resemblance(links, known), labels), np.bincount(labels[known])
    wanted = np.clip(_CELLS_TO_JUDGE / len(sizes), _FEWEST_JUDGED, _MOST_JUDGED)
    pool = np.flatnonzero(known & (sizes[labels] > 1))  # nothing can find a label whose only node is hidden
    enough = np.bincount(folds[pool], np.minimum(odds[pool], 1), minlength=1).cumsum() >= wanted / 2
    used = int(enough.argmax()) + 1 if enough.any() else len(enough)
    pool = pool[folds[pool] < used]
    pool = pool[np.argsort(folds[pool], kind="stable")]

    chance = np.minimum(odds[pool] * wanted / odds[pool].sum(), 1) if len(pool) > wanted else np.ones(len(pool))
    drawn = np.random.default_rng(0).random(len(pool)) < chance
    nodes, importance = pool[drawn], (odds[pool] / chance)[drawn]
    importance *= importance.sum() / max(np.square(importance).sum(), 1e-30)
    return HeldOut([nodes[folds[nodes] == fold] for fold in range(used)], importance, _evenness(odds[known]))


def _beyond_labels(odds: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Flatten odds that mostly tell the labels apart, as when each label has the same number of known nodes.

    The label shift corrects for that far better, but needs the held-out nodes to count evenly.
    """
    known = labels != UNKNOWN
    label_means = np.bincount(labels[known], odds[known]) / np.bincount(labels[known])
    evenness = _evenness(odds[known] / label_means[labels[known]])
    odds = odds ** np.interp(evenness, [_SET_APART, _ALIKE], [1, 0])
    return odds / odds[known].mean()


def _evenness(odds: np.ndarray) -> float:
    """Return the effective share of nodes that count by these odds."""
    return float(odds.mean() ** 2 / np.square(odds).mean())


def resemblance(links: sparse.csr_array, known: np.ndarray) -> np.ndarray:
    """Return the odds that a node with such links is unknown, scaled to average 1 over the known nodes.

    They are near 1 under a random split. Under a split by time they single out the latest known nodes, which, like
    the unknown ones, are seldom pointed to by known nodes.
    """
    sides = np.stack([known, ~known], axis=1).astype(float)
    by_route = []
    for step in (links, links.T):
        near = step @ sides
        by_route += [near, step.T @ near - step.sum(0)[:, None] * sides]  # less the walks back to the node itself
    counts = np.hstack(by_route)
    constant = np.full((len(known), 1), 10)  # large, so that the penalty spares its weight
    traits = np.hstack([np.log1p(counts), counts == 0, constant], dtype=np.float32).T
    some = np.random.default_rng(0).permutation(len(known))[:_NODES_TO_COMPARE]
    evidence = traits[:, some, None] * np.array([1, 0], np.float32)
    log_odds = fit_weights(evidence, known[some].astype(int), np.ones(len(some)), start=0.0, pull=10.0) @ traits
    odds = np.exp(np.clip(log_odds, -20, 20), dtype=float)
    return np.minimum(odds / odds[known].mean(), _MAX_ODDS)
