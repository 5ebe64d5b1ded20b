"""The diffusion voter on the full-size workload, at ten times that size, and on awkward shapes of `debian`.

Each case runs in a process of its own, so that the peak memory is its own, input included.
"""

import sys
import time

import numpy as np

from symbolic import DiffusionVoter, Term, TermStore, read_facts
from tests.benchmarks.measure import Row, arxiv_facts, run_process, show
from tests.benchmarks.published import splits


def workload(copies=1):
    """Each link of a copy leads to its target in a random copy, so the copies are one graph."""
    facts = read_facts(arxiv_facts())
    nodes, edges = len(facts.terms), facts.edge_index
    sides = [
        np.repeat(np.arange(copies), edges.shape[1]),
        np.random.default_rng(0).integers(copies, size=copies * edges.shape[1]),
    ]
    terms = TermStore.concatenate([facts.terms] * copies)
    return (
        terms,
        np.tile(edges, copies) + nodes * np.array(sides),
        np.tile(np.where(facts.splits == 0, facts.labels, -1), copies),
    )


def debian(hub=False, labels=None, huge=0):
    [comparison] = splits("debian")
    terms, edges, y = comparison.inputs.terms, comparison.inputs.edge_index, comparison.labels.train
    if hub:
        spokes = np.array([np.zeros(len(y), int), np.arange(len(y))])
        edges = np.hstack([edges, spokes, spokes[::-1]])
    if labels:
        y = np.where(y < 0, -1, np.random.default_rng(0).integers(labels, size=len(y)))
    if huge:
        terms = TermStore.concatenate([TermStore.of([Term.of("huge", *terms.symbols[:50_000])] * huge), terms[huge:]])
    return terms, edges, y


CASES = {
    "full-size workload": workload,
    "ten times that size": lambda: workload(10),
    "`debian`": debian,
    "`debian` with a hub linked to every node": lambda: debian(hub=True),
    "`debian` with five terms of 50,000 symbols, one of them that hub": lambda: debian(hub=True, huge=5),
    "`debian` with 1,000 random labels": lambda: debian(labels=1000),
}


def time_case(name):
    terms, edges, y = CASES[name]()
    DiffusionVoter().fit(terms[:100], [[0], [1]], np.arange(100) % 3 - 1)  # loads the kernels
    start = time.perf_counter()
    DiffusionVoter().fit(terms, edges, y).predict(y < 0)
    return time.perf_counter() - start


def measured(name):
    _, peak, output = run_process(sys.executable, "-m", __spec__.name, name)
    return Row(f"`DiffusionVoter`, {name}", float(output), peak)


def rows():
    cases = map(measured, CASES)
    full = next(cases)
    full.target, full.met = "45 s, 4 GB", full.seconds < 45 and full.peak_gb < 4
    yield full
    large = next(cases)
    large.target, large.met = "13× the time, 16 GB", large.seconds < 13 * full.seconds and large.peak_gb < 16
    yield large
    yield (plain := next(cases))
    for growth, row in zip((2, 2, 1000 / 58), cases, strict=True):  # no cliff: at worst in step with the labels
        row.target, row.met = f"{growth:.0f}× `debian`'s time", row.seconds < growth * plain.seconds
        yield row


if __name__ == "__main__":
    print(time_case(sys.argv[1])) if sys.argv[1:] else show(rows())
