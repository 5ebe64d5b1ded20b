"""Models that a user might bring, good and bad, and a dataset."""

import torch
from torch_geometric.data import Data
from torch_geometric.nn import SGConv


class Simple(torch.nn.Module):
    def __init__(self, in_channels, out_channels, hops=1):
        super().__init__()
        self.conv = SGConv(in_channels, out_channels, K=hops)

    def forward(self, x, edge_index):
        return self.conv(x, edge_index)


class LogSoftmax(Simple):
    def forward(self, x, edge_index):
        return super().forward(x, edge_index).log_softmax(dim=1)


class Lazy(torch.nn.Module):
    """Takes neither size, and no edges."""

    def __init__(self):
        super().__init__()
        self.layer = torch.nn.LazyLinear(3)

    def forward(self, x):
        return self.layer(x)


class Transposed(Simple):
    def forward(self, x, edge_index):
        return super().forward(x, edge_index).T


class Paired(Simple):
    def forward(self, x, edge_index):
        return super().forward(x, edge_index), x


class Unstable(Simple):
    def forward(self, x, edge_index):
        return super().forward(x, edge_index).log()


def features_only(is_bag_of_words):
    """A dataset whose features give the label away."""
    y = torch.arange(90) % 3
    x = torch.eye(12)[y]
    noise = torch.randn(x.shape, generator=torch.Generator().manual_seed(0))
    x = x + (noise > 2) * (torch.arange(12) >= 3) if is_bag_of_words else x + 0.05 * noise
    return Data(x=x, y=y, edge_index=torch.tensor([[0], [1]]))
