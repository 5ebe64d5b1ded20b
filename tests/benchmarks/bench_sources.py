"""Loading a graph: tables beside pandas, and the cached demo."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from harness.data.sources.demo import read_demo
from harness.data.sources.files import read_files
from symbolic.graph.edges import clean_edges
from tests.benchmarks.measure import WORK, Row, best_time, run_process, show
from tests.shared import SHARED

DEBIAN = SHARED / "data" / "debian"
ROWS, COLUMNS = 1_000_000, 50
# Each runs in a process of its own, for its peak memory, and prints its CPU seconds.
LOAD_WIDE = f"""
import sys, time
from harness.data.sources.config import Columns, DataConfig
from harness.data.sources.files import read_files
graph = read_files(sys.argv[1], DataConfig(columns=Columns(features=[f"c{{n}}" for n in range({COLUMNS})])))
assert len(graph.feature_columns) == {COLUMNS}
print(time.process_time())
"""
LOAD_WIDE_WITH_PANDAS = """
import sys, time, pandas as pd
nodes, edges = (pd.read_csv(f"{sys.argv[1]}/{name}.csv") for name in ("nodes", "edges"))
ids = pd.Index(nodes.id)
ends = ids.get_indexer(edges.source), ids.get_indexer(edges.target)
print(time.process_time())
"""


def with_termvote():
    graph = read_files(DEBIAN)
    return graph.ids, graph.load_texts(), graph.labels, graph.edge_index


def with_pandas():
    """What a script would do, given the encoding and the dialect that `read_files` has to find."""
    nodes, edges = (pd.read_csv(DEBIAN / f"{n}.csv.gz", dtype=str, keep_default_na=False) for n in ("nodes", "edges"))
    ids = pd.Index(nodes.id)
    edge_index, _ = clean_edges(ids.get_indexer(edges.source), ids.get_indexer(edges.target), len(ids))
    return ids.tolist(), nodes.text.str.strip().tolist(), pd.factorize(nodes.label, sort=True)[0], edge_index


def mixed_column(random, place):
    """Counts, measurements with gaps, categories, booleans and dates, as in a table of accounts."""
    if place < 20:
        return random.lognormal(5, 2, ROWS).astype(int)
    if place < 40:
        return pa.array(random.normal(0, 100, ROWS).round(4), mask=random.random(ROWS) < 0.05)
    if place < 46:
        return pa.array([f"kind{kind}" for kind in range(200)]).take(random.integers(200, size=ROWS))
    if place < 48:
        return random.random(ROWS) < 0.3
    return np.datetime64("2015-01-01") + random.integers(3000, size=ROWS)


def wide_folder(name, make_column):
    """Return a folder with a million nodes and as many edges, writing it on first use."""
    folder = WORK / name
    if not (folder / "edges.csv").exists():
        folder.mkdir(parents=True, exist_ok=True)
        random = np.random.default_rng(0)
        nodes = {"id": np.arange(ROWS), "label": random.integers(5, size=ROWS)}
        nodes |= {f"c{place}": make_column(random, place) for place in range(COLUMNS)}
        edges = {end: random.integers(ROWS, size=ROWS) for end in ("source", "target")}
        for stem, columns in (("nodes", nodes), ("edges", edges)):
            pyarrow.csv.write_csv(pa.table(columns), folder / f"{stem}.csv")
    return folder


def wide_row(kind, make_column):
    folder = wide_folder(f"wide-{kind}", make_column)
    seconds, peak, cpu = run_process(sys.executable, "-c", LOAD_WIDE, folder)
    peer_seconds, peer_peak, peer_cpu = run_process(sys.executable, "-c", LOAD_WIDE_WITH_PANDAS, folder)
    work = f"load a million rows of {COLUMNS} {kind} columns from CSV ({float(cpu):.1f} s of CPU)"
    peer = f"pandas ({float(peer_cpu):.1f} s of CPU, {peer_peak:.2f} GB)"
    return Row(work, seconds, peak, peer, peer_seconds, "10 s, 2 GB", seconds < 10 and peak < 2)


def rows():
    ours, theirs = with_termvote(), with_pandas()
    assert ours[:2] == theirs[:2]
    assert all(map(np.array_equal, ours[2:], theirs[2:]))
    yield Row("load debian from CSV", best_time(with_termvote), peer="pandas", peer_seconds=best_time(with_pandas))
    yield wide_row("mixed", mixed_column)
    yield wide_row("17-digit", lambda random, _: random.random(ROWS))
    with tempfile.TemporaryDirectory() as cache:
        read_demo(Path(cache))
        yield Row("load the demo from the cache", best_time(lambda: read_demo(Path(cache)).load_texts()))


if __name__ == "__main__":
    show(rows())
