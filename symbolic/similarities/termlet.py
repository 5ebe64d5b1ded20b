"""`termlet`: the root of Σ size(t) · count(t, a) · count(t, b), over the small subterms `t` of two terms."""

import numpy as np

from symbolic.core.kernels import lean_kernel
from symbolic.similarities.bag import BagSimilarity, Occurrences
from symbolic.similarities.bag_kernels import SQUARE_ROOT
from symbolic.similarities.hashing import extend


class Termlet(BagSimilarity):
    threshold = 1.0
    formula = SQUARE_ROOT

    def occurrences(self, nodes: np.ndarray) -> Occurrences:
        return self._termlets(nodes)[0]

    def name_keys(self, node: int, keys: list[int]) -> list[str]:
        found, positions = self._termlets(np.array([node]))
        position_of, term = dict(zip(found.keys.tolist(), positions.tolist(), strict=True)), self.terms[node]
        return [str(term.branch(position_of[key])) for key in keys]

    def _termlets(self, nodes: np.ndarray) -> tuple[Occurrences, np.ndarray]:
        terms, total = self.terms, self.terms.sizes[nodes].sum()
        starts, keys = np.zeros(len(nodes) + 1, np.int64), np.empty(total, np.int64)
        sizes, positions = np.empty(total, np.float32), np.empty(total, np.int32)
        largest = min(self.options.max_termlet_size, 2 * total)
        _small_subterms(nodes, terms.starts, terms.heads, terms.spans, largest, starts, keys, sizes, positions)
        return Occurrences(starts, keys[: starts[-1]], sizes[: starts[-1]]), positions[: starts[-1]]


@lean_kernel
def _small_subterms(
    nodes: np.ndarray,
    term_starts: np.ndarray,
    heads: np.ndarray,
    spans: np.ndarray,
    max_size: int,
    starts: np.ndarray,
    keys: np.ndarray,
    sizes: np.ndarray,
    positions: np.ndarray,
) -> None:
    """List each subterm that is small enough. Its size comes to its symbols plus its compounds."""
    filled = 0
    for index in range(len(nodes)):
        first, last = term_starts[nodes[index]], term_starts[nodes[index] + 1]
        end = filled
        for at in range(np.uint64(first), np.uint64(last)):  # without a branch, which would often be mispredicted
            positions[np.uint64(end)] = at - first
            end += spans[at] < max(max_size, 2)
        for candidate in range(filled, end):
            root = first + positions[candidate]
            key = size = 0
            for at in range(np.uint64(root), np.uint64(root + spans[root])):
                key = extend(key, np.int64(heads[at]) << 16 | spans[at])
                size += 1 + (spans[at] > 1)
            keys[filled], sizes[filled], positions[filled] = key, size, root - first
            filled += size <= max_size
        starts[index + 1] = filled
