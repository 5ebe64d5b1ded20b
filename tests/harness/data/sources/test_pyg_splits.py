"""The ways in which a PyG dataset gives its split."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch_geometric.data import Data, HeteroData, InMemoryDataset

from harness.api import prepare
from harness.data.sources.pyg.reading import graph_from_data
from symbolic.core.errors import InputError

FIRST = {"train": torch.tensor([0, 1]), "valid": torch.tensor([2]), "test": torch.tensor([3, 4])}
SECOND = {"train": torch.tensor([4, 5]), "valid": torch.tensor([3]), "test": torch.tensor([0, 1])}
FIRST_SPLIT, SECOND_SPLIT = [0, 0, 1, 2, 2, -1], [2, 2, -1, 1, 0, 0]


def six(**attributes):
    return Data(**{"y": torch.arange(6) % 2, "num_nodes": 6} | attributes)


def giving(split):
    return SimpleNamespace(get_idx_split=lambda: split)


class IndexSplit(InMemoryDataset):
    def __init__(self):
        super().__init__()
        self.data, self.slices = self.collate([six()])

    def get_idx_split(self):
        return FIRST


def partly_labelled():
    return Data(y=torch.tensor([0, 1] * 10 + [9] * 20), train_mask=torch.arange(40) < 20)


def run_on(target, *overrides):
    return prepare(["data=pyg", f"data.dataset._target_={__name__}.{target}", "methods=[voter]", *overrides])


def test_get_idx_split_is_the_runs_split():
    assert run_on("IndexSplit").split.tolist() == FIRST_SPLIT


def test_placeholders_are_no_labels_until_the_user_says_so():
    run = run_on("partly_labelled")
    assert (len(run.test), run.graph.label_names, run.labels.classes) == (0, ["0", "1"], 2)
    assert "data.test_on_rest=true" in " ".join(run.graph.account)
    assert run_on("partly_labelled", "split.per_label=2").test.max() < 20
    assert run_on("partly_labelled", "data.test_on_rest=true").test.tolist() == list(range(20, 40))


@pytest.mark.parametrize(
    "keys",
    [
        ("train_idx", "val_idx", "test_idx"),
        ("train_index", "valid_idx", "test_indices"),
        ("train_ids", "dev_ids", "test_ids"),
    ],
)
@pytest.mark.parametrize("form", [torch.clone, torch.Tensor.tolist, lambda nodes: nodes[:, None].numpy()])
def test_lists_of_nodes_on_the_graph_or_the_dataset(keys, form):
    lists = dict(zip(keys, map(form, FIRST.values()), strict=True))
    if isinstance(lists[keys[0]], list):
        assert graph_from_data(six(), "g", dataset=SimpleNamespace(**lists)).split.tolist() == FIRST_SPLIT
    assert graph_from_data(six(**lists), "g").split.tolist() == FIRST_SPLIT


@pytest.mark.parametrize(
    "splits",
    [
        [FIRST, SECOND],
        {key: [FIRST[key], SECOND[key]] for key in FIRST},
        [{key: torch.isin(torch.arange(6), nodes) for key, nodes in split.items()} for split in (FIRST, SECOND)],
    ],
)
def test_several_splits_are_folds(splits):
    graphs = [graph_from_data(six(), "g", fold, giving(splits)) for fold in (0, 1)]
    assert [graph.split.tolist() for graph in graphs] == [FIRST_SPLIT, SECOND_SPLIT]
    assert "data.fold=1, of 2 folds" in " ".join(graphs[1].account)


def test_ogbs_split_names_the_type_of_node():
    data = HeteroData({"author": {"num_nodes": 1}, "paper": {"y": torch.arange(6)[:, None] % 2}})
    graph = graph_from_data(data, "g", dataset=giving({key: {"paper": nodes} for key, nodes in FIRST.items()}))
    assert graph.split.tolist() == [-1, *FIRST_SPLIT]
    with pytest.raises(InputError, match="is for author, and not the labelled nodes"):
        graph_from_data(data, "g", dataset=giving({"train": {"author": [0]}}))


def test_the_split_that_loses_is_listed():
    whole = graph_from_data(six(train_idx=SECOND["train"], test_idx=SECOND["test"]), "g", dataset=giving(FIRST))
    assert (whole.split[0], whole.account[-1]) == (2, "Not used: get_idx_split().")
    partial = graph_from_data(six(train_idx=SECOND["train"]), "g", dataset=giving(FIRST | {"test-dev": [5]}))
    assert (partial.split[0], partial.account[-1]) == (0, "Not used: train_idx, get_idx_split()['test-dev'].")


def test_labels_may_come_with_each_set():
    data = six(y=None, train_idx=torch.tensor([5, 2]), train_y=torch.tensor([0, 1]), test_idx=[3], test_y=[1])
    graph = graph_from_data(data, "g")
    assert (graph.labels.tolist(), graph.split.tolist()) == ([-1, -1, 1, 1, -1, 0], [-1, -1, 0, 2, -1, 0])


@pytest.mark.parametrize(
    ("split", "fold", "message"),
    [
        (FIRST | {"test": [1, 5]}, 0, "training and test sets of g overlap at node 1"),
        (FIRST | {"test": [6]}, 0, "names node 6"),
        (FIRST | {"test": np.array([0.5])}, 0, "must hold integers"),
        ({"train": [[0], [1]], "test": [[2], [3], [4]]}, 0, "unequal numbers of folds"),
        (tuple(FIRST.values()), 0, "must give a dict"),
        ({"a": [0]}, 0, r"has the keys \['a'\]"),
        (FIRST, 1, "must be 0, the only split"),
    ],
)
def test_a_bad_split_names_its_cause(split, fold, message):
    with pytest.raises(InputError, match=message):
        graph_from_data(six(), "g", fold, giving(split))


@pytest.mark.parametrize(
    "attributes",
    [
        {"idx_train": torch.tensor([0, 1]), "idx_val": torch.tensor([2]), "idx_test": torch.tensor([4, 5])},
        {"split_idx": {"train": torch.tensor([0, 1]), "valid": torch.tensor([2]), "test": torch.tensor([4, 5])}},
    ],
)
def test_the_names_that_scripts_give_a_split(attributes):
    assert graph_from_data(six(**attributes), "six").split.tolist() == [0, 0, 1, -1, 2, 2]
