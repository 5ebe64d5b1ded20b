import io
import tracemalloc
import zipfile

import numpy as np
import pytest

from harness.data.sources.config import Columns, DataConfig
from harness.data.sources.load import load_graph
from symbolic.core import limits
from symbolic.core.errors import InputError
from tests.shared import shared_path

ARRAYS = {
    "node_features": np.array([[0, 3], [1, 0], [2, 2], [5, 0]]),
    "node_labels": np.array([1, 0, -1, 1]),
    "edges": np.array([[0, 1], [2, 1], [3, 3]]),
    "train_masks": np.array([[1, 1, 0, 0], [0, 1, 0, 1]], bool),
    "test_masks": np.array([[0, 0, 0, 1], [1, 0, 0, 0]], bool),
}


def write(path, **changes):
    np.savez_compressed(path, **{key: value for key, value in (ARRAYS | changes).items() if value is not None})
    return path


def load(path, **settings):
    return load_graph(DataConfig("files", str(path), **settings), path.parent)


@pytest.mark.parametrize(
    ("name", "nodes", "pairs", "labels"),
    [("minesweeper", 10_000, 39_402, 2), ("chameleon_filtered", 890, 8_854, 5), ("actor", 7_600, 26_659, 5)],
)
def test_the_published_files_load(name, nodes, pairs, labels):
    path = shared_path("data", "heterophilous", f"{name}.npz")
    graph = load(path, fold=9)
    assert (len(graph.ids), graph.edge_index.shape[1], len(graph.label_names)) == (nodes, 2 * pairs, labels)
    with np.load(path) as arrays:
        assert np.array_equal(graph.split == 1, arrays["val_masks"][9])


def test_values_folds_and_both_directions(tmp_path):
    graph = load(write(tmp_path / "g.npz", notes=np.array([{}])), fold=1)
    assert (graph.labels.tolist(), graph.split.tolist()) == ([1, 0, -1, 1], [2, 0, -1, 0])
    assert (graph.edge_index.T.tolist(), graph.dropped["self_loops"]) == ([[0, 1], [1, 0], [2, 1], [1, 2]], 1)
    assert graph.load_features().dtype == np.float32 and np.array_equal(graph.load_features(), ARRAYS["node_features"])
    assert "data.fold=1, of 2 folds" in " ".join(graph.account) and "Not used: notes." in graph.account


def test_a_directed_file_without_features_or_masks(tmp_path):
    graph = load(write(tmp_path / "g_directed.npz", node_features=None, train_masks=None, test_masks=None))
    assert (graph.edge_index.T.tolist(), graph.split, graph.load_features) == ([[0, 1], [2, 1]], None, None)


def test_as_many_folds_as_nodes_are_still_rows(tmp_path):
    train = np.array([[1, 1, 0, 0]] * 4, bool)
    assert load(write(tmp_path / "g.npz", train_masks=train, test_masks=~train)).split.tolist() == [0, 0, 2, 2]


def test_a_setting_without_effect_is_named(tmp_path):
    graph = load(write(tmp_path / "g.npz"), columns=Columns(features=["age"]))
    assert graph.account[-1] == "These settings have no effect on this data: data.columns."


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"node_labels": None, "labels": np.zeros(4)}, "no array 'node_labels', but: .*labels"),
        ({"node_labels": np.eye(4)}, r"node_labels .* has the shape \[4, 4\]"),
        ({"node_labels": np.array([0.5, 1, 2, 3])}, "as whole numbers"),
        ({"node_labels": np.array(list("abab"))}, "as whole numbers"),
        ({"node_labels": np.array([0, 1, None, 1])}, "pickled Python objects"),
        ({"node_features": np.ones((3, 2))}, "a row for each of the 4 nodes"),
        ({"edges": np.ones((3, 3), int)}, "a row of two nodes"),
        ({"edges": np.array([[0, 4]])}, "names node 4"),
        ({"test_masks": ARRAYS["train_masks"]}, "overlap at node 0"),
        ({"test_masks": np.ones((2, 3), bool)}, "test_masks of g.npz must be true or false"),
    ],
)
def test_bad_arrays_name_their_cause(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        load(write(tmp_path / "g.npz", **changes))


def test_a_damaged_or_missing_file_is_named(tmp_path):
    path = write(tmp_path / "g.npz")
    path.write_bytes(path.read_bytes()[:-40])
    for bad in (path, tmp_path / "absent.npz"):
        with pytest.raises(InputError, match=f"cannot read .*{bad.name}"):
            load(bad)


def test_a_header_that_asks_for_more_than_is_there(tmp_path):
    header, path = io.BytesIO(), write(tmp_path / "g.npz", edges=None)
    np.lib.format.write_array_header_1_0(header, {"descr": "<i8", "fortran_order": False, "shape": (10**12, 2)})
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("edges.npy", header.getvalue())
    with pytest.raises(InputError, match="too short for its shape"):
        load(path)


@pytest.mark.parametrize("array", [{"node_features": np.zeros((4, 10**6))}, {"node_labels": np.zeros(10**6, bool)}])
def test_a_file_past_the_limit_is_refused_before_it_is_unpacked(tmp_path, monkeypatch, array):
    load(write(tmp_path / "imports.npz"))
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 5_000_000)
    path = write(tmp_path / "g.npz", **array)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="unpacks to more than 5 MB"):
            load(path)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_a_split_under_another_name_is_not_passed_over(tmp_path):
    np.savez(tmp_path / "g.npz", node_labels=[0, 1], edges=[[0, 1]], train_mask=[True, False])
    with pytest.raises(InputError, match="keep a split in 'train_mask'"):
        load(tmp_path / "g.npz")
