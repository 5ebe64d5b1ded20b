"""The comparison in this process, without MLflow, a report or any output file."""

from collections.abc import Sequence

from hydra import compose, initialize_config_module

from harness.cli.composed import checked
from harness.cli.overrides import keep_text
from harness.comparison import Comparison
from harness.config import Config
from harness.data.sources.load import load_graph


def configure(overrides: Sequence[str] = ()) -> Config:
    """Return the settings that these command-line overrides give."""
    with initialize_config_module("harness.conf", version_base="1.3"):
        return checked(compose("config", [keep_text(override) for override in overrides]))


def prepare(overrides: Sequence[str] = ()) -> Comparison:
    """Load and split the graph, and run nothing yet."""
    config = configure(overrides)
    return Comparison(load_graph(config.data, config.cache), config)


def compare(overrides: Sequence[str] = ()) -> Comparison:
    comparison = prepare(overrides)
    comparison.run_all()
    return comparison
