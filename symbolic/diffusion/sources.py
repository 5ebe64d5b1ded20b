"""The sources of votes. Each carries the nodes' ballots along a route of sparse matrices."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from symbolic.diffusion.ballots import fit_ballots
from symbolic.diffusion.products import compact, largest_of_product, multiply, scaled, squared_lengths, unit_rows
from symbolic.method import UNKNOWN

K = dict(
    keep=64,
    hops=(1, 2, 3, 4, 6),
    sure=0.6,
    models="X J XN",
    self="X",
    spread=0,
    lam=1.0,
    lam2=2.0,
    nw=1.0,
    lw=0.5,
    drop=(),
    a=0.5,
)


@dataclass(frozen=True)
class Source:
    """`votes` is `route[0] @ route[1] @ … @ ballots`. Both have a row for each node and a column for each label."""

    name: str
    route: tuple[sparse.sparray, ...]
    ballots: np.ndarray | sparse.csr_array
    votes: np.ndarray
    by_symbols: bool = False  # the route is (vectors, vectors.T), whose first columns are the `tfidf` symbols


class Electorate:
    """What the sources need of a graph. It holds no label."""

    def __init__(self, content: sparse.csr_array, edge_index: np.ndarray) -> None:
        nodes = content.shape[0]
        self.links = compact(sparse.coo_array((np.ones(edge_index.shape[1]), tuple(edge_index)), (nodes, nodes)))
        both = compact(self.links.maximum(self.links.T))
        self.outgoing, self.either = _normalised(self.links), _normalised(both)
        self.incoming = compact(self.outgoing.T)
        self.content = content
        self.views: dict[str, sparse.csr_array] = {}
        itself = compact(sparse.eye_array(nodes))
        models = K["models"].split()
        if content.nnz and "X" in models:
            self.views["content"] = content
        if both.nnz:
            if "J" in models:
                ends = [_as_symbols(self.links, K["lw"]), _as_symbols(compact(self.links.T), K["lw"])]
                self.views["content and links"] = compact(sparse.hstack([content, *ends], format="csr"))
            if "J2" in models:
                self.views["content and links"] = compact(
                    sparse.hstack([content, _as_symbols(both + itself, K["lw"] * 1.4)], format="csr")
                )
            if "L" in models:
                self.views["links"] = _as_symbols(both + itself, 1)
        if both.nnz and content.nnz and "XN" in models:
            gist = largest_of_product(itself, content, K["keep"])
            around = unit_rows(largest_of_product(self.either, gist, K["keep"]), K["nw"])
            if K["spread"]:
                around = unit_rows(largest_of_product(self.either, unit_rows(around + gist), K["keep"]), K["nw"])
            self.views["neighbourhood's content"] = unit_rows(compact(content + around))

    def fitted_sources(self, labels: np.ndarray, classes: int) -> list[Source]:
        """Return the votes of the known nodes by similarity, which stay the same in every round."""
        sources = []
        for name, vectors in self.views.items():
            ballots, votes = fit_ballots(vectors, labels, classes, K["lam"])
            sources.append(Source(name, (vectors, vectors.T), sparse.csr_array(ballots), votes, by_symbols=True))
        return sources

    def predicted_sources(self, labels: np.ndarray, beliefs: np.ndarray) -> Iterator[Source]:
        """Yield the content vote in which confident predictions take part, though never in their own vote."""
        guesses = np.where(beliefs.max(1) > K["sure"], beliefs.argmax(1), UNKNOWN)
        for key, name in (("X", "content"), ("XN", "neighbourhood's content"), ("J", "content and links")):
            if key in K["self"].split() and name in self.views:
                vectors = self.views[name]
                ballots, votes = fit_ballots(vectors, guesses, beliefs.shape[1], K["lam2"])
                votes -= squared_lengths(vectors)[:, None] * ballots
                yield Source(name + ", with predictions", (vectors, vectors.T), sparse.csr_array(ballots), votes, True)

    def link_sources(self, labels: np.ndarray, beliefs: np.ndarray) -> Iterator[Source]:
        if not self.links.nnz:
            return
        for name, step, back, echo in (
            ("nodes that it points to", self.outgoing, self.incoming, "nodes pointed to along with it"),
            ("nodes that point to it", self.incoming, self.outgoing, "nodes that point to the same nodes"),
        ):
            votes = multiply(step, beliefs)
            yield Source(name, (step,), beliefs, votes)
            if "co" not in K["drop"]:
                yield Source(echo, (back, step), beliefs, multiply(back, votes))
            ballots = _usual_partners(labels, votes)[beliefs.argmax(1)] * beliefs.max(1, keepdims=True)
            yield Source(f"labels that go with {name}", (step,), ballots, multiply(step, ballots))
        votes = beliefs
        for hops in range(1, max(K["hops"]) + 1):
            votes = multiply(self.either, votes)
            if hops in K["hops"]:
                yield Source(f"{hops}-hop walks", (self.either,) * hops, beliefs, votes)


def _normalised(links: sparse.csr_array) -> sparse.csr_array:
    return scaled(links, np.maximum(links.sum(1), 1) ** -0.5, np.maximum(links.sum(0), 1) ** -K["a"])


def _as_symbols(links: sparse.csr_array, length: float) -> sparse.csr_array:
    """Weigh each node's neighbours as TF-IDF weighs words."""
    rarity = 1 + np.log((1 + links.shape[0]) / (1 + links.sum(0)))
    return unit_rows(scaled(links, np.ones(links.shape[0]), rarity), length)


def _usual_partners(labels: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Return, for each label voted for, the true labels of the known nodes that get such votes, as if equally common."""
    classes, known = votes.shape[1], np.flatnonzero(labels != UNKNOWN)
    members = sparse.coo_array((np.ones(len(known)), (labels[known], known)), (classes, len(labels)))
    received = multiply(compact(members), votes)
    received += 0.05 * received.mean() + 1e-9
    received /= received.sum(1, keepdims=True)
    return np.ascontiguousarray((received / received.sum(0)).T)
