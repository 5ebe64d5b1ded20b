"""Every method that reads content reads the columns, and the diffusion voter reads types and weights."""

import numpy as np
import pytest
import torch
from scipy import sparse
from torch_geometric.data import Data

from harness.comparison import Comparison
from harness.config import Config, NeuralConfig
from harness.data.graph import Graph
from neural.features.columns import encode
from neural.graph_data import read_features
from symbolic import DiffusionVoter
from symbolic.content.columns import Categories, Numbers
from symbolic.graph.edges import clean_typed_edges

NODES = 600


def graph_of(labels, edges=None, **content):
    sources, targets = np.random.default_rng(1).integers(NODES, size=(2, 3 * NODES))
    graph = Graph(
        "g", list(map(str, range(NODES))), np.empty((2, 0)), labels, list("abcd")[: labels.max() + 1], **content
    )
    return graph.with_edges(edges or clean_typed_edges(sources, targets, NODES))


def compared(graph, *methods, epochs=60):
    comparison = Comparison(graph, Config(methods=list(methods), neural=NeuralConfig(epochs, runs=1, hidden=32)))
    comparison.run_all()
    return comparison


def counts():
    """Three heavy-tailed counts on different scales. The label is a threshold on the smallest."""
    table = np.random.default_rng(0).lognormal([2, 6, 10], [1, 2, 3], (NODES, 3)).round()
    return table, (table[:, 0] > 10).astype(int)


@pytest.mark.parametrize("form", ["named columns", "beside text", "x", "sparse x", "beside a vector", "timestamps"])
def test_a_threshold_on_one_of_three_count_columns_is_learnt(form):
    table, labels = counts()
    columns = {name: Numbers(values) for name, values in zip(["age", "posts", "views"], table.T, strict=True)}
    words = np.random.default_rng(2).integers(20, size=(NODES, 3))
    content = {
        "named columns": {"feature_columns": columns},
        "beside text": {"feature_columns": columns, "load_texts": lambda: [f"w{a} w{b} w{c}" for a, b, c in words]},
        "x": {"load_features": lambda: table.astype(np.float32)},
        "sparse x": {"load_features": lambda: sparse.csr_array(table, dtype=np.float32)},
        "beside a vector": {"load_features": lambda: np.hstack([np.random.default_rng(3).random((NODES, 70)), table])},
        "timestamps": {"load_features": lambda: read_features(Data(x=torch.tensor(table + 1.7e9)))},
    }
    methods = ["diffusion_voter", "linear", *["mlp"] * (not form.startswith("beside"))]
    comparison = compared(graph_of(labels, **content[form]), *methods)
    assert min(map(comparison.test_accuracy, methods)) > 0.9


def test_the_voters_explain_by_a_columns_own_name_and_the_run_points_out_a_giveaway():
    table, labels = counts()
    columns = {
        "age": Numbers(table[:, 0]),
        "views": Numbers(table[:, 2]),
        "name": Categories.of(list(map(str, range(NODES)))),
    }
    comparison = compared(graph_of(labels, feature_columns=columns), "voter", "diffusion_voter")
    node = comparison.test[table[comparison.test, 0].argmax()]
    heaviest = comparison.methods["diffusion_voter"].explain(node).parts[0]
    assert heaviest.source == "similar columns" and heaviest.symbols[0][0].startswith("age('")
    assert [argument.head for argument in comparison.inputs.terms[node].args] == list(columns)
    assert [line.split("'")[1] for line in comparison.account if "gives the label away" in line] == ["age"]
    assert [line.split("'")[1] for line in comparison.account if "can teach little" in line] == ["name"]


