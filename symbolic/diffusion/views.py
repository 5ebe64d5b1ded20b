"""Ways to describe the nodes, as vectors whose dot products are similarities."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy import sparse

from symbolic.core.arrays import starts_of
from symbolic.diffusion.content import GIST_SYMBOLS
from symbolic.diffusion.products import compact, largest_of_product, multiply, scaled, squared_lengths, unit_rows

_SMALLEST_SHARE = 0.01  # of the labels around a node; keeps their description sparse
_ONE_HOP, _TWO_HOPS = 0.5, 0.3  # the lengths of those descriptions, beside the content's 1


class Columns(Enum):
    """What a block's columns stand for."""

    SYMBOLS = auto()
    NODES = auto()
    LABELS = auto()  # all the labels, once for each route to them


class Block(NamedTuple):
    """A part of the nodes' vectors. A view is one block, or several side by side."""

    columns: Columns
    vectors: sparse.csr_array


def nearby_content(gists: sparse.csr_array, step: sparse.csr_array) -> Block:
    """Add to each node's gist the heaviest symbols within two hops."""

    def gathered(vectors: sparse.csr_array) -> sparse.csr_array:
        return unit_rows(largest_of_product(step, vectors, GIST_SYMBOLS), 1.5)

    return Block(Columns.SYMBOLS, unit_rows(compact(gists + gathered(unit_rows(gists + gathered(gists))))))


def links_as_symbols(links: sparse.csr_array, length: float) -> Block:
    """Weigh each node's neighbours as TF-IDF weighs words."""
    rarity = 1 + np.log((1 + links.shape[0]) / (1 + links.sum(0)))
    return Block(Columns.NODES, unit_rows(scaled(links, np.ones(links.shape[0]), rarity), length))


def labels_as_symbols(steps: tuple[sparse.csr_array, ...], beliefs: np.ndarray) -> Block:
    """Describe each node by the labels one step away, and by those a step out and a step back.

    `steps` are each other's transposes, or one symmetric matrix.
    """
    parts = []
    for step, back in zip(steps, reversed(steps), strict=True):
        near = multiply(step, beliefs)
        parts.append(_roots_of_shares(near, _ONE_HOP))
        far = multiply(back, near)
        far -= np.multiply(beliefs, squared_lengths(back)[:, None], out=near)  # the walks back to the node itself
        # Their rounding error, which grows with their number, would describe a known node by its own label.
        near *= np.diff(back.indptr)[:, None] * np.finfo(np.float32).eps
        far[far < near] = 0
        far -= 1e-5
        parts.append(_roots_of_shares(np.maximum(far, 0, out=far), _TWO_HOPS))
    return Block(Columns.LABELS, compact(sparse.hstack(parts, format="csr")))


def _roots_of_shares(votes: np.ndarray, length: float) -> sparse.csr_array:
    totals = np.maximum(np.einsum("nc->n", votes), 1e-4)
    cells = np.flatnonzero(votes > _SMALLEST_SHARE * totals[:, None])
    rows, labels = np.divmod(cells, votes.shape[1])
    roots = length * np.sqrt(votes.ravel()[cells] / totals[rows])
    return compact(sparse.csr_array((roots, labels, starts_of(np.bincount(rows, minlength=len(votes)))), votes.shape))
