"""A sweep's jobs as one table: a row for each method and setting, averaged over the split seeds."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from harness.config import AUGMENTED, VOTERS
from harness.results import Results, deviation
from harness.wording import MISSING, Table, duration, percent

SEED = "split.seed"


@dataclass
class Row:
    method: str
    settings: dict[str, str]  # the swept keys that matter to this method
    scores: dict[int, Results] = field(default_factory=dict)  # by split seed

    @property
    def name(self) -> str:
        return " ".join([self.method, *(f"{key}={value}" for key, value in self.settings.items())])

    def values(self, figure: str) -> np.ndarray:
        return np.array([scores[figure] for scores in self.scores.values() if scores[figure] is not None])

    def mean(self, figure: str) -> float | None:
        values = self.values(figure)
        return float(values.mean()) if len(values) else None


def sweep_rows(jobs: list[Results]) -> list[Row]:
    rows: dict[str, Row] = {}
    for job in jobs:
        for method, scores in job["methods"].items():
            row = Row(method, {key: value for key, value in job["run"]["swept"].items() if _matters(key, method)})
            rows.setdefault(row.name, row).scores.setdefault(job["settings"]["split"]["seed"], scores)
    methods = [row.method for row in rows.values()]
    return sorted(rows.values(), key=lambda row: methods.index(row.method))


def mean_and_deviation(values: np.ndarray) -> str:
    if not len(values):
        return MISSING
    return percent(float(values.mean()), deviation(values) if len(values) > 1 else None)


def sweep_table(rows: list[Row]) -> Table:
    keys = list(dict.fromkeys(key for row in rows for key in row.settings))
    cells = [
        [
            row.method,
            *(row.settings.get(key, "") for key in keys),
            str(len(row.scores)),
            mean_and_deviation(row.values("valid_accuracy")),
            mean_and_deviation(row.values("test_accuracy")),
            duration(row.values("seconds").mean()) + (" (reused)" if row.values("reused").any() else ""),
        ]
        for row in rows
    ]
    notes = ["± is the deviation over split seeds."] if any(len(row.scores) > 1 for row in rows) else []
    return Table("All jobs", ["method", *keys, "splits", "validation", "test", "time"], cells, 1 + len(keys), notes)


def best_settings(rows: list[Row]) -> list[str]:
    """Name each method's best setting by validation accuracy, among the rows that share their data and protocol."""
    rivals: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in rows:
        if row.mean("valid_accuracy") is not None:
            rivals[row.method, *(value for key, value in row.settings.items() if _sets_the_task(key))].append(row)
    contests = [group for group in rivals.values() if len(group) > 1]
    winners = [max(group, key=lambda row: row.mean("valid_accuracy") or 0) for group in contests]
    lines = [
        f"Best by validation accuracy: {row.name} "
        f"(validation {percent(row.mean('valid_accuracy'))}, test {percent(row.mean('test_accuracy'))})."
        for row in winners
    ]
    if any(row.mean("valid_accuracy") is None for row in rows):
        lines.append("Rows without a validation score are not ranked, as test accuracy never chooses a setting.")
    return lines


def _matters(key: str, method: str) -> bool:
    """Tell whether a key can change a method's result, so that the GCN is listed once in a sweep of similarities."""
    section = key.partition(".")[0]
    by_section = {"symbolic": method == "voter", "neural": method not in VOTERS, "augment": method.endswith(AUGMENTED)}
    return key not in (SEED, "methods") and by_section.get(section, True)


def _sets_the_task(key: str) -> bool:
    return key.partition(".")[0] in ("data", "split", "known_labels") and key != "data.undirected"
