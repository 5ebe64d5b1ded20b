"""The command itself: start-up, the demo, further jobs of a sweep, memory, and the report at ogbn-arxiv's size."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from harness.api import prepare
from harness.evaluation.results import Scoreboard
from symbolic.method import Prediction, answers_from
from symbolic.similarities.names import NAMES
from tests.benchmarks.measure import Row, arxiv_facts, run_process, show


def harness(folder, *arguments):
    return run_process(sys.executable, "-m", "harness", *arguments, cwd=folder)[:2]


def within(work, seconds, limit, peak=None):
    return Row(work, seconds, peak, target=f"under {limit} s", met=seconds < limit)


def demo_rows(folder):
    yield within("`--help`", min(harness(folder, "--help")[0] for _ in range(3)), 1.5)

    # Compile every kernel first, against another cache and another store.
    every_similarity = f"symbolic.sim={','.join(NAMES)}"
    harness(folder, "-m", every_similarity, "neural.epochs=2", "cache_dir=warm-up", "tracking.enabled=false")
    seconds, peak = harness(folder, "cache_dir=cache")
    yield within("the demo, with an empty cache and a new MLflow store", seconds, 30, peak)

    harness(folder, "-m", every_similarity, "cache_dir=cache", "hydra.sweep.dir=sweep")
    ends = [(folder / "sweep" / str(job) / "report.html").stat().st_mtime for job in range(len(NAMES))]
    yield within(
        "the slowest further job of a `symbolic.sim` sweep on the demo, with its report", max(np.diff(ends)), 3
    )


def memory_row(folder):
    seconds, peak = harness(folder, "data=facts", f"data.path={arxiv_facts()}", "methods=[voter]")
    work = "a voter-only command on the full-size workload, with MLflow and the report"
    return Row(work, seconds, peak, target="under 2 GB", met=peak < 2)


def report_row(folder):
    """Time the statistics and the page. The GCN's ten seeds of 500 epochs are synthetic, as only their size matters."""
    comparison = prepare(["data=facts", f"data.path={arxiv_facts()}", "neural.runs=10"])
    comparison.run("voter")
    comparison.run("diffusion_voter")
    random, truth = np.random.default_rng(0), comparison.graph.labels

    def seed():
        votes = random.random((len(truth), 40), np.float32)
        votes[np.arange(len(truth)), truth] += 0.7
        answers = answers_from(comparison.labels.as_scores(votes))
        curves = {name: random.random(500).tolist() for name in ("loss", "valid_accuracy")}
        return Prediction(*answers, comparison.labels.validate(answers), 1.0, curves=curves)

    comparison.predictions["gcn"] = [seed() for _ in range(10)]
    comparison.settings_read["gcn"] = ()
    comparison.fingerprint  # noqa: B018  # a run takes it before any method
    start = time.perf_counter()
    from harness.report.page import write_report

    results = Scoreboard(comparison).results() | {"failed": {}, "run": {"command": "", "versions": {}}}
    write_report(folder / "report.html", comparison, results)
    seconds, size = time.perf_counter() - start, (folder / "report.html").stat().st_size / 1e6
    work = f"the report of three methods on the full-size workload ({size:.2f} MB)"
    return Row(work, seconds, target="under 5 s and 3 MB", met=seconds < 5 and size < 3)


def rows():
    with tempfile.TemporaryDirectory() as name:
        yield from demo_rows(Path(name))
        yield memory_row(Path(name))
        yield report_row(Path(name))


if __name__ == "__main__":
    show(rows())
