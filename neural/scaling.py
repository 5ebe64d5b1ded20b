"""The scale that features get before a model reads them."""

import numpy as np


def standardised(x: np.ndarray) -> np.ndarray:
    """Give each column a mean of 0 and a deviation of 1. One that varies only by rounding is left at 1."""
    mean, deviation = x.mean(axis=0, dtype=np.float64), x.std(axis=0, dtype=np.float64)
    varies = deviation > 1e-5 * abs(mean)
    scale = np.where(varies, deviation, 1).astype(np.float32)
    return np.ascontiguousarray(np.where(varies, (x - mean.astype(np.float32)) / scale, 1), np.float32)
