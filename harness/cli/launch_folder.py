"""Under `hydra.job.chdir=true`, relative paths still mean what they meant where the command was typed."""

import sys
from pathlib import Path

from harness.config import Config

_BUILT_IN_FEATURES = ("auto", "lsa")


def anchor_paths(config: Config, launch_folder: Path) -> None:
    """Make the settings' paths and Python's import path absolute, if the job runs in another folder."""
    if Path.cwd() == launch_folder:
        return

    def anchored(path: str | None) -> str | None:
        return path and str(launch_folder / Path(path).expanduser())

    def folder_or_name(model: str) -> str:
        return str(launch_folder / model) if (launch_folder / model).is_dir() else model

    config.data.path = anchored(config.data.path)
    config.parser.path = anchored(config.parser.path)
    config.cache_dir = anchored(config.cache_dir)
    config.export = anchored(config.export)
    if isinstance(config.data.dataset.get("root"), str):
        config.data.dataset["root"] = anchored(config.data.dataset["root"])
    if config.parser.model:
        config.parser.model = folder_or_name(config.parser.model)
    if config.neural.features not in _BUILT_IN_FEATURES:
        config.neural.features = folder_or_name(config.neural.features)
    # An empty entry stands for the working folder, where a user's model or dataset may be defined.
    sys.path[:] = [entry or str(launch_folder) for entry in sys.path]
