"""`data=facts`: a file of at/5 facts. A label there is an integer, so our exports name them in a first-line comment."""

import gzip
import json
import re
from pathlib import Path

import numpy as np

from harness.data.graph import Graph
from harness.data.sources.labels import number_labels
from symbolic.core.errors import InputError
from symbolic.method import UNASSIGNED, UNKNOWN
from symbolic.prolog.facts import read_facts

_VERSION = 1
_NOTE = re.compile(rb"% termvote (\{.*)")


def read_fact_graph(path: Path) -> Graph:
    facts = read_facts(path)
    names = _read_note(path) | {str(UNKNOWN): ""}
    values, places = np.unique(facts.labels, return_inverse=True)
    numbers, label_names = number_labels([names.get(value, value) for value in map(str, values.tolist())])
    return Graph(
        name=Path(path.name.removesuffix(".gz")).stem,
        ids=facts.ids,
        edge_index=facts.edge_index,
        labels=numbers[places],
        label_names=label_names,
        split=facts.splits if (facts.splits != UNASSIGNED).any() else None,
        terms=facts.terms,
        dropped=facts.dropped,
    )


def label_note(label_names: list[str]) -> str:
    """Return the comment that names the labels 0, 1, and so on. It is ASCII, and one line."""
    return "termvote " + json.dumps({"version": _VERSION, "labels": dict(enumerate(label_names))})


def _read_note(path: Path) -> dict[str, str]:
    """Return the name of each label, by its number as text. A file without the note gives none."""
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        found = _NOTE.search(file.readline())
    if not found:
        return {}
    try:
        note = json.loads(found[1])
        if note["version"] == _VERSION:
            return {value: str(name) for value, name in note["labels"].items()}
    except (ValueError, KeyError, AttributeError, RecursionError):
        pass
    raise InputError(f"{path}, line 1: this note of label names is damaged, or comes from a later termvote")
