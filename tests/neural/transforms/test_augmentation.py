"""Which edges are chosen, and that they help."""

import numpy as np
import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.nn import GCN

from neural import AddSimilarityEdges
from neural.transforms import augmentation
from neural.transforms.augmentation import Augmenter, is_better
from symbolic.content.bag_of_words import terms_from_bag_of_words
from symbolic.similarities import make_similarity
from tests.neural.transforms.word_graphs import added, as_text, pairs, word_graph
from tests.symbolic.twins import score_all


def labelled(data, k=None):
    return AddSimilarityEdges(k, train=data.train_mask, valid=data.val_mask)(data)


def stock_accuracy(data):
    torch.manual_seed(0)
    model = GCN(data.num_features, 16, num_layers=2, out_channels=3)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
    for _ in range(30):
        optimizer.zero_grad()
        logits = model(data.x, data.edge_index)
        torch.nn.functional.cross_entropy(logits[data.train_mask], data.y[data.train_mask]).backward()
        optimizer.step()
    return (logits.argmax(1) == data.y)[data.test_mask].float().mean()


def ranked(data, node, among):
    """The plain twin of the search."""
    measure = make_similarity("tfidf", terms_from_bag_of_words(data.x.numpy()))
    [scores] = score_all(measure, [node], among)
    return [among[at] for at in np.argsort(-scores, kind="stable") if among[at] != node and scores[at] > 0.01]


@pytest.mark.parametrize("undirected", [True, False])
def test_a_stock_gcn_gains_where_links_cross_labels(undirected):
    data = word_graph(undirected=undirected)
    assert stock_accuracy(labelled(data)) > stock_accuracy(data) + 0.15


def test_nothing_is_added_to_a_graph_that_needs_nothing():
    data = word_graph(homophily=1.0)
    assert labelled(data).num_edges == data.num_edges
    assert AddSimilarityEdges(train=data.train_mask)(data).num_edges == data.num_edges
    assert labelled(data, k=3).num_edges > data.num_edges


def test_without_validation_nodes_some_training_nodes_judge():
    data = word_graph()
    assert AddSimilarityEdges(train=data.train_mask)(data).num_edges > data.num_edges


def test_labels_that_rotate_all_stay_among_the_training_nodes():
    data = word_graph(nodes=300, labels=5)
    del data.test_mask
    sources, targets = added(AddSimilarityEdges(train=torch.arange(200))(data))
    assert data.y[targets[data.y[sources] == data.y[targets]]].bincount(minlength=5).min() > 200


def test_a_sample_of_many_training_nodes_holds_every_label(monkeypatch):
    monkeypatch.setattr(augmentation, "MAX_EXAMPLES", 150)
    labels = np.arange(200) % 2
    opinions = np.log(0.1 + 0.8 * np.eye(2))[np.stack([labels, 0 * labels, 0 * labels])]  # two always name label 0
    assert (augmentation._pooled_classes(opinions, labels) == labels).all()


def test_validation_labels_choose_the_amount_and_nothing_else():
    data = word_graph()
    chosen, held = labelled(data), {k: pairs(labelled(data, k).edge_index) for k in (10, 30)}
    assert pairs(chosen.edge_index) in held.values()
    data.y = torch.where(data.val_mask, (data.y + 1) % 3, data.y)
    assert labelled(data).num_edges == data.num_edges
    assert pairs(labelled(data, 10).edge_index) == held[10]


def test_training_nodes_get_no_cleaner_edges_than_test_nodes():
    data = word_graph(nodes=1500, on_topic=0.2, undirected=False)
    sources, targets = added(labelled(data, 10))
    is_clean = (data.y[sources] == data.y[targets]).float()
    train, test = (is_clean[mask[targets]].mean() for mask in (data.train_mask, data.test_mask))
    assert 0.4 < test < 0.8  # knowing its own label would lift a node's share far above this
    assert abs(train - test) < 0.07  # over seeds, the gap has a mean of 0 and a standard deviation of 0.022


