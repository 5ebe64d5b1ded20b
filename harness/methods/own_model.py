"""A user's model, named in the config by Hydra's `_target_`."""

import inspect
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import get_object, instantiate

from neural.baselines.runner import OwnModel
from symbolic.core.errors import InputError


def load_own_model(name: str, spec: Any) -> OwnModel:
    if not isinstance(spec, dict) or not isinstance(spec.get("_target_"), str):
        raise InputError(f"neural.models.{name} needs a _target_, such as torch_geometric.nn.GAT")

    def build(**sizes: int) -> Any:
        from torch import nn

        try:
            parameters = inspect.signature(get_object(spec["_target_"])).parameters
            takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
            given = {key: size for key, size in sizes.items() if key not in spec and (takes_any or key in parameters)}
            model = instantiate(spec, **given, _convert_="all")
        except (ImportError, InstantiationException, TypeError, ValueError) as error:
            raise InputError(f"cannot build neural.models.{name}: {error.__cause__ or error}") from error
        if not isinstance(model, nn.Module) or not list(model.parameters()):
            raise InputError(f"neural.models.{name} must be a torch.nn.Module with weights to train")
        return model

    return build
