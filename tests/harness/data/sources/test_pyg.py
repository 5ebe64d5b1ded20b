import pickle

import numpy as np
import pytest
import torch
from scipy import sparse
from torch_geometric.data import Data
from torch_geometric.datasets import Planetoid
from torch_geometric.transforms import ToSparseTensor

from harness.api import compare
from harness.data.sources.pyg.reading import graph_from_data, read_pyg
from symbolic.core.errors import InputError
from symbolic.terms import Term
from tests.benchmarks.accuracy_twitch import read_twitch

PLANETOID = "torch_geometric.datasets.Planetoid"


@pytest.fixture(scope="module")
def planetoid(tmp_path_factory):
    """Raw files in Planetoid's format: 30 training, 500 validation, 20 other and 50 test nodes."""
    root, labels = tmp_path_factory.mktemp("planetoid"), np.arange(600) % 3
    x = np.zeros((600, 20), np.float32)
    x[np.arange(600), labels] = x[np.arange(600), 3 + np.arange(600) % 17] = 1
    x, y = sparse.csr_matrix(x), np.eye(3, dtype=np.int32)[labels]
    parts = {"x": x[:30], "allx": x[:550], "tx": x[550:], "y": y[:30], "ally": y[:550], "ty": y[550:]}
    parts["graph"] = {node: [(node + 3) % 600, (node - 3) % 600] for node in range(600)}
    raw = root / "Cora" / "raw"
    raw.mkdir(parents=True)
    for name, part in parts.items():
        (raw / f"ind.cora.{name}").write_bytes(pickle.dumps(part))
    (raw / "ind.cora.test.index").write_text("".join(f"{node}\n" for node in range(550, 600)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Planetoid, "download", lambda _: pytest.fail("the raw files should be enough"))
        yield root


def small(**attributes):
    return Data(
        **{"y": torch.tensor([0, 1, 0, 1]), "edge_index": torch.tensor([[0, 1], [2, 3]]), "num_nodes": 4} | attributes
    )


def mask(*values):
    return torch.tensor(values, dtype=torch.bool)


def test_planetoid_runs_with_its_own_masks_features_and_words(planetoid, tmp_path):
    dataset = [f"data.dataset._target_={PLANETOID}", "+data.dataset.name=Cora", f"data.path={planetoid}"]
    methods = ["methods=[voter,gcn]", "neural.epochs=2", "neural.runs=1"]
    comparison = compare(["data=pyg", *dataset, *methods, f"cache_dir={tmp_path}"])
    assert np.bincount(comparison.split + 1).tolist() == [20, 30, 500, 50]
    assert comparison.inputs.terms[4] == Term.of("text_term", "w1", "w7")
    assert np.array_equal(comparison.inputs.features, Planetoid(planetoid, "Cora")[0].x)
    assert comparison.test_accuracy("voter") == 1


def test_random_masks_are_the_same_each_time(planetoid, tmp_path):
    dataset = {"_target_": PLANETOID, "name": "Cora", "split": "random", "num_val": 50, "num_test": 50}
    first, second = (read_pyg(dataset, planetoid, tmp_path).split for _ in range(2))
    assert np.array_equal(first, second)
    assert np.bincount(first + 1).tolist() == [440, 60, 50, 50]


def test_a_dataset_with_no_root_and_only_a_training_mask(tmp_path):
    graph = read_pyg({"_target_": "torch_geometric.datasets.KarateClub"}, None, tmp_path, test_on_rest=True)
    assert (graph.name, np.bincount(graph.split).tolist()) == ("KarateClub", [4, 0, 30])


def test_two_dimensional_masks_give_one_fold():
    data = small(train_mask=mask([1, 0], [0, 1], [0, 0], [0, 0]), val_mask=mask([0, 1], [1, 0], [0, 0], [0, 0]))
    data.test_mask = mask(0, 0, 1, 0)
    assert graph_from_data(data, "g").split.tolist() == [0, 1, 2, -1]
    assert graph_from_data(data, "g", fold=1).split.tolist() == [1, 0, 2, -1]
    with pytest.raises(InputError, match=r"data\.fold must be from 0 to 1"):
        graph_from_data(data, "g", fold=2)


def test_no_masks_a_column_of_labels_and_missing_labels():
    graph = graph_from_data(small(y=torch.tensor([[10.0], [-1], [float("nan")], [9]]), year=torch.arange(4)), "g")
    assert (graph.split, graph.labels.tolist(), graph.label_names) == (None, [1, -1, -1, 0], ["9", "10"])
    assert graph.columns["year"].tolist() == [0, 1, 2, 3]


def test_a_missing_text_is_an_empty_one():
    graph = graph_from_data(small(x=torch.eye(4), text=["a", "b", None, "d"]), "g")
    assert (graph.terms, graph.load_texts()) == (None, ["a", "b", "", "d"])


def test_arrays_serve_as_well_as_tensors():
    data = Data(x=np.eye(4), y=np.array([0, 1, 0, 1], np.uint8), edge_index=np.array([[0], [2]]))
    data.train_mask = np.arange(4) < 2
    graph = graph_from_data(data, "g", test_on_rest=True)
    assert (graph.labels.tolist(), graph.split.tolist()) == ([0, 1, 0, 1], [0, 0, 2, 2])
    assert graph.edge_index.tolist() == [[0], [2]] and graph.load_features().dtype == np.float32


@pytest.mark.filterwarnings("ignore:Sparse")
def test_sparse_features_and_adjacency():
    graph = graph_from_data(ToSparseTensor()(small(x=torch.eye(4).to_sparse_csr())), "g")
    assert graph.edge_index.tolist() == [[0, 1], [2, 3]]
    assert np.array_equal(graph.load_features().toarray(), np.eye(4))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (small(y=None), "y is missing"),
        (small(y=torch.ones(4, 3)), r"y has the shape \[4, 3\]"),
        (small(y=torch.tensor([0.5, 1, 2, 3])), "not whole numbers"),
        (small(text=["a"]), "1 entries for 4 nodes"),
        (small(edge_index=torch.tensor([[0], [4]])), "names node 4"),
        (small(train_mask=mask(1, 1, 0, 0), test_mask=mask(0, 1, 1, 1)), "overlap at node 1"),
        (small(train_mask=torch.tensor([0, 2])), "train_mask of g must be true or false"),
    ],
)
def test_bad_data_names_its_cause(data, message):
    with pytest.raises(InputError, match=message):
        graph_from_data(data, "g")


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        ({"_target_": None}, "data=pyg needs a dataset"),
        ({"_target_": "torch_geometric.datasets.Planetiod"}, "cannot load .*Planetiod"),
        ({"_target_": PLANETOID}, "missing 1 required positional argument: 'name'"),
        ({"_target_": "torch_geometric.datasets.FakeDataset", "num_graphs": 2, "avg_num_nodes": 9}, "has 2 graphs"),
        ({"_target_": "collections.Counter"}, "gives a Counter"),
    ],
)
def test_bad_datasets_name_their_cause(tmp_path, dataset, message):
    with pytest.raises(InputError, match=message):
        read_pyg(dataset, None, tmp_path)


def twitch():
    nodes, edges = read_twitch()
    x = torch.tensor(nodes[["days", "views", "partner"]].to_numpy(float))
    return Data(x=x, edge_index=torch.tensor(edges), y=torch.tensor(nodes.label.to_numpy()))


@pytest.mark.parametrize("seed", [0, 4])
def test_the_diffusion_voter_keeps_up_with_the_majority_on_twitchs_raw_columns(seed):
    dataset = f"data.dataset._target_={__name__}.twitch"
    comparison = compare(["data=pyg", dataset, "methods=[diffusion_voter]", f"split.seed={seed}"])
    assert comparison.test_accuracy("diffusion_voter") > comparison.scorer.majority() - 0.02
