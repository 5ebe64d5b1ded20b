"""The tables of docs/transform.md: `python -m tests.benchmarks.accuracy_transform [GRAPH ...]`."""

import sys
from collections import defaultdict

import numpy as np

from harness.evaluation.bootstrap import pooled_difference
from harness.methods.twins import AUGMENTED
from symbolic.method import UNKNOWN
from tests.benchmarks.published import accuracies, published
from tests.shared import GRAPHS

COLUMNS = {"similarity": ["gcn", "sage"], "label_free": ["gcn"], "random": ["gcn"], "knn": ["gcn"]}


def gain(comparisons, name):
    found = pooled_difference([(each.correct(name + AUGMENTED), each.correct(name)) for each in comparisons])
    return 100 * found.mean, f"{100 * found.mean:+.1f} ({100 * found.low:+.1f} to {100 * found.high:+.1f})"


def edges_cell(comparisons, edge_lists):
    """Return the linked pairs of a mean split, and the share of the labelled ones that join equal labels."""
    pairs = [np.unique(np.sort(edges, axis=0), axis=1) for edges in edge_lists]
    ends = np.hstack([each.graph.labels[found] for each, found in zip(comparisons, pairs, strict=True)])
    first, second = ends[:, ends.min(axis=0) != UNKNOWN]
    share = f" ({np.mean(first == second):.0%})" if len(first) else ""
    return f"{ends.shape[1] / len(pairs):,.0f}{share}"


def measure(graph, kind, means):
    """Return this form's cells in the table of gains, and its cell in the table of edges."""
    comparisons = published(graph, COLUMNS[kind], f"augment={kind}")
    gains, edges = [], []
    if kind == "similarity":
        edges.append(edges_cell(comparisons, [each.graph.edge_index for each in comparisons]))
        gains.append(", ".join(f"{100 * accuracies(comparisons, name).mean():.1f}" for name in COLUMNS[kind]))
    edges.append(edges_cell(comparisons, [each.augmentation.edges for each in comparisons]))
    for name in COLUMNS[kind]:
        mean, cell = gain(comparisons, name)
        means[kind, name].append(mean)
        gains.append(cell)
    print(graph, kind, *gains, *edges, sep=" | ", file=sys.stderr, flush=True)
    return gains, edges


def show(headings, rows):
    print(f"| graph | {' | '.join(headings)} |\n|---|{'--:|' * len(headings)}")
    print(*(f"| {graph} | {' | '.join(cells)} |" for graph, cells in rows.items()), sep="\n", end="\n\n")


def main(graphs):
    gains, edges, means = defaultdict(list), defaultdict(list), defaultdict(list)
    for kind in COLUMNS:
        for graph in graphs:
            for table, cells in zip((gains, edges), measure(graph, kind, means), strict=True):
                table[graph] += cells
    gains["mean"] = ["", *(f"{np.mean(values):+.1f}" for values in means.values())]
    show(["plain `gcn`, `sage`", *(f"`{name}`, `{kind}`" for kind, name in means)], gains)
    show(["the graph's own", *(f"`{kind}`" for kind in COLUMNS)], edges)


if __name__ == "__main__":
    main(sys.argv[1:] or GRAPHS)
