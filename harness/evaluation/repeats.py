"""Test nodes that repeat a known node's content. A method can get them right by recall alone."""

import string
import unicodedata
from collections.abc import Hashable

import numpy as np
import xxhash

from symbolic.terms import TermStore

_SEPARATORS = (string.punctuation + string.whitespace).encode()


def text_keys(texts: list[str]) -> list[Hashable]:
    """Return a key for each text that ignores case, spacing and punctuation, or None if nothing else is left."""
    folded = (unicodedata.normalize("NFKC", text).casefold().encode(errors="surrogatepass") for text in texts)
    letters = (text.translate(None, _SEPARATORS) for text in folded)
    return [xxhash.xxh3_128_digest(text) if text else None for text in letters]


def content_keys(nodes: int, terms: TermStore | None, features: np.ndarray | None) -> list[Hashable]:
    """Return a key for each node's term and features together, or None for a bare root with features of 0."""
    hashes, has_content = [xxhash.xxh3_128() for _ in range(nodes)], np.zeros(nodes, bool)
    if terms is not None:
        has_content |= np.diff(terms.starts) > 1
        for node_hash, first, last in zip(hashes, terms.starts[:-1].tolist(), terms.starts[1:].tolist(), strict=True):
            node_hash.update(terms.heads[first:last].tobytes() + terms.spans[first:last].tobytes())
    if features is not None:
        has_content |= features.any(axis=1)
        for node_hash, row in zip(hashes, features, strict=True):
            node_hash.update(row.tobytes())
    return [node_hash.digest() if found else None for node_hash, found in zip(hashes, has_content, strict=True)]


def find_repeats(keys: list[Hashable], known: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Return, for each test node, whether a known node has its key."""
    seen = {keys[node] for node in known.tolist()} - {None}
    return np.array([keys[node] in seen for node in test.tolist()], bool)
