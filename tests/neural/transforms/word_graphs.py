"""Small PyG graphs for the transform's tests."""

import torch
from torch_geometric.data import Data
from torch_geometric.utils import coalesce, remove_self_loops, to_undirected


def word_graph(nodes=240, labels=3, on_topic=0.5, homophily=0.2, undirected=True, seed=0):
    """Each node has 12 words and 3 links. Each is drawn from its own label with the given chance, or else from any."""
    generator = torch.Generator().manual_seed(seed)
    y = torch.arange(nodes) % labels

    def draw(count, chance, among):
        anything = torch.randint(among, (nodes, count), generator=generator)
        is_own = torch.rand(nodes, count, generator=generator) < chance
        return torch.where(is_own, anything - anything % labels + y[:, None], anything)

    x = torch.zeros(nodes, 60 * labels).scatter(1, draw(12, on_topic, 60 * labels), 1)
    edges = torch.stack([torch.arange(nodes).repeat_interleave(3), draw(3, homophily, nodes).ravel()])
    edges = coalesce(remove_self_loops(edges)[0])
    part = torch.randperm(nodes, generator=generator) % 4
    masks = {"train_mask": part < 2, "val_mask": part == 2, "test_mask": part == 3}
    return Data(x=x, edge_index=to_undirected(edges) if undirected else edges, y=y, **masks)


def as_text(x):
    return [" of ".join(f"word{column}" for column in row.nonzero().ravel().tolist()) for row in x]


def added(data):
    return data.edge_index[:, data.added_edge_mask]


def pairs(edge_index):
    return list(zip(*edge_index.tolist(), strict=True))
