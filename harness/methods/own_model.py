"""A user's model, named in the config by Hydra's `_target_`."""

import inspect
from typing import Any

from harness.config import Config
from harness.methods.entries.networks import TRAINING_SETTINGS, GraphNetwork
from neural.baselines.runner import ModelFactory
from symbolic.core.errors import InputError


class OwnModel(GraphNetwork):
    def __init__(self, config: Config, name: str) -> None:
        super().__init__(config)
        self.name, self._key, self._spec = name, f"neural.models.{name}", config.neural.models[name]
        self.settings = (*TRAINING_SETTINGS, self._key)

    def model(self) -> ModelFactory:
        if not isinstance(self._spec, dict) or not isinstance(self._spec.get("_target_"), str):
            raise InputError(f"{self._key} needs a _target_, such as torch_geometric.nn.GAT")
        return self._build

    def _build(self, **sizes: int) -> Any:
        from hydra.errors import InstantiationException
        from hydra.utils import get_object, instantiate
        from torch import nn

        spec = self._spec
        try:
            parameters = inspect.signature(get_object(spec["_target_"])).parameters
            takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
            given = {key: size for key, size in sizes.items() if key not in spec and (takes_any or key in parameters)}
            model = instantiate(spec, **given, _convert_="all")
        except (ImportError, InstantiationException, TypeError, ValueError) as error:
            raise InputError(f"cannot build {self._key}: {error.__cause__ or error}") from error
        if not isinstance(model, nn.Module) or not list(model.parameters()):
            raise InputError(f"{self._key} must be a torch.nn.Module with weights to train")
        return model
