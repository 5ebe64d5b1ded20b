"""Which known nodes are held out to fit the weights, and how much each of them counts."""

import numpy as np
from scipy import sparse

from symbolic.diffusion.weights import fit_weights
from symbolic.method import UNKNOWN

NO_FOLD = -1
K = dict(folds=5, cap=10, two=0, cells=400_000)


def deal_folds(labels: np.ndarray) -> np.ndarray:
    """Deal each label's known nodes round the folds. Unknown nodes get NO_FOLD."""
    known = np.random.default_rng(0).permutation(np.flatnonzero(labels != UNKNOWN))
    folds = np.full(len(labels), NO_FOLD)
    folds[known[np.argsort(labels[known], kind="stable")]] = np.arange(len(known)) % K["folds"]
    return folds


def resemblance(links: sparse.csr_array, known: np.ndarray) -> np.ndarray:
    """Return the odds that a node with such links is unknown, scaled to average 1 over the known nodes.

    They are near 1 under a random split. Under a split by time they single out the latest known nodes, which, like
    the unknown ones, are seldom pointed to by known nodes.
    """
    sides = np.stack([known, ~known], axis=1).astype(np.float32)
    counts = np.hstack([links @ sides, links.T @ sides])
    if K["two"]:
        counts = np.hstack([counts, links.T @ counts[:, :2], links @ counts[:, 2:]])
    traits = np.hstack([np.log1p(counts), counts == 0, np.full((len(known), 1), 10)]).T.astype(np.float32)
    some = np.random.default_rng(0).permutation(len(known))[:20_000]
    evidence = traits[:, some, None] * np.array([1, 0], np.float32)
    log_odds = fit_weights(evidence, known[some].astype(int), np.ones(len(some)), 0.0, 10.0) @ traits
    odds = np.exp(np.clip(log_odds, -20, 20))
    return np.minimum(odds / odds[known].mean(), K["cap"])


def held_out_sample(labels: np.ndarray, folds: np.ndarray, odds: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """Return the nodes to judge in each of the first few folds, and their importance. Large graphs need only one."""
    sizes = np.bincount(labels[labels != UNKNOWN])
    wanted = int(np.clip(K["cells"] / len(sizes), 2_000, 10_000))
    odds = np.where(sizes[labels] > 1, odds, 0)  # nothing can find a label whose only node is hidden
    used = 1
    while used <= folds.max() and np.minimum(odds[(folds != NO_FOLD) & (folds < used)], 1).sum() < wanted / 2:
        used += 1
    pool = np.flatnonzero((folds != NO_FOLD) & (folds < used) & (odds > 0))
    chance = np.minimum(odds[pool] * wanted / odds[pool].sum(), 1) if len(pool) > wanted else np.ones(len(pool))
    drawn = np.random.default_rng(0).random(len(pool)) < chance
    odds[pool] /= chance
    sample = [pool[drawn & (folds[pool] == fold)] for fold in range(used)]
    importance = odds[np.concatenate(sample)]
    # Scaled to add up to the effective number of nodes, which the penalties on the weights are measured against.
    return sample, importance * importance.sum() / max(np.square(importance).sum(), 1e-12)
