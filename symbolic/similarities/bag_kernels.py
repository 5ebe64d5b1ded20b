"""Kernels over bags: each term's distinct features, as 64-bit keys."""

from typing import NamedTuple

import numpy as np

from symbolic.core.kernels import kernel, lean_kernel
from symbolic.similarities.hashing import find, table_size

JACCARD, SQUARE_ROOT, PLAIN = range(3)  # the formulas that turn an overlap into a score


class Bags(NamedTuple):
    """The overlap of two bags is the sum, over their common keys, of one's `left` times the other's `right`.

    Where both weights are empty, the bags are sets and the overlap is a count.
    """

    starts: np.ndarray
    keys: np.ndarray  # int64, never 0
    left: np.ndarray  # float32
    right: np.ndarray


class Postings(NamedTuple):
    """Bags turned inside out: the key in slot `s` of `table` is in the bags `owners[starts[s]:starts[s + 1]]`."""

    table: np.ndarray
    starts: np.ndarray
    owners: np.ndarray
    right: np.ndarray
    sizes: np.ndarray  # of each bag


@lean_kernel
def finish(formula: int, overlap: float, size: int, other_size: int) -> float:
    if formula == JACCARD:
        # A 32-bit one keeps single precision single.
        return overlap / max(size + other_size - overlap, np.float32(1))  # type: ignore[operator]
    return np.sqrt(overlap) if formula == SQUARE_ROOT else overlap


@lean_kernel
def tally(
    starts: np.ndarray, keys: np.ndarray, weights: np.ndarray, table: np.ndarray, places: np.ndarray, bags: Bags
) -> None:
    """Merge each list's repeats, in order of first occurrence. `left` sums the weights, and `right` counts."""
    filled = 0
    for term in range(len(starts) - 1):
        first, size = filled, table_size(starts[term + 1] - starts[term])
        table[:size] = 0
        for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            key = keys[at]
            slot = find(table, size, key)
            is_new = table[slot] == 0
            table[slot] = bags.keys[np.uint64(filled)] = key
            if len(weights):
                place = places[slot] = filled if is_new else places[slot]
                bags.left[place] += weights[at]
                bags.right[place] += 1
            filled += is_new
        bags.starts[term + 1] = bags.starts[term] + filled - first


@lean_kernel
def score_lists(
    queries: np.ndarray,
    starts: np.ndarray,
    others: np.ndarray,
    bags: Bags,
    formula: int,
    table: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Put each query's bag in a table, and look up the keys of the bags on its list."""
    keys, weighted = bags.keys, len(bags.left) > 0
    for index in range(len(queries)):
        if starts[index] == starts[index + 1]:
            continue
        first, last = bags.starts[queries[index]], bags.starts[queries[index] + 1]
        size = table_size(last - first)
        table[:size] = 0
        for at in range(first, last):
            slot = find(table, size, keys[at])
            table[slot] = keys[at]
            if weighted:
                weights[slot] = bags.left[at]
        for pair in range(starts[index], starts[index + 1]):
            begin, end = bags.starts[others[pair]], bags.starts[others[pair] + 1]
            count, overlap = 0, 0.0
            for at in range(np.uint64(begin), np.uint64(end)):
                slot = find(table, size, keys[at])
                found = table[slot] != 0
                count += found
                if weighted:
                    overlap += found * np.float64(weights[slot]) * bags.right[at]
            scores[pair] = finish(formula, overlap if weighted else float(count), last - first, end - begin)


@lean_kernel
def place_keys(keys: np.ndarray, table: np.ndarray, slots: np.ndarray) -> None:
    for at in range(len(keys)):
        slots[at] = slot = find(table, len(table), keys[at])
        table[slot] = keys[at]


@lean_kernel
def score_postings(bags: Bags, postings: Postings, formula: int, scores: np.ndarray) -> None:
    """Score every bag against every posted bag, touching only the keys that they share. `scores` starts at zero."""
    table, owners, weighted = postings.table, postings.owners, len(bags.left) > 0
    for query in range(len(bags.starts) - 1):
        row = scores[query]
        for at in range(bags.starts[query], bags.starts[query + 1]):
            slot = find(table, len(table), bags.keys[at])
            first, last = np.uint64(postings.starts[slot]), np.uint64(postings.starts[slot + np.uint64(1)])
            for post in range(first, last):
                row[owners[post]] += np.float64(bags.left[at]) * postings.right[post] if weighted else 1.0
        size = bags.starts[query + 1] - bags.starts[query]
        for other in range(len(row)):
            row[other] = finish(formula, row[other], size, postings.sizes[other])


@kernel
def number_keys(keys: np.ndarray) -> tuple[np.ndarray, int]:
    """Number the distinct keys in order of first occurrence. Return each key's number, and how many there are."""
    numbers, count = np.empty(len(keys), np.int32), 0
    table, table_numbers = np.zeros(1024, np.int64), np.empty(1024, np.int32)
    at = 0
    while True:
        while at < len(keys) and 2 * count < len(table):
            slot = find(table, len(table), keys[at])
            if table[slot] == 0:
                table[slot], table_numbers[slot] = keys[at], count
                count += 1
            numbers[at] = table_numbers[slot]
            at += 1
        if at == len(keys):
            return numbers, count
        full, full_numbers = table, table_numbers
        table, table_numbers = np.zeros(4 * len(full), np.int64), np.empty(4 * len(full), np.int32)
        for old in range(len(full)):
            if full[old] != 0:
                slot = find(table, len(table), full[old])
                table[slot], table_numbers[slot] = full[old], full_numbers[old]
