"""`AddSimilarityEdges` as a PyG transform. The choice of edges is tested in test_augmentation.py."""

import pickle

import numpy as np
import pandas as pd
import pytest
import torch
import torch_geometric.transforms as T
from scipy import sparse
from torch_geometric.data import Batch, Data, HeteroData, InMemoryDataset

from neural import AddSimilarityEdges
from symbolic import InputError, parse_term, terms_from_text
from symbolic.content.bag_of_words import terms_from_bag_of_words
from symbolic.similarities.names import NAMES
from tests.neural.transforms.word_graphs import added, as_text, pairs, word_graph

FORMS = {
    "label-free": lambda data: AddSimilarityEdges(),
    "labelled": lambda data: AddSimilarityEdges(train=data.train_mask, valid=data.val_mask),
    "held": lambda data: AddSimilarityEdges(3, train=data.train_mask),
    "peers": lambda data: AddSimilarityEdges(train=data.train_mask, peers_per_label=2),
}
every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


@every_form
@pytest.mark.parametrize("undirected", [True, False])
def test_it_keeps_every_edge_adds_only_new_ones_and_leaves_its_input(form, undirected):
    data = word_graph(undirected=undirected)
    data.edge_index = torch.cat([data.edge_index.flip(1), torch.tensor([[5, 5], [5, 5]])], dim=1)  # a repeated loop
    data.edge_weight = torch.ones(data.num_edges)
    before = data.clone()
    out = form(data)(data)
    assert set(data.keys()) == set(before.keys())
    assert all(torch.equal(value, before[key]) for key, value in data)
    assert torch.equal(out.edge_index[:, : data.num_edges], data.edge_index)
    new = pairs(added(out))
    assert 0 < len(new) == len(set(new)) == out.num_edges - data.num_edges
    assert set(new).isdisjoint(pairs(data.edge_index)) and all(source != target for source, target in new)
    assert out.is_undirected() == undirected and out.validate()
    assert torch.equal(out.edge_weight, torch.ones(out.num_edges))


def test_on_a_directed_graph_each_node_receives_its_own_edges():
    data = word_graph(undirected=False)
    received = added(FORMS["held"](data)(data))[1].bincount()
    assert received.max() == 3 and received.float().mean() > 2.8


@every_form
def test_scrambling_the_other_labels_and_the_masks_changes_no_edge(form):
    data = word_graph()
    expected, transform = form(data)(data), form(data)
    readable = (data.train_mask | data.val_mask) if transform.valid is not None else data.train_mask
    readable = readable & (transform.train is not None)
    data.y = torch.where(readable, data.y, torch.randint(-1, 50, data.y.shape, generator=torch.manual_seed(0)))
    data.train_mask, data.val_mask, data.test_mask = data.test_mask, data.train_mask, data.val_mask
    assert torch.equal(transform(data).edge_index, expected.edge_index)


def test_masks_positions_and_every_shape_of_y_mean_the_same():
    data = word_graph()
    expected = AddSimilarityEdges(3, train=data.train_mask)(data).edge_index
    unlabelled = data.y.float().masked_fill(data.test_mask, torch.nan)
    for train, y in [
        (data.train_mask.nonzero().ravel().flip(0), data.y[:, None]),
        (data.train_mask.int().tolist(), 1000 * data.y + 7),
        (~data.val_mask.numpy(), unlabelled),
        (data.train_mask, data.y.tolist()),
        (~data.val_mask, np.ma.array(data.y.numpy(), mask=data.test_mask.numpy())),
        (pd.Series(~data.val_mask.numpy()), [None if y.isnan() else int(y) for y in unlabelled]),
    ]:
        data.y = y
        assert torch.equal(AddSimilarityEdges(3, train=train)(data).edge_index, expected)


def test_terms_come_before_text_and_text_before_x():
    data, other = word_graph(), word_graph(seed=1)
    from_x = AddSimilarityEdges()(data).edge_index
    dense, data.x = data.x, data.x.to_sparse_csr()
    assert torch.equal(AddSimilarityEdges()(data).edge_index, from_x)
    data.x = sparse.coo_matrix(dense.numpy())
    assert torch.equal(AddSimilarityEdges()(data).edge_index, from_x)
    data.raw_texts = as_text(other.x)
    from_text = AddSimilarityEdges()(data).edge_index
    assert pairs(from_text) != pairs(from_x)
    data.terms, data.text, data.x = list(terms_from_text(data.raw_texts)), as_text(dense), None
    assert torch.equal(AddSimilarityEdges()(data).edge_index, from_text)


@pytest.mark.parametrize("sim", sorted(set(NAMES) - {"mock"}))
def test_every_real_similarity_links_twins(sim):
    terms = [parse_term(f"f{twin}(g{twin}(a{twin},b{twin}),h{twin}(c{twin}))") for twin in (0, 1, 2, 0, 1, 2)]
    out = AddSimilarityEdges(sim=sim)(Data(terms=terms))
    assert sorted(pairs(out.edge_index)) == [(0, 3), (1, 4), (2, 5), (3, 0), (4, 1), (5, 2)]


