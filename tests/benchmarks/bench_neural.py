"""An epoch with its evaluation on ogbn-arxiv's real graph and split, with 128 random features, beside stock PyG.

Each side runs in a process of its own, so that its peak memory is its own. Stock PyG gets a CSR adjacency.
"""

import statistics
import sys
import time

import numpy as np

from neural.models.adjacency import undirected
from neural.settings import KINDS, Architecture
from symbolic.method import UNKNOWN, Labels
from tests.benchmarks.measure import Row, run_process, show
from tests.shared import SHARED

EPOCHS = 3  # timed, after one that warms up


def read_table(path):
    return np.loadtxt(SHARED / "data" / "ogbn_arxiv" / f"{path}.csv.gz", np.int64, delimiter=",")


def arxiv(nodes):
    """Return the features, links and labels of the first `nodes` papers."""
    y, edges = read_table("raw/node-label"), read_table("raw/edge").T
    sets = np.full((2, len(y)), UNKNOWN)
    for known, name in zip(sets, ("train", "valid"), strict=True):
        members = read_table(f"split/time/{name}")
        known[members] = y[members]
    x = np.random.default_rng(0).standard_normal((nodes, 128), np.float32)
    return x, undirected(edges[:, edges.max(axis=0) < nodes], nodes), Labels(*sets[:, :nodes], classes=40)


def epoch_seconds(side, kind, nodes):
    arguments = Architecture(kind), *arxiv(int(nodes)), 0.01, 0
    if side == "ours":
        from neural.training.cpu_learner import CpuLearner

        learner = CpuLearner(*arguments)
    else:
        from neural.training.torch_learner import TorchLearner

        learner = TorchLearner(*arguments, device="cpu")
    seconds = []
    for _ in range(1 + EPOCHS):
        start = time.perf_counter()
        learner.step()
        learner.validation_logits()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def compare(kind, nodes, has_target):
    measured = []
    for side in ("ours", "stock"):
        _, peak, output = run_process(sys.executable, "-m", "tests.benchmarks.bench_neural", side, kind, nodes)
        measured += [float(output), peak]
    seconds, peak, stock_seconds, stock_peak = measured
    row = Row(f"`{kind}` epoch with evaluation, {nodes:,} nodes", seconds, peak)
    row.peer, row.peer_seconds = f"stock PyG ({stock_peak:.2f} GB)", stock_seconds
    if has_target:
        row.target, row.met = "3× in no more memory (aim 5×)", stock_seconds >= 3 * seconds and peak <= stock_peak
    return row


def rows():
    for kind in KINDS:
        yield compare(kind, 169_343, has_target=kind != "mlp")
    yield compare("gcn", 3_000, has_target=False)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(epoch_seconds(*sys.argv[1:]))
    else:
        show(rows())
