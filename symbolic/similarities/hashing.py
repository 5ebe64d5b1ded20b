"""Open-addressed hash tables over 64-bit keys. A table's length is a power of two, and 0 marks an empty slot."""

import numpy as np

from symbolic.core.kernels import lean_kernel


@lean_kernel
def extend(key: int, value: int) -> int:
    """Return the key of a sequence that goes on with `value`. Two sequences share a key with a chance of 2⁻⁶³."""
    code = (np.uint64(key) ^ (np.uint64(value) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)) * np.uint64(
        0xBF58476D1CE4E5B9
    )
    code = (code ^ code >> np.uint64(29)) * np.uint64(0x94D049BB133111EB)
    return np.int64(code ^ code >> np.uint64(32)) | 1  # type: ignore[return-value]


@lean_kernel
def pair_key(first: int, second: int) -> int:
    """Return an exact key for two symbols. No symbol's own key, `symbol + 1`, is one of these."""
    return (np.int64(first) + 1) << 32 | second  # type: ignore[return-value]


def split_pair_key(key: int) -> tuple[int, int]:
    return (key >> 32) - 1, key & 0xFFFFFFFF


@lean_kernel
def table_size(keys: int) -> int:
    """Leave most slots empty, so that a probe seldom takes a second step, unless that would outgrow the cache."""
    size = 64
    while size < 2 * keys or size < min(16 * keys, 1 << 16):
        size *= 2
    return size


@lean_kernel
def find(table: np.ndarray, size: int, key: int) -> np.uint64:
    """Return the slot among the table's first `size` that holds the key, or the empty one where it belongs."""
    mask = np.uint64(size - 1)
    slot = (np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(34)) & mask
    while (table[slot] != key) & (table[slot] != 0):
        slot = (slot + np.uint64(1)) & mask
    return slot
