"""Validation nodes for a split that has none."""

import numpy as np


def every_fifth(labels: np.ndarray, shuffled: np.ndarray) -> np.ndarray:
    """Pick a fifth of these labelled nodes, evenly over the labels, but never a label's only one.

    The nodes come shuffled, so that no pattern in the data's order decides.
    """
    by_label = shuffled[np.argsort(labels[shuffled], kind="stable")]
    _, sizes = np.unique(labels[by_label], return_counts=True)
    return by_label[np.repeat(sizes > 1, sizes)][4::5]
