"""`data=facts`: a file of at/5 facts. A label there is an integer, so our exports name them in a first-line comment."""

import json
import re
from pathlib import Path

import numpy as np

from harness.data.graph import Graph
from harness.data.sources.labels import number_labels
from symbolic.core.errors import InputError
from symbolic.method import UNASSIGNED, UNKNOWN
from symbolic.prolog.facts import Facts, read_facts
from symbolic.prolog.stretches import MAX_CLAUSE_BYTES, UNREADABLE, opener

_PLAIN_VERSION = 1  # at/5 alone
_TYPED_VERSION = 2  # node_type/2 or edge/4 as well
_NOTE = re.compile(rb"% termvote (\{[^\r]*)")


def read_fact_graph(path: Path) -> Graph:
    noted = _read_note(path)  # first, as it tells of a later version, whose facts may not parse
    facts = read_facts(path)
    names = noted | {str(UNKNOWN): ""}
    values, places = np.unique(facts.labels, return_inverse=True)
    numbers, label_names = number_labels([names.get(value, value) for value in map(str, values.tolist())])
    account = [f"Read {path.name}: an at/5 fact for each node, with its split, label, term and edges."]
    if noted:
        account.append("The labels' names come from the file's first line.")
    return Graph(
        name=Path(path.name.removesuffix(".gz")).stem,
        ids=facts.ids,
        edge_index=facts.edge_index,
        labels=numbers[places],
        label_names=label_names,
        split=facts.splits if (facts.splits != UNASSIGNED).any() else None,
        terms=facts.terms,
        node_types=facts.node_types,
        edge_types=facts.edge_types,
        edge_weights=facts.edge_weights,
        dropped=facts.dropped,
        account=account + facts.account,
    )


def export_note(facts: Facts, label_names: list[str]) -> str:
    """Return the comment that gives the version and names the labels 0, 1, and so on. It is ASCII, and one line."""
    is_plain = facts.node_types is None and facts.edge_types is None and facts.edge_weights is None
    if is_plain and not label_names:
        return ""
    version = _PLAIN_VERSION if is_plain else _TYPED_VERSION
    return "termvote " + json.dumps({"version": version, "labels": dict(enumerate(label_names))})


def _read_note(path: Path) -> dict[str, str]:
    """Return the name of each label, by its number as text. A file without the note gives none."""
    try:
        with opener(path)(path, "rb") as file:
            found = _NOTE.search(file.readline(MAX_CLAUSE_BYTES))
    except UNREADABLE:  # `read_facts` says why
        return {}
    if not found:
        return {}
    try:
        note = json.loads(found[1])
        if note["version"] in (_PLAIN_VERSION, _TYPED_VERSION):
            return {value: str(name) for value, name in note["labels"].items()}
    except (ValueError, KeyError, AttributeError, RecursionError):
        pass
    raise InputError(f"{path}, line 1: this note of label names is damaged, or comes from a later termvote")
