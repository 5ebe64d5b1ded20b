"""The tables of docs/diffusion-voter.md: `python -m tests.benchmarks.accuracy_diffusion [TABLE…]`."""

import sys

import numpy as np

from harness.api import compare
from harness.evaluation.bootstrap import pooled_difference
from tests.benchmarks.accuracy_neural import OPPONENTS
from tests.benchmarks.measure import arxiv_facts
from tests.benchmarks.published import MINILM, accuracies, published
from tests.shared import GRAPHS

OURS = "diffusion_voter"


def calibration_error(confidence, right, bins=15):
    """Return the gap between confidence and accuracy, averaged over bins of equal width by their size."""
    places = np.minimum(confidence * bins, bins - 1).astype(int)
    return np.abs(np.bincount(places, confidence - right)).sum() / len(right)


def mean_calibration_error(comparisons):
    return np.mean(
        [calibration_error(c.predictions[OURS][0].confidence[c.test], c.correct(OURS)[0]) for c in comparisons]
    )


def margin(pairs):
    gain = pooled_difference(pairs)
    return f"{100 * gain.mean:+.1f} ({100 * gain.low:+.1f} to {100 * gain.high:+.1f})"


def show_table(graphs, rivals, *overrides):
    """`rivals` maps each column's title to the methods whose best it shows, and their own overrides."""
    columns = "".join(f" {title} | margin |" for title in rivals)
    print(f"| graph | diffusion voter |{columns} calibration error |\n|---|{'--:|' * (2 + 2 * len(rivals))}")
    pooled, means = {title: [] for title in rivals}, []
    for graph in graphs:
        ours = published(graph, [OURS], *overrides)
        means.append([100 * accuracies(ours, OURS).mean()])
        cells = [f"{means[-1][0]:.1f}"]
        for title, (names, *settings) in rivals.items():
            theirs = published(graph, names, *overrides, *settings)
            score, best = max((100 * accuracies(theirs, name).mean(), name) for name in names)
            pairs = [(a.correct(OURS), b.correct(best)) for a, b in zip(ours, theirs, strict=True)]
            pooled[title].append(pairs)
            means[-1].append(score)
            cells += [f"{score:.1f}" + f" `{best}`" * (len(names) > 1), margin(pairs)]
        print(f"| {graph} | {' | '.join(cells)} | {mean_calibration_error(ours):.3f} |", flush=True)
    if len(graphs) > 1:
        ours, *theirs = np.mean(means, axis=0)
        cells = [f"{score:.1f} | {mean_margin(pooled[title])}" for title, score in zip(rivals, theirs, strict=True)]
        print(f"| **mean** | {ours:.1f} | {' | '.join(cells)} | |")


def mean_margin(graphs):
    """Give each graph the same weight, however many splits it has. Their independent errors add in squares."""
    gains = [pooled_difference(pairs) for pairs in graphs]
    mean = 100 * np.mean([gain.mean for gain in gains])
    error = 100 * np.linalg.norm([(gain.high - gain.low) / 2 for gain in gains]) / len(gains)
    return f"**{mean:+.2f}** ({mean - error:+.1f} to {mean + error:+.1f})"


def arxiv():
    print("| `known_labels` | validation | test | calibration error |\n|---|--:|--:|--:|")
    for known in ("train", "train_valid"):
        run = compare(
            ["data=facts", f"data.path={arxiv_facts(text=False)}", f"methods=[{OURS}]", f"known_labels={known}"]
        )
        scores = f"{100 * run.valid_score(OURS):.2f} | {100 * run.test_accuracy(OURS):.2f}"
        print(f"| `{known}` | {scores} | {mean_calibration_error([run]):.3f} |", flush=True)


GCN = {"`gcn`": (["gcn"],)}
TABLES = {
    "main": lambda: show_table(GRAPHS, {"best opponent": (OPPONENTS,), **GCN}),
    "minilm": lambda: show_table(GRAPHS, {"`gcn` on MiniLM": (["gcn"], MINILM)}),
    "few": lambda: show_table(GRAPHS, GCN, "split.per_label=20"),
    "year": lambda: show_table(["ieee-vis"], GCN, "split.by=year"),
    "arxiv": arxiv,
}

if __name__ == "__main__":
    for table in sys.argv[1:] or TABLES:
        TABLES[table]()
        print()
