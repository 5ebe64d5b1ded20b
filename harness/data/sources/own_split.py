"""The split that a dataset brings as masks or as lists of nodes, which may hold several folds."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from symbolic.core.errors import InputError
from symbolic.core.validation import as_array, as_nodes
from symbolic.method import TEST, TRAIN, UNASSIGNED, VALID


class Members(NamedTuple):
    """The training, the validation or the test nodes."""

    key: str  # where the data keeps them
    folds: np.ndarray  # bool [folds, nodes]; a single row serves every fold


class OwnSplit(NamedTuple):
    split: np.ndarray | None
    has_real_label: np.ndarray  # false where a label may be a placeholder
    account: list[str]


def from_masks(masks: Any, nodes: int, key: str, name: str, fold_axis: int = 1) -> Members:
    """Read one mask, or a table of them. `fold_axis` settles a table with as many folds as nodes."""
    folds = np.atleast_2d(as_array(masks, key))
    if folds.shape[0] == nodes and (fold_axis == 1 or folds.shape[1] != nodes):
        folds = folds.T
    if folds.shape[1:] != (nodes,) or not len(folds) or not ((folds == 0) | (folds == 1)).all():
        raise InputError(f"the {key} of {name} must be true or false for each of its {nodes:,} nodes")
    return Members(key, folds.astype(bool, copy=False))


def from_positions(positions: Any, nodes: int, key: str, name: str) -> Members:
    """Read one list of nodes, or a list of them with an entry for each fold."""
    if isinstance(positions, list | tuple) and any(np.ndim(entry) for entry in positions[:1]):
        lists = list(positions)
    else:
        array = as_array(positions, key)
        if array.dtype == bool:
            return from_masks(array, nodes, key, name)
        lists = list(array) if array.ndim == 2 and array.shape[1] > 1 else [array.ravel()]
    folds = np.zeros((len(lists), nodes), bool)
    for mask, listed in zip(folds, lists, strict=True):
        mask[as_nodes(listed, nodes, f"the {key} of {name}")] = True
    return Members(key, folds)


def own_split(sets: Mapping[int, Members], nodes: int, name: str, fold: int, test_on_rest: bool) -> OwnSplit:
    """`sets` has the members of TRAIN, VALID and TEST, or of those that the data names."""
    everyone = np.ones(nodes, bool)
    if not sets:
        if fold:
            raise InputError(f"{name} has no split of its own, so data.fold must be 0; split.seed draws another split")
        return OwnSplit(None, everyone, [f"{name} has no split of its own."])

    folds = _count_folds(sets, name)
    if not 0 <= fold < folds:
        choices = f"from 0 to {folds - 1}" if folds > 1 else "0, the only split,"
        raise InputError(f"data.fold must be {choices} for {name}, not {fold}")
    split = _assign(sets, nodes, name, fold)
    keys = ", ".join(dict.fromkeys(members.key for members in sets.values()))
    account = [f"Its own split is in {keys}" + (f": data.fold={fold}, of {folds} folds." if folds > 1 else ".")]

    rest = split == UNASSIGNED
    if TRAIN not in sets:
        split[rest] = TRAIN
        account.append("It names no training nodes, so they are all the other labelled nodes.")
    elif TEST not in sets and test_on_rest:
        split[rest] = TEST
        account.append("It names no test nodes, so they are all the other labelled nodes (data.test_on_rest).")
    elif TEST not in sets and rest.any():
        account.append(
            f"It names no test nodes. The labels of the other {rest.sum():,} nodes may be placeholders, so these are "
            "predicted and not scored; data.test_on_rest=true scores them."
        )
        return OwnSplit(split, ~rest, account)
    elif rest.any():
        account.append(f"That split leaves out {rest.sum():,} nodes.")
    return OwnSplit(split, everyone, account)


def _count_folds(sets: Mapping[int, Members], name: str) -> int:
    counts = {len(members.folds) for members in sets.values()}
    if len(counts - {1}) > 1:
        found = ", ".join(f"{len(members.folds):,} in {members.key}" for members in sets.values())
        raise InputError(f"the sets of {name} have unequal numbers of folds: {found}")
    return max(counts)


def _assign(sets: Mapping[int, Members], nodes: int, name: str, fold: int) -> np.ndarray:
    words = {TRAIN: "training", VALID: "validation", TEST: "test"}
    split = np.full(nodes, UNASSIGNED, np.int8)
    for part, members in sets.items():
        chosen = members.folds[fold if len(members.folds) > 1 else 0]
        if (shared := np.flatnonzero(chosen & (split != UNASSIGNED))).size:
            both = f"{words[split[shared[0]]]} and {words[part]}"
            raise InputError(f"the {both} sets of {name} overlap at node {shared[0]}, which leaks labels")
        split[chosen] = part
    return split
