"""Every method by name: the classes in `entries/`, a user's own models, and the twins that `augment=` adds."""

from __future__ import annotations

import importlib
import pkgutil
from typing import TYPE_CHECKING

from harness.methods import entries
from harness.methods.contract import Method
from symbolic.core.errors import InputError, require_choice

if TYPE_CHECKING:
    from harness.config import Config

_REGISTERED: dict[str, type[Method]] = {}


def register(entry: type[Method]) -> type[Method]:
    """Make a class available to `methods=`, under its `name`."""
    if _REGISTERED.get(entry.name, entry).__qualname__ != entry.__qualname__:  # a notebook may define one class again
        raise InputError(f"there is a method named {entry.name!r} already")
    _REGISTERED[entry.name] = entry
    return entry


def registered() -> dict[str, type[Method]]:
    """Return the entries, the voters first."""
    for module in pkgutil.iter_modules(entries.__path__, f"{entries.__name__}."):
        importlib.import_module(module.name)
    return dict(sorted(_REGISTERED.items(), key=lambda item: not item[1].is_voter))


def available_methods(config: Config) -> dict[str, Method]:
    from harness.methods.own_model import OwnModel

    built_in = {name: entry(config) for name, entry in registered().items()}
    if taken := config.neural.models.keys() & built_in.keys():
        raise InputError(f"neural.models: {min(taken)!r} is a built-in method; give your model another name")
    return built_in | {name: OwnModel(config, name) for name in config.neural.models}


def chosen_methods(config: Config) -> dict[str, Method]:
    """Return the methods in the order they run, each followed by its augmented twin if it has one."""
    from harness.methods.twins import Augmentation, Twin

    available, augmentation = available_methods(config), Augmentation(config.augment)
    methods = []
    for name in config.methods:
        require_choice("method", name, list(available))
        methods.append(available[name])
        if config.augment.kind != "none" and available[name].takes_augment:
            methods.append(Twin(available[name], augmentation))
    return {method.name: method for method in methods}
