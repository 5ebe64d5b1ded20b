"""`data=cora` and the other standard graphs, read by PyG's loaders from wherever their raw files lie."""

import io
import logging
import tempfile
import warnings
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.data.graph import Graph
from harness.data.sources.graph_files.npz import read_npz
from harness.data.sources.standard.catalogue import STANDARD_GRAPHS, StandardGraph
from harness.data.sources.standard.files import fetch, find_copy
from symbolic.core.errors import InputError, first_line

_BINARY_LOADERS = ("Amazon", "Coauthor")  # these turn each word's count into 1

log = logging.getLogger(__name__)


def read_standard(name: str, path: Path | None, cache_dir: Path, fold: int = 0) -> Graph:
    standard = STANDARD_GRAPHS[name]
    files = fetch(name, cache_dir) if path is None else find_copy(name, path)
    if standard.is_in_pyg:
        from harness.data.sources.pyg.reading import graph_from_data

        graph = graph_from_data(_load_with_pyg(standard, files), name, fold)
        binary = ", which keeps only whether a word occurs" if standard.loader in _BINARY_LOADERS else ""
        origin = f"{name} is read from {files[0].parent} by PyG's {standard.loader}{binary}."
    else:
        graph = read_npz(files[0], fold)
        origin = f"{name} is Platonov et al.'s version without duplicate nodes, read from {files[0].parent}."

    if len(graph.ids) != standard.nodes:
        problem = f"{files[0]} gives {len(graph.ids):,} nodes, and the published {name} has {standard.nodes:,}"
        if files[0].name != standard.files[0]:
            raise InputError(f"{problem}. Set data.path to {standard.files[0]}; data=files reads other graphs")
        log.warning("%s, so scores can't be set beside published ones", problem)
    return replace(graph, name=name, account=[origin, *graph.account])


def _load_with_pyg(standard: StandardGraph, files: list[Path]) -> Any:
    from torch_geometric import datasets

    loaded = []

    class InPlace(getattr(datasets, standard.loader)):  # type: ignore[misc]
        """Reads the raw files where they are, and keeps the graph in memory, where PyG would save it beside them."""

        raw_dir = str(files[0].parent)
        raw_paths = tuple(map(str, files))

        def save(self, graphs: list[Any], path: str) -> None:
            loaded.extend(graphs)

        def load(self, path: str) -> None:
            pass

    arguments = {"is_undirected": True} if standard.loader == "WikiCS" else {"name": standard.name}
    # PyG prints its progress, and Planetoid's old pickles set off deprecation warnings.
    with (
        tempfile.TemporaryDirectory() as root,
        redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            InPlace(root, **arguments)
        except Exception as error:  # each format's library has errors of its own
            what = files[0] if len(files) == 1 else f"the files in {files[0].parent}"
            raise InputError(
                f"PyG's {standard.loader} cannot read {what} ({type(error).__name__}: {first_line(error)}); "
                "replace a damaged or mistaken copy"
            ) from None
    return loaded[0]
