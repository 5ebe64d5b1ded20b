"""A comparison's figures as plain data, and the two files that hold them: results.json and predictions.csv."""

import csv
import json
import re
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from harness.comparison import Comparison
from harness.config import AUGMENTED
from harness.evaluation.bootstrap import accuracy_interval, holm, paired_difference
from symbolic.core.storage import atomic_path, fingerprint
from symbolic.method import TEST, TRAIN, UNASSIGNED, UNKNOWN, VALID, accuracy

FORMAT = 1
SPLIT_NAMES = {TRAIN: "train", VALID: "valid", TEST: "test", UNASSIGNED: ""}
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)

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
        "dropped_edges": {reason: int(count) for reason, count in graph.dropped.items()},
    }


def score(comparison: Comparison) -> Results:
    """Return every figure of the methods that have finished."""
    differences, repeats = _differences(comparison), comparison.repeats
    return {
        "data": describe_data(comparison),
        "known_labels": comparison.config.known_labels,
        "limits": comparison.limits,
        "majority_accuracy": _mean(comparison.majority_correct),
        "repeated_test_nodes": None if repeats is None else int(repeats.sum()),
        "seconds": comparison.inputs.seconds,
        "methods": {name: _score_method(comparison, name) for name in comparison.predictions},
        "over_majority": _over_majority(comparison),
        "differences": differences,
        "augmentation": _augmentation(comparison, differences),
    }


def write_json(path: Path, content: Results) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(json.dumps({"format": FORMAT, **content}, indent=2) + "\n")


def write_predictions(path: Path, comparison: Comparison) -> None:
    graph, known = comparison.graph, comparison.labels.known != UNKNOWN
    names = np.array([*map(spreadsheet_text, graph.label_names), ""], object)  # UNKNOWN indexes the blank
    first_seeds = {name: seeds[0] for name, seeds in comparison.predictions.items()}
    parts = comparison.split
    if graph.split is not None:  # a node without a label is in no set, but keeps the name that the data gave it
        parts = np.where(graph.labels == UNKNOWN, graph.split, parts)
    columns: dict[str, Any] = {
        "id": map(spreadsheet_text, graph.ids),
        "split": map(SPLIT_NAMES.get, parts.tolist()),
        "label": names[graph.labels],
    }
    for name, seed in first_seeds.items():
        columns[name] = names[np.where(known, UNKNOWN, seed.labels)]
    for name, seed in first_seeds.items():
        columns[f"{name}_confidence"] = np.where(known, None, seed.confidence.astype(float).round(4))  # type: ignore[call-overload]
    with (
        atomic_path(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(spreadsheet_text, columns))
        writer.writerows(zip(*columns.values(), strict=True))


def spreadsheet_text(value: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula. A signed number is not one."""
    return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def _score_method(comparison: Comparison, name: str) -> Results:
    seeds, accuracies = comparison.predictions[name], comparison.test_accuracies(name)
    scores: Results = {"test_accuracy": comparison.test_accuracy(name)}
    if len(comparison.test):
        scores["test_interval"] = accuracy_interval(comparison.correct(name))
        if seeds[0].curves or len(seeds) > 1:
            scores["test_accuracy_std"] = deviation(np.array(accuracies))
        if comparison.repeats is not None and comparison.repeats.any():
            scores["test_accuracy_without_repeats"] = _mean(comparison.correct(name)[:, ~comparison.repeats])
    return scores | {
        "valid_accuracy": comparison.valid_accuracy(name),
        "seconds": comparison.seconds(name),
        "reused": any(seed.reused for seed in seeds),
        "seeds": [
            {
                "test_accuracy": test_accuracy,
                "valid_accuracy": seed.valid_accuracy,
                "seconds": seed.seconds,
                "chosen": seed.chosen,
                "reused": seed.reused,
            }
            for seed, test_accuracy in zip(seeds, accuracies, strict=True)
        ],
    }


def _mean(outcomes: np.ndarray) -> float | None:
    return float(outcomes.mean()) if outcomes.size else None


def deviation(values: np.ndarray) -> float:
    """Return the sample deviation, as OGB reports it, or 0 for a single value."""
    return float(values.std(ddof=1)) if len(values) > 1 else 0.0


def _differences(comparison: Comparison) -> list[Results]:
    """Compare every pair of methods, with the more accurate one first."""
    if not len(comparison.test):
        return []
    correct = {name: comparison.correct(name) for name in comparison.predictions}
    pairs = list(combinations(sorted(correct, key=lambda name: -correct[name].mean()), 2))
    tests = _tested_together([(correct[first], correct[second]) for first, second in pairs])
    return [{"first": first, "second": second, **test} for (first, second), test in zip(pairs, tests, strict=True)]


def _over_majority(comparison: Comparison) -> Results:
    names = list(comparison.predictions) if len(comparison.test) else []
    tests = _tested_together([(comparison.correct(name), comparison.majority_correct) for name in names])
    return dict(zip(names, tests, strict=True))


def _tested_together(pairs: list[tuple[np.ndarray, np.ndarray]]) -> list[Results]:
    differences = [paired_difference(first, second) for first, second in pairs]
    adjusted = holm([difference.p for difference in differences])
    return [{**asdict(difference), "p_holm": p} for difference, p in zip(differences, adjusted, strict=True)]


def difference_between(differences: list[Results], first: str, second: str) -> Results:
    """Look up `first` minus `second`. A pair is tested once, so that it has one verdict wherever it is shown."""
    pair = next(pair for pair in differences if {pair["first"], pair["second"]} == {first, second})
    figures = {key: pair[key] for key in ("mean", "low", "high", "p", "p_holm")}
    if pair["first"] == first:
        return figures
    return figures | {"mean": 0.0 - pair["mean"], "low": -pair["high"], "high": -pair["low"]}


def _augmentation(comparison: Comparison, differences: list[Results]) -> Results | None:
    added = comparison.augmentation
    if added is None:
        return None
    gains = {
        name: difference_between(differences, name + AUGMENTED, name)
        for name in comparison.predictions
        if name + AUGMENTED in comparison.predictions and len(comparison.test)
    }
    return {
        **asdict(comparison.config.augment),
        "edges_added": added.edges.shape[1],
        "same_label_share": _same_label_share(added.edges, comparison.graph.labels),
        "original_same_label_share": _same_label_share(comparison.graph.edge_index, comparison.graph.labels),
        "seconds": added.seconds,
        "gains": gains,
    }


def _same_label_share(edges: np.ndarray, labels: np.ndarray) -> float | None:
    """Of the edges between two labelled nodes, return the share whose ends have the same label."""
    sources, targets = labels[edges]
    return accuracy(sources, np.where(sources == UNKNOWN, UNKNOWN, targets))
