"""The user's own names for the nodes and labels in an explanation."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from symbolic.core.errors import InputError
from symbolic.core.validation import in_order

Namer = Callable[[int], str]


class Numbering(NamedTuple):
    """How far a voter's numbers run. Names are a sequence read by position, a mapping from numbers, or None."""

    nodes: int
    greatest_label: int

    def node_namer(self, ids: Any) -> Namer:
        if ids is None or isinstance(ids, Mapping):
            return partial(_look_up, ids, "ids")
        names = _listed(ids, "ids")
        if len(names) != self.nodes:
            raise InputError(f"ids has {len(names):,} entries for {self.nodes:,} nodes; supply one for each, in order")
        return names.__getitem__

    def label_namer(self, label_names: Any) -> Namer:
        if label_names is None or isinstance(label_names, Mapping):
            return partial(_look_up, label_names, "label_names")
        names = _listed(label_names, "label_names")
        fix = f"supply a name for each label from 0 to {self.greatest_label}, or a dict from labels to names"
        if len(names) <= self.greatest_label:  # there may be more, for labels that no known node has
            raise InputError(f"label_names has only {len(names):,} entries; {fix}")
        if len(set(names)) < len(names) == self.nodes:
            raise InputError(f"label_names has an entry for each node; {fix}")
        return names.__getitem__


def _listed(names: Any, argument: str) -> list[str]:
    in_order(names, argument)
    return list(map(str, names.tolist() if hasattr(names, "tolist") else names))


def _look_up(names: Mapping[int, Any] | None, argument: str, number: int) -> str:
    try:
        return str(number if names is None else names[number])
    except KeyError:
        raise InputError(f"{argument} has no key {number}; supply a list, or a dict from numbers to names") from None
