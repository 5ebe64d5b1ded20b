"""Where a PyG dataset keeps its split: masks, lists of nodes, or `get_idx_split()`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from harness.data.sources.own_split import Members, from_masks, from_positions
from harness.data.sources.pyg.parts import NodeSet, Parts
from symbolic.core.errors import InputError
from symbolic.method import TEST, TRAIN, VALID

POSITION_ENDINGS = ("_idx", "_index", "_indices", "_ids", "_id", "_nodes")
_WORDS = {TRAIN: ("train", "training"), VALID: ("val", "valid", "validation", "dev"), TEST: ("test", "testing")}
_MASK = "_mask"
_ENDINGS = (_MASK, *POSITION_ENDINGS)
_METHOD = "get_idx_split()"
_DICT = "split_idx"  # where scripts keep what that method gave


def set_keys(is_present: Callable[[str], bool], endings: Sequence[str] = _ENDINGS) -> dict[int, str]:
    """Return the first spelling that is present, such as `val_mask`, for each of TRAIN, VALID and TEST that has one."""
    keys = {}
    for part, words in _WORDS.items():
        spellings = [word + ending for ending in endings for word in words]
        spellings += [f"{ending[1:]}_{word}" for ending in endings for word in words]  # as in `idx_train`
        if found := list(filter(is_present, spellings)):
            keys[part] = found[0]
    return keys


def find_sets(parts: Parts, labelled: NodeSet, dataset: Any, name: str) -> tuple[dict[int, Members], list[str]]:
    """Return the sets among the labelled type's nodes, and what the dataset offered that was not used.

    The graph's attributes come first, as a transform such as RandomNodeSplit puts its masks there.
    """
    keys = set_keys(lambda key: key in labelled.data or key in parts.whole.data)
    has_method = callable(getattr(dataset, "get_idx_split", None))
    if has_method and not {TRAIN, TEST} <= keys.keys():
        return _from_dicts(_called(dataset, name), _METHOD, labelled, name)
    if not keys and _DICT in parts.whole.data:
        return _from_dicts(parts.whole.take(_DICT), _DICT, labelled, name)

    sets = {}
    for part, key in keys.items():
        holder = labelled if key in labelled.data else parts.whole
        sets[part] = _members(holder.take(key), labelled, holder.spelled(key), name)
    return sets or _on_dataset(dataset, labelled, name), [_METHOD] * has_method


def _on_dataset(dataset: Any, labelled: NodeSet, name: str) -> dict[int, Members]:
    keys = set_keys(lambda key: getattr(dataset, key, None) is not None)
    return {part: _members(getattr(dataset, key), labelled, key, name) for part, key in keys.items()}


def _members(values: Any, labelled: NodeSet, key: str, name: str) -> Members:
    if isinstance(values, Mapping):  # OGB's form for a heterogeneous graph
        if labelled.name in values:
            values = values[labelled.name]
        elif not labelled.name and len(values) == 1:
            (values,) = values.values()
        else:
            raise InputError(f"the {key} of {name} is for {', '.join(map(str, values))}, and not the labelled nodes")
    read = from_masks if _MASK[1:] in key else from_positions
    return read(values, labelled.count, key, name)


def _called(dataset: Any, name: str) -> Any:
    try:
        return dataset.get_idx_split()
    except Exception as error:  # the dataset's own code
        raise InputError(f"{_METHOD} of {name} failed: {error!r}") from None


def _from_dicts(given: Any, source: str, labelled: NodeSet, name: str) -> tuple[dict[int, Members], list[str]]:
    splits = list(given) if isinstance(given, list | tuple) else [given]
    if not splits or not all(isinstance(split, Mapping) and split.keys() == splits[0].keys() for split in splits):
        raise InputError(f"{source} of {name} must give a dict of train, valid and test nodes, or a list of such")

    keys = set_keys(lambda key: key in splits[0], ("", *_ENDINGS))
    if not keys:
        raise InputError(f"{source} of {name} has the keys {list(splits[0])}; supply train, valid and test")
    sets = {}
    for part, key in keys.items():
        folds = [_members(split[key], labelled, f"{source}[{key!r}]", name).folds for split in splits]
        sets[part] = Members(source, np.concatenate(folds))
    return sets, [f"{source}[{key!r}]" for key in splits[0] if key not in keys.values()]
