"""Number and category columns as a model's input. It reads every node's values, and no label."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from symbolic.content.columns import MISSING, Categories, Column
from symbolic.content.features import Matrix

_LEAST_COUNT, _MOST_CATEGORIES = 3, 1000  # rarer categories share one input
_HEAVY_TAIL = 7.0  # a kurtosis; a normal's is 3, and an exponential's 9
_FEW_VALUES = 2  # a column with no more, such as a flag, has no tail
_MOST_DENSE_CELLS = 1 << 26  # 256 MB


def encode(columns: Mapping[str, Column]) -> Matrix:
    """Give a number one input, and a category one for each value. A column with gaps gets a further one for those."""
    parts = [_one_hot(each) if isinstance(each, Categories) else _scaled(each.values) for each in columns.values()]
    return side_by_side(parts)


def side_by_side(parts: list[Matrix]) -> Matrix:
    """Join matrices as float32. The whole is sparse only if a part is, and it would be large otherwise."""
    cells = parts[0].shape[0] * sum(part.shape[1] for part in parts)
    if cells > _MOST_DENSE_CELLS and any(map(sparse.issparse, parts)):
        return sparse.hstack(list(map(sparse.csr_array, parts)), format="csr", dtype=np.float32)
    return np.hstack([part if isinstance(part, np.ndarray) else part.toarray() for part in parts], dtype=np.float32)


def _scaled(values: np.ndarray) -> np.ndarray:
    """Standardise the values, or their ranks' normal scores where a few would drown the rest. A gap gets the mean."""
    is_missing, scaled = np.isnan(values), np.zeros(len(values), np.float32)
    distinct, places, counts = np.unique(values[~is_missing], return_inverse=True, return_counts=True)
    if len(distinct) > 1:
        with np.errstate(all="ignore"):  # an infinity or an overflow leaves NaN, which counts as a heavy tail
            given = _standardised(distinct[places])
            is_light = np.mean(given**4) <= (_HEAVY_TAIL if len(distinct) > _FEW_VALUES else np.inf)
        ranks = (counts.cumsum() - counts / 2) / counts.sum()
        scaled[~is_missing] = given if is_light and given.any() else _standardised(ndtri(ranks)[places])
    return np.stack([scaled, is_missing], axis=1) if is_missing.any() else scaled[:, None]


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


def _one_hot(column: Categories) -> sparse.csr_array:
    counts = np.bincount(column.codes[column.codes != MISSING], minlength=len(column.names))
    common = np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]
    common = common[counts[common] >= _LEAST_COUNT]
    inputs = np.full(len(counts) + 1, len(common))  # the rare ones' input
    inputs[common], inputs[MISSING] = np.arange(len(common)), len(common) + 1
    used, places = np.unique(inputs[column.codes], return_inverse=True)
    return sparse.csr_array(
        (np.ones(len(places), np.float32), places, np.arange(len(places) + 1)), (len(places), len(used))
    )
