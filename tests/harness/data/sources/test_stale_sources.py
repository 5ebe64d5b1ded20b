"""What a source keeps in the cache must not outlive what made it."""

import numpy as np
import torch
from torch_geometric.data import Data, InMemoryDataset

from harness.data.sources import demo
from harness.data.sources.pyg.reading import read_pyg


class Chain(InMemoryDataset):
    processed_file_names = "chain.pt"

    def __init__(self, root, nodes):
        self.nodes = torch.arange(nodes)
        super().__init__(root)
        self.load(self.processed_paths[0])

    def process(self):
        edge_index = torch.stack([self.nodes[:-1], self.nodes[1:]])
        self.save([Data(edge_index=edge_index, y=self.nodes % 2, num_nodes=len(self.nodes))], self.processed_paths[0])


def test_a_users_dataset_is_processed_again_for_other_arguments(tmp_path):
    graphs = [read_pyg({"_target_": f"{__name__}.Chain", "nodes": nodes}, None, tmp_path) for nodes in (4, 6)]
    assert [len(graph.ids) for graph in graphs] == [4, 6]


def test_the_demos_edges_follow_the_code_that_cleans_them(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "MODULES", ("fft",))
    assert demo.read_demo(tmp_path).edge_index.size
    monkeypatch.setattr(demo, "clean_edges", lambda *_: (np.empty((2, 0), np.int64), {}))
    assert not demo.read_demo(tmp_path).edge_index.size
