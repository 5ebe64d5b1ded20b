"""Where the networks run."""

import re
from importlib import metadata

from symbolic.core.errors import InputError


def choose_device(setting: str) -> str:
    """Turn `auto` into `cuda` or `cpu`, and refuse a device that is not there."""
    match = re.fullmatch(r"auto|cpu|cuda(?::(\d+))?", setting)
    if not match:
        raise InputError(f"unknown device {setting!r}; choose one of: auto, cpu, cuda, cuda:N")
    if setting == "cpu":
        return setting
    gpus = _gpu_count()
    if setting == "auto":
        return "cuda" if gpus else "cpu"
    if int(match[1] or 0) >= gpus:
        found = f"only {gpus} GPU(s)" if gpus else "no GPU"
        raise InputError(f"device {setting!r} was asked for, but torch finds {found}; use device=cpu or auto")
    return setting


def _gpu_count() -> int:
    if metadata.version("torch").endswith("+cpu"):  # spares the seconds that importing torch takes
        return 0
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0
