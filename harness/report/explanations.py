"""Which nodes to explain, and the voters' accounts of them."""

from typing import Any

import numpy as np

from harness.comparison import Comparison


def explain(comparison: Comparison, node: int) -> dict[str, Any]:
    """Return an explanation from each method that ran, and gives one."""
    methods = (comparison.methods[name] for name in comparison.predictions)
    return {method.name: method.explain(node) for method in methods if method.explanation_layout}


def telling_nodes(comparison: Comparison, count: int) -> dict[int, str]:
    """Pick test nodes that teach something, each with its reason: one method was right and another sure but wrong."""
    test, truth = comparison.test, comparison.truth
    first = {name: seeds[0] for name, seeds in comparison.predictions.items()}
    right = {name: seed.labels[test] == truth for name, seed in first.items()}
    sure = {name: seed.confidence[test] for name, seed in first.items()}
    cases = []
    for name in first:
        others = [other for other in first if other != name]
        if others:
            alone = right[name] & ~np.any([right[other] for other in others], axis=0)
            cases.append((f"only {name} is right", alone, sure[name] + np.mean([sure[o] for o in others], axis=0)))
    mistaken = "every method is wrong" if len(first) > 1 else "a confident mistake"
    cases.append((mistaken, ~np.any(list(right.values()), axis=0), np.sum(list(sure.values()), axis=0)))
    picked = [(int(test[np.where(found, rank, -1).argmax()]), reason) for reason, found, rank in cases if found.any()]
    return dict(picked[:count])