def test_edge_attributes_stay_in_step():
    data = word_graph()
    own = data.num_edges
    data.edge_attr = torch.tensor([[1.0, 4], [3, 8]], dtype=torch.float16).repeat(own // 2, 1)
    data.edge_weight, data.edge_type = torch.full([own], 5), torch.full([own], 2)
    data.year, data.edge_names, data.edge_kinds = np.full(own, 1999.0), ["cites"] * own, np.full(own, "own")
    data.edge_label, data.edge_label_index = torch.ones(own), data.edge_index
    data.weight, data.votes = torch.full([own], 5), pd.Series([3.0] * own)
    data.pos_edge_label, data.pos_edge_label_index = data.edge_label, data.edge_label_index
    once = AddSimilarityEdges(3)(data)
    out = AddSimilarityEdges(10)(once)
    assert own < once.num_edges < out.num_edges
    assert out.added_edge_mask.tolist() == [False] * own + [True] * (out.num_edges - own)
    fillers = {"edge_attr": [2, 6], "edge_weight": 1, "edge_type": 0, "year": 1999, "edge_kinds": ""}
    for key, filler in (fillers | {"weight": 1, "votes": 3}).items():
        assert out[key].tolist() == data[key].tolist() + [filler] * (out.num_edges - own)
        assert out[key].dtype == data[key].dtype
    assert out.edge_names == data.edge_names + [None] * (out.num_edges - own)
    for key in ("edge_label", "edge_label_index", "pos_edge_label", "pos_edge_label_index"):
        assert out[key] is data[key]


def ring(**attributes):
    """Four nodes and four edges."""
    return Data(
        edge_index=torch.tensor([[0, 1, 2, 3], [1, 2, 3, 0]]), text=["red apple", "blue whale"] * 2, **attributes
    )


@pytest.mark.parametrize(
    ("of_nodes", "of_edges"),
    [
        (["names", "node_year", "train_mask"], ["weight", "edge_year"]),
        (["weight", "year"], ["edge_weight", "edge_year"]),
    ],
)
def test_names_decide_when_nodes_and_edges_are_equally_many(of_nodes, of_edges):
    out = AddSimilarityEdges()(ring(**{key: torch.ones(4) for key in of_nodes + of_edges}))
    for graph in (out, AddSimilarityEdges()(out)):
        assert {len(graph[key]) for key in ["text", *of_nodes]} == {4}
        assert {len(graph[key]) for key in of_edges} == {graph.num_edges} == {8}


@pytest.mark.parametrize("key", ["cost", "knowledge"])
def test_an_attribute_that_could_belong_to_either_is_named(key):
    with pytest.raises(InputError, match=f"rename it node_{key} or edge_{key}"):
        AddSimilarityEdges()(ring(**{key: torch.ones(4)}))


def test_it_composes_and_the_marks_follow_the_edges():
    data = word_graph(undirected=False)
    new = set(pairs(added(AddSimilarityEdges()(T.ToUndirected()(data)))))
    steps = [T.NormalizeFeatures(), T.ToUndirected(), AddSimilarityEdges(), T.ToSparseTensor(remove_edge_index=False)]
    out = T.Compose(steps)(data)
    assert set(pairs(added(out))) == new
    assert out.adj_t.to_dense().sum() == out.num_edges
    assert T.ToUndirected()(AddSimilarityEdges()(data)).added_edge_mask.dtype == torch.bool


class OneGraph(InMemoryDataset):
    processed_file_names = "data.pt"

    def __init__(self, root, **transforms):
        super().__init__(str(root), log=False, **transforms)
        self.load(self.processed_paths[0])

    def process(self):
        data = word_graph()
        data.terms = list(terms_from_bag_of_words(data.x.numpy()))
        self.save([(self.pre_transform or T.Compose([]))(data)], self.processed_paths[0])


@pytest.mark.filterwarnings("error:Weights only")
def test_it_serves_a_dataset_and_a_changed_setting_marks_it_stale(tmp_path):
    expected = AddSimilarityEdges()(word_graph()).edge_index
    dataset = OneGraph(tmp_path / "a", transform=AddSimilarityEdges())
    dataset[0].edge_index.zero_()
    assert torch.equal(dataset[0].edge_index, expected)
    assert torch.equal(OneGraph(tmp_path / "b", pre_transform=AddSimilarityEdges())[0].edge_index, expected)
    with pytest.warns(UserWarning, match="pre_transform"):
        OneGraph(tmp_path / "b", pre_transform=AddSimilarityEdges(train=[0, 1, 2]))


def test_every_setting_shows_in_its_repr():
    settings = [{}, {"k": 3}, {"sim": "termlet"}, {"parser": "spacy"}, {"edge_depth": 2}, {"train": [1]}]
    settings += [{"train": [2]}, {"train": [2], "valid": [3]}, {"train": [2], "peers_per_label": 1}]
    assert len({repr(AddSimilarityEdges(**each)) for each in settings * 2}) == len(settings)


def test_it_pickles_and_a_used_one_answers_afresh_for_other_data():
    data = word_graph()
    transform = FORMS["held"](data)
    first = transform(data).edge_index
    assert torch.equal(pickle.loads(pickle.dumps(FORMS["held"](data)))(data).edge_index, first)
    for key in ("y", "x", "edge_index"):
        data[key] = data.y.sort()[0] if key == "y" else word_graph(seed=1)[key]
        assert torch.equal(transform(data).edge_index, FORMS["held"](data)(data).edge_index)


@pytest.mark.parametrize("device", ["cpu", *["cuda"] * torch.cuda.is_available()])
def test_the_device_and_the_types_are_kept(device):
    data = word_graph().to(device)
    data.x, data.edge_index = data.x.bfloat16().requires_grad_(), data.edge_index.int()
    out = FORMS["held"](data)(data)
    assert {value.device.type for _, value in out} == {device}
    assert out.edge_index.dtype == torch.int32 and out.added_edge_mask.any()


def test_an_edge_attribute_stays_on_its_own_device():
    data = word_graph()
    data.edge_attr = torch.empty(data.num_edges, 2, device="meta")
    out = AddSimilarityEdges()(data)
    assert out.edge_attr.is_meta and len(out.edge_attr) == out.num_edges


def changed(**attributes):
    return word_graph(nodes=12).update(attributes)


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (changed(x=torch.linspace(-1, 1, 1200).view(12, -1)), {}, "nothing to compare; supply data.terms, data.text"),
        (Data(num_nodes=3), {}, "nothing to compare"),
        (changed(text=[""] * 12), {}, "no node has any content"),
        (changed(text=["a text"] * 11), {}, "11 entries for 12 nodes; supply one for each"),
        (changed(text=["a text"] * 13), {}, "13 entries for 12 nodes"),
        (changed(text="twelve signs"), {}, "single str; supply a list"),
        (changed(text=[["a", "text"]] * 12), {}, "holds a list; supply a string"),
        (changed(terms=terms_from_bag_of_words(np.eye(13))), {}, r"list\(terms\)"),
        (changed(), {"val": [2]}, "unknown option 'val'"),
        (changed(terms=["f(a)"] * 12), {}, "use parse_term"),
        (Data(text=["a text"], edge_index=torch.tensor([[0], [4]])), {}, "names node 4"),
        (changed(edge_index=torch.zeros(5, 2, dtype=torch.long)), {}, r"supply \[2, edges\]"),
        (HeteroData(), {}, "HeteroData; supply .* one node type"),
        (Batch.from_data_list([changed()]), {}, "supply one graph at a time"),
        (T.ToSparseTensor()(changed()), {}, "apply ToSparseTensor afterwards"),
        (changed(), {"train": torch.ones(12, 10, dtype=torch.bool)}, r"supply one mask, such as mask\[:, 0\]"),
        (changed(), {"train": [True] * 11}, "11 entries for 12 nodes"),
        (changed(), {"train": torch.ones(11, dtype=torch.uint8)}, "11 entries for 12 nodes"),
        (changed(), {"train": [2, 3], "valid": [0, 1] * 7}, "valid has 14 entries for 12 nodes"),
        (changed(), {"train": {2, 3}}, "train is a set"),
        (changed(y=torch.tensor([-1, 1] * 6)), {"train": range(12)}, "only one label is known in train"),
        (changed(text=dict.fromkeys("abcdefghijkl", "a text")), {}, "data.text is a mapping"),
        (changed(text=pd.DataFrame({"title": ["a text"] * 12})), {}, "data.text is a table"),
        (changed(text=[1.5] * 12), {}, "holds a float"),
        (changed(), {"train": torch.ones(12)}, "train must hold integers"),
        (changed(), {"train": [12]}, "names node 12"),
        (changed(), {"train": []}, "no node in train has a label"),
        (changed(), {"train": [2, 3], "valid": [3]}, "node 3 is in both"),
        (changed(), {"valid": [3]}, "supply train="),
        (changed(), {"peers_per_label": 1}, "supply train="),
        (changed(), {"train": [2], "k": 1, "peers_per_label": 1}, "not both"),
        (changed(y=None), {"train": [2]}, "data.y is missing"),
        (changed(y=torch.ones(12, 3)), {"train": [2]}, "supply one class for each"),
        (changed(y=torch.full([12], 0.5)), {"train": [2]}, "not whole"),
        (changed(), {"sim": "mock"}, "choose one of"),
        (changed(), {"k": 0}, "k must be at least 1"),
        (changed(), {"k": torch.ones(12, dtype=torch.bool)}, "k must be a whole number"),
    ],
)
def test_bad_input_says_what_to_supply(data, settings, message):
    with pytest.raises(InputError, match=message):
        AddSimilarityEdges(**settings)(data)
