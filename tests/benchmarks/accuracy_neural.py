"""The tables of docs/baselines.md: `python -m tests.benchmarks.accuracy_neural [opponents | stock]`."""

import sys

import numpy as np
from scipy import stats

from neural.models.adjacency import undirected
from neural.settings import KINDS, Architecture, Schedule
from neural.training.loop import train
from neural.training.torch_learner import TorchLearner
from tests.benchmarks.published import MINILM, accuracies, published
from tests.shared import GRAPHS

OPPONENTS = ["gcn", "sage", "mlp", "linear", "label_prop", "correct_smooth"]


def cell(scores):
    return f"{100 * np.mean(scores):.1f}" + (f" ± {100 * np.std(scores, ddof=1):.1f}" if len(scores) > 1 else "")


def opponents():
    print(f"| graph | {' | '.join(f'`{name}`' for name in OPPONENTS)} | `gcn` on MiniLM |\n|---|{'--:|' * 7}")
    for graph in GRAPHS:
        comparisons = published(graph, OPPONENTS)
        scores = [accuracies(comparisons, name) for name in OPPONENTS]
        scores.append(accuracies(published(graph, ["gcn"], MINILM), "gcn"))
        print(f"| {graph} | {' | '.join(map(cell, scores))} |", flush=True)


def stock_accuracy(comparison, kind):
    inputs, labels, schedule = comparison.inputs, comparison.labels, Schedule()
    links, seed = undirected(inputs.edge_index, inputs.nodes), comparison.config.neural.seed
    learner = TorchLearner(Architecture(kind), inputs.features, links, labels, schedule.lr, seed, "cpu")
    predicted = train(f"stock {kind}", learner, labels, schedule).probabilities.argmax(axis=1)
    return np.mean(predicted[comparison.test] == comparison.truth)


def stock():
    print("| model | ours | stock PyG | difference | 95% interval |\n|---|--:|--:|--:|--:|")
    comparisons = published("cora", KINDS)
    for kind in KINDS:
        ours, theirs = accuracies(comparisons, kind), [stock_accuracy(comparison, kind) for comparison in comparisons]
        low, high = 100 * np.array(stats.ttest_rel(ours, theirs).confidence_interval())
        difference = 100 * np.mean(ours - theirs)
        print(
            f"| `{kind}` | {cell(ours)} | {cell(theirs)} | {difference:+.1f} | {low:+.1f} to {high:+.1f} |", flush=True
        )


if __name__ == "__main__":
    for table in sys.argv[1:] or ["opponents", "stock"]:
        {"opponents": opponents, "stock": stock}[table]()
