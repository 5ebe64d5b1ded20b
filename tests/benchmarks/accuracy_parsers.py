"""What a dependency parser buys over phrases: `python -m tests.benchmarks.accuracy_parsers [GRAPH…]`."""

import sys

from harness.evaluation.bootstrap import pooled_difference
from tests.benchmarks.published import accuracies, published
from tests.shared import GRAPHS

VOTERS = {
    "voter, `node_jaccard`": ("voter",),
    "voter, `shared_path`": ("voter", "symbolic.sim=shared_path"),
    "diffusion voter": ("diffusion_voter",),
}


def row(graph, title, method, *overrides):
    phrases, spacy = (published(graph, [method], f"parser={name}", *overrides) for name in ("phrases", "spacy"))
    gain = pooled_difference([(a.correct(method), b.correct(method)) for a, b in zip(spacy, phrases, strict=True)])
    means = " | ".join(f"{100 * accuracies(runs, method).mean():.1f}" for runs in (phrases, spacy))
    return f"| {graph} | {title} | {means} | {100 * gain.mean:+.1f} ({100 * gain.low:+.1f} to {100 * gain.high:+.1f}) |"


if __name__ == "__main__":
    print("| graph | method | `phrases` | `spacy` | gain (95% interval) |\n|---|---|--:|--:|--:|")
    for graph in sys.argv[1:] or GRAPHS:
        for title, settings in VOTERS.items():
            print(row(graph, title, *settings), flush=True)
