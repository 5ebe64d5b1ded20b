"""Test nodes that repeat a known node's content. A method can get them right by recall alone."""

import string
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import pairwise

import numpy as np
import xxhash

from symbolic.content.columns import MISSING, Categories, Column
from symbolic.content.features import Matrix
from symbolic.terms import TermStore

_SEPARATORS = (string.punctuation + string.whitespace).encode()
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
    hashes, has_content = [xxhash.xxh3_128() for _ in range(nodes)], np.zeros(nodes, bool)

    def add(starts: np.ndarray, *arrays: np.ndarray) -> None:
        for node_hash, (first, last) in zip(hashes, pairwise(starts.tolist()), strict=True):
            node_hash.update(b"".join(array[first:last].tobytes() for array in arrays))

    if terms is not None:
        has_content |= terms.sizes > 1
        add(terms.starts, terms.heads, terms.spans)
    if isinstance(x, np.ndarray):
        has_content |= x.any(axis=1)
        add(np.arange(nodes + 1), x)
    elif x is not None:
        rows = x.sorted_indices()
        has_content |= np.diff(rows.indptr) > 0
        add(rows.indptr, rows.indices, rows.data)
    if cells := [
        np.where(each.codes == MISSING, np.nan, each.codes) if isinstance(each, Categories) else each.values
        for each in columns
    ]:
        table = np.stack(cells, axis=1)
        has_content |= ~np.isnan(table).all(axis=1)
        add(np.arange(nodes + 1), table)
    keys = [node_hash.digest() for node_hash in hashes]
    holders = Counter(keys)
    return [
        key if found and holders[key] <= _MOST_COPIES else None for key, found in zip(keys, has_content, strict=True)
    ]


def find_repeats(keys: list[Hashable], known: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Return, for each test node, whether a known node has its key."""
    seen = {keys[node] for node in known.tolist()} - {None}
    return np.array([keys[node] in seen for node in test.tolist()], bool)
