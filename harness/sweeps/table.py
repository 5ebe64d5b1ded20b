"""A sweep's jobs as one table: a row for each method and setting, averaged over the splits that differ."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from harness.evaluation.results import Results, deviation
from harness.evaluation.wording import MISSING, Table, duration, percent, positive_label_note
from harness.methods.relevance import concerns, is_under
from symbolic.metrics import METRICS

_CHOOSE_THE_SPLIT = ("split.seed", "data.fold")
_FIRST_SEED = "neural.seed"
# A score that differs by these is luck, or the answer to another question.
_NOT_RANKED = (
    "positive_label",
    "data",
    "split",
    "known_labels",
    "metric",
    "neural.runs",
    "neural.device",
    "parser.device",
)


@dataclass
class Split:
    """What one method scored on one split, for each distinct seed of the method."""

    job: Results  # the first that used this split
    seeds: dict[tuple[object, ...], Results] = field(default_factory=dict)

    def mean(self, figure: str) -> float | None:
        values = [scores[figure] for scores in self.seeds.values() if scores[figure] is not None]
        return float(np.mean(values)) if values else None


@dataclass
class Row:
    method: str
    settings: dict[str, str]  # the swept keys that concern this method
    metric: str
    splits: dict[str, Split] = field(default_factory=dict)  # by their fingerprints
    split_choices: set[tuple[str, ...]] = field(default_factory=set)  # the seeds and folds that led to those splits

    @property
    def name(self) -> str:
        return " ".join([self.method, *(f"{key}={value}" for key, value in self.settings.items())])

    def add(self, job: Results) -> None:
        """Count each seed once on each split: with three runs, `neural.seed=0,1` trains seeds 1 and 2 twice."""
        swept, scores = job["run"]["swept"], job["methods"][self.method]
        split = self.splits.setdefault(split_of(job), Split(job))
        self.split_choices.add(tuple(swept.get(key) for key in _CHOOSE_THE_SPLIT))
        own_seeds = [swept[key] for key in swept if is_replicate(key) and key not in (*_CHOOSE_THE_SPLIT, _FIRST_SEED)]
        for figures in scores["seeds"]:
            split.seeds.setdefault((figures["seed"], *own_seeds), figures)

    @property
    def valid(self) -> str:
        """The figure that chooses among settings."""
        return f"valid_{self.metric}"

    @property
    def test(self) -> str:
        return f"test_{self.metric}"

    @property
    def majority(self) -> np.ndarray:
        """The majority label's test score on each split."""
        scores = [split.job[f"majority_{self.metric}"] for split in self.splits.values()]
        return np.array([score for score in scores if score is not None])

    def values(self, figure: str, splits: Iterable[str] | None = None) -> np.ndarray:
        means = [self.splits[split].mean(figure) for split in (self.splits if splits is None else splits)]
        return np.array([mean for mean in means if mean is not None])

    def mean(self, figure: str, splits: Iterable[str] | None = None) -> float | None:
        values = self.values(figure, splits)
        return float(values.mean()) if len(values) else None


def split_of(job: Results) -> str:
    return job["data"]["split_fingerprint"]


def is_replicate(key: str) -> bool:
    """A seed or a fold repeats an experiment, be it ours or an argument of a user's model or dataset."""
    return key.rpartition(".")[2] in ("seed", "fold")


def sweep_rows(jobs: list[Results]) -> list[Row]:
    rows: dict[str, Row] = {}
    for job in jobs:
        swept = {key: value for key, value in job["run"]["swept"].items() if not is_replicate(key)}
        for method, scores in job["methods"].items():
            settings = {key: value for key, value in swept.items() if concerns(key, scores["settings"])}
            row = Row(method, settings, job["metric"])
            rows.setdefault(row.name, row).add(job)
    methods = [row.method for row in rows.values()]
    return sorted(rows.values(), key=lambda row: methods.index(row.method))


