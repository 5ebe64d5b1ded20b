"""The one place that decides what a feature matrix or a table holds: words, columns, or a vector."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np

from symbolic.content.bag_of_words import is_bag_of_words, terms_from_bag_of_words
from symbolic.content.columns import Column, Numbers, as_column
from symbolic.core.errors import InputError
from symbolic.core.validation import as_array
from symbolic.terms import TermStore

if TYPE_CHECKING:
    from scipy import sparse

Matrix: TypeAlias = Union[np.ndarray, "sparse.csr_array"]  # SciPy is imported where it is used, to keep start-up quick

MAX_COLUMNS = 64  # a matrix this narrow is a table, each of whose columns means something by itself
_WIDEST_COLUMN = 10  # times the median deviation; a wider one is in other units
_ROWS_TO_MEASURE = 5000


@dataclass(frozen=True)
class Features:
    """A node's content, apart from its text or its own term. No value is lost: each is in one of these."""

    bag: Matrix | None = None  # which words each node has
    columns: dict[str, Column] = field(default_factory=dict)
    vector: Matrix | None = None  # a wide matrix's values, unless the bag says all

    @property
    def matrix(self) -> Matrix | None:
        """All of a matrix that is not in `columns`."""
        return self.bag if self.vector is None else self.vector

    def words(self, nodes: int) -> TermStore:
        """Return the terms of nodes that have neither text nor a term of their own."""
        return TermStore.bare_roots(nodes) if self.bag is None else terms_from_bag_of_words(self.bag)


def features_from(x: Any, nodes: int) -> Features:
    """`x` is None, a dense or SciPy matrix, a DataFrame, or a dict of columns."""
    if x is None or isinstance(x, Features):
        return x or Features()
    if isinstance(x, Mapping) or hasattr(x, "columns"):
        return Features(columns=_columns_of(x, nodes))
    matrix = _as_matrix(x, nodes)
    if is_bag_of_words(matrix) and _shows_only_presence(matrix):
        return Features(bag=matrix)
    if matrix.shape[1] <= MAX_COLUMNS:
        return Features(columns=_numbered(matrix, np.arange(matrix.shape[1])))
    apart = _in_other_units(matrix)
    columns, rest = _numbered(matrix, apart), _zeroed(matrix, apart)
    if not is_bag_of_words(rest):
        return Features(None, columns, rest)
    return Features(rest, columns, None if _shows_only_presence(rest) else rest)


def narrowest(x: np.ndarray) -> np.ndarray:
    """Return the matrix in single precision, unless it is a few columns that need more digits, as timestamps do."""
    with np.errstate(over="ignore"):
        single = x.astype(np.float32, copy=False)
    return single if x.shape[1] > MAX_COLUMNS or np.array_equal(single, x, equal_nan=True) else x.astype(np.float64)


def require_finite(matrix: Matrix) -> None:
    if not np.isfinite(matrix if isinstance(matrix, np.ndarray) else matrix.data).all():
        row = np.flatnonzero(~np.isfinite(np.asarray(abs(matrix).sum(axis=1, dtype=float))))[0]
        raise InputError(f"the data's features hold NaN or infinity, first in row {row}")


def _columns_of(table: Any, nodes: int) -> dict[str, Column]:
    if not hasattr(table, "items"):
        raise InputError(f"x is a {type(table).__name__}; supply a pandas DataFrame, a dict of columns or a matrix")
    columns = {str(name): as_column(values, nodes, f"x[{name!r}]") for name, values in table.items()}
    if len(columns) < len(table.keys()):
        raise InputError("two of x's columns have the same name; rename one")
    return columns


def _numbered(matrix: Matrix, places: np.ndarray) -> dict[str, Column]:
    table = matrix[:, places] if isinstance(matrix, np.ndarray) else matrix[:, places].toarray()
    return {f"x{place}": Numbers(values.astype(float)) for place, values in zip(places, table.T, strict=True)}


def _in_other_units(matrix: Matrix) -> np.ndarray:
    """Find the few columns that would drown the rest, such as a count beside embeddings, or that have gaps."""
    rows = matrix[:: 1 + matrix.shape[0] // _ROWS_TO_MEASURE].astype(float)
    with np.errstate(all="ignore"):
        deviations = np.sqrt(np.maximum((rows * rows).mean(axis=0) - rows.mean(axis=0) ** 2, 0))
    usual = np.median(deviations[deviations > 0]) if (deviations > 0).any() else np.inf
    is_large = (deviations > _WIDEST_COLUMN * usual) & ((rows != 0).mean(axis=0) > 0.5)  # a common word is rarer
    found = np.flatnonzero(is_large | np.isnan(matrix.sum(axis=0)))
    return found if len(found) <= MAX_COLUMNS else found[:0]


def _zeroed(matrix: Matrix, places: np.ndarray) -> Matrix:
    """The other columns keep their places, and so their names."""
    if not len(places):
        return matrix
    rest = matrix.copy()
    if isinstance(rest, np.ndarray):
        rest[:, places] = 0
    else:
        rest.data[np.isin(rest.indices, places)] = 0
        rest.eliminate_zeros()
    return rest


def _as_matrix(x: Any, nodes: int) -> Matrix:
    from scipy import sparse

    matrix = sparse.csr_array(x) if sparse.issparse(x) else as_array(x, "x")
    if matrix.dtype.kind not in "biuf" or matrix.ndim != 2 or matrix.shape[0] != nodes:
        raise InputError(f"x must be a table, or a matrix of numbers with a row for each of the {nodes:,} nodes")
    return matrix


def _shows_only_presence(bag: Matrix) -> bool:
    """Its entries are all alike, or each row's are alike and add up to 1, as after PyG's `NormalizeFeatures`."""
    from scipy import sparse

    rows = sparse.csr_array(bag, dtype=np.float32, copy=True)
    rows.eliminate_zeros()
    sizes = np.diff(rows.indptr)
    return np.ptp(rows.data) == 0 or np.allclose(rows.data * np.repeat(sizes, sizes), 1, atol=1e-4)
