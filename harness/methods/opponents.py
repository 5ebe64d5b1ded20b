"""The `neural` settings, and the methods that they drive."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from harness.methods.content import linear_content
from harness.methods.inputs import Inputs
from harness.methods.own_model import load_own_model
from neural.baselines.runner import Baselines, OwnModel
from neural.device import choose_device
from neural.settings import KINDS, Architecture, Schedule
from symbolic.core.errors import InputError, require_at_least
from symbolic.method import Labels, Prediction

_BUILT_IN = (*KINDS, "linear", "label_prop", "correct_smooth")


@dataclass
class NeuralConfig:
    epochs: int = Schedule.epochs
    patience: int | None = Schedule.patience  # 0 or null never stops early
    runs: int = 3
    seed: int = 0  # of the first run
    device: str = "auto"
    features: str = "auto"  # the data's own, else LSA; or `lsa`; or a sentence-transformer's name or folder
    layers: int = Architecture.layers
    hidden: int = Architecture.hidden
    dropout: float = Architecture.dropout
    lr: float = Schedule.lr
    models: dict[str, Any] = field(default_factory=dict)  # a user's own: name -> `_target_` and its arguments


def neural_names(config: NeuralConfig) -> list[str]:
    return [*_BUILT_IN, *config.models]


def gnn_names(config: NeuralConfig) -> list[str]:
    return ["gcn", "sage", *config.models]


def check_neural(config: NeuralConfig, methods: Sequence[str]) -> None:
    """Refuse bad settings before any work starts."""
    require_at_least(1, runs=config.runs)
    require_at_least(0, seed=config.seed)
    if taken := config.models.keys() & _BUILT_IN:
        raise InputError(f"neural.models: {min(taken)!r} is a built-in method; give your model another name")
    _schedule(config)
    if config.device != "auto":
        choose_device(config.device)
    for name in methods:
        if name in KINDS or name in config.models:
            _model(name, config)


def run(name: str, inputs: Inputs, labels: Labels, config: NeuralConfig) -> list[Prediction]:
    """Return a prediction for each seed, or just one from a method that draws nothing at random."""
    baselines = Baselines(inputs.edge_index, labels, inputs.cache_dir)
    if name == "label_prop":
        return [baselines.label_prop()]
    if name in ("linear", "correct_smooth"):
        method = baselines.linear if name == "linear" else baselines.correct_smooth
        prediction = method(linear_content(inputs))
        inputs.seconds["features"] += baselines.feature_seconds
        return [prediction]
    model, schedule, device = _model(name, config), _schedule(config), choose_device(config.device)
    seeds = range(config.seed, config.seed + config.runs)
    return [baselines.network(name, model, inputs.features, schedule, seed, device) for seed in seeds]


def _schedule(config: NeuralConfig) -> Schedule:
    return Schedule(config.epochs, config.patience or 0, config.lr)


def _model(name: str, config: NeuralConfig) -> Architecture | OwnModel:
    if name in KINDS:
        return Architecture(name, config.layers, config.hidden, config.dropout)
    return load_own_model(name, config.models[name])