def test_good_features_keep_the_edges_clean_when_the_text_is_noise():
    data = word_graph(on_topic=0.0)
    data.text = as_text(data.x)
    data.x = torch.eye(3, 200)[data.y] + 0.1 * torch.randn(240, 200, generator=torch.manual_seed(0))
    data.x[:, -1] *= 1e6
    sources, targets = added(labelled(data, 3))
    assert (data.y[sources] == data.y[targets]).float().mean() > 0.9


def test_partners_are_the_most_similar_nodes_of_the_predicted_class():
    data = word_graph(undirected=False)
    augmenter = Augmenter(terms_from_bag_of_words(data.x.numpy()), data.edge_index.numpy(), False, "tfidf")
    found = augmenter.within_classes(None, np.where(data.train_mask, data.y, -1), np.full(240, -1), k=4)
    for node in range(0, 240, 20):
        best = ranked(data, node, np.flatnonzero(found.classes == found.classes[node]))[:4]
        expected = [partner for partner in best if (partner, node) not in pairs(data.edge_index)]
        assert found.edges[0, found.edges[1] == node].tolist() == expected


def test_peers_are_the_best_training_nodes_of_every_label():
    data = word_graph(undirected=False)
    out = AddSimilarityEdges(train=data.train_mask, peers_per_label=2)(data)
    for node in range(0, 240, 20):
        groups = [np.flatnonzero(data.train_mask & (data.y == label)) for label in range(3)]
        expected = {(peer, node) for group in groups for peer in ranked(data, node, group)[:2]}
        assert {pair for pair in pairs(added(out)) if pair[1] == node} == expected - set(pairs(data.edge_index))


def test_without_labels_a_pair_is_mutual_and_either_close_or_each_others_best():
    data = word_graph(nodes=90)
    best = [ranked(data, node, np.arange(90))[:5] for node in range(90)]
    own = set(pairs(data.edge_index))
    around = [{target for source, target in own if source == node} for node in range(90)]
    mutual = {(a, b) for a in range(90) for b in best[a] if a in best[b]} - own
    close = {(a, b) for a, b in mutual if around[a] & around[b]}
    firsts = {(a, b) for a, b in mutual if (best[a][0], best[b][0]) == (b, a)}
    assert close - firsts and firsts - close and mutual - close - firsts
    assert set(pairs(added(AddSimilarityEdges(5)(data)))) == close | firsts


def test_nodes_without_text_are_not_similar_to_each_other():
    data = Data(text=["", "", "red apple", "the", "red apple"], y=torch.tensor([0, 0, 1, 1, 1]))
    for transform in (AddSimilarityEdges(), AddSimilarityEdges(train=[0, 2], peers_per_label=5)):
        assert sorted(pairs(transform(data).edge_index)) == [(2, 4), (4, 2)]
    assert set(AddSimilarityEdges(5, train=[0, 2])(data).edge_index.ravel().tolist()) <= {2, 4}


@pytest.mark.parametrize("train", [[0, 1], [0, 1, 2, 4], [0, 1, 2, 3, 4, 5]])
@pytest.mark.parametrize("x", [None, torch.ones(6, 200), torch.full((6, 1), torch.nan)])
def test_tiny_training_sets_and_useless_features_are_no_error(train, x):
    data = Data(x=x, text=["red apple", "blue whale"] * 3, y=torch.arange(6) % 2)
    assert AddSimilarityEdges(train=train)(data).validate()
    assert AddSimilarityEdges(2, train=train)(data).num_edges > 0


def hits(*changes):
    """Return a trial and the best so far, given each proxy's wins and losses among 1,000 nodes."""
    nodes = np.arange(1000)
    return np.array([nodes < wins for wins, _ in changes]), np.array([nodes >= 1000 - lost for _, lost in changes])


def test_more_edges_must_beat_the_noise_and_clearly_hurt_neither_proxy():
    assert is_better(*hits((60, 40), (50, 50)))
    assert is_better(*hits((200, 40), (45, 50)))
    assert not is_better(*hits((53, 50), (53, 50)))
    assert not is_better(*hits((200, 40), (20, 50)))
    assert not is_better(*hits((1, 0), (1, 0)))
