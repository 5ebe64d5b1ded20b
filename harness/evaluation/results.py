"""A comparison's figures as plain data, which results.json holds."""

from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np

from harness.comparison import Comparison
from harness.evaluation.bootstrap import ANY_DIFFERENCE, Span, difference_between, holm, interval, paired_difference
from harness.evaluation.scoring import mean_of_measured, why_undefined
from symbolic.core.storage import fingerprint
from symbolic.method import TEST, TRAIN, UNASSIGNED, UNKNOWN, VALID
from symbolic.metrics import METRICS, Accuracy

SPLIT_NAMES = {TRAIN: "train", VALID: "valid", TEST: "test", UNASSIGNED: ""}
_NO_LIMITS = {"network": None, "content": None}  # the paper's two

Results = dict[str, Any]


def describe_data(comparison: Comparison) -> Results:
    graph = comparison.graph
    return {
        "name": graph.name,
        "nodes": len(graph.ids),
        "edges": graph.edge_index.shape[1],
        "classes": len(graph.label_names),
        "fingerprint": comparison.fingerprint,
        "split": {name: int(np.sum(comparison.split == part)) for part, name in SPLIT_NAMES.items() if name},
        "split_fingerprint": fingerprint(comparison.split),
        "account": comparison.account,
        "dropped_edges": {reason: int(count) for reason, count in graph.dropped.items()},
    }


class Scoreboard:
    """Gives the figures as the methods finish. What it has worked out for a method, it keeps."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._scorer = comparison, comparison.scorer
        self._is_scored = bool(len(comparison.test))
        self._effective_nodes = self._scorer.metric.effective_nodes(comparison.truth) if self._is_scored else 0.0
        self._methods: dict[str, Results] = {}
        self._contributions: dict[str, np.ndarray] = {}

    def results(self) -> Results:
        comparison, labels, repeats = self._comparison, self._comparison.labels, self._comparison.repeats
        for name, seeds in comparison.predictions.items():
            if name not in self._methods:
                if self._is_scored:
                    self._contributions[name] = self._scorer.contributions(seeds)
                self._methods[name] = self._score_method(name)
        differences, names = self._differences(), comparison.graph.label_names
        reasons = {name: why_undefined(each, comparison.truth, "test", names) for name, each in labels.metrics.items()}
        return {
            "data": describe_data(comparison),
            "known_labels": comparison.config.known_labels,
            "metric": labels.metric_name,
            "positive_label": None if labels.positive is None else names[labels.positive],
            "undefined_metrics": {name: reason for name, reason in reasons.items() if reason},
            "limits": next(
                (each for each in comparison.limits.values() if each.keys() == _NO_LIMITS.keys()), _NO_LIMITS
            ),
            **{f"majority_{metric}": self._scorer.majority(metric) for metric in METRICS},
            "repeated_test_nodes": None if repeats is None else int(repeats.sum()),
            "seconds": comparison.inputs.seconds,
            "methods": {name: scores | self._without_repeats(name) for name, scores in self._methods.items()},
            "over_majority": self._over_majority(),
            "differences": differences,
            "augmentation": _augmentation(comparison, differences),
        }

    def _score_method(self, name: str) -> Results:
        comparison = self._comparison
        method, seeds = comparison.methods[name], comparison.predictions[name]
        tested = {metric: self._scorer.by_seed(seeds, metric) for metric in METRICS}
        scores: Results = {f"test_{metric}": mean_of_measured(values) for metric, values in tested.items()}
        if self._is_scored:
            scores["test_interval"] = interval(self._contributions[name], self._effective_nodes)
        if method.has_seeds:
            measured = {metric: values for metric, values in tested.items() if None not in values}
            scores |= {f"test_{metric}_std": deviation(np.array(values)) for metric, values in measured.items()}
        return scores | {
            **{f"valid_{metric}": comparison.valid_score(name, metric) for metric in METRICS},
            "seconds": float(np.mean([seed.seconds for seed in seeds])),
            "reused": any(seed.reused for seed in seeds),
            "is_voter": method.is_voter,
            "settings": list(dict.fromkeys(comparison.settings_read[name])),
            "limits": comparison.limits.get(name, {}),
            "seeds": [
                {
                    "seed": number if method.has_seeds else None,
                    **{f"test_{metric}": values[place] for metric, values in tested.items()},
                    **{f"valid_{metric}": seed.validation.get(metric) for metric in METRICS},
                    "seconds": seed.seconds,
                    "chosen": seed.chosen,
                    "reused": seed.reused,
                }
                for place, (number, seed) in enumerate(zip(comparison.seeds(name), seeds, strict=True))
            ],
        }

    def _without_repeats(self, name: str) -> Results:
        repeats = self._comparison.repeats
        if repeats is None or not repeats.any():
            return {}
        fresh, seeds = self._scorer.within(~repeats), self._comparison.predictions[name]
        metrics = ("accuracy", fresh.metric.name)
        return {f"test_{metric}_without_repeats": fresh.mean(seeds, metric) for metric in dict.fromkeys(metrics)}

    def _differences(self) -> list[Results]:
        """Compare every pair of methods, with the better one first."""
        by_node = self._contributions
        pairs = list(combinations(sorted(by_node, key=lambda name: -by_node[name].mean()), 2))
        tests = self._tested_together([(by_node[first], by_node[second]) for first, second in pairs])
        return [{"first": first, "second": second, **test} for (first, second), test in zip(pairs, tests, strict=True)]

    def _over_majority(self) -> Results:
        if not self._is_scored:
            return {}
        majority = self._scorer.majority_contributions()
        # A guess may get one more node right or wrong. By any other metric, no node moves its score much.
        score = float(majority.mean())
        span = ANY_DIFFERENCE if isinstance(self._scorer.metric, Accuracy) else (-score, 1 - score)
        tests = self._tested_together([(by_node, majority) for by_node in self._contributions.values()], span)
        return dict(zip(self._contributions, tests, strict=True))

    def _tested_together(
        self, pairs: list[tuple[np.ndarray, np.ndarray]], span: Span = ANY_DIFFERENCE
    ) -> list[Results]:
        differences = [paired_difference(first, second, self._effective_nodes, span) for first, second in pairs]
        adjusted = holm([difference.p for difference in differences])
        return [{**asdict(difference), "p_holm": p} for difference, p in zip(differences, adjusted, strict=True)]


def deviation(values: np.ndarray) -> float:
    """Return the sample deviation, as OGB reports it, or 0 for a single value."""
    return float(values.std(ddof=1)) if len(values) > 1 else 0.0


def _augmentation(comparison: Comparison, differences: list[Results]) -> Results | None:
    added = comparison.augmentation
    if added is None:
        return None
    pairs = {twin.original.name: twin.name for twin in comparison.twins if twin.original.name in comparison.predictions}
    return {
        **asdict(comparison.config.augment),
        "edges_added": added.edges.shape[1],
        "same_label_share": _same_label_share(added.edges, comparison.graph.labels),
        "original_same_label_share": _same_label_share(comparison.graph.edge_index, comparison.graph.labels),
        "seconds": added.seconds,
        "gains": {name: difference_between(differences, twin, name) for name, twin in pairs.items() if differences},
    }


def _same_label_share(edges: np.ndarray, labels: np.ndarray) -> float | None:
    """Of the edges between two labelled nodes, return the share whose ends have the same label."""
    sources, targets = labels[edges]
    labelled = (sources != UNKNOWN) & (targets != UNKNOWN)
    return float(np.mean(sources[labelled] == targets[labelled])) if labelled.any() else None
