"""Trains `Network` with cross-entropy and Adam, without torch."""

import copy
from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from neural.models.adjacency import undirected
from neural.models.network import Layers, Network, initial_layers
from neural.settings import Architecture
from symbolic.content.features import Matrix
from symbolic.method import UNKNOWN, Labels


class CpuLearner:
    """A `training.Learner`. It renumbers the nodes so that every set of rows that it computes is one range."""

    def __init__(
        self, architecture: Architecture, x: Matrix, links: sparse.csr_array, labels: Labels, lr: float, seed: int
    ) -> None:
        in_train, in_valid = labels.train != UNKNOWN, labels.valid != UNKNOWN
        is_mlp = architecture.kind == "mlp"
        reached = [in_valid]
        for _ in range(architecture.layers - 1):
            reached.append(in_valid if is_mlp else reached[-1] | (links @ reached[-1] > 0))
        place = ~in_train if is_mlp else _nearby_places(links)
        self._order = np.lexsort((place, -np.sum(reached, axis=0)))
        self._for_validation = [range(np.count_nonzero(nodes)) for nodes in reversed(reached)]
        # OGB's MLP sees only the training nodes, so batch norm takes its statistics from them alone.
        self._batch = range(np.sum(in_valid), np.sum(in_valid | in_train)) if is_mlp else range(x.shape[0])
        targets = labels.train[self._order][self._batch.start : self._batch.stop]
        self._train_rows = np.flatnonzero(targets != UNKNOWN)
        self._targets = targets[self._train_rows]

        self._random = np.random.default_rng(seed)
        layers = initial_layers(architecture, x.shape[1], labels.classes, self._random)
        self.network = Network(architecture, layers, x[self._order], links[self._order][:, self._order])
        self.network.prepare(range(self._batch.stop), self._batch)
        self._adam = Adam(layers, lr)

    def step(self) -> float:
        logits = self.network.forward(random=self._random)
        loss, of_train_rows = cross_entropy(logits[self._train_rows], self._targets)
        logits[:] = 0
        logits[self._train_rows] = of_train_rows
        self._adam.step(self.network.backward(logits))
        self.network.prepare(range(self._batch.stop), self._batch)
        return loss

    def validation_logits(self) -> np.ndarray:
        logits = self.network.forward(self._for_validation)
        return logits[np.argsort(self._order[: len(logits)])]

    def keep(self) -> None:
        self._kept = copy.deepcopy(self.network.layers)

    def kept_logits(self) -> np.ndarray:
        everything = range(len(self._order))
        self.network.layers = self._kept
        self.network.prepare(everything, everything)
        return self.network.forward()[np.argsort(self._order)]


def _nearby_places(links: sparse.csr_array) -> np.ndarray:
    """Rank the nodes so that linked ones tend to be close, which spares the sparse product cache misses."""
    visited = breadth_first_order(links, np.diff(links.indptr).argmax(), return_predecessors=False)
    places = np.full(links.shape[0], len(visited))
    places[visited] = np.arange(len(visited))
    return places


@cache
def load_kernels() -> None:
    """Take a step on a toy graph, so that compiling does not count as the first seed's time."""
    labels = Labels(np.array([0, 1]), np.full(2, UNKNOWN), classes=2)
    links = undirected(np.array([[0], [1]]), nodes=2)
    CpuLearner(Architecture(hidden=2), np.eye(2, dtype=np.float32), links, labels, lr=0.01, seed=0).step()


def cross_entropy(logits: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the mean loss and its gradient."""
    rows = np.arange(len(targets))
    shifted = logits - logits.max(axis=1, keepdims=True)
    gradient = np.exp(np.maximum(shifted, -50))  # anything smaller ends as a subnormal number, which is slow
    totals = gradient.sum(axis=1)
    gradient /= totals[:, None] * len(targets)
    gradient[rows, targets] -= 1 / len(targets)
    return float(np.mean(np.log(totals) - shifted[rows, targets])), gradient


class Adam:
    """`torch.optim.Adam` with its default betas and epsilon."""

    def __init__(self, layers: Layers, lr: float) -> None:
        self._layers, self._lr, self._steps = layers, lr, 0
        self._moments = [{name: np.zeros((2, *a.shape), np.float32) for name, a in layer.items()} for layer in layers]

    def step(self, gradients: Layers) -> None:
        self._steps += 1
        rate, spread = self._lr / (1 - 0.9**self._steps), (1 - 0.999**self._steps) ** 0.5
        for layer, moments, of_layer in zip(self._layers, self._moments, gradients, strict=True):
            for name, gradient in of_layer.items():
                mean, square = moments[name]
                mean += 0.1 * (gradient - mean)
                square += 0.001 * (gradient * gradient - square)
                layer[name] -= rate * mean / (np.sqrt(square) / spread + 1e-8)
