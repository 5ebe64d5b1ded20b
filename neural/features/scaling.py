"""The scale that text features get before a network reads them."""

import numpy as np


def centred(x: np.ndarray) -> np.ndarray:
    """Give each column a mean of 0, and the whole a deviation of 1. Rows that are all alike become ones.

    Batch norm's running variance starts at 1, so on much smaller inputs evaluation is blind for dozens of epochs.
    Scaling each column by itself would inflate the weak directions, which costs accuracy when labels are few.
    """
    offsets = x - x.mean(axis=0, dtype=np.float64).astype(np.float32)
    deviation = float(offsets.std(dtype=np.float64))
    if deviation <= 1e-5 * abs(x).max():
        return np.ones(x.shape, np.float32)
    return np.ascontiguousarray(offsets / deviation, np.float32)
