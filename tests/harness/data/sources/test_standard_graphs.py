import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from scipy import sparse
from torch_geometric import datasets

from harness.api import configure
from harness.data.sources.config import DataConfig
from harness.data.sources.load import load_graph
from harness.data.sources.standard.catalogue import STANDARD_GRAPHS
from harness.data.sources.standard.files import find_copy
from symbolic.core.errors import InputError
from tests.shared import REPOSITORY, shared_path

LABELS = [0, 1, 0, 1]
MASKS = {"train_masks": [[1, 1, 0, 0], [1, 0, 0, 0]], "val_masks": [[0, 0, 1, 0], [0, 1, 1, 0]]}


def load(name, path=None, cache=None, fold=0):
    return load_graph(DataConfig(name, path and str(path), fold=fold), cache)


def write_raw(name, folder):
    """Write a graph of four nodes and two links, in the format of this one's raw file."""
    standard = STANDARD_GRAPHS[name]
    folder.mkdir(parents=True, exist_ok=True)
    path, x = folder / standard.files[0], np.eye(4, dtype=np.float32)
    if standard.loader == "WikiCS":
        masks = MASKS | {"stopping_masks": MASKS["val_masks"], "test_mask": [0, 0, 0, 1]}
        path.write_text(json.dumps({"features": x.tolist(), "labels": LABELS, "links": [[2], [3], [], []]} | masks))
    elif standard.loader == "HeterophilousGraphDataset":
        masks = {key: np.array(rows, bool) for key, rows in (MASKS | {"test_masks": [[0, 0, 0, 1]] * 2}).items()}
        np.savez(path, node_features=x, node_labels=LABELS, edges=[[0, 2], [1, 3]], **masks)
    else:
        matrices = {"attr": sparse.csr_array(x), "adj": sparse.csr_array(np.eye(4, k=2))}
        parts = ("data", "indices", "indptr", "shape")
        np.savez(
            path, labels=LABELS, **{f"{k}_{part}": getattr(m, part) for k, m in matrices.items() for part in parts}
        )
    return path


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder that is served on loopback, in place of the host of the heterophilous graphs and Planetoid."""
    folder = tmp_path / "site"
    folder.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        for loader in (datasets.HeterophilousGraphDataset, datasets.Planetoid):
            monkeypatch.setattr(loader, "url", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "folder", "edges", "split"),
    [
        ("cora", "planetoid", 10_556, [1_068, 140, 500, 1_000]),
        ("citeseer", "planetoid", 9_104, [1_707, 120, 500, 1_000]),
        ("minesweeper", "heterophilous", 78_804, [0, 5_000, 2_500, 2_500]),
        ("tolokers", "heterophilous", 1_038_000, [0, 5_879, 2_939, 2_940]),
        ("chameleon", "heterophilous", 17_708, [0, 409, 287, 194]),
    ],
)
def test_the_real_files_load_where_they_lie(name, folder, edges, split, caplog):
    graph = load(name, shared_path("data", folder))
    assert (graph.name, graph.edge_index.shape[1], np.bincount(graph.split + 1).tolist()) == (name, edges, split)
    assert "published" not in caplog.text


@pytest.mark.parametrize("name", [name for name, graph in STANDARD_GRAPHS.items() if graph.loader != "Planetoid"])
def test_each_loader_reads_its_format_and_writes_nothing(name, tmp_path, caplog):
    file, has_folds = write_raw(name, tmp_path), name not in ("computers", "photo", "cs", "physics")
    graph = load(name, tmp_path, fold=int(has_folds))
    assert (graph.labels.tolist(), graph.edge_index.shape[1]) == (LABELS, 4)
    assert graph.split.tolist() == [0, 1, 1, 2] if has_folds else graph.split is None
    assert np.array_equal(graph.load_features(), np.eye(4))
    assert list(tmp_path.iterdir()) == [file] and f"gives 4 nodes, and the published {name} has" in caplog.text


@pytest.mark.parametrize("name", [name for name, graph in STANDARD_GRAPHS.items() if graph.is_in_pyg])
def test_files_and_folders_are_named_as_pyg_names_them(name, tmp_path):
    standard = STANDARD_GRAPHS[name]
    loader = object.__new__(getattr(datasets, standard.loader))
    loader.root, loader.name, loader.split = str(tmp_path), standard.name, "public"
    files = [tmp_path / path for path in loader.raw_paths]
    files[0].parent.mkdir(parents=True)
    for file in files:
        file.touch()
    for form in (tmp_path, files[0].parent.parent, files[0].parent, files[-1]):
        assert find_copy(name, form) == files


def test_each_name_has_its_group_and_is_in_the_help():
    help_text = (REPOSITORY / "conf" / "config.yaml").read_text().partition("standard graph:")[2]
    for name in STANDARD_GRAPHS:
        group = (REPOSITORY / "conf" / "data" / f"{name}.yaml").read_text()
        assert f"source: {name}\n" in group and name in help_text
        assert ("metric: roc_auc" in group) == (name in ("minesweeper", "tolokers", "questions"))


def test_the_users_metric_wins():
    assert configure(["data=minesweeper"]).metric == "roc_auc"
    assert configure(["metric=accuracy", "data=minesweeper"]).metric == "accuracy"


def test_a_copy_that_is_absent_damaged_or_another_graph(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        load("cora", tmp_path / "absent")
    with pytest.raises(InputError, match=r"found no ind\.pubmed\.x"):
        load("pubmed", tmp_path)
    with pytest.raises(InputError, match=r"has 890\. Set data\.path to chameleon_filtered\.npz"):
        load("chameleon", write_raw("squirrel", tmp_path))
    with pytest.raises(InputError, match=r"no split of its own, so data\.fold must be 0"):
        load("photo", write_raw("photo", tmp_path), fold=1)
    (tmp_path / "data.json").write_text("{")
    with pytest.raises(InputError, match=r"WikiCS cannot read .*data\.json"):
        load("wikics", tmp_path)


def test_a_download_is_kept(site, tmp_path):
    file = write_raw("squirrel", site)
    assert len(load("squirrel", cache=tmp_path).ids) == 4
    file.unlink()
    assert len(load("squirrel", cache=tmp_path).ids) == 4


def test_a_failed_download_says_where_to_put_the_rest(site, tmp_path):
    for file in shared_path("data", "planetoid", "Cora", "raw").iterdir():
        (site / file.name).symlink_to(file)
    (site / "ind.cora.graph").unlink()
    (site / "ind.cora.graph").write_text("\n<html>Log in</html>")
    with pytest.raises(InputError, match=r"could not download ind\.cora\.graph") as refusal:
        load("cora", cache=tmp_path)
    advice, *urls = str(refusal.value).splitlines()
    assert advice.endswith(f"put into {tmp_path / 'graphs' / 'cora'}:")
    assert [url.rpartition("/")[2] for url in urls] == ["ind.cora.graph", "ind.cora.test.index"]
    with pytest.raises(InputError, match=r"could not download questions\.npz: 404"):
        load("questions", cache=tmp_path)
