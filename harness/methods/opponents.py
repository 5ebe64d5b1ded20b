"""The `neural` settings, and the methods that they drive."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from harness.methods.inputs import Inputs
from harness.methods.own_model import load_own_model
from neural.baselines.runner import Baselines, Content, OwnModel, lsa_features
from neural.device import choose_device
from neural.settings import KINDS, Architecture, Schedule
from symbolic.core.errors import InputError, require_at_least
from symbolic.method import Labels, Prediction

_BUILT_IN = (*KINDS, "linear", "label_prop", "correct_smooth")
_LEAST_DEVIATION = 0.1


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


def load_features(inputs: Inputs, config: NeuralConfig) -> np.ndarray:
    """Return the networks' input."""
    if config.features == "auto" and inputs.own_features is not None:
        return _own_features(inputs)
    if config.features in ("auto", "lsa"):
        return lsa_features(_spaced_texts(inputs) or inputs.terms, inputs.cache_dir)
    if not (texts := _texts(inputs)):
        raise InputError(f"neural.features={config.features} embeds text, and this data has none; use auto or lsa")
    from neural.features.embeddings import embed
    from neural.features.scaling import centred

    return centred(embed(texts, config.features, inputs.cache_dir, config.device))


def run(name: str, inputs: Inputs, labels: Labels, config: NeuralConfig) -> list[Prediction]:
    """Return a prediction for each seed, or just one from a method that draws nothing at random."""
    baselines = Baselines(inputs.edge_index, labels, inputs.cache_dir)
    if name == "label_prop":
        return [baselines.label_prop()]
    if name in ("linear", "correct_smooth"):
        method = baselines.linear if name == "linear" else baselines.correct_smooth
        prediction = method(_linear_content(inputs))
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


def _texts(inputs: Inputs) -> list[str] | None:
    """A column of empty texts is no text: the terms may still come from elsewhere."""
    return inputs.texts if any(inputs.texts or ()) else None


def _spaced_texts(inputs: Inputs) -> list[str] | None:
    """TF-IDF splits words at spaces, so in a script that has none it must read the parser's words instead."""
    from symbolic.text.phrases import is_unspaced

    texts = _texts(inputs)
    return (
        None
        if texts is None or is_unspaced(" ".join(text[:200] for text in texts[:: 1 + len(texts) // 500]))
        else texts
    )


def _own_features(inputs: Inputs) -> np.ndarray:
    x = np.ascontiguousarray(inputs.own_features, np.float32)
    if not (finite := np.isfinite(x).all(axis=1)).all():
        raise InputError(f"the data's features hold NaN or infinity, first in row {finite.argmin()}")
    # Batch norm would hide smaller values for so many epochs that early stopping ends the run.
    deviation = float(x.std(dtype=np.float64))
    return x / np.float32(deviation) if 0 < deviation < _LEAST_DEVIATION else x


def _linear_content(inputs: Inputs) -> Content:
    from symbolic.bag_of_words import is_bag_of_words

    if _texts(inputs):
        return _spaced_texts(inputs) or inputs.terms
    if inputs.own_features is None or is_bag_of_words(inputs.own_features):
        return inputs.terms
    return _own_features(inputs)
