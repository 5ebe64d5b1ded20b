"""No label may reach the edges through an earlier call, or through another graph's numbering."""

import pytest
import torch
import torch_geometric.transforms as T
from torch_geometric.loader import LinkLoader, NodeLoader, RandomNodeLoader
from torch_geometric.sampler import BaseSampler, SamplerOutput

from neural import AddSimilarityEdges
from symbolic import InputError
from symbolic.content.bag_of_words import terms_from_bag_of_words
from tests.neural.transforms.word_graphs import word_graph

NODES = 60


def peers(train, valid=None):
    """The quickest form that reads labels."""
    return AddSimilarityEdges(train=train, valid=valid, peers_per_label=2)


def weighted_graph(**settings):
    data = word_graph(NODES, **settings)
    data.edge_weight = torch.rand(data.num_edges, generator=torch.manual_seed(0))
    return data


def assert_same(ours, theirs):
    assert set(ours.keys()) == set(theirs.keys())
    assert [key for key, value in ours if not torch.equal(value, theirs[key])] == []


@pytest.mark.parametrize("undirected", [True, False])
@pytest.mark.parametrize("settings", [{}, {"k": 3}, {"peers_per_label": 1}], ids=["label-free", "labelled", "peers"])
def test_a_second_call_gives_what_the_original_graph_would(undirected, settings):
    data = weighted_graph(undirected=undirected)
    second = AddSimilarityEdges(**settings, train=data.val_mask if settings else None)
    assert_same(second(peers(data.train_mask)(data)), second(data))


@pytest.mark.parametrize(
    "between",
    [T.ToUndirected(), lambda data: data.clone().coalesce(), lambda data: data.subgraph(torch.arange(50).flip(0))],
    ids=["ToUndirected", "coalesce", "subgraph"],
)
@pytest.mark.parametrize("undirected", [True, False])
def test_the_earlier_edges_are_found_after_other_transforms(between, undirected):
    data = word_graph(NODES, undirected=undirected)
    if undirected:
        data.edge_attr = torch.arange(float(data.num_edges))
    assert_same(AddSimilarityEdges()(between(peers(data.train_mask)(data))), AddSimilarityEdges()(between(data)))


@pytest.mark.parametrize(
    ("between", "message"),
    [
        (T.ToUndirected(), "merged with the graph's own in data.edge_weight"),
        (T.AddSelfLoops(), "no longer marks"),
        (lambda data: data.coalesce(), "reordered without .* perhaps data.edge_weight"),
    ],
)
def test_earlier_edges_that_cannot_be_taken_out_are_refused(between, message):
    data = weighted_graph(undirected=False)
    with pytest.raises(InputError, match=message):
        AddSimilarityEdges()(between(peers(data.train_mask)(data)))


def test_without_their_marks_the_earlier_edges_stay():
    data = word_graph(NODES)
    once = peers(data.train_mask)(data)
    del once.added_edge_mask
    twice = AddSimilarityEdges()(once)
    assert torch.equal(twice.edge_index[:, twice.own_edge_mask], once.edge_index)


class Backwards(BaseSampler):
    """Samples the whole graph, last node first. PyG's own samplers need compiled extras."""

    def __init__(self, data):
        self.edges = NODES - 1 - data.edge_index

    def sample(self, *metadata):
        return SamplerOutput(torch.arange(NODES).flip(0), *self.edges, None, metadata=metadata)

    def sample_from_nodes(self, inputs, **_):
        return self.sample(inputs.input_id, None)

    def sample_from_edges(self, inputs, **_):
        return self.sample(inputs.input_id, self.edges[:, inputs.input_id], None, None)


LOADERS = {
    "nodes": lambda data: NodeLoader(data, Backwards(data), batch_size=5),
    "links": lambda data: LinkLoader(data, Backwards(data), batch_size=5),
    "parts": lambda data: RandomNodeLoader(data.clone().update({"n_id": torch.arange(NODES)}), 1, shuffle=True),
}


@pytest.mark.parametrize("loader", LOADERS.values(), ids=LOADERS)
def test_a_batch_takes_only_its_own_masks(loader):
    torch.manual_seed(0)
    data = word_graph(NODES)
    batch = next(iter(loader(data)))
    for nodes in [(data.train_mask,), (data.train_mask.nonzero().ravel(),), (batch.train_mask, data.val_mask)]:
        with pytest.raises(InputError, match="transform the whole graph before sampling"):
            peers(*nodes)(batch)
    for transform in (AddSimilarityEdges(), peers(batch.train_mask.nonzero().ravel(), batch.val_mask)):
        assert transform(batch).added_edge_mask.any()


def test_terms_that_a_loader_left_in_the_old_order_are_refused():
    data = word_graph(NODES)
    data.terms = terms_from_bag_of_words(data.x.numpy())
    with pytest.raises(InputError, match=r"data.terms = list\(terms\)"):
        AddSimilarityEdges()(next(iter(LOADERS["nodes"](data))))


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # those come from earlier tests' garbage
def test_a_subgraph_without_ids_is_noticed_by_its_test_mask():
    data = word_graph(NODES)
    transform = peers(data.train_mask)
    assert transform(data.clone().update({"n_id": torch.arange(NODES)})).added_edge_mask.any()
    with pytest.warns(UserWarning, match="nodes of data.test_mask") as caught:
        transform(data.subgraph(torch.arange(NODES).flip(0)))
    assert caught[0].filename == __file__
