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


@dataclass(frozen=True)
class Features:
    """A node's content, apart from its text or its own term. No value is lost: each is in one of these."""

    bag: Matrix | None = None  # which words each node has
    columns: dict[str, Column] = field(default_factory=dict)
    vector: Matrix | None = None  # a wide matrix's values, unless the bag says all

    def words(self, nodes: int) -> TermStore:
        """Return the terms of nodes that have neither text nor a term of their own."""
        return TermStore.bare_roots(nodes) if self.bag is None else terms_from_bag_of_words(self.bag)


def features_from(x: Any, nodes: int) -> Features:
    """`x` is None, a dense or SciPy matrix, a DataFrame, or a dict of columns."""
    if x is None or isinstance(x, Features):
        return x or Features()
    if isinstance(x, Mapping) or hasattr(x, "columns"):
        return Features(columns={str(name): as_column(values, nodes, f"x[{name!r}]") for name, values in x.items()})
    matrix = _as_matrix(x, nodes)
    is_bag = is_bag_of_words(matrix)
    if is_bag and _shows_only_presence(matrix):
        return Features(bag=matrix)
    if matrix.shape[1] <= MAX_COLUMNS:
        table = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
        return Features(columns={f"x{place}": Numbers(values.astype(float)) for place, values in enumerate(table.T)})
    return Features(bag=matrix if is_bag else None, vector=matrix)


def require_finite(matrix: Matrix) -> None:
    if not np.isfinite(matrix if isinstance(matrix, np.ndarray) else matrix.data).all():
        row = np.flatnonzero(~np.isfinite(np.asarray(abs(matrix).sum(axis=1, dtype=float))))[0]
        raise InputError(f"the data's features hold NaN or infinity, first in row {row}")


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
