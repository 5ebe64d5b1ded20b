"""results.json and predictions.csv."""

import csv
import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from harness.comparison import Comparison
from harness.evaluation.results import SPLIT_NAMES, Results
from symbolic.core.storage import atomic_path
from symbolic.method import UNKNOWN

FORMAT = 1
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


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
        columns[f"{name}_confidence"] = np.where(known, "", seed.confidence.astype(str))  # every digit, for an AUC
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
