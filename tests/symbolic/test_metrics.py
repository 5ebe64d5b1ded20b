"""Each metric, and each node's contribution to it, against scikit-learn."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

from symbolic.method import UNKNOWN, Labels, answers_from
from symbolic.metrics import METRICS


def sample(nodes, classes, seed, decimals):
    """Rounding makes many scores tie."""
    random = np.random.default_rng(seed)
    truth = np.r_[np.arange(classes), random.choice(classes, nodes - classes, p=softmax(np.arange(classes) / 2))]
    return answers_from(
        softmax((random.normal(size=(nodes, classes)) + np.eye(classes)[truth]).round(decimals), 1)
    ), truth


def scikit_learn(name, answers, truth, positive, weights=None):
    if name == "accuracy":
        return metrics.accuracy_score(truth, answers.labels, sample_weight=weights)
    if name == "macro_f1":
        return metrics.f1_score(truth, answers.labels, average="macro", sample_weight=weights)
    score = {"roc_auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}[name]
    if positive is not None:
        return score(truth == positive, answers.scores[:, positive], sample_weight=weights)
    return score(np.eye(answers.scores.shape[1])[truth], answers.scores, sample_weight=weights)


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (2, 1), (5, None)])
@pytest.mark.parametrize("decimals", [0, 8])
def test_a_metric_and_its_contributions_are_scikit_learns(name, classes, positive, decimals):
    (answers, truth), metric = sample(40, classes, 0, decimals), METRICS[name](positive)
    expected = scikit_learn(name, answers, truth, positive)
    assert metric.measure(answers, truth) == pytest.approx(expected, abs=1e-12)

    contributions, step = metric.contributions(answers, truth), 1e-6
    assert contributions.mean() == pytest.approx(expected, abs=1e-12)
    for node in range(0, 40, 5):
        moved = scikit_learn(name, answers, truth, positive, 1 + step * (np.arange(40) == node))
        assert (contributions[node] - expected) / 40 == pytest.approx((moved - expected) / step, abs=1e-6)


def test_a_label_that_no_method_could_know_ranks_by_chance_and_an_absent_one_is_left_out():
    answers = answers_from(np.array([[0.8, 0.1, 0.1], [0.7, 0.2, 0.1], [0.3, 0.3, 0.4], [0.2, 0.2, 0.6]]))
    truth = np.array([0, 0, 3, 3])
    assert METRICS["roc_auc"]().measure(answers, truth) == (1 + 0.5) / 2
    assert METRICS["macro_f1"]().measure(answers, truth) == pytest.approx(1 / 3)


@pytest.mark.parametrize("name", METRICS)
def test_only_a_ranking_needs_two_labels_and_every_metric_needs_nodes(name):
    answers, metric = answers_from(np.array([[0.8, 0.2], [0.7, 0.3]])), METRICS[name](1)
    assert metric.measure(answers, np.zeros(2, int)) == {"accuracy": 1, "macro_f1": 1}.get(name)
    assert metric.measure(answers.of(np.arange(0)), np.arange(0)) is None


@pytest.mark.parametrize(
    ("train", "refit", "positive"),
    [([0, 1, 1], False, 0), ([0, 0, 1], False, 1), ([0, 1, -1], False, 0), ([0, 0, 1], True, 0)],
)
def test_the_rarer_known_label_is_the_positive_one(train, refit, positive):
    labels = Labels(np.array([*train, UNKNOWN, UNKNOWN]), np.array([UNKNOWN] * 3 + [1, 1]), classes=2, refit=refit)
    assert labels.positive == labels.before_refit.positive == positive
