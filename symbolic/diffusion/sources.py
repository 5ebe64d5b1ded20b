"""The sources of votes. Each carries the nodes' ballots along a route of sparse matrices."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from scipy import sparse

from symbolic.core.matrices import as_float32_csr
from symbolic.core.products import multiply
from symbolic.diffusion import constants
from symbolic.diffusion.ballots import fit_ballots, symbol_ballots
from symbolic.diffusion.constants import Effort
from symbolic.diffusion.content import Content
from symbolic.diffusion.views import Block, ColumnKind, labels_as_symbols, links_as_symbols, nearby_content
from symbolic.graph.normalisation import symmetric_normalised
from symbolic.method import UNKNOWN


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
    columns: tuple[ColumnKind, ...] = ()  # of each block of a similarity


class Electorate:
    """What the sources need of a graph. It holds no label."""

    def __init__(self, content: Content, edge_index: np.ndarray) -> None:
        nodes = content.vectors.shape[0]
        self.links = as_float32_csr(sparse.coo_array((np.ones(edge_index.shape[1]), tuple(edge_index)), (nodes, nodes)))
        reverse = as_float32_csr(self.links.T)
        both = as_float32_csr(self.links.maximum(reverse))
        is_directed = both.nnz > self.links.nnz
        self._content = Block(ColumnKind.SYMBOLS, content.vectors)
        self._either = symmetric_normalised(both)
        self._directions = (symmetric_normalised(self.links), symmetric_normalised(reverse)) if is_directed else None
        self._directed_links = [links_as_symbols(links, constants.LINKS_LENGTH) for links in (self.links, reverse)]

        self._views: dict[str, Block] = {}
        if content.vectors.nnz:
            self._views["similar content"] = Block(ColumnKind.SYMBOLS, content.gists)
        if content.vectors.nnz and both.nnz:
            self._views["similar content nearby"] = nearby_content(content.gists, self._either)
        if both.nnz:
            self._views["similar links"] = links_as_symbols(as_float32_csr(both + sparse.eye_array(nodes)), 1.0)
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
            view = [self._content, *self._directed_links, around]
            yield _by_similarity(name, view, labels, classes, constants.EFFORT_WITH_LABELS)
        if not content.nnz:
            return
        votes = multiply(content, symbol_ballots(content, beliefs))
        yield Source("telling symbols", Kind.SYMBOLS, (content,), beliefs, votes)
        if has_predictions:
            guesses = np.where(beliefs.max(1) > constants.CONFIDENT, beliefs.argmax(1), UNKNOWN)
            name = "similar content, with confident predictions"
            yield _by_similarity(name, [self._content], guesses, classes, constants.EFFORT_WITH_PREDICTIONS)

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
        for hops in range(1, max(constants.HOPS) + 1):
            votes = multiply(self._either, votes)
            name = "neighbours" if hops == 1 else f"nodes {hops} hops away"
            walk = Source(name, Kind.WALK, (self._either,) * hops, beliefs, votes)
            if hops in constants.HOPS:
                yield walk
            if hops == 1 and not self._directions:
                yield _by_usual_partners(walk, labels, beliefs)


def _by_similarity(
    name: str, view: list[Block], labels: np.ndarray, classes: int, effort: Effort = constants.USUAL_EFFORT
) -> Source:
    """Take the vote of the nodes that are given labels."""
    columns, blocks = zip(*view, strict=True)
    ballots, votes = fit_ballots(blocks, labels, classes, effort)
    return Source(name, Kind.SIMILARITY, blocks, sparse.csr_array(ballots), votes, columns)


def _by_usual_partners(direct: Source, labels: np.ndarray, beliefs: np.ndarray) -> Source:
    """Let each neighbour vote, not for its own label, but for those that its label is usually linked with."""
    known = np.flatnonzero(labels != UNKNOWN)
    members = sparse.coo_array((np.ones(len(known)), (labels[known], known)), (beliefs.shape[1], len(labels)))
    received = multiply(as_float32_csr(members), direct.votes)  # [true label, label voted for]
    received += constants.PARTNER_SMOOTHING * received.mean() + constants.LEAST_PARTNER_VOTE
    received /= received.sum(1, keepdims=True)  # as if all labels were equally common
    ballot_of_label = np.ascontiguousarray((received / received.sum(0)).T)
    ballots = ballot_of_label[beliefs.argmax(1)]
    ballots *= beliefs.max(1, keepdims=True)
    votes = multiply(direct.route[0], ballots)
    return Source(f"labels that go with {direct.name}", Kind.WALK, direct.route, ballots, votes)
