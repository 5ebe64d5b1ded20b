"""Trains any torch model with cross-entropy and Adam: a user's own, or OGB's on a GPU."""

import copy
import inspect
from collections.abc import Callable

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch_geometric import seed_everything

from neural.models.stock import StockModel
from neural.models.tensors import csr_tensor
from neural.settings import Architecture
from symbolic.content.features import Matrix
from symbolic.core.errors import InputError
from symbolic.method import UNKNOWN, Labels

ModelFactory = Callable[..., nn.Module]  # called with in_channels and out_channels
_MOST_DENSE_CELLS = 1 << 29  # 2 GB


class TorchLearner:
    """A `training.Learner`.

    A user's model is called as `model(x, edge_index)`, or as `model(x)` if it takes no more. Given an `Architecture`
    instead, this follows OGB's scripts: the GNNs get a CSR adjacency, and the MLP trains on the training rows alone.
    """

    def __init__(
        self,
        model: Architecture | ModelFactory,
        x: Matrix,
        links: sparse.csr_array,
        labels: Labels,
        lr: float,
        seed: int,
        device: str,
    ) -> None:
        seed_everything(seed)
        self._shape = (x.shape[0], labels.classes)
        self._train = torch.tensor(np.flatnonzero(labels.train != UNKNOWN), device=device)
        self._valid = torch.tensor(np.flatnonzero(labels.valid != UNKNOWN), device=device)
        self._targets = torch.tensor(labels.train[labels.train != UNKNOWN], dtype=torch.int64, device=device)
        self._training_rows_only = isinstance(model, Architecture) and model.kind == "mlp"
        if isinstance(model, Architecture):
            self.model: nn.Module = StockModel(model, x.shape[1], labels.classes)
            graph = [] if self._training_rows_only else [csr_tensor(links)]
        else:
            self.model = model(in_channels=x.shape[1], out_channels=labels.classes)
            graph = (
                [torch.tensor(np.stack(links.tocoo().coords), dtype=torch.int64)] if _takes_edges(self.model) else []
            )
        self.model.to(device)
        self._x, *self._graph = (tensor.to(device) for tensor in (_as_tensor(x), *graph))
        self._optimiser = torch.optim.Adam(self.model.parameters(), lr=lr)

    def step(self) -> float:
        self.model.train()
        self._optimiser.zero_grad()
        logits = self.model(self._x[self._train]) if self._training_rows_only else self._logits()[self._train]
        loss = nn.functional.cross_entropy(logits, self._targets)
        loss.backward()
        self._optimiser.step()
        return loss.item()

    @torch.no_grad()
    def validation_logits(self) -> np.ndarray:
        self.model.eval()
        return self._logits()[self._valid].cpu().numpy()

    def keep(self) -> None:
        self._kept = copy.deepcopy(self.model.state_dict())

    @torch.no_grad()
    def kept_logits(self) -> np.ndarray:
        self.model.load_state_dict(self._kept)
        self.model.eval()
        return self._logits().cpu().numpy()

    def _logits(self) -> Tensor:
        try:
            logits = self.model(self._x, *self._graph)
        except NotImplementedError as error:
            if self._x.layout == torch.strided:
                raise
            raise InputError(
                f"{type(self.model).__name__} can't take a sparse x, and a dense one would need over 2 GB; "
                "start the model with a linear layer, or set neural.features=lsa"
            ) from error
        if not isinstance(logits, Tensor) or logits.shape != self._shape:
            found = f"shape {list(logits.shape)}" if isinstance(logits, Tensor) else f"a {type(logits).__name__}"
            raise InputError(
                f"{type(self.model).__name__} returned {found}; it must return a tensor of shape "
                f"{list(self._shape)}, with a row for each node and a column for each label"
            )
        return logits


def _as_tensor(x: Matrix) -> Tensor:
    """Few of PyG's layers take a sparse input, so it stays sparse only where it would not fit otherwise."""
    if isinstance(x, np.ndarray):
        return torch.tensor(x)
    return csr_tensor(x) if x.shape[0] * x.shape[1] > _MOST_DENSE_CELLS else torch.from_numpy(x.toarray())


def _takes_edges(model: nn.Module) -> bool:
    parameters = inspect.signature(model.forward).parameters
    if "edge_index" in parameters or any(each.kind is each.VAR_POSITIONAL for each in parameters.values()):
        return True
    return list(parameters)[1:2] not in ([], ["batch"])  # PyG's MLP takes a second argument, but not for edges
