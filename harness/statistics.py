"""Intervals and significance for accuracies, by a bootstrap over test nodes and seeds.

Every function takes boolean `[seeds, nodes]` arrays that say which test nodes each seed got right.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

RESAMPLES = 10_000
LEVEL = 0.05
_MAX_KINDS = 64  # of outcome; past this, drawing counts is slow and their normal limit is as good


@dataclass(frozen=True)
class Difference:
    """One accuracy minus another, with its 95% interval and its two-sided p-value."""

    mean: float
    low: float
    high: float
    p: float


def accuracy_interval(correct: np.ndarray) -> tuple[float, float]:
    correct = np.atleast_2d(correct)
    difference = paired_difference(correct, np.zeros_like(correct[:1]))
    return difference.low, difference.high


def paired_difference(first: np.ndarray, second: np.ndarray) -> Difference:
    """Compare two methods on the same nodes. Their seeds are paired too, if they have equally many."""
    return pooled_difference([(first, second)])


def pooled_difference(pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> Difference:
    """Compare two methods by their mean difference over several splits or graphs, each resampled on its own.

    Splits of one graph share test nodes, so their interval is somewhat narrower than independent data would give.
    """
    random = np.random.default_rng(0)
    pairs = [(np.atleast_2d(first), np.atleast_2d(second)) for first, second in pairs]
    resampled = np.mean([_resample(first, second, random) for first, second in pairs], axis=0)
    low, high = np.quantile(resampled, [LEVEL / 2, 1 - LEVEL / 2])
    rounding = 1e-8
    tail = min(np.sum(resampled <= rounding), np.sum(resampled >= -rounding))
    mean = np.mean([first.mean() - second.mean() for first, second in pairs])
    # The bootstrap is too sure when few nodes tell the methods apart: they could all fall one way by chance.
    telling = sum(int(np.sum(first.mean(axis=0) != second.mean(axis=0))) for first, second in pairs)
    p = 2 * max(float(tail + 1) / (RESAMPLES + 1), 0.5**telling)
    return Difference(float(mean), float(low), float(high), min(1.0, p))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values, so that the chance of any false finding among them stays under the level they are read at."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def _resample(first: np.ndarray, second: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return the difference in accuracy under each resampling of the nodes and the seeds."""
    first_seeds = _seed_shares(len(first), random)
    second_seeds = first_seeds if len(first) == len(second) else _seed_shares(len(second), random)
    seed_weights = np.hstack([first_seeds, -second_seeds])
    return (_resampled_accuracies(np.vstack([first, second]).astype(bool), random) * seed_weights).sum(axis=1)


def _resampled_accuracies(outcomes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return `[resamples, seeds]`. Nodes with the same outcomes are interchangeable, so only their counts are drawn."""
    nodes = outcomes.shape[1]
    packed = np.ascontiguousarray(np.packbits(outcomes, axis=0).T)
    _, examples, counts = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True, return_counts=True)
    if len(counts) > _MAX_KINDS:
        return random.multivariate_normal(outcomes.mean(axis=1), np.cov(outcomes) / nodes, RESAMPLES)
    return random.multinomial(nodes, counts / nodes, RESAMPLES) @ outcomes[:, examples].T.astype(float) / nodes


def _seed_shares(seeds: int, random: np.random.Generator) -> np.ndarray:
    return random.multinomial(seeds, np.full(seeds, 1 / seeds), RESAMPLES) / seeds
