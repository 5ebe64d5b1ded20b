"""From the config that Hydra composes to checked settings."""

from dataclasses import asdict
from typing import Any, cast

from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, OmegaConf

from harness.checks import check
from harness.config import Config, flatten
from harness.methods.registry import registered
from symbolic.core.errors import InputError


def checked(composed: DictConfig) -> Config:
    """Turn Hydra's config into plain dataclasses, refusing the values that its types let through."""
    config = cast(Config, OmegaConf.to_object(composed))
    given = flatten(cast(dict[str, Any], OmegaConf.to_container(composed)))
    if unknown := given.keys() - flatten(asdict(config)).keys():  # Hydra lets `+key=value` add anything
        raise InputError(f"there is no setting {min(unknown)!r}; --help lists them")
    check(config)
    return config


def _methods_for_help() -> str:
    return "\n".join(f"  {name:<16} {entry.summary}" for name, entry in registered().items())


ConfigStore.instance().store(name="schema", node=Config)
OmegaConf.register_new_resolver("termvote_methods", _methods_for_help)
