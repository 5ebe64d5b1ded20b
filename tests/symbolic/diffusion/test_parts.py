"""The numerical pieces, each against its definition."""

import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.special import log_softmax

from symbolic.core.matrices import as_float32_csr, unit_rows
from symbolic.core.products import multiply
from symbolic.diffusion import ballots
from symbolic.diffusion.calibration import calibrate, log_prior
from symbolic.diffusion.constants import Effort
from symbolic.diffusion.folds import deal_folds, hold_out, resemblance
from symbolic.diffusion.largest import largest_of_product
from symbolic.diffusion.shift import label_shift
from symbolic.diffusion.views import labels_as_symbols
from symbolic.diffusion.weights import Penalty, fit_weights, leave_one_out_scores
from tests.symbolic.diffusion.graphs import each, planted


def random_matrix(rows, columns, seed=0):
    """Small whole entries, so that sums are exact and ties are common."""
    random = np.random.default_rng(seed)
    return as_float32_csr(random.integers(1, 4, (rows, columns)) * (random.random((rows, columns)) < 0.2))


@pytest.mark.parametrize("width", [1, 7, 40])
def test_multiply_matches_scipy(width):
    matrix, dense = random_matrix(50, 30), random_matrix(30, width, 1).toarray()
    np.testing.assert_array_equal(multiply(matrix, dense), matrix @ dense)


@pytest.mark.parametrize("keep", [1, 5, 100])
def test_largest_of_product_keeps_each_rows_largest(keep):
    left, right = random_matrix(40, 15), random_matrix(15, 60, 1)
    kept, whole = largest_of_product(left, right, keep).toarray(), (left @ right).toarray()
    assert ((kept == whole) | (kept == 0)).all()
    assert np.count_nonzero(kept, axis=1).max() <= keep
    np.testing.assert_array_equal(np.sort(kept)[:, -keep:], np.sort(whole)[:, -keep:])


@pytest.mark.parametrize("classes", [3, 100])
def test_ballots_converge_to_the_sparsemax_residuals(classes):
    vectors = unit_rows(random_matrix(250, 400))
    labels = np.r_[np.arange(200) % classes, np.full(50, -1)]
    blocks = [vectors[:, :150], vectors[:, 150:]]
    cast, from_others = ballots.fit_ballots(blocks, labels, classes, Effort(l2_penalty=0.5, sweeps=100))
    votes = vectors @ (vectors.T @ cast)
    np.testing.assert_allclose(from_others, votes - cast, atol=1e-4)
    assert not cast[200:].any()
    for ballot, vote, label in zip(cast[:200], votes[:200] / 0.5, labels[:200], strict=True):
        cut = optimize.brentq(lambda cut, vote=vote: np.maximum(vote - cut, 0).sum() - 1, -10, 10)
        np.testing.assert_allclose(ballot, np.eye(classes)[label] - np.maximum(vote - cut, 0), atol=0.01)


def test_the_weights_minimise_the_penalised_loss():
    random = np.random.default_rng(0)
    evidence, importance = random.normal(size=(3, 300, 4)).astype(np.float32), random.random(300)
    labels = (np.tensordot([2, 0, -1], evidence, 1) + random.gumbel(size=(300, 4))).argmax(1)

    def loss(weights):
        logs = log_softmax(np.tensordot(weights, evidence, 1), axis=1)[np.arange(300), labels]
        return np.sum(0.5 * (weights - 1) ** 2 + 10 * np.minimum(weights, 0) ** 2) / 2 - importance @ logs

    best = optimize.minimize(loss, np.zeros(3)).x
    np.testing.assert_allclose(fit_weights(evidence, labels, importance, Penalty(1.0, 0.5, 10.0)), best, atol=0.03)


def test_resemblance_finds_the_latest_known_nodes_only_under_a_split_by_time():
    random = np.random.default_rng(0)
    citing = np.repeat(np.arange(1, 3000), 5)
    cited = (citing * random.random(len(citing)) ** 0.3).astype(int)
    links = as_float32_csr(sparse.coo_array((np.ones(len(citing)), (citing, cited)), (3000, 3000)) > 0)
    by_time = resemblance(links, np.arange(3000) < 2000)
    assert by_time[1800:2000].mean() > 10 * by_time[:1500].mean()
    assert resemblance(links, random.random(3000) < 0.6).std() < 0.2