def mean_and_deviation(values: np.ndarray) -> str:
    if not len(values):
        return MISSING
    return percent(float(values.mean()), deviation(values) if len(values) > 1 else None)


def sweep_table(rows: list[Row]) -> Table:
    keys = list(dict.fromkeys(key for row in rows for key in row.settings))
    if len({row.metric for row in rows}) > 1 and "metric" not in keys:  # each standard graph brings its own
        keys.append("metric")
    cells = [
        [
            row.method,
            *((row.settings | {"metric": row.metric}).get(key, "") for key in keys),
            str(len(row.splits)),
            mean_and_deviation(row.values(row.valid)),
            mean_and_deviation(row.values(row.test)),
            mean_and_deviation(row.majority),
            duration(row.values("seconds").mean()) + (" (reused)" if row.values("reused").any() else ""),
        ]
        for row in rows
    ]
    header = ["method", *keys, "splits", "validation", score_caption(rows), "majority label", "time"]
    return Table("All jobs", header, cells, 1 + len(keys), split_notes(rows))


def score_caption(rows: list[Row]) -> str:
    """Where the metric itself is swept, each row names its own."""
    metrics = {row.metric for row in rows}
    return f"test {METRICS[metrics.pop()].title}" if len(metrics) == 1 else "test score"


def split_notes(rows: list[Row]) -> list[str]:
    jobs = [split.job for row in rows for split in row.splits.values()]
    notes = list(dict.fromkeys(filter(None, map(positive_label_note, jobs))))
    if any(len(row.splits) > 1 for row in rows):
        notes.append("± is the deviation over splits.")
    if any(len(row.split_choices) > len(row.splits) for row in rows):
        notes.append("Seeds or folds that gave the same split count once. The data may bring its own split.")
    if any(_FIRST_SEED in split.job["run"]["swept"] for row in rows for split in row.splits.values()):
        notes.append("On each split, a network's score is the mean over all its distinct seeds.")
    if len({frozenset(row.splits) for row in rows}) > 1:
        notes.append("Not all of these figures come from the same splits.")
    return notes


def best_settings(rows: list[Row]) -> list[str]:
    """Name each method's best setting by its validation score, among the rows that share their data and protocol."""
    rivals: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in rows:
        if row.mean(row.valid) is not None:
            rivals[row.method, *(value for key, value in row.settings.items() if not _is_ranked(key))].append(row)
    lines = [_verdict(group) for group in rivals.values() if len(group) > 1]
    if any(row.mean(row.valid) is None for row in rows):
        lines.append("Rows without a validation score are not ranked, as a test score never chooses a setting.")
    return lines


def _verdict(rivals: list[Row]) -> str:
    """Rank on the splits that every rival has, so that none wins by missing a hard one."""
    scored = [{name for name, split in row.splits.items() if split.mean(row.valid) is not None} for row in rivals]
    shared = sorted(set.intersection(*scored))
    if not shared:
        return f"These are not ranked, as no split has a score for them all: {', '.join(row.name for row in rivals)}."
    scores = [float(row.values(row.valid, shared).mean()) for row in rivals]
    best = [row for row, score in zip(rivals, scores, strict=True) if math.isclose(score, max(scores))]
    title, where = METRICS[rivals[0].metric].title, ""
    if any(len(row.splits) > len(shared) for row in rivals):
        where = f", on the {len(shared)} split{'s' * (len(shared) > 1)} that all settings share"
    if len(best) > 1:
        return f"A tie in validation {title}, at {percent(max(scores))}{where}: {', '.join(row.name for row in best)}."
    return (
        f"Best by validation {title}{where}: {best[0].name} "
        f"(validation {percent(max(scores))}, test {percent(best[0].mean(best[0].test, shared))})."
    )


def _is_ranked(key: str) -> bool:
    return key == "data.undirected" or not is_under(key, _NOT_RANKED)
