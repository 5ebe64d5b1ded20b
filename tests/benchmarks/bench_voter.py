"""Loading facts beside SWI-Prolog, and the paper's voter beside the original program, on the full-size workload."""

import time

import numpy as np

from symbolic import Voter, read_facts, similarity
from tests.benchmarks.measure import Row, arxiv_facts, best_time, run_process, show
from tests.shared import SHARED

# The original's recorded seconds. They are scaled by how long SWI-Prolog takes to consult the file today.
CONSULTING = 27
ORIGINAL = {"node_jaccard": 73, "edge_jaccard": 870, "termlet": 1350, "shared_path": 1500, "forest_path": 1670}


def label_test_nodes(facts, **settings):
    """Return the labels under the paper's protocol, starting from loaded terms."""
    is_test = facts.splits == 2
    known = np.where(is_test, -1, facts.labels)
    return Voter(**settings).fit(facts.terms, facts.edge_index, known, valid=facts.splits == 1).predict(is_test)


def rows():
    path, cora = arxiv_facts(), read_facts(SHARED / "reference" / "cora.pro.gz")
    prolog = run_process("swipl", "-q", "-g", "halt", path)[0]
    seconds = best_time(lambda: read_facts(path))
    yield Row("`read_facts`, 229 MB", seconds, None, "SWI-Prolog", prolog, "10×, aim 20×", prolog > 10 * seconds)

    facts = read_facts(path)
    for sim, recorded in ORIGINAL.items():
        label_test_nodes(cora, sim=sim)
        seconds = best_time(lambda sim=sim: label_test_nodes(facts, sim=sim))
        original, (least, aim) = recorded * prolog / CONSULTING, (200, 400) if sim == "node_jaccard" else (500, 2000)
        target = f"{least}×, aim {aim:,}×"
        yield Row(f"`Voter`, `{sim}`", seconds, None, "the original", original, target, original > least * seconds)
    yield Row("`Voter`, `tfidf`", best_time(lambda: label_test_nodes(facts, sim="tfidf"), 2))

    for sim in ("node_jaccard", "edge_jaccard", "termlet"):
        seconds = best_time(lambda sim=sim: label_test_nodes(facts, sim=sim, neighbors="none", peers_per_label=200), 1)
        yield Row(f"`Voter`, `{sim}`, no neighbours, 200 peers of each label", seconds)
    seconds = best_time(lambda: label_test_nodes(cora, sim="shared_path", neighbors="none", peers_per_label=200), 1)
    yield Row("`Voter`, `shared_path`, no neighbours, 200 peers of each label, on Cora", seconds)

    terms = list(cora.terms[:1001])
    for sim in ORIGINAL:
        start = time.perf_counter()
        for index in range(1000):
            similarity(terms[index], terms[index + 1], sim)
        yield Row(f"1,000 calls of `similarity` on abstracts, `{sim}`", time.perf_counter() - start)


if __name__ == "__main__":
    show(rows())
