import numpy as np
import pytest
from scipy.stats import binomtest

from harness.evaluation.bootstrap import holm, interval, paired_difference, pooled_difference


def outcomes(seeds, nodes, seed=0, lift=0.0):
    difficulty = np.random.default_rng(99).beta(1, 0.4, nodes)
    return np.random.default_rng(seed).random((seeds, nodes)) < difficulty + lift


def plain_interval(first, second):
    random, differences = np.random.default_rng(1), []
    for _ in range(3000):
        nodes = random.integers(first.shape[1], size=first.shape[1])
        ours = random.integers(len(first), size=len(first))
        theirs = ours if len(first) == len(second) else random.integers(len(second), size=len(second))
        differences.append(first[ours][:, nodes].mean() - second[theirs][:, nodes].mean())
    return np.quantile(differences, [0.025, 0.975])


@pytest.mark.parametrize("seeds", [(1, 1), (3, 1), (3, 3), (10, 1), (10, 10)])
def test_the_interval_is_a_plain_bootstraps_and_one_node_wider(seeds):
    first, second = outcomes(seeds[0], 400, 1, lift=0.05), outcomes(seeds[1], 400, 2)
    difference, (low, high) = paired_difference(first, second), plain_interval(first, second)
    assert difference.mean == pytest.approx(first.mean() - second.mean())
    assert (difference.low, difference.high) == pytest.approx((low - 1 / 400, high + 1 / 400), abs=0.07 * (high - low))


@pytest.mark.parametrize("seeds", [1, 12])
def test_a_method_does_not_differ_from_itself(seeds):
    difference = paired_difference(outcomes(seeds, 500), outcomes(seeds, 500))
    assert (difference.mean, difference.p) == (0, 1)
    unseen = binomtest(0, 500).proportion_ci().high  # the share of nodes that may differ, though none here does
    assert (difference.low, difference.high) == pytest.approx((-unseen, unseen), rel=0.1)


def test_pairing_finds_a_gain_that_the_two_intervals_hide():
    worse = outcomes(1, 1000)
    better = worse.copy()
    better[0, np.flatnonzero(~worse[0])[:15]] = True
    assert interval(better)[0] < worse.mean()
    assert paired_difference(better, worse).p < 0.001


def test_seeds_that_disagree_widen_the_interval():
    steady, erratic = outcomes(3, 2000), np.vstack([outcomes(1, 2000, lift=lift) for lift in (-0.2, 0, 0.2)])
    assert np.ptp(interval(erratic)) > 3 * np.ptp(interval(steady))


def test_pooling_splits_narrows_the_interval():
    pairs = [(outcomes(1, 300, seed), outcomes(1, 300, seed + 10)) for seed in range(4)]
    one, pooled = paired_difference(*pairs[0]), pooled_difference(pairs)
    assert pooled.high - pooled.low == pytest.approx((one.high - one.low) / 2, rel=0.2)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []


@pytest.mark.parametrize(("right", "nodes"), [(1, 1), (0, 1), (5, 5), (3, 7), (200, 200), (0, 40), (190, 200)])
@pytest.mark.parametrize("seeds", [1, 3])
def test_few_nodes_or_all_right_get_the_exact_interval(right, nodes, seeds):
    low, high = interval(np.tile(np.arange(nodes) < right, (seeds, 1)))
    exact = binomtest(right, nodes).proportion_ci()
    assert (low, high) == pytest.approx((exact.low, exact.high), abs=0.04 * (exact.high - exact.low))


@pytest.mark.parametrize(("won", "lost"), [(4, 0), (6, 0), (9, 2), (1, 7), (30, 20)])
def test_two_methods_get_mcnemars_exact_test_and_an_interval_that_agrees(won, lost):
    first = np.r_[np.ones(won), np.zeros(lost), np.ones(8)]
    difference = paired_difference(first, np.r_[np.zeros(won), np.ones(lost), np.ones(8)])
    assert difference.p == pytest.approx(binomtest(won, won + lost).pvalue, rel=0.2)
    assert (difference.p < 0.05) == (difference.low > 0 or difference.high < 0)
