"""OGB's three networks."""

from harness.methods.contract import Method
from harness.methods.inputs import Inputs
from harness.methods.registry import register
from neural.baselines.runner import Baselines, ModelFactory
from neural.device import choose_device
from neural.settings import Architecture, Schedule
from symbolic.method import Labels, Prediction

TRAINING_SETTINGS = tuple(f"neural.{key}" for key in ("epochs", "patience", "lr", "runs", "seed", "device", "features"))


class Network(Method):
    """Trained by the protocol in `neural/training/loop.py`."""

    content = "as features"
    settings: tuple[str, ...] = (*TRAINING_SETTINGS, "neural.layers", "neural.hidden", "neural.dropout")
    chooses = has_seeds = True

    def model(self) -> Architecture | ModelFactory:
        config = self.config.neural
        return Architecture(self.name, config.layers, config.hidden, config.dropout)

    def check(self) -> None:
        self.model()
        self._schedule()
        if self.config.neural.device != "auto":  # which needs no check, and may import torch
            choose_device(self.config.neural.device)

    def predict(self, inputs: Inputs, labels: Labels, seed: int) -> Prediction:
        baselines = Baselines(inputs.edge_index, labels, inputs.cache_dir)
        device = choose_device(self.config.neural.device)
        return baselines.network(self.name, self.model(), inputs.features, self._schedule(), seed, device)

    def _schedule(self) -> Schedule:
        config = self.config.neural
        return Schedule(config.epochs, config.patience or 0, config.lr)


class GraphNetwork(Network):
    edges = "all, both ways"
    takes_augment = True


@register
class Gcn(GraphNetwork):
    name, summary = "gcn", "OGB's graph convolutional network"


@register
class Sage(GraphNetwork):
    name, summary = "sage", "OGB's GraphSAGE"


@register
class Mlp(Network):
    name, summary = "mlp", "OGB's multilayer perceptron, which ignores the graph"
