"""Write a graph as at/5 facts that Prolog consults, and that `data=facts` reads back unchanged."""

import re
from pathlib import Path

import numpy as np

from harness.graph import Graph
from harness.sources.facts import label_note
from symbolic.errors import InputError
from symbolic.facts import Facts, write_facts
from symbolic.method import UNKNOWN
from symbolic.terms import TermStore

_INTEGER = re.compile("0|[1-9][0-9]{0,8}")


def export_facts(path: str | Path, graph: Graph, split: np.ndarray, terms: TermStore) -> None:
    """Labels that are integers keep their value. Others are numbered in their order, and named in a comment."""
    path = Path(path).expanduser()
    if not path.name.lower().endswith((".pro", ".pro.gz", ".pl")):
        raise InputError(f"export needs a file name that ends in .pro, .pro.gz or .pl, not {str(path)!r}")
    if all(map(_INTEGER.fullmatch, graph.label_names)):
        labels, comment = np.array([*map(int, graph.label_names), UNKNOWN])[graph.labels], ""
    else:
        labels, comment = graph.labels, label_note(graph.label_names)
    try:
        write_facts(path, Facts(graph.ids, split, labels, terms, graph.edge_index), comment)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
