"""`export=`: write a graph as at/5 facts that Prolog consults, and that `data=facts` reads back unchanged."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from harness.comparison import Comparison
from harness.config import Config, flatten
from harness.data.graph import Graph
from harness.data.sources.facts import export_note
from symbolic.content.atoms import with_columns
from symbolic.core.errors import InputError
from symbolic.method import UNKNOWN
from symbolic.prolog.fact_writer import holds_exactly, is_unedited, looks_exported, write_facts
from symbolic.prolog.facts import Facts
from symbolic.terms import TermStore

_INTEGER = re.compile("0|[1-9][0-9]{0,8}")

# Why a file is kept, and what to do about it.
_IS_INPUT = "it is this run's input. Give export another name"
_IS_NOT_OURS = "it is not an export of termvote's, or it has been edited. Move it away, or give export another name"
_IS_READ_ONLY = "it is read-only. Make it writable, or give export another name"
_IS_IN_SWEEP = (
    "it holds a different export, and a sweep replaces none, as it may be another job's. Give each job its own file, "
    "as in 'export=graph-${hydra:job.num}.pro', and move away those of earlier runs"
)

log = logging.getLogger(__name__)


def export_run(comparison: Comparison, in_sweep: bool) -> None:
    path = Path(comparison.config.export or "").expanduser()
    reason_to_keep = _IS_IN_SWEEP if in_sweep else None
    if any(_is_same_file(path, given) for given in _input_paths(comparison.config)):
        reason_to_keep = _IS_INPUT
    else:  # now as well, since parsing the terms may take hours
        _require_place(path)
        if path.exists() and not looks_exported(path):
            raise _refusal(path, _IS_NOT_OURS)
    inputs = comparison.inputs
    terms = with_columns(
        inputs.words, inputs.x.columns | comparison.source.feature_columns
    )  # types have their own facts
    export_facts(path, comparison.source, comparison.split, terms, reason_to_keep)
    log.info("The graph is in %s, as facts", path)


def export_facts(
    path: Path, graph: Graph, split: np.ndarray, terms: TermStore, reason_to_keep: str | None = None
) -> None:
    """Replace only an unedited export, and not even that if there is a reason to keep it."""
    _require_place(path)
    labels, names = _labels_and_names(graph)
    facts = Facts(
        graph.ids,
        split,
        labels,
        terms,
        graph.edge_index,
        node_types=graph.node_types,
        edge_types=graph.edge_types,
        edge_weights=graph.edge_weights,
    )
    comment = export_note(facts, names)
    try:
        if not path.exists():
            with suppress(FileExistsError):  # a job beside this one was quicker
                write_facts(path, facts, comment, overwrite=False)
                return
        if holds_exactly(path, facts, comment):
            return
        if reason_to_keep:
            raise _refusal(path, reason_to_keep)
        if not is_unedited(path):
            raise _refusal(path, _IS_NOT_OURS)
        if not os.access(path, os.W_OK):
            raise _refusal(path, _IS_READ_ONLY)
        write_facts(path, facts, comment)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _labels_and_names(graph: Graph) -> tuple[np.ndarray, list[str]]:
    """Labels that are integers keep their value. Others are numbered in their order, and named in a comment."""
    if all(map(_INTEGER.fullmatch, graph.label_names)):
        return np.array([*map(int, graph.label_names), UNKNOWN])[graph.labels], []
    return graph.labels, graph.label_names


def _input_paths(config: Config) -> Iterator[Path]:
    """Any argument of a PyG dataset may name a file."""
    for setting in (config.data.path, config.parser.path, *flatten(config.data.dataset).values()):
        for value in setting if isinstance(setting, list) else [setting]:
            if isinstance(value, str):
                yield Path(value)


def _is_same_file(path: Path, given: Path) -> bool:
    try:
        return path.samefile(given.expanduser())
    except (OSError, RuntimeError, ValueError):  # one of the two names no file
        return False


def _require_place(path: Path) -> None:
    if not path.name.lower().endswith((".pro", ".pro.gz", ".pl")):
        raise InputError(f"export needs a file name that ends in .pro, .pro.gz or .pl, not {str(path)!r}")
    if path.is_file():
        return
    if path.exists():
        raise _refusal(path, _IS_NOT_OURS)
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: {folder} is not a folder that you can write to")


def _refusal(path: Path, reason: str) -> InputError:
    return InputError(f"export will not replace {path}: {reason}")
