"""The scale that features get before a model reads them.

Batch norm's running variance starts at 1, so on much smaller inputs evaluation is blind for dozens of epochs, and early
stopping ends the run.
"""

import numpy as np

from symbolic.content.features import Matrix

_LEAST_DEVIATION = 0.1  # that batch norm catches up with in time
_ROUNDING_ERROR = 1e-5  # as a share of the largest value
_WIDEST_COLUMN = 5  # times the median column's deviation


def centred(x: np.ndarray) -> np.ndarray:
    """Give each column a mean of 0, and the whole a deviation of 1. Rows that are all alike become ones.

    Scaling each column by itself would inflate the weak directions, which costs accuracy when labels are few.
    """
    offsets = x - x.mean(axis=0, dtype=np.float64).astype(np.float32)
    deviation = float(offsets.std(dtype=np.float64))
    if deviation <= _ROUNDING_ERROR * abs(x).max():
        return np.ones(x.shape, np.float32)
    return np.ascontiguousarray(offsets / deviation, np.float32)


def enlarged_if_tiny(x: Matrix) -> Matrix:
    """Leave a data set's own features as they are, unless they are too small for batch norm."""
    if isinstance(x, np.ndarray):
        deviation = float(x.std(dtype=np.float64))
    else:
        cells, values = x.shape[0] * x.shape[1], x.data.astype(np.float64)
        deviation = float(np.sqrt(max(values @ values / cells - (values.sum() / cells) ** 2, 0)))
    return (x / np.float32(deviation)).astype(np.float32, copy=False) if 0 < deviation < _LEAST_DEVIATION else x


def with_wide_columns_shrunk(x: np.ndarray) -> np.ndarray:
    """Keep a column in other units, such as a count beside embeddings, from drowning the rest."""
    deviations = x.std(axis=0)
    if not deviations.any():
        return x
    return x / np.maximum(deviations, _WIDEST_COLUMN * np.median(deviations[deviations > 0]))


def standardised(x: np.ndarray) -> np.ndarray:
    """Give each column a mean of 0 and a deviation of 1, as a linear model's penalty treats all columns alike."""
    from sklearn.preprocessing import StandardScaler  # slow to import, and a run with stored results needs none

    return StandardScaler().fit_transform(x)
