"""From the `data` settings to a graph. Each source is imported only by the runs that use it."""

import logging
import time
from dataclasses import replace
from pathlib import Path

from harness.data.graph import Graph
from harness.data.sources.config import DataConfig
from symbolic.core.errors import InputError, require_choice
from symbolic.graph.edges import mirrored

SOURCES = ("demo", "files", "facts", "arxiv", "pyg")
_DROPPED = {"repeated": "repeated", "self_loops": "self-loops", "unknown": "with an unknown id"}

log = logging.getLogger(__name__)


def load_graph(data: DataConfig, cache_dir: Path) -> Graph:
    require_choice("data.source", data.source, SOURCES)
    start = time.perf_counter()
    graph = _read(data, Path(data.path).expanduser() if data.path else None, cache_dir)
    dropped = [f"{count:,} {_DROPPED.get(reason, reason)}" for reason, count in graph.dropped.items() if count]
    if dropped:
        log.warning("Dropped edges: %s", ", ".join(dropped))
    graph = graph.with_edges(mirrored(graph.edges, len(graph.ids))) if data.undirected else graph
    return replace(graph, load_seconds=time.perf_counter() - start)


def _read(data: DataConfig, path: Path | None, cache_dir: Path) -> Graph:
    if data.source == "demo":
        from harness.data.sources.demo import read_demo

        if path:
            raise InputError("data.path is set, but the demo reads no file; add data=files or data=facts")
        return read_demo(cache_dir)
    if data.source == "arxiv":
        from harness.data.sources.arxiv import read_arxiv

        return read_arxiv(path or cache_dir / "arxiv", data.graph_url, data.text_url)
    if data.source == "pyg":
        from harness.data.sources.pyg import read_pyg

        return read_pyg(data.dataset, path, cache_dir, data.fold)
    if data.source == "facts":
        from harness.data.sources.facts import read_fact_graph

        return read_fact_graph(_required(path, "facts", "a .pro or .pro.gz file"))
    from harness.data.sources.files import read_files
    from harness.data.sources.graph_files.reading import GRAPH_FILE, read_graph_file

    if path and GRAPH_FILE.fullmatch(path.name) and not path.is_dir():
        return read_graph_file(path, data)
    folder = _required(path, "files", "a folder with nodes.* and edges.*")
    return read_files(folder, data)


def _required(path: Path | None, source: str, what: str) -> Path:
    if path is None:
        raise InputError(f"data={source} needs data.path: {what}")
    return path
