"""The sources of votes. Each carries the nodes' ballots along a route of sparse matrices."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from scipy import sparse

from symbolic.diffusion.ballots import Effort, fit_ballots, symbol_ballots
from symbolic.diffusion.content import Content
from symbolic.diffusion.products import compact, multiply, scaled
from symbolic.diffusion.views import Block, Columns, labels_as_symbols, links_as_symbols, nearby_content
from symbolic.method import UNKNOWN

_HOPS = (1, 2, 3, 5)
_CONFIDENT = 0.6
_LINKS_BESIDE_CONTENT = 0.3
_USUAL = Effort(penalty=1.0, sweeps=3)
_WITH_LABELS = Effort(penalty=1.0, sweeps=4)  # symbols that many nodes hold take longer to settle
_WITH_PREDICTIONS = Effort(penalty=2.0, sweeps=1)  # a closer fit would only repeat the predictions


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
    columns: tuple[Columns, ...] = ()  # of each block of a similarity


class Electorate:
    """What the sources need of a graph. It holds no label."""

    def __init__(self, content: Content, edge_index: np.ndarray) -> None:
        nodes = content.vectors.shape[0]
        self.links = compact(sparse.coo_array((np.ones(edge_index.shape[1]), tuple(edge_index)), (nodes, nodes)))
        reverse = compact(self.links.T)
        both = compact(self.links.maximum(reverse))
        self._content, self._either = Block(Columns.SYMBOLS, content.vectors), _normalised(both)
        self._directions = (_normalised(self.links), _normalised(reverse)) if both.nnz > self.links.nnz else None
        self._directed_links = [links_as_symbols(links, _LINKS_BESIDE_CONTENT) for links in (self.links, reverse)]

        self._views: dict[str, Block] = {}
        if content.vectors.nnz:
            self._views["similar content"] = Block(Columns.SYMBOLS, content.gists)
        if content.vectors.nnz and both.nnz:
            self._views["similar content nearby"] = nearby_content(content.gists, self._either)
        if both.nnz:
            self._views["similar links"] = links_as_symbols(compact(both + sparse.eye_array(nodes)), 1.0)
        elif content.vectors.nnz:
            self._views["similar content throughout"] = self._content

    def fixed_sources(self, labels: np.ndarray, classes: int) -> list[Source]:
        """Return the similarity votes that are the same in every round."""
        return [_by_similarity(name, [view], labels, classes) for name, view in self._views.items()]

    def fitted_sources(self, labels: np.ndarray, beliefs: np.ndarray, has_predictions: bool) -> Iterator[Source]:
        """Yield the votes that are fitted again in each round, as predictions take part in them."""
        content, classes = self._content.vectors, beliefs.shape[1]
        if self.links.nnz:
            around = labels_as_symbols(self._directions or (self._either,), beliefs)
            name = "similar content and links" if content.nnz else "similar directed links"
            yield _by_similarity(name, [self._content, *self._directed_links, around], labels, classes, _WITH_LABELS)
        if not content.nnz:
            return
        votes = multiply(content, symbol_ballots(content, beliefs))
        yield Source("telling symbols", Kind.SYMBOLS, (content,), beliefs, votes)
        if has_predictions:
            guesses = np.where(beliefs.max(1) > _CONFIDENT, beliefs.argmax(1), UNKNOWN)
            name = "similar content, with confident predictions"
            yield _by_similarity(name, [self._content], guesses, classes, _WITH_PREDICTIONS)

    def link_sources(self, labels: np.ndarray, beliefs: np.ndarray) -> Iterator[Source]:
        if not self.links.nnz:
            return
        if self._directions:
            out, back = self._directions
            for name, step, second_name, second_step in (
                ("nodes that it points to", out, "nodes pointed to along with it", back),
                ("nodes that point to it", back, "nodes that point to the same nodes", out),
            ):
                direct = Source(name, Kind.WALK, (step,), beliefs, multiply(step, beliefs))
                yield Source(second_name, Kind.WALK, (second_step, step), beliefs, multiply(second_step, direct.votes))
                yield _by_usual_partners(direct, labels, beliefs)
        votes = beliefs
        for hops in range(1, max(_HOPS) + 1):
            votes = multiply(self._either, votes)
            name = "neighbours" if hops == 1 else f"nodes {hops} hops away"
            walk = Source(name, Kind.WALK, (self._either,) * hops, beliefs, votes)
            if hops in _HOPS:
                yield walk
            if hops == 1 and not self._directions:
                yield _by_usual_partners(walk, labels, beliefs)


def _normalised(links: sparse.csr_array) -> sparse.csr_array:
    return scaled(links, np.maximum(links.sum(1), 1) ** -0.5, np.maximum(links.sum(0), 1) ** -0.5)


def _by_similarity(name: str, view: list[Block], labels: np.ndarray, classes: int, effort: Effort = _USUAL) -> Source:
    """Take the vote of the nodes that are given labels."""
    columns, blocks = zip(*view, strict=True)
    ballots, votes = fit_ballots(blocks, labels, classes, effort)
    return Source(name, Kind.SIMILARITY, blocks, sparse.csr_array(ballots), votes, columns)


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
