"""Labels that arrive as text."""

import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from symbolic.method import UNKNOWN

_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,6})?")


def number_labels(labels: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """Return each node's index into the ordered label names, and those names. An empty label is UNKNOWN."""
    names = sorted(set(labels) - {""}, key=_place)
    numbers = {name: number for number, name in enumerate(names)} | {"": UNKNOWN}
    return np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels)), names


def _place(label: str) -> tuple[bool, Decimal, str]:
    """Numbers by value, then names by name. No label moves the others, so a test label can't change their order."""
    return (False, Decimal(label), label) if _NUMBER.fullmatch(label) else (True, Decimal(0), label)
