"""What the benchmarks share. Each `bench_*.py` has a `rows()` that yields `Row`s, and runs alone with `python -m`."""

import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.shared import REPOSITORY, SHARED

WORK = Path(tempfile.gettempdir()) / "termvote-benchmarks"


@dataclass
class Row:
    work: str
    seconds: float
    peak_gb: float | None = None
    peer: str = ""
    peer_seconds: float | None = None
    target: str = ""
    met: bool | None = None

    def __str__(self):
        peak = "" if self.peak_gb is None else f"{self.peak_gb:.2f}"
        peer = f"{self.peer}: {float(f'{self.peer_seconds:.3g}'):,g} s" if self.peer_seconds else ""
        ratio = f"{self.peer_seconds / self.seconds:,.1f}×" if self.peer_seconds else ""
        verdict = self.target + (" **missed**" if self.met is not None and not self.met else "")
        return f"| {self.work} | {self.seconds:.3g} | {peak} | {peer} | {ratio} | {verdict} |"


def show(rows):
    """Print a Markdown table, and return whether every target was met."""
    print("| work | seconds | peak GB | peer | speed-up | target |\n|---|--:|--:|---|--:|---|")
    met = True
    for row in rows:
        print(row, flush=True)
        met &= row.met is None or bool(row.met)
    return met


def best_time(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


# A child's peak memory starts from its parent's, so a small process of its own stands between them.
_STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
print(f"\\n{time.perf_counter() - start} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}", end="")
sys.exit(status)
"""


def run_process(*command, cwd=REPOSITORY, env=None):
    """Return a command's wall seconds, its peak memory in GB, and its output."""
    timed = [sys.executable, "-c", _STOPWATCH, *map(str, command)]
    output, _, figures = subprocess.check_output(timed, cwd=cwd, env=env, text=True).rpartition("\n")
    seconds, kibibytes = map(float, figures.split())
    return seconds, kibibytes * 1024 / 1e9, output


def arxiv_facts(text=True):
    """Return the full-size workload, or the real ogbn-arxiv graph without text, writing it on first use."""
    path = WORK / ("workload.pro" if text else "arxiv-no-text.pro")
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        partial = path.with_suffix(".partial")
        run_process(sys.executable, SHARED / "tools" / "arxiv_facts.py", partial, *([] if text else ["--no-text"]))
        partial.replace(path)
    return path
