"""The choice on validation nodes, the refit, and the result cache."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.nn import LabelPropagation
from torch_geometric.utils import to_undirected

from neural.baselines.runner import Baselines
from neural.settings import Architecture, Schedule
from neural.training import loop as training
from symbolic.method import UNKNOWN, Labels

NODES = 240
METHODS = ["gcn", "sage", "mlp", "linear", "label_prop", "correct_smooth"]


def problem(homophily=0.8):
    random = np.random.default_rng(0)
    y, part = np.arange(NODES) % 3, np.arange(NODES) // 3 % 4
    sources = random.integers(NODES, size=700)
    shifts = np.where(random.random(700) < homophily, 0, random.integers(3, size=700))
    targets = (sources + 3 * random.integers(1, NODES // 3, size=700) + shifts) % NODES
    labels = Labels(np.where(part < 2, y, UNKNOWN), np.where(part == 2, y, UNKNOWN), classes=3)
    x = (random.normal(size=(NODES, 6)) + 1.5 * np.eye(6)[y]).astype(np.float32)
    return {"x": x, "edges": np.stack([sources, targets]), "labels": labels}


def run(name, cache, x, edges, labels, seed=0, epochs=10):
    baselines = Baselines(edges, labels, cache)
    if name == "label_prop":
        return baselines.label_prop()
    if name in ("linear", "correct_smooth"):
        return getattr(baselines, name)(x)
    return baselines.network(name, Architecture(name, hidden=16), x, Schedule(epochs), seed, "cpu")


def changed(array, place, value):
    array = array.copy()
    assert array[place] != value
    array[place] = value
    return array


@pytest.mark.parametrize("name", METHODS)
def test_a_stored_result_is_marked_and_keeps_everything_else(name, tmp_path):
    first, second = (run(name, tmp_path, **problem()) for _ in range(2))
    assert (first.reused, second.reused) == (False, True)
    np.testing.assert_equal(vars(first), vars(replace(second, reused=False)))


@pytest.mark.parametrize("name", METHODS)
def test_one_changed_edge_feature_label_or_split_retrains_the_methods_that_read_it(name, tmp_path):
    given = problem()
    labels = given["labels"]
    changes = {
        "edge": {"edges": changed(given["edges"], (1, 0), 0)},
        "feature": {"x": changed(given["x"], (5, 5), 0)},
        "training label": {"labels": replace(labels, train=changed(labels.train, 0, 1))},
        "validation label": {"labels": replace(labels, valid=changed(labels.valid, 6, 1))},
        "split": {"labels": Labels(changed(labels.train, 0, UNKNOWN), changed(labels.valid, 0, 0), 3)},
        "refit": {"labels": replace(labels, refit=True)},
    }
    run(name, tmp_path, **given)
    reused = {what for what, change in changes.items() if run(name, tmp_path, **given | change).reused}
    assert reused == {"mlp": {"edge"}, "linear": {"edge"}, "label_prop": {"feature"}}.get(name, set())


def test_an_interrupted_run_resumes_at_the_next_seed(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    run("gcn", tmp_path, **problem(), seed=0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("neural.training.cpu_learner.CpuLearner.keep", interrupt)
        run("gcn", tmp_path, **problem(), seed=1)
    assert [run("gcn", tmp_path, **problem(), seed=seed).reused for seed in range(2)] == [True, False]


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[:600] + b"?" + data[601:]])
def test_a_damaged_result_is_trained_again(damage, tmp_path):
    first = run("gcn", tmp_path, **problem())
    (path,) = tmp_path.rglob("*.npz")
    path.write_bytes(damage(path.read_bytes()))
    second = run("gcn", tmp_path, **problem())
    assert not second.reused
    np.testing.assert_array_equal(first.confidence, second.confidence)


def test_a_cache_that_cannot_be_written_costs_no_result(tmp_path, caplog):
    (tmp_path / "results").touch()
    unsaved, saved = (run("gcn", cache, **problem()) for cache in (tmp_path, tmp_path / "writable"))
    assert unsaved.validation["accuracy"] > 0.5
    np.testing.assert_array_equal(unsaved.confidence, saved.confidence)
    assert "Could not save" in caplog.text


@pytest.mark.parametrize("name", METHODS)
def test_a_refit_keeps_the_choices_and_learns_from_both_sets(name, tmp_path):
    given = problem()
    labels = given["labels"]
    plain = run(name, tmp_path, **given)
    refitted = run(name, tmp_path, **given | {"labels": replace(labels, refit=True)})
    assert (refitted.chosen, refitted.validation["accuracy"]) == (plain.chosen, plain.validation["accuracy"])
    assert refitted.seconds > plain.seconds
    assert not np.array_equal(refitted.confidence, plain.confidence)
    if "epoch" in plain.chosen:
        both = Labels(np.maximum(labels.train, labels.valid), np.full(NODES, UNKNOWN), 3)
        direct = run(name, tmp_path, **given | {"labels": both}, epochs=plain.chosen["epoch"])
        np.testing.assert_array_equal(refitted.confidence, direct.confidence)


def test_validation_labels_do_not_steer_the_weights(tmp_path):
    given = problem()
    labels = given["labels"]
    wrong = replace(labels, valid=np.where(labels.valid == UNKNOWN, UNKNOWN, 0))
    curves = [run("gcn", tmp_path, **given | {"labels": each}).curves for each in (labels, wrong)]
    assert curves[0]["loss"] == curves[1]["loss"]
    assert curves[0]["valid_accuracy"] != curves[1]["valid_accuracy"]


@pytest.mark.parametrize(("patience", "epochs_run", "best"), [(2, 4, 2), (3, 8, 5), (0, 9, 5)])
def test_training_keeps_the_first_best_epoch_and_stops_when_patience_runs_out(patience, epochs_run, best):
    class Scripted:
        right, epoch = (0, 1, 2, 2, 1, 3, 3, 0, 0, 0), 0

        def step(self):
            self.epoch += 1
            return 1.0

        def validation_logits(self):
            return np.eye(2)[(np.arange(4) < self.right[self.epoch]).astype(int)]

        def keep(self):
            self.kept = self.validation_logits()

        def kept_logits(self):
            return self.kept

    fit = training.train("", Scripted(), Labels(np.full(4, UNKNOWN), np.ones(4, int), 2), Schedule(9, patience))
    assert (len(fit.curves["loss"]), fit.chosen["epoch"]) == (epochs_run, best)
    assert fit.probabilities.argmax(axis=1).sum() == Scripted.right[best]


def test_label_prop_is_pygs_with_its_own_normalisation(tmp_path):
    given = problem()
    ours, train = run("label_prop", tmp_path, **given), torch.tensor(given["labels"].train)
    model = LabelPropagation(ours.chosen["layers"], ours.chosen["alpha"])
    scores = model(train.clamp(min=0), to_undirected(torch.tensor(given["edges"])), mask=train != UNKNOWN).numpy()
    reached = scores.any(axis=1)
    np.testing.assert_allclose(ours.confidence[reached], scores[reached].max(1) / scores[reached].sum(1), rtol=1e-4)


def test_correct_smooth_gains_from_good_links_and_never_validates_below_linear(tmp_path):
    def gain(given):
        return np.subtract(
            *(run(name, tmp_path, **given).validation["accuracy"] for name in ("correct_smooth", "linear"))
        )

    assert gain(problem(homophily=0.9)) > 0.1
    assert gain(problem(homophily=0)) >= 0
