"""From the `data` settings to a graph. Each source is imported only by the runs that use it."""

import time
from dataclasses import replace
from pathlib import Path

from harness.data.graph import Graph
from harness.data.sources.config import DataConfig
from harness.data.sources.standard.catalogue import STANDARD_GRAPHS
from symbolic.core.errors import InputError, require_choice
from symbolic.graph.edges import mirrored

SOURCES = ("demo", "files", "facts", "arxiv", "pyg", *STANDARD_GRAPHS)
_FOR_TABLES = ("columns", "encoding", "decimal", "day_first", "edge_files", "missing_labels", "similar_labels")


def load_graph(data: DataConfig, cache_dir: Path) -> Graph:
    require_choice("data.source", data.source, SOURCES)
    start = time.perf_counter()
    graph = _read(data, Path(data.path).expanduser() if data.path else None, cache_dir)
    graph = graph.with_edges(mirrored(graph.edges, len(graph.ids))) if data.undirected else graph
    return replace(graph, account=graph.account + _idle_settings(data), load_seconds=time.perf_counter() - start)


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
        from harness.data.sources.pyg.reading import read_pyg

        return read_pyg(data.dataset, path, cache_dir, data.fold, data.test_on_rest, data.labelled_type)
    if data.source in STANDARD_GRAPHS:
        from harness.data.sources.standard.reading import read_standard

        return read_standard(data.source, path, cache_dir, data.fold)
    if data.source == "facts":
        from harness.data.sources.facts import read_fact_graph

        return read_fact_graph(_required(path, "facts", "a .pro or .pro.gz file"))
    return _read_files(
        _required(path, "files", "a folder with nodes.* and edges.*, or a GraphML, GML or .npz file"), data
    )


def _read_files(path: Path, data: DataConfig) -> Graph:
    if _is_npz(data):
        from harness.data.sources.graph_files.npz import read_npz

        return read_npz(path, data.fold, data.test_on_rest)
    from harness.data.sources.files import read_files
    from harness.data.sources.graph_files.reading import GRAPH_FILE, read_graph_file

    is_graph_file = GRAPH_FILE.fullmatch(path.name) and not path.is_dir()
    return read_graph_file(path, data) if is_graph_file else read_files(path, data)


def _is_npz(data: DataConfig) -> bool:
    return data.source == "files" and str(data.path).lower().endswith(".npz")


def _idle_settings(data: DataConfig) -> list[str]:
    """Return a sentence on the settings that were given, but that this source has no use for."""
    is_tables = data.source == "files" and not _is_npz(data)
    has_masks = _is_npz(data) or data.source in ("pyg", *STANDARD_GRAPHS)
    is_read = dict.fromkeys(_FOR_TABLES, is_tables) | {
        "fold": is_tables or has_masks,
        "test_on_rest": has_masks,
        "labelled_type": data.source == "pyg",
    }
    defaults = DataConfig()
    idle = [f"data.{key}" for key, read in is_read.items() if not read and getattr(data, key) != getattr(defaults, key)]
    return [f"These settings have no effect on this data: {', '.join(idle)}."] if idle else []


def _required(path: Path | None, source: str, what: str) -> Path:
    if path is None:
        raise InputError(f"data={source} needs data.path: {what}")
    return path
