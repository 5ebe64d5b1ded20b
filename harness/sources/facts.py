"""`data=facts`: a file of at/5 facts, with the note that our exports put on their first line."""

import gzip
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from harness.graph import UNASSIGNED, Graph
from harness.sources.labels import number_labels
from symbolic.errors import InputError
from symbolic.facts import read_facts
from symbolic.method import UNKNOWN

_MARK = b"% termvote "
_VERSION = 1


@dataclass
class Note:
    """What at/5 facts can't say. To Prolog it is a comment."""

    label_names: dict[str, str] = field(default_factory=dict)  # by the integer that stands for each
    outside_split: dict[str, str] = field(default_factory=dict)  # by id, the labels of nodes in none of the three sets

    def line(self) -> bytes:
        return _MARK + json.dumps({"version": _VERSION, **asdict(self)}).encode() + b"\n"

    @classmethod
    def read(cls, path: Path) -> "Note":
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            line = file.readline().removeprefix(b"\xef\xbb\xbf")
        if not line.startswith(_MARK + b"{"):
            return cls()
        try:
            note = json.loads(line.removeprefix(_MARK))
            if note.pop("version") == _VERSION:
                return cls(**{part: {key: str(name) for key, name in names.items()} for part, names in note.items()})
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            pass
        raise InputError(f"{path}, line 1: this note of label names is damaged, or comes from a later termvote")


def read_fact_graph(path: Path) -> Graph:
    facts = read_facts(path)
    note = Note.read(path)
    values, places = np.unique(facts.labels, return_inverse=True)
    names = ["" if value == UNKNOWN else note.label_names.get(str(value), str(value)) for value in values.tolist()]
    spelled = np.array(names, object)[places]
    unknown = facts.labels == UNKNOWN
    for node in np.flatnonzero(unknown):
        spelled[node] = note.outside_split.get(facts.ids[node], "")
    labels, label_names = number_labels(spelled.tolist())
    return Graph(
        name=Path(path.name.removesuffix(".gz")).stem,
        ids=facts.ids,
        edge_index=facts.edge_index,
        labels=labels,
        label_names=label_names,
        split=np.where(unknown, UNASSIGNED, facts.splits).astype(np.int8),
        terms=facts.terms,
        dropped=facts.dropped,
    )
