"""Write a graph as at/5 facts that Prolog consults, and that `data=facts` reads back unchanged."""

import gzip
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np

from harness.graph import TEST, UNASSIGNED, Graph
from harness.sources.facts import Note
from symbolic.errors import InputError
from symbolic.facts import Facts, write_facts
from symbolic.method import UNKNOWN
from symbolic.storage import atomic_path
from symbolic.terms import TermStore

_INTEGER = re.compile("0|[1-9][0-9]{0,8}")


def export_facts(path: str | Path, graph: Graph, split: np.ndarray, terms: TermStore) -> None:
    """Labels are written as integers. A node outside the split is `te` with the label `unknown`: one to predict."""
    path = Path(path).expanduser()
    if not path.name.lower().endswith((".pro", ".pro.gz", ".pl")):
        raise InputError(f"export needs a file name that ends in .pro, .pro.gz or .pl, not {str(path)!r}")
    note = Note()
    if all(map(_INTEGER.fullmatch, graph.label_names)):
        values = list(map(int, graph.label_names))
    else:
        values = list(range(len(graph.label_names)))
        note.label_names = dict(zip(map(str, values), graph.label_names, strict=True))
    outside = split == UNASSIGNED
    for node in np.flatnonzero(outside & (graph.labels != UNKNOWN)):
        note.outside_split[graph.ids[node]] = graph.label_names[graph.labels[node]]
    labels = np.where(outside, UNKNOWN, np.array([*values, UNKNOWN])[graph.labels])
    facts = Facts(graph.ids, np.where(outside, TEST, split), labels, terms, graph.edge_index)

    try:
        with atomic_path(path) as scratch, tempfile.TemporaryDirectory(dir=path.parent) as folder:
            body = Path(folder) / path.name
            write_facts(body, facts)
            with scratch.open("wb") as file, body.open("rb") as written:
                # Two gzips end to end are one gzip.
                file.write(gzip.compress(note.line()) if path.suffix.lower() == ".gz" else note.line())
                shutil.copyfileobj(written, file)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
