"""Ways to describe the nodes, as vectors whose dot products are similarities."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy import sparse

from symbolic.core.arrays import starts_of
from symbolic.core.matrices import as_float32_csr, scaled, squared_lengths, unit_rows
from symbolic.core.products import multiply
from symbolic.diffusion import constants
from symbolic.diffusion.largest import largest_of_product
from symbolic.similarities.tfidf import inverse_document_frequency


class ColumnKind(Enum):
    """What a block's columns stand for."""

    SYMBOLS = auto()
    NODES = auto()
    LABELS = auto()  # all the labels, once for each route to them


class Block(NamedTuple):
    """A part of the nodes' vectors. A view is one block, or several side by side."""

    columns: ColumnKind
    vectors: sparse.csr_array


def nearby_content(gists: sparse.csr_array, step: sparse.csr_array) -> Block:
    """Add to each node's gist the heaviest symbols within two hops."""

    def gathered(vectors: sparse.csr_array) -> sparse.csr_array:
        return unit_rows(largest_of_product(step, vectors, constants.GIST_SYMBOLS), constants.NEARBY_LENGTH)

    within_one_hop = unit_rows(gists + gathered(gists))
    within_two_hops = unit_rows(as_float32_csr(gists + gathered(within_one_hop)))
    return Block(ColumnKind.SYMBOLS, within_two_hops)


def links_as_symbols(links: sparse.csr_array, length: float) -> Block:
    """Weigh each node's neighbours as TF-IDF weighs words."""
    rarity = inverse_document_frequency(links.sum(0), links.shape[0])
    return Block(ColumnKind.NODES, unit_rows(scaled(links, np.ones(links.shape[0]), rarity), length))


def labels_as_symbols(steps: tuple[sparse.csr_array, ...], beliefs: np.ndarray) -> Block:
    """Describe each node by the labels one step away, and by those a step out and a step back.

    `steps` are each other's transposes, or one symmetric matrix.
    """
    parts = []
    for step, back in zip(steps, reversed(steps), strict=True):
        near = multiply(step, beliefs)
        parts.append(_roots_of_shares(near, constants.ONE_HOP_LENGTH))
        far = multiply(back, near)
        back_to_itself = np.multiply(beliefs, squared_lengths(back)[:, None], out=near)  # reuses the memory
        far -= back_to_itself
        # Those walks' rounding error, which grows with their number, would describe a known node by its own label.
        relative_error = np.diff(back.indptr)[:, None] * np.finfo(np.float32).eps
        rounding_error = np.multiply(back_to_itself, relative_error, out=back_to_itself)
        far[far < rounding_error] = 0
        far -= constants.LEAST_FAR_VOTE
        parts.append(_roots_of_shares(np.maximum(far, 0, out=far), constants.TWO_HOPS_LENGTH))
    return Block(ColumnKind.LABELS, as_float32_csr(sparse.hstack(parts, format="csr")))


def _roots_of_shares(votes: np.ndarray, length: float) -> sparse.csr_array:
    totals = np.maximum(np.einsum("nc->n", votes), constants.LEAST_VOTES_AROUND)
    cells = np.flatnonzero(votes > constants.SMALLEST_SHARE * totals[:, None])
    rows, labels = np.divmod(cells, votes.shape[1])
    roots = length * np.sqrt(votes.ravel()[cells] / totals[rows])
    starts = starts_of(np.bincount(rows, minlength=len(votes)))
    return as_float32_csr(sparse.csr_array((roots, labels, starts), votes.shape))
