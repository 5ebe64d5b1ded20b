"""The CPU's network against PyG's own layers, given the same weights."""

import numpy as np
import pytest
import torch

from neural.models import kernels
from neural.models.activation import Activation
from neural.models.adjacency import undirected
from neural.models.network import Network, initial_layers
from neural.settings import KINDS, Architecture
from neural.training.cpu_learner import CpuLearner, cross_entropy
from neural.training.torch_learner import TorchLearner
from symbolic.method import UNKNOWN, Labels

NODES, FEATURES, CLASSES = 1100, 12, 5  # enough nodes for several blocks


def random_problem(seed=0, classes=CLASSES):
    """Return features, a sparse graph with a hub and with isolated nodes, and labels."""
    random = np.random.default_rng(seed)
    edges = np.hstack([random.integers(NODES - 50, size=(2, 1200)), [np.zeros(60, int), np.arange(60)]])
    y, part = random.integers(classes, size=NODES), random.choice(3, size=NODES, p=[0.6, 0.05, 0.35])
    labels = Labels(np.where(part == 0, y, UNKNOWN), np.where(part == 1, y, UNKNOWN), classes)
    return random.normal(1, 1, (NODES, FEATURES)).astype(np.float32), undirected(edges, NODES), labels


def as_state(kind, layers):
    """Name our weights, or their gradients, as `StockModel` does."""
    state = {}
    for depth, layer in enumerate(layers):
        if kind == "sage":
            neighbours, root = np.split(layer["weight"], 2, axis=1 if depth else 0)
            named = {"lin_l.weight": neighbours.T, "lin_r.weight": root.T, "lin_l.bias": layer.get("bias")}
        else:
            named = {"lin.weight" if kind == "gcn" else "weight": layer["weight"].T, "bias": layer.get("bias")}
        state |= {f"layers.{depth}.{name}": array for name, array in named.items() if array is not None}
        norm = {"gamma": "weight", "beta": "bias", "running_mean": "running_mean", "running_var": "running_var"}
        state |= {f"norms.{depth}.{theirs}": layer[ours] for ours, theirs in norm.items() if ours in layer}
    return {name: torch.tensor(array) for name, array in state.items()}


def stock_twin(architecture, layers, x, links, labels):
    stock = TorchLearner(architecture, x, links, labels, lr=0.01, seed=0, device="cpu")
    stock.model.load_state_dict(stock.model.state_dict() | as_state(architecture.kind, layers))
    return stock


class Masks(torch.nn.Module):
    """Dropout with the masks that our network drew. Where its ReLU gave 0, the mask makes no difference."""

    def __init__(self, network, dropout):
        super().__init__()
        self.masks = [torch.tensor(each(slice(None)) > 0) / (1 - dropout) for each in network._activations]

    def forward(self, x):
        return x * self.masks.pop(0)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("depth", "hidden", "dropout"), [(3, 32, 0.5), (2, 9, 0.0), (4, CLASSES, 0.2)])
def test_outputs_gradients_and_running_statistics_match_pyg(kind, depth, hidden, dropout):
    x, links, labels = random_problem()
    architecture, random = Architecture(kind, depth, hidden, dropout), np.random.default_rng(1)
    layers = initial_layers(architecture, FEATURES, CLASSES, random)
    for layer in layers:
        for name in layer.keys() - {"weight"}:
            layer[name] = random.uniform(0.3, 1.2, len(layer[name])).astype(np.float32)
    stock = stock_twin(architecture, layers, x, links, labels)
    network = Network(architecture, layers, x, links)
    network.prepare(range(NODES), range(NODES))

    stock.model.eval()
    np.testing.assert_allclose(network.forward(), stock._logits().detach(), atol=2e-5, rtol=1e-5)

    ours = network.forward(random=random)
    stock.model.train().dropout = Masks(network, dropout)
    theirs = stock._logits()
    np.testing.assert_allclose(ours, theirs.detach(), atol=1e-4)

    targets = random.integers(CLASSES, size=NODES)
    loss, of_logits = cross_entropy(ours, targets)
    their_loss = torch.nn.functional.cross_entropy(theirs, torch.tensor(targets))
    their_loss.backward()
    assert loss == pytest.approx(their_loss.item(), rel=1e-5)
    gradients = as_state(kind, network.backward(of_logits))
    for name, parameter in stock.model.named_parameters():
        np.testing.assert_allclose(gradients.get(name, 0), parameter.grad, atol=2e-6, rtol=1e-3, err_msg=name)
    for name, array in as_state(kind, layers).items():
        np.testing.assert_allclose(array, stock.model.state_dict()[name], atol=1e-5, err_msg=name)


