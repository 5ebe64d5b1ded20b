"""Loading and the paper's voter at ten times ogbn-arxiv's size, and on awkward shapes of `debian`."""

import json
import sys

import numpy as np

from symbolic import Term, Voter, read_facts, similarity
from symbolic.terms import MAX_TERM_SYMBOLS
from tests.benchmarks.bench_diffusion import debian
from tests.benchmarks.bench_voter import label_test_nodes
from tests.benchmarks.measure import WORK, Row, arxiv_facts, best_time, run_process, show

SIMILARITIES = ("node_jaccard", "termlet", "shared_path")
SHAPES = {
    "a hub": {"hub": True},
    "five huge terms, one that hub": {"hub": True, "huge": 5},
    "1,000 labels": {"labels": 1000},
}


def tenfold_facts():
    """Ten copies of the workload, whose links lead from each copy to the next."""
    path = WORK / "tenfold.pro"
    if not path.exists():
        lines = arxiv_facts().read_text(encoding="utf-8").splitlines()
        facts = [(line[line.index(",") : line.rindex("[")], json.loads(line[line.rindex("[") : -2])) for line in lines]
        with path.with_suffix(".partial").open("w", encoding="utf-8") as file:
            for copy in range(10):
                here, there = copy * len(facts), (copy + 1) % 10 * len(facts)
                for node, (middle, cited) in enumerate(facts):
                    file.write(f"at({here + node}{middle}{[there + target for target in cited]}).\n")
        path.with_suffix(".partial").replace(path)
    return path


def time_stages(path):
    times = {"`read_facts`": best_time(lambda: read_facts(path), 2)}
    facts = read_facts(path)
    for sim in SIMILARITIES:
        times[f"`Voter`, `{sim}`"] = best_time(lambda sim=sim: label_test_nodes(facts, sim=sim), 2)
    return times


def vote(terms, edges, y):
    return best_time(lambda: [Voter(sim).fit(terms, edges, y).predict(np.asarray(y) < 0) for sim in SIMILARITIES], 2)


def rows():
    (_, _, small), (_, peak, large) = (
        run_process(sys.executable, "-m", __spec__.name, path) for path in (arxiv_facts(), tenfold_facts())
    )
    for (stage, once), tenfold in zip(json.loads(small).items(), json.loads(large).values(), strict=True):
        met = tenfold < 13 * once and peak < 16
        yield Row(
            f"{stage}, ten times the size: {tenfold / once:.1f}× the time", tenfold, peak, target="13×, 16 GB", met=met
        )

    plain = vote(*debian())
    yield Row("`Voter` with those three similarities, `debian`", plain)
    for name, shape in SHAPES.items():
        seconds, growth = vote(*debian(**shape)), max(3, shape.get("labels", 0) / 58)  # each label brings its peers
        yield Row(f"the same with {name}", seconds, target=f"{growth:.0f}× that", met=seconds < growth * plain)

    worst = Term.of("f", *["a"] * (MAX_TERM_SYMBOLS - 1))
    yield Row(
        "`similarity`, `shared_path`, two terms of 50,000 equal atoms",
        best_time(lambda: similarity(worst, worst, "shared_path"), 1),
    )


if __name__ == "__main__":
    print(json.dumps(time_stages(sys.argv[1]))) if sys.argv[1:] else show(rows())
