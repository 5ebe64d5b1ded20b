"""Ballots for a similarity vote, fitted so that the voters label each other well.

A node's votes are the sum, over all voters, of its dot product with the voter times the voter's ballot. With plain
one-hot ballots, a crowd of near copies drowns out the one telling example. So each ballot is the dual variable of a
ridge-penalised sparsemax classifier (Martins and Astudillo 2016): zero for a voter that the others already label
right, and otherwise for its own label and against those that it is mistaken for.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from symbolic.core.kernels import kernel, lean_kernel
from symbolic.core.products import add_product, add_rows
from symbolic.diffusion.constants import (
    FADING_SHARE,
    LABELS_PER_CHANGE,
    LEAST_MEMBERS,
    LEAST_SYMBOL_WEIGHT,
    SMALLEST_CHANGE,
    Effort,
)
from symbolic.method import UNKNOWN


def fit_ballots(
    blocks: Sequence[sparse.csr_array], labels: np.ndarray, classes: int, effort: Effort
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `ballots` of the nodes that have a label, and the votes that each node gets from the others.

    The nodes' vectors are the blocks side by side. They are never joined, which would copy them for every fold.
    """
    ballots = np.zeros((len(labels), classes), np.float32)
    lengths = np.zeros(len(labels), np.float32)  # squared: each voter's similarity to itself
    index = np.result_type(*(block.indices for block in blocks))
    rows = tuple((b.indptr.astype(index, copy=False), b.indices.astype(index, copy=False), b.data) for b in blocks)
    # Each is block.T @ ballots, so no pair is ever scored.
    tables = tuple(np.zeros((block.shape[1], classes), np.float32) for block in blocks)
    voters, shuffler = np.flatnonzero(labels != UNKNOWN), np.random.default_rng(0)
    full = np.ones(len(voters))
    fading = np.minimum(np.linspace(1, 0, len(voters), endpoint=False) / FADING_SHARE, 1)
    for sweep in range(1, effort.sweeps + 1):
        rates = fading if sweep == effort.sweeps else full
        _sweep(rows, shuffler.permutation(voters), rates, labels, effort.l2_penalty, ballots, lengths, tables)
    votes = ballots * -lengths[:, None]  # cancels each voter's vote for itself
    for block, table in zip(blocks, tables, strict=True):
        add_product(block, table, votes)
    return ballots, votes


def symbol_ballots(vectors: sparse.csr_array, beliefs: np.ndarray) -> np.ndarray:
    """Return each symbol's mean weight in each label, times the square of that label's share of those means.

    So a symbol that marks one label outvotes the common ones, and a rare label has as much say as any.
    """
    means = vectors.T @ beliefs
    means /= np.maximum(beliefs.sum(0), LEAST_MEMBERS)
    means /= np.maximum(means.sum(1, keepdims=True), LEAST_SYMBOL_WEIGHT) ** (2 / 3)
    return means * means * means  # mean³ / total², which is mean × share²


@kernel
def _sweep(
    blocks: tuple[tuple[np.ndarray, np.ndarray, np.ndarray], ...],
    order: np.ndarray,
    rates: np.ndarray,
    labels: np.ndarray,
    l2_penalty: float,
    ballots: np.ndarray,
    lengths: np.ndarray,
    tables: tuple[np.ndarray, ...],
) -> None:
    """Move each voter in turn, at its rate, towards its best ballot given the others (dual coordinate ascent)."""
    classes = ballots.shape[1]
    votes, changes = np.empty(classes, np.float32), np.empty(classes, np.float32)
    for turn, voter in enumerate(order):
        ballot, own = ballots[voter], 0.0
        votes[:] = 0
        for block in range(len(blocks)):
            starts, symbols, values = blocks[block]
            for entry in range(starts[voter], starts[voter + 1]):
                own += values[entry] ** 2
            add_rows(starts[voter], starts[voter + 1], symbols, values, tables[block], votes)
        lengths[voter] = own
        for label in range(classes):
            votes[label] -= own * ballot[label]
        votes[labels[voter]] += own
        cut = _simplex_cut(votes, own + l2_penalty)
        for label in range(classes):
            sparsemax = max(votes[label] - cut, 0.0) / (own + l2_penalty)
            change = (label == labels[voter]) - sparsemax - ballot[label]
            changes[label] = rates[turn] * change if abs(change) > SMALLEST_CHANGE else 0.0
            ballot[label] += changes[label]
        for block in range(len(blocks)):
            starts, symbols, values = blocks[block]
            first, last = starts[voter], starts[voter + 1]
            _add_outer(symbols[first:last], values[first:last], changes, tables[block])


@lean_kernel
def _add_outer(rows: np.ndarray, factors: np.ndarray, changes: np.ndarray, table: np.ndarray) -> None:
    """Add each factor times `changes` to its row of the table: by columns if few change, else by whole rows."""
    changed = 0
    for change in changes:
        changed += change != 0
    if LABELS_PER_CHANGE * changed > len(changes):
        for entry in range(len(rows)):
            row, factor = table[rows[entry]], factors[entry]
            for label in range(len(changes)):
                row[label] += factor * changes[label]
        return
    for label in range(len(changes)):
        if changes[label]:
            for entry in range(len(rows)):
                table[rows[entry], label] += factors[entry] * changes[label]


@lean_kernel
def _simplex_cut(votes: np.ndarray, total: float) -> float:
    """Return the level such that the votes' excesses over it add up to `total` (Michelot's iteration)."""
    cut = -np.inf
    while True:
        excess, count = -total, 0
        for vote in votes:
            excess += vote * (vote > cut)  # a branch here would be mispredicted half the time
            count += vote > cut
        if not excess / count > cut:  # also ends on a NaN
            return cut
        cut = excess / count
