"""`tfidf`: the cosine of TF-IDF vectors over a term's symbols and its parent–child pairs.

A text names its subject early, in its title or first sentence, so a symbol weighs less the later it comes. Its *place*
is its parent's place plus its position among its siblings. A flat term is a bag of words, whose order means nothing.
"""

from functools import cached_property
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from symbolic.core.arrays import narrowed, select_lists, starts_of
from symbolic.core.kernels import in_parallel, lean_kernel
from symbolic.similarities.bag import BagSimilarity, Occurrences
from symbolic.similarities.bag_kernels import PLAIN, Bags, number_keys
from symbolic.similarities.hashing import pair_key, split_pair_key

PAIR_WEIGHT = 0.75  # of a parent–child pair, beside a symbol's 1
HEAD_START, FADE = 3, 0.4  # an occurrence weighs (1 + place / HEAD_START) ** -FADE
_SHARD_SYMBOLS = 1 << 20


class Tfidf(BagSimilarity):
    threshold = 0.01
    formula = PLAIN

    def occurrences(self, nodes: np.ndarray) -> Occurrences:
        """List each symbol and each parent–child pair, with its place factor. The linear baseline counts these too."""
        starts = starts_of(2 * self.terms.sizes[nodes] - 1)
        keys, places = np.empty(starts[-1], np.int64), np.empty(starts[-1], np.float32)
        scratch = np.empty(self.terms.sizes[nodes].max(initial=0), np.int32)
        _symbols_and_pairs(nodes, self.terms.starts, self.terms.heads, self.terms.spans, scratch, keys, places)
        return Occurrences(starts, keys, (1 + places / HEAD_START) ** -FADE)

    def vectors(self) -> csr_array:
        """Return a float32 row of length 1 for each term."""
        return self._vectors_and_keys[0]

    def bags(self, nodes: np.ndarray) -> Bags:
        vectors = self.vectors()
        starts, sources = select_lists(vectors.indptr.astype(np.int64, copy=False), nodes)
        weights = vectors.data[sources]
        return Bags(starts, vectors.indices[sources].astype(np.int64) + 1, weights, weights)

    def name_keys(self, node: int, keys: list[int]) -> list[str]:
        return [self.feature_name(key - 1) for key in keys]

    def feature_name(self, column: int) -> str:
        return name_key(self.terms.symbols, self._vectors_and_keys[1][column])

    def weights(self) -> tuple[csr_array, np.ndarray, np.ndarray]:
        """Return the vectors, unsorted and unscaled; each column's key for `name_key`; each entry's place factor."""
        count, sizes = len(self.terms), self.terms.sizes
        shards = np.split(np.arange(count), np.flatnonzero(np.diff(sizes.cumsum() // _SHARD_SYMBOLS)) + 1)
        pieces = in_parallel(lambda first, last: list(map(self._shard, shards[first:last])), len(shards), grain=1)
        lengths, columns, weights, fading, keys = zip(*chain.from_iterable(pieces), strict=True)
        numbers, column_keys = _numbered(np.concatenate(keys))
        holders = np.zeros(len(column_keys), np.int64)
        for own, renumbered in zip(columns, np.split(numbers, starts_of(list(map(len, keys)))[1:-1]), strict=True):
            holders[renumbered] += np.bincount(own)
            own[:] = renumbered[own]
        starts, all_columns = narrowed(starts_of(np.concatenate(lengths))), np.concatenate(columns)
        np.subtract.at(holders, all_columns[starts[self.collection] :], 1)
        rarity = inverse_document_frequency(holders, self.collection)
        rarity[column_keys >> 32 > 0] *= PAIR_WEIGHT
        for own, own_weights in zip(columns, weights, strict=True):
            own_weights *= rarity[own]
        vectors = csr_array((np.concatenate(weights), all_columns, starts), (count, len(rarity)))
        return vectors, column_keys, np.concatenate(fading)

    def _shard(self, nodes: np.ndarray) -> tuple[np.ndarray, ...]:
        """Number a shard's keys on their own, which keeps the table in the cache and the 64-bit keys short-lived."""
        starts, keys, weights, repeats = self._tally(nodes)
        columns, distinct = _numbered(keys)
        fading = (weights / repeats).astype(np.float16)
        return np.diff(starts), columns, weights * (1 + np.log(repeats)) / repeats, fading, distinct

    @cached_property
    def _vectors_and_keys(self) -> tuple[csr_array, np.ndarray]:
        vectors, column_keys = self.weights()[:2]
        vectors.sort_indices()  # so that every scoring path adds a pair's products in the same order
        lengths = np.sqrt(np.add.reduceat(np.square(vectors.data), vectors.indptr[:-1], dtype=np.float64))
        vectors.data /= np.repeat(lengths.astype(np.float32), np.diff(vectors.indptr))
        return vectors, column_keys


def inverse_document_frequency(holders: np.ndarray, documents: int) -> np.ndarray:
    """Return each feature's rarity, given how many documents hold it. It is smoothed as in scikit-learn."""
    return 1 + np.log((1 + documents) / (1 + holders), dtype=np.float32)


def _numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    numbers, count = number_keys(keys)
    distinct = np.empty(count, np.int64)
    distinct[numbers] = keys
    return numbers, distinct


def name_key(symbols: list[str], key: int) -> str:
    parent, child = split_pair_key(int(key))
    return symbols[child - 1] if parent < 0 else f"{symbols[parent]} → {symbols[child]}"


@lean_kernel
def _symbols_and_pairs(
    nodes: np.ndarray,
    term_starts: np.ndarray,
    heads: np.ndarray,
    spans: np.ndarray,
    place_of: np.ndarray,
    keys: np.ndarray,
    places: np.ndarray,
) -> None:
    """A pair has its child's place."""
    filled = 0
    for node in nodes:
        first, last = term_starts[node], term_starts[node + 1]
        is_nested = False
        for at in range(first + 1, last):
            is_nested |= spans[at] > 1
        place_of[0] = 0
        for at in range(first, last):
            child, place = at + 1, place_of[at - first]
            keys[filled], places[filled] = heads[at] + 1, place
            filled += 1
            while child < at + spans[at]:
                place_of[child - first] = place
                keys[filled], places[filled] = pair_key(heads[at], heads[child]), place
                filled += 1
                child, place = child + spans[child], place + is_nested
