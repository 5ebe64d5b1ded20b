"""Labels that arrive as text: which cells are one label, which are none, and the order of the rest."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from harness.data.sources.columns.spellings import (
    MAYBE_NO_VALUE,
    NO_VALUE,
    distinct,
    in_any_case,
    one_spelling_each,
    usual_spelling,
)
from harness.data.sources.config import DataConfig, as_list
from harness.data.sources.tables import TableFile, listed
from symbolic.core.errors import InputError, require_choice
from symbolic.method import UNKNOWN

SIMILAR_LABELS = ("ask", "merge", "keep")
_FEW_LABELS = 12  # a toy graph may have this many on hardly more nodes
_MAX_LABELS_PER_NODE = 0.5  # past this, the average label can't have both a training node and a test node
_MAYBE_NO_LABEL = {*(mark.lower() for mark in MAYBE_NO_VALUE), "-1", "-99", "-999", "-9999"}
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,6})?")


def number_labels(labels: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """Return each node's index into the ordered label names, and those names. An empty label is UNKNOWN."""
    names = sorted(set(labels) - {""}, key=_place)
    numbers = {name: number for number, name in enumerate(names)} | {"": UNKNOWN}
    return np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels)), names


def _place(label: str) -> tuple[bool, Decimal, str]:
    """Numbers by value, then names by name. No label moves the others, so a test label can't change their order."""
    return (False, Decimal(label), label) if _NUMBER.fullmatch(label) else (True, Decimal(0), label)


def refuse_a_label_for_each_node(labels: np.ndarray, label_names: Sequence[str], data: DataConfig) -> None:
    """Such labels are names or measurements. Nothing can be learnt from them, and trying takes gigabytes."""
    labelled = int((labels != UNKNOWN).sum())
    count = np.count_nonzero(np.bincount(labels[labels != UNKNOWN]))
    if count > max(_FEW_LABELS, _MAX_LABELS_PER_NODE * labelled) and not data.many_labels:
        raise InputError(
            f"the {labelled:,} labelled nodes have {count:,} different labels, such as {_quoted(label_names[:3])}, "
            "so these look like names and not classes. In a table, data.columns.label names the column of classes. "
            "If they are classes, set data.many_labels=true"
        )


def read_labels(nodes: TableFile, data: DataConfig) -> tuple[np.ndarray, list[str], list[str]]:
    """Return what `number_labels` does for the column of labels, and the account's sentences on it."""
    require_choice("data.similar_labels", data.similar_labels, SIMILAR_LABELS)
    cells, places = distinct(nodes[data.columns.label])
    missing = _missing(cells, data)
    present = np.array([cell not in missing for cell in cells])
    refuse_a_label_for_each_node(np.where(present[places], places, UNKNOWN), cells, data)
    if data.missing_labels is None:
        _ask_about_missing(nodes, cells)

    names = one_spelling_each(set(cells) - missing)
    groups = _similar(cells, np.bincount(places), names) if data.similar_labels != "keep" else []
    if groups and data.similar_labels == "ask":
        first_row = np.isin(places, [place for place, cell in enumerate(cells) if names.get(cell) == groups[0][1]])
        raise InputError(
            f"{nodes.path} has labels that differ only in how they are typed: "
            f"{listed(' and '.join(map(repr, group)) for group in groups)} (see row {first_row.argmax() + 1} below "
            "the header). Set data.similar_labels=merge to read each set as one label, or data.similar_labels=keep"
        )
    commonest = {name: group[0] for group in groups for name in group}
    names = {cell: commonest.get(name, name) for cell, name in names.items()}
    numbers, label_names = number_labels([names.get(cell, "") for cell in cells])

    account = []
    if marks := sorted(missing - {""}):
        account.append(f"These count as no label: {_quoted(marks)}.")
    if merged := [f"{cell!r} as {name!r}" for cell, name in names.items() if _nfc(cell) != name]:
        account.append(f"Labels are merged, reading {listed(merged)}.")
    return numbers[places], label_names, account


def _missing(cells: list[str], data: DataConfig) -> set[str]:
    # Hydra reads an unquoted null as None, and -1 as a number.
    named = [] if data.missing_labels is None else as_list(data.missing_labels)
    marks = {usual_spelling("null" if mark is None else str(mark)).lower() for mark in named}
    certain = in_any_case(NO_VALUE)
    return {cell for cell in cells if cell in certain or (marks and usual_spelling(cell).lower() in marks)}


def _ask_about_missing(nodes: TableFile, cells: list[str]) -> None:
    if doubtful := [cell for cell in cells if usual_spelling(cell).lower() in _MAYBE_NO_LABEL]:
        marks = ",".join(cell if re.fullmatch(r"[-\w./]+", cell) else repr(cell) for cell in doubtful)
        raise InputError(
            f"{nodes.path} has the label {_quoted(doubtful)}, which may mean that a node has none. "
            f'If so, set "data.missing_labels=[{marks}]"; if it is a real label, set "data.missing_labels=[]"'
        )


def _similar(cells: list[str], counts: np.ndarray, names: dict[str, str]) -> list[list[str]]:
    """Return the sets of names that look alike, each with its commonest first."""
    groups: dict[str | Decimal, dict[str, None]] = {}
    for place in np.argsort(-counts, kind="stable"):
        if name := names.get(cells[place]):
            groups.setdefault(_look(name), {})[name] = None
    return [list(group) for group in groups.values() if len(group) > 1]


def _look(label: str) -> str | Decimal:
    """What is left without letter case, width, spacing, invisible marks, quotes, a full stop or padding zeros."""
    visible = "".join(letter for letter in label if unicodedata.category(letter) != "Cf")
    bare = " ".join(unicodedata.normalize("NFKC", visible).casefold().split()).strip("\"'“”‘’ ").removesuffix(".")
    return Decimal(bare) if _NUMBER.fullmatch(bare) else bare or label


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _quoted(labels: Sequence[str]) -> str:
    return listed(repr(label[:60]) for label in labels)
