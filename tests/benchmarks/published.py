"""The protocol behind every published accuracy: split seeds 0 to 4 with one GNN seed each, through the harness.

A split that no seed changes is run once, with five GNN seeds. `debian` is large, and gets one split and one seed.
Results are cached in TERMVOTE_BENCHMARK_CACHE, or else in the user's cache folder.
"""

import os

import numpy as np

from harness.api import prepare
from tests.shared import SHARED

SEEDS = range(5)
MINILM = "neural.features=sentence-transformers/all-MiniLM-L6-v2"


def splits(graph, *overrides, seeds=SEEDS):
    """Yield a `Comparison` for each split of a public graph, with no method run yet."""
    seeds = seeds[:1] if graph == "debian" else seeds
    common = ["data=files", f"data.path={SHARED / 'data' / graph}"]
    if cache := os.environ.get("TERMVOTE_BENCHMARK_CACHE"):
        common.append(f"cache_dir={cache}")
    for seed in seeds:
        comparison = prepare([*common, f"split.seed={seed}", f"neural.seed={seed}", "neural.runs=1", *overrides])
        rule = comparison.config.split
        is_fixed = rule.by is not None or (comparison.source.split is not None and rule.per_label is None)
        if is_fixed:
            comparison.config.neural.runs = len(seeds)
        yield comparison
        if is_fixed:
            return


def published(graph, methods, *overrides, seeds=SEEDS):
    """Return a `Comparison` for each split, with these methods run, and their augmented twins under `augment=`."""
    comparisons = list(splits(graph, f"methods=[{','.join(methods)}]", *overrides, seeds=seeds))
    for comparison in comparisons:
        comparison.run_all()
    return comparisons


def accuracies(comparisons, name):
    """Return the test accuracy of every run of a method, over splits and seeds."""
    return np.concatenate([comparison.scorer.by_seed(comparison.predictions[name]) for comparison in comparisons])


def valid_accuracy(comparisons, name):
    return float(np.mean([comparison.valid_score(name) for comparison in comparisons]))