@pytest.mark.parametrize("telling", ["type", "high weight", "low weight", "sign", "a huge weight"])
def test_only_an_edges_type_or_weight_tells_which_links_join_equal_labels(telling):
    random, labels = np.random.default_rng(0), np.arange(NODES) % 4
    sources = random.integers(NODES, size=12 * NODES)
    shifts = random.integers(4, size=len(sources))  # so that links as a whole say nothing
    targets, joins_equal = (sources + 4 * random.integers(NODES, size=len(sources)) + shifts) % NODES, shifts == 0
    noise = random.random(len(sources))
    attributes = {
        "type": {"types": Categories(joins_equal.astype(np.int32), ["knows", "works with"])},
        "high weight": {"weights": joins_equal + noise},
        "low weight": {"weights": ~joins_equal + noise},
        "a huge weight": {"weights": np.r_[1e40, 1.0 + joins_equal[1:]]},
        "sign": {"weights": np.where(joins_equal, noise, -noise)},
    }
    graph = graph_of(labels, clean_typed_edges(sources, targets, NODES, **attributes[telling]))
    comparison = compared(graph, "diffusion_voter")
    assert comparison.test_accuracy("diffusion_voter") > 0.9
    blind = DiffusionVoter().fit(None, graph.edge_index, comparison.labels.train)
    assert np.mean(blind.predict(comparison.test) == comparison.truth) < 0.45


@pytest.mark.parametrize("method", ["diffusion_voter", "linear", "mlp"])
def test_a_wide_vectors_values_are_read(method):
    labels = np.arange(NODES) % 3
    x = np.random.default_rng(0).normal(size=(3, 100))[labels] + np.random.default_rng(1).normal(size=(NODES, 100))
    assert compared(graph_of(labels, load_features=lambda: x), method, epochs=20).test_accuracy(method) > 0.95


@pytest.mark.parametrize("method", ["gcn", "sage", "mlp"])
def test_a_sparse_x_stays_sparse_and_trains_as_its_dense_twin_does(method):
    labels = np.arange(NODES) % 3
    x = sparse.random_array((NODES, 200), density=0.02, dtype=np.float32, format="csr", rng=0)
    thin, dense = (compared(graph_of(labels, load_features=lambda x=x: x), method, epochs=4) for x in (x, x.toarray()))
    assert sparse.issparse(thin.inputs.features) and thin.inputs.features.dtype == np.float32
    losses = [each.predictions[method][0].curves["loss"] for each in (thin, dense)]
    assert losses[0] == pytest.approx(losses[1], rel=1e-3)


def test_gaps_heavy_tails_and_rare_categories_as_a_models_input():
    views = np.r_[np.nan, np.arange(98), 1e12]
    countries = Categories.of(["es"] * 60 + ["fr"] * 37 + ["ad", "li", ""])
    encoded = encode({"views": Numbers(views), "same": Numbers(np.ones(100)), "country": countries})
    scaled, is_missing, constant, *one_hot = encoded.T
    assert (np.diff(scaled[1:]) > 0).all() and scaled.max() < 3 and scaled[0] == 0
    assert np.flatnonzero(is_missing).tolist() == [0] and not constant.any()
    assert np.sum(one_hot, axis=1).tolist() == [60, 37, 2, 1]


@pytest.mark.parametrize(
    ("edges", "said"),
    [
        ([[0, 1], [1, 2]], "No edge has its reverse"),
        ([[0, 1, 1], [1, 0, 2]], "66.7% of"),
        ([[0, 1], [1, 0]], "undirected."),
    ],
)
def test_the_account_says_whether_each_pair_is_named_once(edges, said):
    graph = graph_of(np.arange(NODES) % 2, clean_typed_edges(*np.array(edges), NODES))
    [line] = Comparison(graph, Config(methods=["voter"])).account
    assert said in line and ("data.undirected=true" in line) == (said != "undirected.")


@pytest.mark.parametrize("named", [None, "type"])
def test_a_type_that_gives_the_label_away_is_used_only_if_it_is_named(named):
    labels, config = np.arange(NODES) % 2, Config(methods=["diffusion_voter"])
    config.data.columns.node_type = named
    comparison = Comparison(graph_of(labels, node_types=Categories(labels, ["bot", "person"])), config)
    comparison.run_all()
    assert (comparison.test_accuracy("diffusion_voter") > 0.65) == bool(named)
    assert any("the label away" in line for line in comparison.account)


def test_the_papers_voter_tells_apart_columns_with_the_same_values():
    labels = np.arange(NODES) % 2
    columns = {"buys": Numbers(1.0 * labels), "sells": Numbers(1.0 - labels)}
    no_edges = clean_typed_edges(*np.empty((2, 0), int), NODES)
    assert compared(graph_of(labels, no_edges, feature_columns=columns), "voter").test_accuracy("voter") == 1
