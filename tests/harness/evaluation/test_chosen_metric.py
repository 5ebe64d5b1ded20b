"""`metric=` through a whole run."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import norm
from sklearn import metrics

from harness.api import compare
from harness.comparison import Comparison
from harness.config import Config
from harness.data.graph import Graph
from harness.evaluation import bootstrap
from harness.evaluation.results import Scoreboard
from harness.evaluation.wording import headline
from symbolic.method import answers_from
from symbolic.metrics import RocAuc
from tests.harness.support import QUICK_GNN, logged_runs, open_store, write_graph

METHODS = "methods=[voter,diffusion_voter,gcn,linear,label_prop]"


@pytest.fixture(scope="module")
def two_labels(tmp_path_factory):
    """A third of the nodes are `rare`, which sorts first."""
    return write_graph(tmp_path_factory.mktemp("graphs") / "two", nodes=300, label_names=["rare", "usual", "usual"])


def test_every_metric_can_be_computed_again_from_the_predictions(cli, two_labels):
    run = cli(*two_labels, *QUICK_GNN, METHODS, "metric=roc_auc", "report=true")
    assert run.status == 0, run.err
    results, rows = run.results, pd.read_csv(run.folder / "predictions.csv")
    assert (results["metric"], results["positive_label"], results["majority_roc_auc"]) == ("roc_auc", "rare", 0.5)
    for part in ("valid", "test"):
        nodes = rows[rows.split == part]
        for name, scores in results["methods"].items():
            confidence = nodes[f"{name}_confidence"]
            of_rare = np.where(nodes[name] == "rare", confidence, 1 - confidence)
            expected = {
                "accuracy": metrics.accuracy_score(nodes.label, nodes[name]),
                "macro_f1": metrics.f1_score(nodes.label, nodes[name], average="macro"),
                "roc_auc": metrics.roc_auc_score(nodes.label == "rare", of_rare),
                "average_precision": metrics.average_precision_score(nodes.label == "rare", of_rare),
            }
            assert {metric: scores["seeds"][0][f"{part}_{metric}"] for metric in expected} == pytest.approx(expected)

    top, methods = results["differences"][0], results["methods"]
    assert top["mean"] == pytest.approx(methods[top["first"]]["test_roc_auc"] - methods[top["second"]]["test_roc_auc"])
    assert all(each["test_interval"][0] < each["test_roc_auc"] <= each["test_interval"][1] for each in methods.values())
    for text in (run.out, (run.folder / "report.html").read_text().replace("&#39;", "'")):
        assert "gets a test ROC-AUC of" in text and "The positive label is 'rare'" in text


def test_the_epoch_and_the_settings_are_chosen_by_the_metric(two_labels):
    def run(metric):
        settings = ["methods=[gcn,linear,label_prop,correct_smooth]", "neural.epochs=30", "neural.hidden=16"]
        return compare([*two_labels, *settings, "neural.runs=1", "neural.patience=0", f"metric={metric}"])

    by_accuracy, by_precision = run("accuracy"), run("average_precision")
    (network,) = by_precision.predictions["gcn"]
    curve = network.curves["valid_average_precision"]
    assert network.chosen["epoch"] == 1 + np.argmax(curve)
    assert network.validation["average_precision"] == pytest.approx(max(curve))
    gains = [
        by_precision.valid_score(name) - by_accuracy.valid_score(name, "average_precision")
        for name in ("gcn", "linear", "label_prop")
    ]
    assert min(gains) >= 0 and np.count_nonzero(gains) >= 2


def test_a_metric_that_cannot_be_computed_says_why(cli, tmp_path):
    graph = write_graph(tmp_path / "g", relabel_test=lambda node: "topic 1")
    refused = cli(*graph, "methods=[voter]", "metric=roc_auc")
    assert refused.status == 1 and "every test node has the label 'topic 1'" in refused.err

    results = cli(*graph, "methods=[voter]").results
    assert results["methods"]["voter"]["test_roc_auc"] is None and results["methods"]["voter"]["test_macro_f1"] > 0
    assert list(results["undefined_metrics"]) == ["roc_auc", "average_precision"]


def test_a_sweep_and_mlflow_go_by_the_metric(cli, store, two_labels):
    run = cli(
        "-m", *two_labels, "methods=[voter]", "symbolic.sim=mock,tfidf", "metric=macro_f1", "tracking.enabled=true"
    )
    rows = json.loads((run.folder / "summary.json").read_text())["rows"]
    best = max(rows, key=lambda row: row["valid_macro_f1"])
    assert f"Best by validation macro-F1: voter symbolic.sim={best['settings']['symbolic.sim']}" in run.out
    assert f"test {best['test_macro_f1'][0]:.1%})" in run.out

    assert "majority label" in run.out and best["majority_macro_f1"] == [pytest.approx(0.4)]

    logged = {each.info.run_name: each.data.metrics for each in logged_runs(store)}
    assert logged["voter tfidf"]["test_macro_f1"] == rows[1]["test_macro_f1"][0]
    assert "viewStateShareKey=macro_f1" in run.out
    view = json.loads(open_store(store).get_experiment_by_name("termvote").tags["mlflow.sharedViewState.macro_f1"])
    assert json.loads(view["state"])["orderByKey"] == "metrics.`test_macro_f1`"


@pytest.mark.parametrize(("nodes", "share_positive"), [(100, 0.3), (1000, 0.1)])
def test_the_interval_of_an_auc_covers_the_truth_95_times_in_100(nodes, share_positive, monkeypatch):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 1000)
    random, metric, covered = np.random.default_rng(0), RocAuc(positive=1), []
    true_auc = norm.cdf(1 / np.sqrt(2))  # of two unit normals whose means are 1 apart
    for _ in range(500):
        truth = (random.random(nodes) < share_positive).astype(int)
        answers = answers_from(softmax(np.outer(random.normal(truth), [0, 1]), axis=1))
        low, high = bootstrap.interval(metric.contributions(answers, truth), metric.effective_nodes(truth))
        covered.append(low <= true_auc <= high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


def test_the_positive_label_can_be_named(cli, two_labels):
    settings = [*two_labels, "methods=[voter]", "metric=average_precision", "split.per_label=5"]
    assert cli(*settings).results["positive_label"] == "usual"  # the labels tie, and it is the later
    results = cli(*settings, "positive_label=rare").results
    assert results["positive_label"] == "rare" and results["majority_average_precision"] == pytest.approx(65 / 230)
    assert "one of two known labels" in cli(*settings, "positive_label=other").err


def test_a_label_that_only_a_test_node_has_counts_as_negative():
    answers, truth = answers_from(np.array([[0.9, 0.1], [0.8, 0.2], [0.3, 0.7]])), np.array([0, 2, 1])
    assert RocAuc(positive=1).measure(answers, truth) == 1
    assert RocAuc(positive=1).measure(answers, np.array([0, 2, 0])) is None


def test_one_rare_label_does_not_hide_a_plain_lead_over_the_majority():
    nodes = np.arange(305)
    labels = np.where(nodes < 300, nodes % 2, 2)
    partners = np.where(nodes < 300, (nodes + 2) % 300, 300 + (nodes + 1) % 5)
    graph = Graph("g", list(map(str, nodes)), np.stack([nodes, partners]), labels, list("abc"))
    comparison = Comparison(graph, Config(methods=["diffusion_voter"], metric="roc_auc"))
    comparison.run_all()
    results = Scoreboard(comparison).results()
    assert results["methods"]["diffusion_voter"]["test_interval"][0] > 0.5
    assert results["over_majority"]["diffusion_voter"]["p_holm"] < 0.05


def test_the_order_of_the_methods_does_not_choose_the_headline(cli, small_graph):
    results = cli(*small_graph, "methods=[voter,diffusion_voter,linear]").results
    methods = results["methods"]
    methods["voter"]["valid_accuracy"] = methods["diffusion_voter"]["valid_accuracy"]
    assert headline(results) == headline(results | {"methods": dict(reversed(methods.items()))})
    methods["voter"]["test_accuracy"] = 1.0
    assert "voter validates no better, but gets more: 100.0%" in headline(results)
