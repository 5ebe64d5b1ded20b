"""From the `data` settings to a graph. Each source is imported only by the runs that use it."""

from pathlib import Path

from harness.graph import Graph
from harness.sources.config import DataConfig


def load_graph(data: DataConfig, cache_dir: Path) -> Graph:
    from harness.sources.files import read_files

    return read_files(data.path)
