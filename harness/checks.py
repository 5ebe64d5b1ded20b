"""The refusals that need only the settings, and so come before any work."""

from dataclasses import asdict

from harness.config import Config
from harness.methods.registry import available_methods, chosen_methods
from harness.methods.twins import AUGMENTED
from symbolic.core.errors import InputError, require_at_least, require_choice
from symbolic.metrics import METRICS
from symbolic.similarities.names import CONTENT_NAMES


def check(config: Config) -> None:
    require_choice("known_labels", config.known_labels, ("train", "train_valid"))
    require_choice("metric", config.metric, list(METRICS))
    require_choice("summary", config.summary, ("table", "paper", "diversity"))
    _check_symbolic(config)
    require_choice("augment", config.augment.kind, ("none", "similarity", "label_free", "peers", "random", "knn"))
    require_choice("augment.sim", config.augment.sim, CONTENT_NAMES)
    if config.augment.k is not None:
        require_at_least(1, **{"augment.k": config.augment.k})
    _check_names(config)
    _check_methods(config)


def _check_symbolic(config: Config) -> None:
    from symbolic import Voter

    try:
        Voter(**asdict(config.symbolic))
    except InputError as error:
        raise InputError(f"symbolic: {error}") from None


def _check_names(config: Config) -> None:
    for name in config.neural.models:
        if name in ("id", "split", "label") or name.endswith((AUGMENTED, "_confidence")):
            raise InputError(f"neural.models: the name {name!r} would clash with a column of predictions.csv")
    for name in config.methods:
        if config.methods.count(name) > 1:
            raise InputError(f"methods names {name} twice")
    if not config.methods and not config.export:
        raise InputError("methods is empty, so there is nothing to run")


def _check_methods(config: Config) -> None:
    available, chosen = available_methods(config), chosen_methods(config)
    explainers = [name for name, method in available.items() if method.explanation_layout]
    if config.explain and not chosen.keys() & explainers:
        raise InputError(f"explain needs {' or '.join(explainers)} among the methods")
    augmentable = [name for name, method in available.items() if method.takes_augment]
    if config.augment.kind != "none" and not chosen.keys() & augmentable:
        raise InputError(f"augment needs a GNN among the methods: {', '.join(augmentable)}")
    if any(method.has_seeds for method in chosen.values()):
        require_at_least(1, runs=config.neural.runs)
        require_at_least(0, seed=config.neural.seed)
    for method in chosen.values():
        method.check()
