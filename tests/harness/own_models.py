"""Models that misbehave, for `neural.models`."""

import os
import time
from pathlib import Path

import torch


class Broken(torch.nn.Module):
    def __init__(self, in_channels, out_channels):
        super().__init__()
        self.layer = torch.nn.Linear(in_channels, out_channels)

    def forward(self, x, edge_index):
        raise RuntimeError("out of luck")


class Endless(Broken):
    def forward(self, x, edge_index):
        Path(f"training-{os.getpid()}").touch()
        time.sleep(600)
