"""Views of a node's columns and of its vector."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from symbolic.content.atoms import atoms_of
from symbolic.content.columns import MISSING, Column
from symbolic.content.features import Features, Matrix, require_finite
from symbolic.core.arrays import starts_of
from symbolic.core.matrices import as_float32_csr, unit_rows
from symbolic.diffusion.views import Block, ColumnKind
from symbolic.terms import Term


def feature_views(features: Features) -> dict[str, Block]:
    views = {}
    if features.columns:
        views["similar columns"] = _columns_as_symbols(features.columns)
    if features.vector is not None:
        views["similar vectors"] = _vector_as_symbols(features.vector)
    return {name: view for name, view in views.items() if view.vectors.nnz}


def _columns_as_symbols(columns: Mapping[str, Column]) -> Block:
    """Keep the atoms that can carry a vote: those of more than one node, but not of all."""
    names: list[str] = []
    by_level = []
    for name, column in columns.items():
        for level in atoms_of(column):
            holders = np.bincount(level.codes[level.codes != MISSING], minlength=len(level.names))
            kept = np.flatnonzero((holders > 1) & (holders < len(level.codes)))
            symbols = np.full(len(level.names) + 1, MISSING, np.int32)
            symbols[kept] = len(names) + np.arange(len(kept))
            names += [str(Term.of(name, level.names[code])) for code in kept]
            by_level.append(symbols[level.codes])
    held = np.stack(by_level, axis=1)
    indices, starts = held[held != MISSING], starts_of((held != MISSING).sum(axis=1))
    vectors = sparse.csr_array((np.ones(len(indices), np.float32), indices, starts), (len(held), len(names)))
    return Block(ColumnKind.SYMBOLS, unit_rows(as_float32_csr(vectors)), names)


def _vector_as_symbols(vector: Matrix) -> Block:
    """Centre a dense vector, as all nodes would otherwise look alike. A sparse one must stay sparse."""
    require_finite(vector)
    if isinstance(vector, np.ndarray) and 2 * np.count_nonzero(vector) > vector.size:
        vector = vector - vector.mean(axis=0)
    names = [f"x{place}" for place in range(vector.shape[1])]
    return Block(ColumnKind.SYMBOLS, unit_rows(as_float32_csr(vector)), names)
