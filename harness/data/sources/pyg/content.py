"""What the nodes of a PyG graph hold: terms, text and `x`, each on all types of node or on some."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from harness.data.sources.pyg.parts import NodeSet, Parts
from neural.graph_data import read_features, read_terms, read_texts, text_key
from symbolic.content.features import Matrix
from symbolic.core.errors import InputError
from symbolic.terms import TermStore

_SPARSE_ENTRY_COST = 2  # a filled entry of a CSR matrix takes a value and an index, and a dense one only a value


class NodeContent(NamedTuple):
    terms: TermStore | None
    load_texts: Callable[[], list[str]] | None
    load_features: Callable[[], Matrix] | None
    account: list[str]


def read_content(parts: Parts, dataset: Any) -> NodeContent:
    """Some datasets keep the text themselves, and not on their graph."""
    stores: list[TermStore | None] = []
    texts: list[list[str] | None] = []
    blocks: list[Matrix | None] = []
    found = []
    for nodes in parts.nodes:
        holder = nodes.data if parts.is_heterogeneous or text_key(nodes.data) else dataset
        with nodes.blamed():
            stores.append(read_terms(nodes.data, nodes.count))
            texts.append(read_texts(holder, nodes.count))
            blocks.append(_features(nodes))
        if nodes.take("terms") is not None:
            found.append(nodes.spelled("terms"))
        if key := text_key(holder):
            nodes.used.add(key)
            found.append(nodes.spelled(key))
        if (x := blocks[-1]) is not None:
            found.append(f"{nodes.spelled('x')} ({x.shape[1]:,} {'sparse ' * sparse.issparse(x)}columns)")

    terms = _joined_terms(parts.nodes, stores)
    has_text, has_features = (any(entry is not None for entry in entries) for entries in (texts, blocks))
    account = [f"The nodes' content is {', '.join(found)}." if found else "The nodes have no terms, text or x."]
    if terms is not None and has_text:
        account.append("As it has terms, the text is not parsed.")
    return NodeContent(
        terms,
        (lambda: _joined_texts(parts.nodes, texts)) if has_text else None,
        (lambda: _block_diagonal(parts.nodes, blocks)) if has_features else None,
        account,
    )


def _features(nodes: NodeSet) -> Matrix | None:
    nodes.used.add("x")
    x = read_features(nodes.data)
    if x is not None and x.shape[0] != nodes.count:
        raise InputError(f"data.x has {x.shape[0]:,} rows for {nodes.count:,} nodes; supply one for each, in order")
    return x if x is not None and x.shape[1] else None


def _joined_terms(sets: Sequence[NodeSet], stores: Sequence[TermStore | None]) -> TermStore | None:
    if len(stores) == 1 or all(store is None for store in stores):
        return stores[0]
    pairs = zip(sets, stores, strict=True)
    filled = (TermStore.bare_roots(nodes.count) if store is None else store for nodes, store in pairs)
    return TermStore.of([term for store in filled for term in store])


def _joined_texts(sets: Sequence[NodeSet], texts: Sequence[list[str] | None]) -> list[str]:
    return [text for nodes, own in zip(sets, texts, strict=True) for text in own or [""] * nodes.count]


def _block_diagonal(sets: Sequence[NodeSet], blocks: Sequence[Matrix | None]) -> Matrix:
    """Give each type's `x` columns of its own, as a paper's third column is not an author's."""
    if len(blocks) == 1 and blocks[0] is not None:
        return blocks[0]
    filled = [
        sparse.csr_array((nodes.count, 0) if block is None else block, dtype=np.float32)
        for nodes, block in zip(sets, blocks, strict=True)
    ]
    x = sparse.block_diag(filled, format="csr", dtype=np.float32)
    is_smaller = _SPARSE_ENTRY_COST * x.nnz < x.shape[0] * x.shape[1]
    return x if is_smaller or any(map(sparse.issparse, blocks)) else x.toarray()
