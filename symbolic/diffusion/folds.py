"""Which known nodes are held out to fit the weights, and how much each of them counts."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from symbolic.diffusion import constants
from symbolic.diffusion.weights import Penalty, fit_weights
from symbolic.method import UNKNOWN

NO_FOLD = -1


class HeldOut(NamedTuple):
    nodes: list[np.ndarray]  # for each of the first few folds
    importance: np.ndarray  # of those nodes, end to end; adds up to their effective number
    likeness: float  # of the known nodes' links to the unknown nodes', from 0 to 1


def deal_folds(labels: np.ndarray) -> np.ndarray:
    """Deal each label's known nodes round the folds. Unknown nodes get NO_FOLD."""
    known = np.random.default_rng(0).permutation(np.flatnonzero(labels != UNKNOWN))
    folds = np.full(len(labels), NO_FOLD)
    by_label = known[np.argsort(labels[known], kind="stable")]
    folds[by_label] = np.arange(len(known)) % constants.FOLDS
    return folds


def hold_out(links: sparse.csr_array, labels: np.ndarray, folds: np.ndarray) -> HeldOut:
    """Choose the nodes to judge the weights by. On a large graph one fold has enough of them."""
    known = labels != UNKNOWN
    odds = _beyond_labels(resemblance(links, known), labels)
    counts = np.bincount(labels[known])
    wanted = np.clip(constants.CELLS_TO_JUDGE / len(counts), constants.FEWEST_JUDGED, constants.MOST_JUDGED)
    pool = np.flatnonzero(known & (counts[labels] > 1))  # nothing can find a label whose only node is hidden

    worth_by_fold = np.bincount(folds[pool], np.minimum(odds[pool], 1), minlength=1)
    is_enough = worth_by_fold.cumsum() >= constants.ENOUGH_JUDGED * wanted
    folds_used = int(is_enough.argmax()) + 1 if is_enough.any() else len(is_enough)
    pool = pool[folds[pool] < folds_used]
    pool = pool[np.argsort(folds[pool], kind="stable")]

    # Nodes are drawn in proportion to their odds, and count by what the draw leaves of them.
    chance = np.minimum(odds[pool] * wanted / odds[pool].sum(), 1) if len(pool) > wanted else np.ones(len(pool))
    drawn = np.random.default_rng(0).random(len(pool)) < chance
    nodes, importance = pool[drawn], (odds[pool] / chance)[drawn]
    importance *= importance.sum() / max(np.square(importance).sum(), constants.TINY)
    nodes_by_fold = [nodes[folds[nodes] == fold] for fold in range(folds_used)]
    return HeldOut(nodes_by_fold, importance, _evenness(odds[known]))


def _beyond_labels(odds: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Flatten odds that mostly tell the labels apart, as when each label has the same number of known nodes.

    The label shift corrects for that far better, but needs the held-out nodes to count evenly.
    """
    known = labels != UNKNOWN
    label_means = np.bincount(labels[known], odds[known]) / np.bincount(labels[known])
    evenness = _evenness(odds[known] / label_means[labels[known]])
    odds = odds ** np.interp(evenness, [constants.SET_APART, constants.ALIKE], [1, 0])
    return odds / odds[known].mean()


def _evenness(odds: np.ndarray) -> float:
    """Return the effective share of nodes that count by these odds."""
    return float(odds.mean() ** 2 / np.square(odds).mean())


def resemblance(links: sparse.csr_array, known: np.ndarray) -> np.ndarray:
    """Return the odds that a node with such links is unknown, scaled to average 1 over the known nodes.

    They are near 1 under a random split. Under a split by time they single out the latest known nodes, which, like
    the unknown ones, are seldom pointed to by known nodes.
    """
    traits = _link_traits(links, known)
    some = np.random.default_rng(0).permutation(len(known))[: constants.NODES_TO_COMPARE]
    # A logistic regression: the traits score label 0, "unknown", and label 1 scores nothing.
    evidence = traits[:, some, None] * np.array([1, 0], np.float32)
    penalty = Penalty(centre=0.0, l2_penalty=constants.ODDS_L2_PENALTY)
    log_odds = fit_weights(evidence, known[some].astype(int), np.ones(len(some)), penalty) @ traits
    odds = np.exp(np.clip(log_odds, -constants.MAX_LOG_ODDS, constants.MAX_LOG_ODDS), dtype=float)
    return np.minimum(odds / odds[known].mean(), constants.MAX_ODDS)


def _link_traits(links: sparse.csr_array, known: np.ndarray) -> np.ndarray:
    """Return `[traits, nodes]`, from how many known and unknown nodes lie a step away, or a step out and back."""
    sides = np.stack([known, ~known], axis=1).astype(float)
    by_route = []
    for step in (links, links.T):
        near = step @ sides
        back_to_itself = step.sum(0)[:, None] * sides
        by_route += [near, step.T @ near - back_to_itself]
    counts = np.hstack(by_route)
    intercept = np.full((len(known), 1), constants.ODDS_INTERCEPT)
    return np.hstack([np.log1p(counts), counts == 0, intercept], dtype=np.float32).T
