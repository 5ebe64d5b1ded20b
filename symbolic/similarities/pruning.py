"""Cuts a large term down to what matters beside a small one, so that it costs the path similarities little.

Only the symbols that the other term has at the same depth can be on a shared path. They stay, with their ancestors.
The arguments that a compound loses become one atom that matches nothing, which ends the same sequences as they did.
"""

import numpy as np

from symbolic.core.kernels import lean_kernel
from symbolic.similarities.path_kernels import Shapes
from symbolic.terms import TermStore

_NO_SYMBOL = -1


class Pruner:
    def __init__(self, terms: TermStore, shapes: Shapes, node: int) -> None:
        part = slice(terms.starts[node], terms.starts[node + 1])
        self._terms, self._shapes, self._heads = terms, shapes, terms.heads[part]
        depths, size = shapes.depths[part].astype(np.int64), len(self._heads)
        keys = depths << 32 | self._heads
        self._order = np.argsort(keys)
        self._keys = keys[self._order]
        # A parent is the last earlier symbol that is one level up.
        levels = np.sort(depths << 32 | np.arange(size))
        self._parents = levels[np.searchsorted(levels, (depths - 1) << 32 | np.arange(size)) - 1] & 0xFFFFFFFF
        self._parents[0] = 0
        self._arities = np.bincount(self._parents[1:], minlength=size)

    def beside(self, others: np.ndarray) -> TermStore:
        """Return the other terms, and then the large one as pruned for each of them. Only kernels can read these."""
        size, smalls = len(self._heads), self._terms.take(others)
        heads, spans = np.empty(size * len(others), np.int32), np.empty(size * len(others), np.uint16)
        ends, scratch = np.empty(len(others), np.int64), np.zeros((3, size), np.int64)
        index = self._heads, self._keys, self._order, self._parents, self._arities
        _prune(others, self._shapes, index, scratch, heads, spans, ends)
        return TermStore(
            smalls.symbols,
            np.concatenate([smalls.heads, heads[: ends[-1]]]),
            np.concatenate([smalls.spans, spans[: ends[-1]]]),
            np.concatenate([smalls.starts, smalls.starts[-1] + ends]),
        )


@lean_kernel
def _prune(
    others: np.ndarray,
    shapes: Shapes,
    index: tuple[np.ndarray, ...],
    scratch: np.ndarray,
    heads: np.ndarray,
    spans: np.ndarray,
    ends: np.ndarray,
) -> None:
    own_heads, keys, order, parents, arities = index
    kept, sizes, kept_args = scratch[0], scratch[1], scratch[2]  # a size is 0 unless the symbol is kept
    filled = 0
    for pair in range(len(others)):
        kept[0], sizes[0], count = 0, 1, 1
        for at in range(shapes.starts[others[pair]], shapes.starts[others[pair] + 1]):
            key = np.int64(shapes.depths[at]) << 32 | shapes.heads[at]
            match = np.searchsorted(keys, key)
            while match < len(keys) and keys[match] == key:
                position, first = order[match], count
                while not sizes[position]:
                    kept[count], sizes[position] = position, 1
                    count, position = count + 1, parents[position]
                for step in range((count - first) // 2):  # so that a parent is listed before its arguments
                    kept[first + step], kept[count - 1 - step] = kept[count - 1 - step], kept[first + step]
                match += 1
        for position in kept[count - 1 :: -1]:
            sizes[position] += kept_args[position] < arities[position]
            if position:
                sizes[parents[position]] += sizes[position]
                kept_args[parents[position]] += 1
        # The order of arguments changes no path, so each branch takes the next free room under its parent.
        free, total = kept_args, sizes[0]
        for position in kept[:count]:
            place = free[parents[position]] if position else filled
            lost_some = kept_args[position] < arities[position]
            heads[place], spans[place] = own_heads[position], sizes[position]
            if lost_some:
                heads[place + 1], spans[place + 1] = _NO_SYMBOL, 1
            if position:
                free[parents[position]] += sizes[position]
            free[position] = place + 1 + lost_some
        for position in kept[:count]:
            sizes[position] = free[position] = 0
        ends[pair] = filled = filled + total
