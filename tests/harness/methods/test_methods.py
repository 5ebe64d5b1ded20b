"""The contract that every method must meet, and what the neural ones do with their settings."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from harness.api import compare, prepare
from harness.comparison import Comparison
from harness.methods.contract import NOT_READ
from harness.methods.registry import registered
from symbolic.core.errors import InputError
from symbolic.method import UNKNOWN
from tests.harness.support import write_graph
from tests.shared import REPOSITORY, shared_path

QUICK = ["neural.epochs=25", "neural.hidden=16", "neural.runs=2"]
GAT = "+neural.models.gat={_target_:torch_geometric.nn.GAT,hidden_channels:16,num_layers:2,heads:2,dropout:0.2}"
METHODS = [*registered(), "gat"]


@pytest.fixture
def run(tmp_path):
    """Run one method with an empty cache."""

    def run(name, *overrides):
        cache = tmp_path / f"cache{len(list(tmp_path.iterdir()))}"
        cache.mkdir()
        return compare([*QUICK, GAT, f"cache_dir={cache}", f"methods=[{name}]", *overrides])

    return run


def own(target, arguments=""):
    return f"+neural.models.own={{_target_:{target}{arguments}}}"


def write_tables(folder, nodes, edges=""):
    (folder / "nodes.csv").write_text(nodes)
    (folder / "edges.csv").write_text(f"source,target\n{edges}")
    return ["data=files", f"data.path={folder}"]


@pytest.mark.parametrize("known_labels", ["train", "train_valid"])
@pytest.mark.parametrize("name", METHODS)
def test_every_method_meets_the_contract(name, known_labels, run, small_graph, tmp_path):
    comparison = run(name, *small_graph, f"known_labels={known_labels}")
    scrambled = write_graph(tmp_path / "scrambled", relabel_test=lambda node: f"topic {node % 2}")
    again = run(name, *scrambled, f"known_labels={known_labels}")
    assert (again.truth != comparison.truth).any()

    labels = comparison.labels
    for seed, twin in zip(comparison.predictions[name], again.predictions[name], strict=True):
        assert seed.labels.shape == seed.confidence.shape == labels.train.shape
        assert seed.labels.dtype.kind == "i" and set(seed.labels) <= set(range(labels.classes))
        assert seed.scores.shape == (len(labels.train), labels.classes) and (seed.scores >= 0).all()
        np.testing.assert_allclose(seed.scores.sum(axis=1), 1, atol=1e-6)
        np.testing.assert_array_equal(seed.confidence, seed.scores.max(axis=1))
        assert seed.seconds > 0 and not seed.reused and not twin.reused
        np.testing.assert_array_equal(seed.labels, twin.labels)
        np.testing.assert_array_equal(seed.scores, twin.scores)
        if known_labels == "train":
            assert seed.validation["accuracy"] == np.mean((seed.labels == labels.valid)[labels.valid != UNKNOWN])
    assert comparison.test_accuracy(name) > accuracy_of_counting_neighbours(comparison) - 1 / len(comparison.test)


def accuracy_of_counting_neighbours(comparison):
    """Score a plain vote among the training nodes that each test node is linked with. Tied labels share the answer."""
    train, edges = comparison.labels.train, comparison.graph.edge_index
    votes = np.zeros((len(train), comparison.labels.classes))
    for node, other in [*edges.T, *edges[::-1].T]:
        if train[other] != UNKNOWN:
            votes[node, train[other]] += 1
    winners = votes == votes.max(axis=1, keepdims=True)
    return (winners / winners.sum(axis=1, keepdims=True))[comparison.test, comparison.truth].mean()


def test_every_method_is_always_right_where_words_and_links_both_give_the_label_away(run, tmp_path):
    texts, parts = ["red fox", "blue jay", "green frog"], ["train", "train", "valid", "test"]
    nodes = "".join(f"{node},{node % 3},{texts[node % 3]},{parts[node // 15]}\n" for node in range(60))
    edges = "".join(f"{node},{node % 15}\n" for node in range(15, 60))
    tables = write_tables(tmp_path, f"id,label,text,split\n{nodes}", edges)
    comparison = run(",".join(METHODS), *tables, "neural.runs=1")
    assert {name: comparison.test_accuracy(name) for name in METHODS} == dict.fromkeys(METHODS, 1)


@pytest.mark.parametrize("name", registered())
def test_every_method_reads_what_it_says_and_no_more(name, run, small_graph):
    plain = run(name, *small_graph, "neural.runs=1")
    graph, texts = plain.source, plain.inputs.texts
    changes = {"edges": {"edge_index": graph.edge_index[:, ::2]}, "content": {"load_texts": lambda: texts[::-1]}}
    for part, change in changes.items():
        changed = Comparison(replace(graph, **change), plain.config)
        changed.run_all()
        is_same = np.array_equal(changed.predictions[name][0].scores, plain.predictions[name][0].scores)
        assert is_same == (getattr(plain.methods[name], part) == NOT_READ)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    "nodes",
    [
        "id,label\n" + "".join(f"{node},{'ab'[node % 2]}\n" for node in range(20)),
        "id,label,text\n" + "".join(f"{node},{'ab'[node % 2]},the of\n" for node in range(20)),
        "id,label,text,split\n0,a,red fox,train\n1,b,blue jay,train\n2,c,red jay,test\n3,,blue fox,\n",
        "id,label,text,split\n0,a,red fox,train\n1,b,blue jay,train\n2,c,red jay,valid\n3,a,blue fox,test\n",
    ],
    ids=["no text", "only stop words", "no validation nodes", "a label only in validation"],
)
def test_every_method_answers_on_a_meagre_graph_without_edges(name, nodes, run, tmp_path):
    comparison = run(name, *write_tables(tmp_path, nodes), "known_labels=train_valid", "neural.epochs=2")
    for seed in comparison.predictions[name]:
        assert (seed.labels != UNKNOWN).all() and np.isfinite(seed.confidence).all()


def test_each_run_has_its_own_seed_and_curves(run, small_graph):
    first, second = run("gcn", *small_graph, "neural.patience=0").predictions["gcn"]
    assert len(first.curves["loss"]) == len(first.curves["valid_accuracy"]) == 25
    assert first.curves["loss"] != second.curves["loss"]
    (alone,) = run("gcn", *small_graph, "neural.patience=null", "neural.seed=1", "neural.runs=1").predictions["gcn"]
    assert alone.curves == second.curves


def test_label_prop_reaches_its_published_accuracy_on_ogbn_arxiv(run):
    comparison = run("label_prop", "data=arxiv", f"data.path={shared_path('data', 'ogbn_arxiv')}")
    assert comparison.test_accuracy("label_prop") == pytest.approx(0.683, abs=0.01)


def test_a_sweep_over_the_voter_trains_once_and_then_loads_no_heavy_library(small_graph, tmp_path):
    names = ",".join(name for name, entry in registered().items() if not entry.is_voter)
    overrides = [*small_graph, *QUICK, "neural.device=cpu", f"cache_dir={tmp_path}", f"methods=[{names}]"]
    compare(overrides)
    script = (
        "import sys; from harness.api import compare; done = compare(sys.argv[1:]).predictions.values();"
        "print(all(seed.reused for seeds in done for seed in seeds), {'torch', 'sklearn'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, *overrides, "symbolic.sim=termlet", "symbolic.peers_per_label=9"]
    assert subprocess.check_output(command, cwd=REPOSITORY, text=True).strip() == "True set()"


@pytest.mark.parametrize(
    "setting", ["epochs=9", "patience=3", "layers=2", "hidden=8", "dropout=0.1", "lr=0.02", "seed=7"]
)
def test_each_neural_setting_retrains(setting, small_graph, tmp_path):
    overrides = [*small_graph, *QUICK, f"cache_dir={tmp_path}", "methods=[gcn]", "neural.runs=1"]
    (before,), (after,) = (compare(overrides + extra).predictions["gcn"] for extra in ([], [f"neural.{setting}"]))
    assert not after.reused and after.curves != before.curves


@pytest.mark.parametrize(
    "model",
    [
        own("tests.neural.own_models.Simple", ",hops:2"),
        own("tests.neural.own_models.LogSoftmax"),
        own("tests.neural.own_models.Lazy"),
        own("torch_geometric.nn.MLP", ",hidden_channels:16,num_layers:2"),
        own("torch_geometric.nn.GCN", ",in_channels:-1,hidden_channels:16,num_layers:2"),
    ],
)
def test_a_users_model_joins_from_the_config(model, run, small_graph):
    losses = run("own", *small_graph, model).predictions["own"][0].curves["loss"]
    assert losses[-1] < 0.8 * losses[0]


def test_a_users_model_is_trained_again_as_it_may_read_anything(small_graph, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "reading_model.py").write_text(
        "from pathlib import Path\n"
        "from tests.neural.own_models import Simple\n"
        "def build(**sizes):\n"
        "    return Simple(**sizes, hops=int(Path(__file__).with_name('hops.txt').read_text()))\n"
    )

    def trained(hops):
        (tmp_path / "hops.txt").write_text(hops)
        overrides = [*small_graph, *QUICK, f"cache_dir={tmp_path}", "methods=[own]", own("reading_model.build")]
        return compare(overrides).predictions["own"][0]

    before, after = trained("1"), trained("2")
    assert not after.reused and after.curves != before.curves
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (own("tests.neural.own_models.Transposed"), r"Transposed returned shape \[3, 150\].*shape \[150, 3\]"),
        (own("tests.neural.own_models.Paired"), "Paired returned a tuple"),
        (own("tests.neural.own_models.Unstable"), "own, seed 0 diverged: its loss became nan in epoch 1"),
        (own("tests.neural.own_models.Missing"), "cannot build neural.models.own.*Missing"),
        (own("no_such_module.Net"), "cannot build neural.models.own.*no_such_module"),
        (own("torch_geometric.nn.GAT"), "cannot build neural.models.own.*hidden_channels"),
        (own("torch.nn.ReLU"), "with weights to train"),
        ("+neural.models.own={hidden_channels:8}", "needs a _target_"),
    ],
)
def test_a_faulty_model_gets_a_clear_error(model, message, run, small_graph):
    with pytest.raises(InputError, match=message):
        run("own", *small_graph, model)


def test_a_syntax_error_in_a_users_model_names_its_line(run, small_graph, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "half_written.py").write_text("import torch\nclass Net(")
    with pytest.raises(InputError, match=r"cannot build.*half_written.py.*2"):
        run("own", *small_graph, own("half_written.Net"))


@pytest.mark.parametrize("name", ["mlp", "linear"])
@pytest.mark.parametrize("is_bag_of_words", [False, True])
def test_the_datas_own_features_are_used(name, is_bag_of_words, run):
    dataset = f"{{_target_:tests.neural.own_models.features_only,is_bag_of_words:{is_bag_of_words}}}"
    assert run(name, "data=pyg", f"++data.dataset={dataset}").test_accuracy(name) > 0.9


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_our_own_network_reports_divergence(run, small_graph):
    with pytest.raises(InputError, match="gcn, seed 0 diverged"):
        run("gcn", *small_graph, "neural.lr=1e30")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("neural.device=gpu", "choose one of: auto, cpu, cuda"),
        ("neural.device=cuda:99", "torch finds"),
        pytest.param(
            "neural.device=cuda",
            "torch finds no GPU",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="GPU"),
        ),
        ("neural.epochs=0", "epochs must be at least 1"),
        ("neural.runs=0", "runs must be at least 1"),
        ("neural.layers=1", "layers must be at least 2"),
        ("neural.dropout=1", "dropout must be"),
        ("neural.lr=0", "lr must be"),
        ("+neural.models.sage={_target_:torch_geometric.nn.GraphSAGE}", "'sage' is a built-in method"),
    ],
)
def test_bad_settings_are_refused_before_any_work(setting, message):
    with pytest.raises(InputError, match=message):
        prepare(["data=files", "data.path=nowhere", "methods=[gcn]", setting])


def test_embeddings_need_text(run, tmp_path):
    tables = write_tables(tmp_path, "id,label\n" + "".join(f"{node},{node % 2}\n" for node in range(20)))
    with pytest.raises(InputError, match="this data has none"):
        run("gcn", *tables, "neural.features=sentence-transformers/all-MiniLM-L6-v2")
