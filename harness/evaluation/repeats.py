"""Test nodes that repeat a known node's content. A method can get them right by recall alone."""

import string
import unicodedata
from collections.abc import Hashable, Iterable
from itertools import pairwise

import numpy as np
import xxhash

from symbolic.content.columns import MISSING, Categories, Column
from symbolic.content.features import Matrix
from symbolic.terms import TermStore

_SEPARATORS = (string.punctuation + string.whitespace).encode()
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with well-spread bits, so that multiplying by it scrambles a key
_MOST_COPIES = 20  # more nodes with the same features, such as a one-hot code, are a category


def text_keys(texts: list[str]) -> list[Hashable]:
    """Return a key for each text that ignores case, spacing and punctuation, or None if nothing else is left."""
    folded = (unicodedata.normalize("NFKC", text).casefold().encode(errors="surrogatepass") for text in texts)
    letters = (text.translate(None, _SEPARATORS) for text in folded)
    return [xxhash.xxh3_128_digest(text) if text else None for text in letters]


def content_keys(
    nodes: int, terms: TermStore | None, x: Matrix | None, columns: Iterable[Column] = ()
) -> list[Hashable]:
    """Return a key for each node's term, features and columns together.

    It is None for a node with no content, and for content so common that it is a category, and not a copy.
    """
    parts, has_content = [], np.zeros(nodes, bool)
    if terms is not None:
        has_content |= terms.sizes > 1
        parts += [_hashed(each, terms.starts) for each in (terms.heads, terms.spans)]
    if isinstance(x, np.ndarray):
        has_content |= x.any(axis=1)
        parts.append(_hashed(x.ravel(), np.arange(nodes + 1) * x.shape[1]))
    elif x is not None:
        rows = x.sorted_indices()
        has_content |= np.diff(rows.indptr) > 0
        parts += [_hashed(each, rows.indptr) for each in (rows.indices, rows.data)]
    for column in columns:
        has_content |= column.codes != MISSING if isinstance(column, Categories) else ~np.isnan(column.values)
        parts.append(column.codes if isinstance(column, Categories) else column.values.view(np.uint64))
    keys = np.zeros(nodes, np.uint64)
    for part in parts:
        keys = (keys ^ part.astype(np.uint64)) * _MIXER
        keys ^= keys >> np.uint64(32)
    _, places, holders = np.unique(keys, return_inverse=True, return_counts=True)
    is_telling = has_content & (holders[places] <= _MOST_COPIES)
    return [key if tells else None for key, tells in zip(keys.tolist(), is_telling.tolist(), strict=True)]


def _hashed(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return a hash of each node's stretch of the values."""
    values = np.ascontiguousarray(values)
    hashes = (xxhash.xxh3_64_intdigest(values[first:last].data) for first, last in pairwise(starts.tolist()))
    return np.fromiter(hashes, np.uint64)


def find_repeats(keys: list[Hashable], known: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Return, for each test node, whether a known node has its key."""
    seen = {keys[node] for node in known.tolist()} - {None}
    return np.array([keys[node] in seen for node in test.tolist()], bool)
