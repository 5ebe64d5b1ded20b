"""Intervals and significance, by a Bayesian bootstrap (Rubin 1981) over test nodes and seeds.

Every function takes `[seeds, nodes]` arrays of the test nodes' contributions to a metric, whose mean is that metric.
For accuracy they say which nodes each seed got right. `nodes` is the metric's effective number of them.

A plain bootstrap never draws an outcome that it has not seen, so a few nodes that are all right would leave it no
doubt. Each bound therefore allows for one more node that goes against it. For one seed's accuracy, that gives
Clopper and Pearson's interval, and for two methods McNemar's exact test.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

RESAMPLES = 10_000
LEVEL = 0.05
_MAX_KINDS = 64  # of outcome; past this, drawing weights is slow and their normal limit is as good

Span = tuple[float, float]  # the least and the most that one more node can contribute
ANY_DIFFERENCE = (-1, 1)


@dataclass(frozen=True)
class Difference:
    """One score minus another, with its 95% interval and its two-sided p-value."""

    mean: float
    low: float
    high: float
    p: float


def interval(contributions: np.ndarray, nodes: float | None = None) -> tuple[float, float]:
    random, contributions = np.random.default_rng(0), np.atleast_2d(contributions)
    resampled = _resample(contributions, np.zeros_like(contributions[:1]), random)
    low, high = _bounds(*_with_contrary_node(resampled, nodes or contributions.shape[1], (0, 1), random))
    score = float(np.clip(contributions.mean(), 0, 1))
    return min(low, score), max(high, score)


def paired_difference(
    first: np.ndarray, second: np.ndarray, nodes: float | None = None, span: Span = ANY_DIFFERENCE
) -> Difference:
    """Compare two methods on the same nodes. Their seeds are paired too, if they have equally many."""
    return pooled_difference([(first, second)], nodes, span)


def pooled_difference(
    pairs: Sequence[tuple[np.ndarray, np.ndarray]], nodes: float | None = None, span: Span = ANY_DIFFERENCE
) -> Difference:
    """Compare two methods by their mean difference over several splits or graphs, each resampled on its own.

    Splits of one graph share test nodes, so their interval is somewhat narrower than independent data would give.
    """
    random = np.random.default_rng(0)
    pairs = [(np.atleast_2d(first), np.atleast_2d(second)) for first, second in pairs]
    resampled = np.mean([_resample(first, second, random) for first, second in pairs], axis=0)
    nodes = nodes or sum(first.shape[1] for first, _ in pairs)
    lowered, raised = _with_contrary_node(resampled, nodes, span, random)
    tail = int(min(np.sum(lowered <= 0), np.sum(raised >= 0)))
    mean = np.mean([first.mean() - second.mean() for first, second in pairs])
    return Difference(float(mean), *_bounds(lowered, raised), p=min(1.0, 2 * (tail + 1) / (RESAMPLES + 1)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values, so that the chance of any false finding among them stays under the level they are read at."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def difference_between(differences: list[dict[str, Any]], first: str, second: str) -> dict[str, float]:
    """Look up `first` minus `second`. A pair is tested once, so that it has one verdict wherever it is shown."""
    pair = next(pair for pair in differences if {pair["first"], pair["second"]} == {first, second})
    figures = {key: pair[key] for key in ("mean", "low", "high", "p", "p_holm")}
    if pair["first"] == first:
        return figures
    return figures | {"mean": 0.0 - pair["mean"], "low": -pair["high"], "high": -pair["low"]}


def _with_contrary_node(
    resampled: np.ndarray, nodes: float, span: Span, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the samples with one more node at the worst outcome, and with one more at the best."""
    weight, (worst, best) = random.beta(1, nodes, RESAMPLES), span
    resampled = np.clip(resampled, worst, best)  # the normal limit knows no bounds
    return resampled + weight * (worst - resampled), resampled + weight * (best - resampled)


def _bounds(lowered: np.ndarray, raised: np.ndarray) -> tuple[float, float]:
    return float(np.quantile(lowered, LEVEL / 2)), float(np.quantile(raised, 1 - LEVEL / 2))


def _resample(first: np.ndarray, second: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return the difference under each resampling of the nodes and the seeds."""
    first_seeds = _seed_shares(len(first), random)
    second_seeds = first_seeds if len(first) == len(second) else _seed_shares(len(second), random)
    seed_weights = np.hstack([first_seeds, -second_seeds])
    return (_resampled_means(np.vstack([first, second], dtype=float), random) * seed_weights).sum(axis=1)


def _resampled_means(outcomes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return `[resamples, seeds]`. Nodes with the same outcomes are interchangeable, so they share one weight."""
    # A random projection tells the columns apart far sooner than sorting them would.
    keys = sum(factor * row for factor, row in zip(random.random(len(outcomes)), outcomes, strict=True))
    _, examples, counts = np.unique(keys, return_index=True, return_counts=True)
    if len(counts) > _MAX_KINDS:
        return random.multivariate_normal(outcomes.mean(axis=1), np.cov(outcomes) / outcomes.shape[1], RESAMPLES)
    return random.dirichlet(counts, RESAMPLES) @ outcomes[:, examples].T


def _seed_shares(seeds: int, random: np.random.Generator) -> np.ndarray:
    return random.multinomial(seeds, np.full(seeds, 1 / seeds), RESAMPLES) / seeds