@pytest.mark.parametrize("kind", KINDS)
def test_training_follows_pyg_epoch_by_epoch(kind):
    x, links, labels = random_problem()
    architecture = Architecture(kind, hidden=16, dropout=0)
    ours = CpuLearner(architecture, x, links, labels, lr=0.01, seed=0)
    stock = stock_twin(architecture, ours.network.layers, x, links, labels)
    for name, parameter in stock.model.layers[:-1].named_parameters():
        # Batch norm cancels these biases. Torch finds rounding errors for their gradients, and Adam magnifies those.
        parameter.requires_grad_(not name.endswith("bias"))
    for epoch in range(6):
        assert ours.step() == pytest.approx(stock.step(), rel=1e-4)
        np.testing.assert_allclose(ours.validation_logits(), stock.validation_logits(), atol=2e-3)
        if epoch == 3:
            ours.keep(), stock.keep()
    np.testing.assert_allclose(ours.kept_logits(), stock.kept_logits(), atol=2e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_initial_weights_are_drawn_as_pyg_draws_them(kind):
    x, links, labels = random_problem(classes=200)
    ours = as_state(kind, initial_layers(Architecture(kind), FEATURES, 200, np.random.default_rng(0)))
    theirs = TorchLearner(Architecture(kind), x, links, labels, lr=0.01, seed=0, device="cpu").model.state_dict()
    for name, array in ours.items():
        assert array.abs().max().item() == pytest.approx(theirs[name].abs().max().item(), rel=0.05), name
        assert array.std().item() == pytest.approx(theirs[name].std().item(), rel=0.15), name


@pytest.mark.parametrize("dropout", [0.1, 0.5])
def test_dropout_looks_like_independent_draws(dropout):
    layer = initial_layers(Architecture(), 1, 2, np.random.default_rng(0))[0] | {"beta": np.ones(256, np.float32)}
    inputs, random, masks = np.zeros((4000, 256), np.float32), np.random.default_rng(0), []
    for _ in range(2):
        activation = Activation(inputs, layer)
        activation.train(kernels.moments(inputs), len(inputs), dropout, random)
        masks.append(activation(slice(None)))
    assert np.unique(masks[0]) == pytest.approx([0, 1 / (1 - dropout)])
    assert np.mean(masks[0] == 0) == pytest.approx(dropout, abs=0.003)
    between_units = np.corrcoef(np.hstack(masks).T)[np.triu_indices(512, 1)]
    between_rows = np.corrcoef(masks[0][:500])[np.triu_indices(500, 1)]
    assert between_units.std() == pytest.approx(4000**-0.5, rel=0.05)
    assert between_rows.std() == pytest.approx(256**-0.5, rel=0.05)
    assert abs(between_units).max() < 6 * 4000**-0.5


@pytest.mark.parametrize("kind", KINDS)
def test_any_number_of_threads_gives_the_same_bits(kind, monkeypatch):
    def logits(threads):
        monkeypatch.setattr("symbolic.core.kernels.thread_count", lambda: threads)
        learner = CpuLearner(Architecture(kind, hidden=64), *random_problem(), lr=0.01, seed=0)
        for _ in range(3):
            learner.step()
        learner.keep()
        return learner.kept_logits()

    np.testing.assert_array_equal(logits(1), logits(3))
