"""Types, weights and sparse features in a `Data`, and all of a `HeteroData`."""

import numpy as np
import pytest
import torch
from scipy import sparse
from torch_geometric.data import Data, HeteroData
from torch_geometric.transforms import ToSparseTensor, ToUndirected

from harness.data.sources.pyg.reading import graph_from_data
from symbolic.core.errors import InputError
from symbolic.graph.edges import mirrored
from symbolic.terms import Term

pytestmark = pytest.mark.filterwarnings("ignore:Sparse")


def plain(**attributes):
    return Data(y=torch.tensor([0, 1, 0, 1]), edge_index=torch.tensor([[0, 1, 0], [2, 3, 2]]), **attributes)


def academic():
    data = HeteroData()
    data["author"].x = torch.tensor([[7.0], [8]])
    data["paper"].x = torch.tensor([[1.0, 2], [3, 4], [5, 6]])
    data["paper"].y = torch.tensor([1, 0, 1])
    data["paper"].text = ["a", "b", "c"]
    data["paper"].year = torch.tensor([2001, 2002, 2003])
    data["paper"].train_mask, data["paper"].test_mask = torch.tensor([[True, True, False], [False, False, True]])
    data["author", "writes", "paper"].edge_index = torch.tensor([[0, 1], [0, 2]])
    data["author", "writes", "paper"].edge_weight = torch.tensor([0.5, 2])
    data["paper", "about", "subject"].edge_index = torch.tensor([[1], [1]])
    return data


def named(categories):
    return [categories.names[code] for code in categories.codes]


def edges_of(graph):
    ends = ([graph.ids[node] for node in row] for row in graph.edge_index)
    return sorted(zip(*ends, named(graph.edge_types), graph.edge_weights.tolist(), strict=True))


def test_a_sparse_x_too_large_to_be_dense_keeps_its_values():
    x = torch.sparse_coo_tensor([[0, 3], [5, 10**9]], [2.0, 0.5], (4, 2 * 10**9)).to_sparse_csr()
    features = graph_from_data(plain(x=x), "g").load_features()
    assert (features.format, features.dtype, features.data.tolist()) == ("csr", np.float32, [2, 0.5])


@pytest.mark.parametrize("types", [torch.tensor([4, 4, 9]), torch.tensor([[4.0], [4], [9]]), ["4", "4", "9"]])
def test_types_keep_parallel_edges_apart(types):
    graph = graph_from_data(plain(edge_type=types, edge_weight=torch.tensor([1, 2, 3]), node_type=list("abab")), "g")
    assert edges_of(graph) == [("0", "2", "4", 1), ("0", "2", "9", 3), ("1", "3", "4", 2)]
    assert named(graph.node_types) == list("abab") and "Not used" not in " ".join(graph.account)


def test_weights_come_from_one_column_of_edge_attr_or_from_the_adjacency():
    weights = torch.tensor([1.0, 2, 4])
    for data in (plain(edge_attr=weights[:, None]), ToSparseTensor()(plain(edge_weight=weights, num_nodes=4))):
        assert graph_from_data(data, "g").edge_weights.tolist() == [5, 2]
    assert graph_from_data(ToSparseTensor()(plain(num_nodes=4).coalesce()), "g").edge_weights is None


def test_attributes_that_were_not_used_are_listed():
    graph = graph_from_data(plain(edge_attr=torch.ones(3, 2), pos=torch.ones(4, 2), text=list("abcd")), "g")
    assert graph.edge_weights is None and graph.account[-1] == "Not used: edge_attr, pos."


def test_a_heterogeneous_graph_is_read_whole():
    graph = graph_from_data(academic(), "g")
    assert graph.ids == ["author:0", "author:1", "paper:0", "paper:1", "paper:2", "subject:0", "subject:1"]
    assert named(graph.node_types) == [name.partition(":")[0] for name in graph.ids]
    assert (graph.labels.tolist(), graph.split.tolist()) == ([-1, -1, 1, 0, 1, -1, -1], [-1, -1, 0, 0, 2, -1, -1])
    assert graph.load_texts() == ["", "", "a", "b", "c", "", ""]
    assert graph.columns["year"][2:5].tolist() == [2001, 2002, 2003] and graph.account[-1] == "Not used: paper.year."
    assert edges_of(graph) == [
        ("author:0", "paper:0", "writes", 0.5),
        ("author:1", "paper:2", "writes", 2),
        ("paper:1", "subject:1", "about", 1),
    ]