def test_held_out_nodes_count_evenly_where_only_their_labels_set_them_apart():
    _, edges, labels = planted(4000, mix=[0.85, 0.05, 0.05, 0.05], links=0.9)
    known = each(100, labels)
    links = as_float32_csr(sparse.coo_array((np.ones(edges.shape[1]), tuple(edges)), (4000, 4000)) > 0)
    assert resemblance(links, known >= 0)[known >= 0].std() > 1
    assert hold_out(links, known, deal_folds(known)).importance.std() < 0.3


def test_leave_one_out_scores_match_refitting_without_each_node():
    random = np.random.default_rng(0)
    evidence, importance = random.normal(size=(20, 80, 3)).astype(np.float32), np.ones(80)
    labels = (1.5 * evidence[0] + random.gumbel(size=(80, 3))).argmax(1)
    refits = [fit_weights(evidence, labels, 1.0 * (np.arange(80) != node), Penalty(0.0, 3.0)) for node in range(80)]
    exact = np.einsum("nf,fnc->nc", np.array(refits), evidence)
    weights = fit_weights(evidence, labels, importance, Penalty(0.0, 3.0))
    flattered = np.tensordot(weights, evidence, 1)
    estimated = leave_one_out_scores(evidence, labels, importance, weights, Penalty(0.0, 3.0))
    assert np.abs(estimated - exact).mean() < 0.3 * np.abs(flattered - exact).mean()


def test_calibration_finds_the_temperature_and_on_noise_falls_back_on_the_counts():
    random = np.random.default_rng(0)
    logits = random.normal(size=(4000, 2)).astype(np.float32)
    labels = (logits + random.gumbel(size=logits.shape)).argmax(1)
    fitted = calibrate(2 * logits, labels, np.ones(4000), np.bincount(labels))
    assert fitted.inverse_temperature == pytest.approx(0.5, abs=0.04)

    labels = (random.random(4000) < 0.3).astype(int)
    counts = np.bincount(labels)
    factor, prior_weight = calibrate(logits, labels, np.ones(4000), counts)
    assert not (factor * logits + prior_weight * log_prior(counts)).argmax(1).any()


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_labels_around_a_node_leave_out_its_own(mirrored):
    links = random_matrix(30, 30).toarray() * (1 - np.eye(30)) / 7
    steps = (as_float32_csr(links + links.T),) if mirrored else (as_float32_csr(links), as_float32_csr(links.T))
    around = labels_as_symbols(steps, np.eye(30, dtype=np.float32)).vectors.toarray().reshape(30, -1, 30)
    assert not around[np.arange(30), :, np.arange(30)].any()
    direct = steps[0].toarray()
    np.testing.assert_allclose(around[:, 0], np.sqrt(direct / direct.sum(1, keepdims=True)) / 2, atol=1e-6)
    assert around[:, 1].any(1).all()


@pytest.mark.parametrize("spokes", [3_000, 30_000])
def test_rounding_does_not_hand_a_hub_its_own_label(spokes):
    out = sparse.coo_array((np.full(spokes, spokes**-0.5), ([0] * spokes, range(1, spokes + 1))), (spokes + 1,) * 2)
    beliefs = np.eye(spokes + 1, 1, dtype=np.float32)
    assert not labels_as_symbols((as_float32_csr(out + out.T),), beliefs).vectors[[0]].nnz


def test_a_label_that_is_never_held_out_is_not_shifted_and_shifts_no_other():
    labels = np.arange(200) % 2
    held_out = 5 * np.eye(3, dtype=np.float32)[labels]
    unknown = 5 * np.eye(3, dtype=np.float32)[np.arange(300) % 3]
    np.testing.assert_allclose(label_shift(held_out, labels, np.ones(200), unknown), 0, atol=0.01)
