"""Ragged lists held as flat arrays: list `i` is `values[starts[i]:starts[i + 1]]`."""

import numpy as np
import numpy.typing as npt


def starts_of(lengths: npt.ArrayLike) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners_of(starts: np.ndarray) -> np.ndarray:
    """Return the list that each value belongs to."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def select_lists(starts: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the starts of the chosen lists laid end to end, and where each of their values comes from."""
    lengths = starts[chosen + 1] - starts[chosen]
    new_starts = starts_of(lengths)
    sources = np.repeat(starts[chosen] - new_starts[:-1], lengths)
    sources += np.arange(len(sources))
    return new_starts, sources


def longest_list(starts: np.ndarray) -> int:
    return int((starts[1:] - starts[:-1]).max(initial=0))


def first_of_each(groups: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of each group's first `count` members, sorted stably by group."""
    order = np.argsort(groups, kind="stable")
    ordered = groups[order]
    return order[np.arange(len(order)) - np.searchsorted(ordered, ordered) < count]


def narrowed(starts: np.ndarray) -> np.ndarray:
    """Return row starts as 32-bit integers if they fit, or SciPy would widen the column numbers to match them."""
    return starts.astype(np.int32) if starts[-1] < 2**31 else starts
