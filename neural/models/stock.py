"""OGB's baselines on PyG's own layers. They run on a GPU, and they are what the CPU's `Network` is held to."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv, SAGEConv

from neural.settings import Architecture

_LAYERS = {"gcn": lambda inputs, outputs: GCNConv(inputs, outputs, cached=True), "sage": SAGEConv, "mlp": nn.Linear}


class StockModel(nn.Module):
    def __init__(self, architecture: Architecture, in_channels: int, out_channels: int) -> None:
        super().__init__()
        widths = architecture.widths(in_channels, out_channels)
        self.layers = nn.ModuleList(_LAYERS[architecture.kind](*pair) for pair in pairwise(widths))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for width in widths[1:-1])
        self.dropout = nn.Dropout(architecture.dropout)

    def forward(self, x: Tensor, *graph: Tensor) -> Tensor:
        for layer, norm in zip(self.layers, self.norms, strict=False):
            x = self.dropout(torch.relu(norm(layer(x, *graph))))
        return self.layers[-1](x, *graph)
