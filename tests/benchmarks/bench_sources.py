"""Loading a graph: tables beside pandas, and the cached demo."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from harness.data.sources.demo import read_demo
from harness.data.sources.files import read_files
from symbolic.graph.edges import clean_edges
from tests.benchmarks.measure import Row, best_time, show
from tests.shared import SHARED

DEBIAN = SHARED / "data" / "debian"


def with_termvote():
    graph = read_files(DEBIAN)
    return graph.ids, graph.load_texts(), graph.labels, graph.edge_index


def with_pandas():
    """What a script would do, given the encoding and the dialect that `read_files` has to find."""
    nodes, edges = (pd.read_csv(DEBIAN / f"{n}.csv.gz", dtype=str, keep_default_na=False) for n in ("nodes", "edges"))
    ids = pd.Index(nodes.id)
    edge_index, _ = clean_edges(ids.get_indexer(edges.source), ids.get_indexer(edges.target), len(ids))
    return ids.tolist(), nodes.text.str.strip().tolist(), pd.factorize(nodes.label, sort=True)[0], edge_index


def rows():
    ours, theirs = with_termvote(), with_pandas()
    assert ours[:2] == theirs[:2]
    assert all(map(np.array_equal, ours[2:], theirs[2:]))
    yield Row("load debian from CSV", best_time(with_termvote), peer="pandas", peer_seconds=best_time(with_pandas))
    with tempfile.TemporaryDirectory() as cache:
        read_demo(Path(cache))
        yield Row("load the demo from the cache", best_time(lambda: read_demo(Path(cache)).load_texts()))


if __name__ == "__main__":
    show(rows())
