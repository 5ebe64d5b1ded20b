"""The sources of votes. Each carries the nodes' ballots along a route of sparse matrices."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy import sparse

from symbolic.diffusion.ballots import fit_ballots, symbol_ballots
from symbolic.diffusion.products import compact, largest_of_product, multiply, scaled, squared_lengths, unit_rows
from symbolic.method import UNKNOWN

_HOPS = (1, 2, 3, 4, 6)
_SYMBOLS_PASSED_ON = 64  # by each node to its neighbours, so that a hub or a huge term costs no more than another
_CONFIDENT = 0.6
_PENALTY, _PENALTY_WITH_PREDICTIONS = 1.0, 2.0


class Kind(Enum):
    WALK = auto()  # votes = route[0] @ route[1] @ … @ ballots
    SIMILARITY = auto()  # votes = Σ block @ block.T @ ballots over the route's blocks, but no node votes for itself
    SYMBOLS = auto()  # votes = route[0] @ symbol_ballots(route[0], ballots)


@dataclass(frozen=True)
class Source:
    """`ballots` and `votes` have a row for each node and a column for each label."""

    name: str
    kind: Kind
    route: tuple[sparse.csr_array, ...]
    ballots: np.ndarray | sparse.csr_array
    votes: np.ndarray
    symbols: int = 0  # how many of the route's first columns are `tfidf` symbols; the others stand for nodes


class View(NamedTuple):
    """One way to describe the nodes, as vectors whose dot products are similarities."""

    name: str
    blocks: tuple[sparse.csr_array, ...]  # side by side; joined only while ballots are fitted, to spare memory
    symbols: int

    def pollster(self, classes: int, penalty: float = _PENALTY) -> Callable[[np.ndarray], Source]:
        """Return a function that takes the vote of the nodes to which it is given labels."""
        vectors = compact(sparse.hstack(self.blocks, format="csr")) if self.blocks[1:] else self.blocks[0]
        lengths = squared_lengths(vectors)

        def vote(labels: np.ndarray) -> Source:
            dense_ballots, votes = fit_ballots(vectors, labels, classes, penalty)
            ballots = sparse.csr_array(dense_ballots)
            own = scaled(ballots, lengths).tocoo()
            votes[own.coords] -= own.data
            return Source(self.name, Kind.SIMILARITY, self.blocks, ballots, votes, self.symbols)

        return vote


class Electorate:
    """What the sources need of a graph. It holds no label."""

    def __init__(self, content: sparse.csr_array, edge_index: np.ndarray) -> None:
        nodes, symbols = content.shape
        self.content = content
        self.links = compact(sparse.coo_array((np.ones(edge_index.shape[1]), tuple(edge_index)), (nodes, nodes)))
        reverse = compact(self.links.T)
        both, itself = compact(self.links.maximum(reverse)), compact(sparse.eye_array(nodes))
        self.either = _normalised(both)
        self.directions = (_normalised(self.links), _normalised(reverse)) if both.nnz > self.links.nnz else None

        self.views = [View("similar content", (content,), symbols)] if content.nnz else []
        if content.nnz and both.nnz:
            self.views.append(View("similar content nearby", (self._with_surroundings(itself),), symbols))
        if both.nnz:
            blocks = (content, _as_symbols(self.links, 0.5), _as_symbols(reverse, 0.5))
            name = "similar content and links" if symbols else "similar directed links"
            self.views += [View(name, blocks, symbols), View("similar links", (_as_symbols(both + itself, 1.0),), 0)]

    def _with_surroundings(self, itself: sparse.csr_array) -> sparse.csr_array:
        """Add to each node's heaviest symbols those within two hops."""

        def gathered(vectors: sparse.csr_array) -> sparse.csr_array:
            return unit_rows(largest_of_product(self.either, vectors, _SYMBOLS_PASSED_ON), 1.5)

        gist = unit_rows(largest_of_product(itself, self.content, _SYMBOLS_PASSED_ON))
        return unit_rows(compact(gist + gathered(unit_rows(gist + gathered(gist)))))

    def predicted_sources(self, beliefs: np.ndarray, has_predictions: bool) -> Iterator[Source]:
        """Yield the content votes in which predictions take part."""
        content, symbols = self.content, self.content.shape[1]
        if not content.nnz:
            return
        votes = multiply(content, symbol_ballots(content, beliefs))
        yield Source("telling symbols", Kind.SYMBOLS, (content,), beliefs, votes, symbols)
        if has_predictions:
            guesses = np.where(beliefs.max(1) > _CONFIDENT, beliefs.argmax(1), UNKNOWN)
            view = View("similar content, with confident predictions", (content,), symbols)
            yield view.pollster(beliefs.shape[1], _PENALTY_WITH_PREDICTIONS)(guesses)

    def link_sources(self, labels: np.ndarray, beliefs: np.ndarray) -> Iterator[Source]:
        if not self.links.nnz:
            return
        if self.directions:
            out, back = self.directions
            for name, step, second_name, second_step in (
                ("nodes that it points to", out, "nodes pointed to along with it", back),
                ("nodes that point to it", back, "nodes that point to the same nodes", out),
            ):
                direct = Source(name, Kind.WALK, (step,), beliefs, multiply(step, beliefs))
                yield direct
                yield Source(second_name, Kind.WALK, (second_step, step), beliefs, multiply(second_step, direct.votes))
                yield _by_usual_partners(direct, labels, beliefs)
        votes = beliefs
        for hops in range(1, max(_HOPS) + 1):
            votes = multiply(self.either, votes)
            name = "neighbours" if hops == 1 else f"nodes {hops} hops away"
            walk = Source(name, Kind.WALK, (self.either,) * hops, beliefs, votes)
            if hops in _HOPS:
                yield walk
            if hops == 1 and not self.directions:
                yield _by_usual_partners(walk, labels, beliefs)


def _normalised(links: sparse.csr_array) -> sparse.csr_array:
    return scaled(links, np.maximum(links.sum(1), 1) ** -0.5, np.maximum(links.sum(0), 1) ** -0.5)


def _as_symbols(links: sparse.csr_array, length: float) -> sparse.csr_array:
    """Weigh each node's neighbours as TF-IDF weighs words."""
    rarity = 1 + np.log((1 + links.shape[0]) / (1 + links.sum(0)))
    return unit_rows(scaled(links, np.ones(links.shape[0]), rarity), length)


def _by_usual_partners(direct: Source, labels: np.ndarray, beliefs: np.ndarray) -> Source:
    """Let each neighbour vote, not for its own label, but for those that its label is usually linked with."""
    known = np.flatnonzero(labels != UNKNOWN)
    members = sparse.coo_array((np.ones(len(known)), (labels[known], known)), (beliefs.shape[1], len(labels)))
    received = multiply(compact(members), direct.votes)  # [true label, label voted for]
    received += 0.05 * received.mean() + 1e-9
    received /= received.sum(1, keepdims=True)  # as if all labels were equally common
    ballots = (received / received.sum(0)).T.copy()[beliefs.argmax(1)]
    ballots *= beliefs.max(1, keepdims=True)
    votes = multiply(direct.route[0], ballots)
    return Source(f"labels that go with {direct.name}", Kind.WALK, direct.route, ballots, votes)
