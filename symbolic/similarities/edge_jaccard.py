"""`edge_jaccard`: the Jaccard index of two terms' links.

The recursive definition comes to this. Look no deeper than `edge_depth`. An atom is linked from its parent. A compound
that has a link of its own is linked from every one of its ancestors. Equal symbols are never linked, except that a
term which is a single atom is linked to itself.
"""

import numpy as np

from symbolic.core.kernels import lean_kernel
from symbolic.similarities.bag import BagSimilarity, Occurrences
from symbolic.similarities.bag_kernels import JACCARD
from symbolic.similarities.hashing import pair_key, split_pair_key


class EdgeJaccard(BagSimilarity):
    threshold = 0.01
    formula = JACCARD

    def occurrences(self, nodes: np.ndarray) -> Occurrences:
        terms, depth = self.terms, self.options.edge_depth
        starts = np.zeros(len(nodes) + 1, np.int64)
        keys = np.empty(terms.sizes[nodes].sum() * max(depth, 1) + 1, np.int64)
        _links(nodes, terms.starts, terms.heads, terms.spans, depth, np.empty((depth + 1, 3), np.int64), starts, keys)
        return Occurrences(starts, keys)

    def name_keys(self, node: int, keys: list[int]) -> list[str]:
        return [" → ".join(self.terms.symbols[symbol] for symbol in split_pair_key(key)) for key in keys]


_HEAD, _END, _HAS_LINK = range(3)  # what the path holds of each open compound


@lean_kernel
def _links(
    nodes: np.ndarray,
    term_starts: np.ndarray,
    heads: np.ndarray,
    spans: np.ndarray,
    max_depth: int,
    path: np.ndarray,
    starts: np.ndarray,
    keys: np.ndarray,
) -> None:
    filled = 0
    for index in range(len(nodes)):
        at, depth = term_starts[nodes[index]], 0
        while True:
            head, span = heads[at], spans[at]
            if span > 1 and depth < max_depth:
                path[depth, _HEAD], path[depth, _END], path[depth, _HAS_LINK] = head, at + span, False
                at, depth = at + 1, depth + 1
                continue
            if span == 1 and depth == 0:
                keys[filled] = pair_key(head, head)
                filled += 1
            elif span == 1 and head != path[depth - 1, _HEAD]:
                keys[filled], path[depth - 1, _HAS_LINK] = pair_key(path[depth - 1, _HEAD], head), True
                filled += 1
            at += span
            while depth and at == path[depth - 1, _END]:
                depth -= 1
                for above in range(depth if path[depth, _HAS_LINK] else 0):
                    if path[above, _HEAD] != path[depth, _HEAD]:
                        keys[filled], path[above, _HAS_LINK] = pair_key(path[above, _HEAD], path[depth, _HEAD]), True
                        filled += 1
            if depth == 0:
                break
        starts[index + 1] = filled