def test_each_types_x_has_its_own_columns_in_the_smaller_form():
    x = graph_from_data(academic(), "g").load_features()
    assert sparse.issparse(x) and x.dtype == np.float32
    assert x.toarray().tolist() == [[7, 0, 0], [8, 0, 0], [0, 1, 2], [0, 3, 4], [0, 5, 6], [0, 0, 0], [0, 0, 0]]
    assert isinstance(graph_from_data(academic().node_type_subgraph(["paper"]), "g").load_features(), np.ndarray)


def test_terms_on_one_type_leave_the_others_bare():
    data = academic()
    data["author"].terms = [Term.of("text_term", "ann"), Term.of("text_term", "bo")]
    terms = graph_from_data(data, "g").terms
    assert (len(terms), terms[1], terms[2]) == (7, Term.of("text_term", "bo"), Term.of("text_term"))


def test_to_undirected_reads_as_mirrored_edges():
    graph = graph_from_data(academic(), "g")
    expected = graph.with_edges(mirrored(graph.edges, len(graph.ids)))
    assert edges_of(graph_from_data(ToUndirected()(academic()), "g")) == edges_of(expected)


def test_relations_that_share_a_word_or_a_type_of_node_stay_apart():
    data = HeteroData({"a": {"y": torch.tensor([0, 1])}, "b": {"num_nodes": 2}})
    for relation in [("a", "to", "b"), ("b", "to", "a"), ("a", "cites", "a"), ("a", "rev_cites", "a")]:
        data[relation].edge_index = torch.tensor([[0], [1]])
    assert named(graph_from_data(data, "g").edge_types) == ["a_to_b", "b_to_a", "cites", "rev_cites"]


def test_to_homogeneous_keeps_the_names_of_types():
    data = academic()
    data["subject"].num_nodes = 2
    graph = graph_from_data(data.to_homogeneous(node_attrs=["y"], edge_attrs=[]), "g")
    assert (named(graph.node_types)[2], named(graph.edge_types)) == ("paper", ["writes", "writes", "about"])


def test_labels_on_several_types_need_a_choice():
    data = academic()
    data["author"].y = torch.tensor([-1, -1])
    assert graph_from_data(data, "g").labels[2] == 1
    data["author"].y = torch.tensor([0, 1])
    with pytest.raises(InputError, match=r"several types of node: author, paper.*data\.labelled_type=author"):
        graph_from_data(data, "g")
    graph = graph_from_data(data, "g", labelled_type="author")
    assert graph.labels.tolist() == [0, 1, -1, -1, -1, -1, -1] and "paper.y" in graph.account[-1]
    with pytest.raises(InputError, match="choose one of: author, paper, subject"):
        graph_from_data(data, "g", labelled_type="papers")


@pytest.mark.parametrize(
    ("store", "key", "value", "message"),
    [
        ("paper", "y", None, "no type of node in g has labels"),
        ("paper", "text", ["a"], "in 'paper', data.text has 1 entries for 3 nodes"),
        ("author", "num_nodes", 3, "in 'author', data.x has 2 rows for 3 nodes"),
        ("writes", "edge_index", torch.tensor([[2, 0], [0, 1]]), "names author 2, but those run from 0 to 1"),
        ("writes", "edge_weight", torch.ones(3), "one value for each of the 2 edges"),
        ("writes", "edge_weight", torch.tensor([1, torch.nan]), "edge_weight must be a finite number"),
    ],
)
def test_a_bad_part_is_named(store, key, value, message):
    data = academic()
    setattr(data[store], key, value)
    with pytest.raises(InputError, match=message):
        graph_from_data(data, "g")
