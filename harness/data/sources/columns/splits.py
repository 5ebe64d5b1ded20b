"""The data's own split, from a column of names or from mask columns."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa

from harness.data.sources.columns.features import read_booleans
from harness.data.sources.columns.spellings import NO_NUMBER, PROBE_ROWS, distinct, without
from harness.data.sources.config import DataConfig
from harness.data.sources.tables import TableFile, is_turned_off, listed, plain_name
from symbolic.core.errors import InputError
from symbolic.method import TEST, TRAIN, UNASSIGNED, VALID

SPLIT_NAMES = {
    **dict.fromkeys(["train", "training", "tr"], TRAIN),
    **dict.fromkeys(["valid", "validation", "val", "dev", "va"], VALID),
    **dict.fromkeys(["test", "testing", "te"], TEST),
}
# train_mask, is_train, trainMask, mask.train, train_mask_3 or just train.
_MASK_NAME = re.compile(
    rf"(?:(?:is|in|masks?)[-_ .]?)?(?P<part>{'|'.join(SPLIT_NAMES)})(?:[-_ .]?(?:masks?|set|split))?"
    r"(?:[-_ .]?(?P<fold>[0-9]{1,3}))?"
)


def read_split(
    nodes: TableFile, ids: list[str], data: DataConfig, taken: Collection[str]
) -> tuple[np.ndarray | None, list[str], list[str]]:
    """Return the split, the columns that it was read from, and all those that belong to a split."""
    if is_turned_off(data.columns.split):
        return None, [], []
    column = nodes.optional(data.columns.split, "split", taken)
    masks = _mask_columns(nodes, [*taken, column])
    named = _from_names(nodes, column, ids) if column else None
    reserved = [*masks, *filter(None, [column])]
    if column and named is not None and (data.columns.split or not masks):
        return named, [column], reserved
    if not masks:
        _refuse_an_unnamed_split(nodes, [*taken, *map(plain_name, data.columns.features)])
        return None, [], reserved
    chosen = _of_fold(nodes, masks, data.fold)
    masked = _from_masks(nodes, chosen, ids)
    if column and named is not None:
        if any((masked == part)[named != part].any() for part in set(map(_part, chosen))):
            raise InputError(
                f"{nodes.path}: the column 'split' and the masks {listed(chosen)} give different splits. "
                "Set data.columns.split=split, or remove that column"
            )
        return named, [column], reserved
    return masked, chosen, reserved


def _from_names(nodes: TableFile, column: str, ids: list[str]) -> np.ndarray | None:
    names, places = distinct(without(nodes[column], NO_NUMBER))
    for place, name in enumerate(names):
        if name and name.lower() not in SPLIT_NAMES:
            node = ids[int(np.argmax(places == place))]
            raise InputError(f"{nodes.path}: node {node!r} has the split {name!r}; use train, valid or test")
    parts = np.array([SPLIT_NAMES.get(name.lower(), UNASSIGNED) for name in names], np.int8)
    return parts[places] if any(names) else None


def _refuse_an_unnamed_split(nodes: TableFile, taken: Collection[str]) -> None:
    for name, cells in nodes.unused(taken).items():
        if _words(cells[:PROBE_ROWS]) <= SPLIT_NAMES.keys() and {"train"} <= _words(cells) <= SPLIT_NAMES.keys():
            raise InputError(
                f"{nodes.path}: the column {name!r} looks like a split. Set data.columns.split={name} to use it, "
                "or data.columns.split=none"
            )


def _words(cells: pa.ChunkedArray) -> set[str]:
    return {cell.lower() for cell in cells.unique().to_pylist() if cell}


def _mask_columns(nodes: TableFile, taken: Collection[str | None]) -> list[str]:
    """A column such as `test` or `is_valid` may be anything, so it is a mask only beside a training mask."""
    masks = []
    for name in filter(_MASK_NAME.fullmatch, nodes.names):
        if name not in taken and _members(nodes, name) is not None:
            masks.append(name)
        elif name not in taken and "mask" in name:
            raise InputError(
                f"{nodes.path}: the column {name!r} must hold true or false, or 1 or 0. "
                "data.columns.split=none leaves the masks out"
            )
    trains = any(_part(name) == TRAIN and (len(masks) > 1 or name not in SPLIT_NAMES) for name in masks)
    return masks if trains else [name for name in masks if "mask" in name]


def _members(nodes: TableFile, name: str) -> np.ndarray | None:
    booleans = read_booleans(without(nodes[name], NO_NUMBER))
    return None if booleans is None else booleans.codes == booleans.names.index("true")


def _field(mask: str, field: str) -> str:
    parts = _MASK_NAME.fullmatch(mask)
    return parts[field] or "" if parts else ""


def _part(mask: str) -> int:
    return SPLIT_NAMES[_field(mask, "part")]


def _of_fold(nodes: TableFile, masks: list[str], fold: int) -> list[str]:
    """Numbered masks are several splits. One without a number serves them all."""
    numbers = sorted({_field(mask, "fold") for mask in masks} - {""}, key=int) or [""]
    if not 0 <= fold < len(numbers):
        raise InputError(f"data.fold is {fold}, but the masks of {nodes.path} give the folds 0 to {len(numbers) - 1}")
    return [mask for mask in masks if _field(mask, "fold") in ("", numbers[fold])]


def _from_masks(nodes: TableFile, masks: list[str], ids: list[str]) -> np.ndarray:
    """As with PyG's masks, a missing training or test set is all the other nodes."""
    split = np.full(len(ids), UNASSIGNED, np.int8)
    for mask in masks:
        members = np.flatnonzero(np.asarray(_members(nodes, mask)))
        if len(twice := members[~np.isin(split[members], [UNASSIGNED, _part(mask)])]):
            raise InputError(f"{nodes.path}: node {ids[twice[0]]!r} is in {mask} and in another mask; keep it in one")
        split[members] = _part(mask)
    for part in (TRAIN, TEST):
        if part not in map(_part, masks):
            split[split == UNASSIGNED] = part
    return split
