"""From dependency trees to terms: merge each text's sentences into a graph of lemmas, and unfold it from the root."""

import numpy as np

from symbolic.core.arrays import starts_of
from symbolic.core.kernels import kernel
from symbolic.terms import MAX_TERM_SYMBOLS, TermStore
from symbolic.text.parser import TextError
from symbolic.text.trees import DROPPED, NO_HEAD, Trees

MAX_UNFOLDED_SYMBOLS = 5_000


def merge(trees: Trees) -> TermStore:
    """Return a term for each text."""
    heads, spans, sizes = _merge_all(trees.lemmas, trees.heads, trees.starts, len(trees.symbols))
    if len(sizes) and sizes.max() > MAX_TERM_SYMBOLS:
        problem = f"has {sizes.max() - 1:,} different content words; the limit is {MAX_TERM_SYMBOLS - 1:,}"
        raise TextError(int(sizes.argmax()), problem)
    return TermStore(trees.symbols, heads, spans, starts_of(sizes))


@kernel
def _merge_all(
    lemmas: np.ndarray, heads: np.ndarray, starts: np.ndarray, symbol_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    symbols, spans, filled = np.empty(0, np.int32), np.empty(0, np.int32), 0
    sizes = np.empty(len(starts) - 1, np.int64)
    node_of = np.zeros(symbol_count, np.int32)
    for text in range(len(sizes)):
        first, last = starts[text], starts[text + 1]
        nodes, lemma_of = _number_nodes(lemmas[first:last], node_of)
        first_edge, next_edge = _link(nodes, heads[first:last], len(lemma_of))
        room = max(MAX_UNFOLDED_SYMBOLS, len(lemma_of))
        if filled + room > len(symbols):
            symbols, spans = _grown(symbols, filled, room), _grown(spans, filled, room)
        once = _has_cycle(nodes, first_edge, next_edge)
        size = _walk(nodes, first_edge, next_edge, once, symbols[filled:], spans[filled:])
        if not size:
            size = _walk(nodes, first_edge, next_edge, not once, symbols[filled:], spans[filled:])
        for position in range(filled, filled + size):
            symbols[position] = lemma_of[symbols[position]]
        sizes[text] = size
        filled += size
    return symbols[:filled], spans[:filled], sizes


@kernel
def _grown(values: np.ndarray, filled: int, room: int) -> np.ndarray:
    larger = np.empty(2 * (filled + room), np.int32)
    for position in range(filled):
        larger[position] = values[position]
    return larger


@kernel
def _number_nodes(lemmas: np.ndarray, node_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's node and each node's lemma. The root is node 0. `node_of` is all zeros before and after."""
    nodes = np.zeros(len(lemmas), np.int32)
    lemma_of, count = np.zeros(len(lemmas) + 1, np.int32), 1
    for word in range(len(lemmas)):
        lemma = lemmas[word]
        if lemma != DROPPED and not node_of[lemma]:
            node_of[lemma], lemma_of[count] = count, lemma
            count += 1
        nodes[word] = node_of[lemma]
    for node in range(count):
        node_of[lemma_of[node]] = 0
    return nodes, lemma_of[:count]


@kernel
def _link(nodes: np.ndarray, heads: np.ndarray, node_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each node's edges as a linked list. An edge is named by the word that it leads to, and -1 ends a list."""
    first_edge, last_edge = np.full(node_count, -1, np.int32), np.full(node_count, -1, np.int32)
    next_edge = np.full(len(nodes), -1, np.int32)
    linked = {0}
    for word in range(len(nodes)):
        child = nodes[word]
        if child == DROPPED:
            continue
        ancestor = heads[word]
        while ancestor != NO_HEAD and nodes[ancestor] == DROPPED:
            ancestor = heads[ancestor]
        parent = 0 if ancestor == NO_HEAD else nodes[ancestor]
        pair = min(parent, child) * node_count + max(parent, child)  # the same for an edge and its reverse
        if parent == child or pair in linked:
            continue
        linked.add(pair)
        if last_edge[parent] < 0:
            first_edge[parent] = word
        else:
            next_edge[last_edge[parent]] = word
        last_edge[parent] = word
    return first_edge, next_edge


@kernel
def _has_cycle(nodes: np.ndarray, first_edge: np.ndarray, next_edge: np.ndarray) -> bool:
    """Take away the nodes that no edge leads to, over and over. Only a cycle leaves some behind."""
    incoming = np.zeros(len(first_edge), np.int32)
    for edge in first_edge:
        while edge >= 0:
            incoming[nodes[edge]] += 1
            edge = next_edge[edge]
    free = [node for node in range(len(incoming)) if not incoming[node]]
    taken = 0
    while taken < len(free):
        edge = first_edge[free[taken]]
        taken += 1
        while edge >= 0:
            incoming[nodes[edge]] -= 1
            if not incoming[nodes[edge]]:
                free.append(nodes[edge])
            edge = next_edge[edge]
    return taken < len(incoming)


@kernel
def _walk(
    nodes: np.ndarray, first_edge: np.ndarray, next_edge: np.ndarray, once: bool, visited: np.ndarray, spans: np.ndarray
) -> int:
    """Write the depth-first tree if `once`, else the unfolded one. Return its size, or 0 if that is too large."""
    entered = np.zeros(len(first_edge), np.int32)
    path = np.zeros(len(first_edge), np.int32)  # positions in `visited`
    pending = np.zeros(len(first_edge), np.int32)  # the next edge to follow at each depth
    visited[0], pending[0], size, depth = 0, first_edge[0], 1, 0
    while depth >= 0:
        edge = pending[depth]
        if edge < 0:
            spans[path[depth]] = size - path[depth]
            depth -= 1
            continue
        pending[depth] = next_edge[edge]
        node = nodes[edge]
        if not once and size == MAX_UNFOLDED_SYMBOLS:
            return 0
        if not (once and entered[node]):
            depth += 1
            entered[node], path[depth], pending[depth], visited[size] = 1, size, first_edge[node], node
            size += 1
    return size
