"""The paper's voter: ask the neighbours, then the peers, then take the majority."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from symbolic.core.arrays import first_of_each, owners_of, select_lists, starts_of
from symbolic.core.errors import InputError, require_at_least, require_choice
from symbolic.core.kernels import in_batches
from symbolic.core.validation import as_labels, as_node, as_nodes
from symbolic.graph.edges import outgoing
from symbolic.graph.labelled_graph import as_labelled_graph
from symbolic.graph.naming import Numbering
from symbolic.method import UNKNOWN
from symbolic.paper.ballots import (
    MAJORITY,
    NEIGHBORS,
    NO_VOTE,
    PEERS,
    STEPS,
    Ballot,
    Explanation,
    Outcome,
    Poll,
    count_votes,
)
from symbolic.paper.settings import VoterSettings
from symbolic.similarities import NAMES, Options, make_similarity
from symbolic.similarities.base import Scorer
from symbolic.terms import Term

NEIGHBOR_RULES = ("any", "diverse", "none")


class Votes(NamedTuple):
    """For each node asked about."""

    labels: np.ndarray
    confidence: np.ndarray  # the winner's share of the weight in the step that decided
    steps: np.ndarray  # indices into STEPS


class Voter:
    """Labels a node by the votes of known nodes, each weighted by the similarity of their terms.

    A known node is answered as if its own label were unknown. The options are the similarities' own:
    `max_termlet_size`, `edge_depth` and `forest_depth`.
    """

    def __init__(
        self,
        sim: str = VoterSettings.sim,
        neighbors: str = VoterSettings.neighbors,
        max_neighbors: int = VoterSettings.max_neighbors,
        peers_per_label: int = VoterSettings.peers_per_label,
        **options: int,
    ) -> None:
        require_choice("similarity", sim, NAMES)
        require_choice("neighbors", neighbors, NEIGHBOR_RULES)
        require_at_least(0, max_neighbors=max_neighbors, peers_per_label=peers_per_label)
        self.sim, self.neighbors, self.options = sim, neighbors, Options.of(options)
        self.max_neighbors, self.peers_per_label = max_neighbors, peers_per_label
        self._fitted: _Electorate | None = None

    def fit(self, terms: Iterable[Term], edge_index: Any, y: Any, valid: Any = None) -> Voter:
        """`y` is -1 or missing where the label is not known. Known nodes in `valid` come last when peers are chosen."""
        self._fitted = _Electorate(self, *as_labelled_graph(terms, edge_index, y), valid)
        return self

    def predict(self, nodes: Any = None) -> np.ndarray:
        """Return the labels of these nodes: positions, a mask, or None for all."""
        return self.vote(nodes).labels

    def predict_proba(self, nodes: Any = None) -> np.ndarray:
        """Return each label's share of each node's votes, with a column for each label up to the greatest known."""
        return self.tally(nodes)[1]

    def vote(self, nodes: Any = None) -> Votes:
        return self._vote(nodes, tally=False)[0]

    def tally(self, nodes: Any = None) -> tuple[Votes, np.ndarray]:
        """Return what `vote` and `predict_proba` would, from one count."""
        return self._vote(nodes, tally=True)

    def _vote(self, nodes: Any, tally: bool) -> tuple[Votes, np.ndarray]:
        known = self._electorate
        nodes = as_nodes(nodes, len(known.labels))
        winners, shares = np.full(len(nodes), NO_VOTE), np.empty(len(nodes))
        steps = np.empty(len(nodes), np.int8)
        all_shares = np.zeros((len(nodes), known.label_values[-1] + 1 if tally else 0))
        for number, step in enumerate(STEPS):
            undecided = np.flatnonzero(winners == NO_VOTE)
            if len(undecided):
                outcome = known.decide(step, nodes[undecided], tally)
                winners[undecided], shares[undecided], steps[undecided] = outcome.winners, outcome.shares, number
                if tally:
                    all_shares[np.ix_(undecided, known.label_values)] = outcome.tally
        return Votes(known.label_values[winners], shares, steps), all_shares

    def explain(self, node: int) -> Explanation:
        known = self._electorate
        node = as_node(node, len(known.labels))
        nodes = np.array([node])
        for step in STEPS:
            poll = known.poll(step, nodes)
            outcome = known.count(step, poll)
            if outcome.winners[0] != NO_VOTE:
                break
        value_of = dict(enumerate(known.label_values.tolist()))
        ballots = [
            Ballot(voter, value_of[known.labels[voter]], weight, known.measure.shared(node, voter))
            for voter, weight in zip(poll.voters.tolist(), poll.weights.tolist(), strict=True)
            if weight and step != MAJORITY
        ]
        winner, runner_up = value_of[outcome.winners[0]], value_of.get(outcome.runners_up[0])
        numbering = Numbering(len(known.labels), int(known.label_values[-1]))
        return Explanation(node, winner, runner_up, float(outcome.margins[0]), step, ballots, numbering)

    def limits(self, nodes: Any, true_labels: Any) -> dict[str, float]:
        """Return the ceilings of the first two steps, as shares of these nodes.

        network: the node points to a known node with its true label.
        content: a peer with its true label scores above the threshold.
        """
        known = self._electorate
        nodes = as_nodes(nodes, len(known.labels))
        truth = as_labels(true_labels, len(nodes), "true_labels", of="nodes")
        if not len(nodes) or (truth == UNKNOWN).any():
            raise InputError("limits needs nodes, and a true label for each; leave out the nodes that have none")
        starts, sources = select_lists(known.cited_starts, nodes)
        askers = owners_of(starts)
        linked = np.unique(askers[known.label_values[known.labels[known.cited[sources]]] == truth[askers]])
        alike = 0
        for label, value in enumerate(known.label_values):
            peers, members = known.peers[known.labels[known.peers] == label], nodes[truth == value]
            alike += known.count_alike(members, peers) if len(members) else 0
        return {"network": len(linked) / len(nodes), "content": alike / len(nodes)}

    @property
    def _electorate(self) -> _Electorate:
        if self._fitted is None:
            raise InputError("call fit(terms, edge_index, y) first")
        return self._fitted


class _Electorate:
    """The known nodes, and which of them each step asks."""

    def __init__(self, settings: Voter, terms: Any, edges: np.ndarray, y: np.ndarray, valid: Any) -> None:
        self.settings = settings
        self.measure = make_similarity(settings.sim, terms, **asdict(settings.options))
        is_valid = np.zeros(len(y), bool)
        is_valid[as_nodes([] if valid is None else valid, len(y), "valid")] = True
        self.known = np.concatenate([np.flatnonzero((y != UNKNOWN) & (is_valid == last)) for last in (False, True)])
        self.labels = np.full(len(y), UNKNOWN)  # renumbered without gaps, in the same order
        self.label_values, self.labels[self.known] = np.unique(y[self.known], return_inverse=True)
        self.cited_starts, self.cited = outgoing(edges.compress((y != UNKNOWN)[edges[1]], axis=1), len(y))
        self.peers = self.known[first_of_each(self.labels[self.known], settings.peers_per_label)]
        self._is_peer = np.zeros(len(y), bool)
        self._is_peer[self.peers] = True

    def poll(self, step: str, nodes: np.ndarray) -> Poll:
        if step == NEIGHBORS:
            return self._ask_neighbors(nodes)
        if step == PEERS:
            return self._ask_peers(nodes, self.peers, self._score_peers)
        return self._ask_majority(nodes)

    def count(self, step: str, poll: Poll, tally: bool = False) -> Outcome:
        threshold = 0.0 if step == MAJORITY else self.measure.threshold
        cap = min(len(self.known), self.settings.max_neighbors) if step == NEIGHBORS else len(self.known)
        return count_votes(poll, self.labels, len(self.label_values), threshold, cap, tally)

    def decide(self, step: str, nodes: np.ndarray, tally: bool) -> Outcome:
        def ask(batch: np.ndarray) -> Outcome:
            return self.count(step, self.poll(step, batch), tally)

        if step == NEIGHBORS:
            return ask(nodes)
        if step == MAJORITY:  # one poll serves all nodes with the same label, or with none
            _, firsts, places = np.unique(self.labels[nodes], return_index=True, return_inverse=True)
            return Outcome(*(column[places] for column in ask(nodes[firsts])))
        self._score_peers  # noqa: B018  # built once, before the threads want it
        outcomes = in_batches("Asking peers", nodes, len(self.peers), ask)
        return Outcome(*map(np.concatenate, zip(*outcomes, strict=True)))

    def _ask_neighbors(self, nodes: np.ndarray) -> Poll:
        if self.settings.neighbors == "none":
            return Poll(np.zeros(len(nodes) + 1, np.int64), np.empty(0, np.int64), np.empty(0))
        starts, sources = select_lists(self.cited_starts, nodes)
        voters = self.cited[sources]
        if self.settings.neighbors == "diverse":
            askers = owners_of(starts)
            kept = first_of_each(askers * len(self.label_values) + self.labels[voters], self.settings.peers_per_label)
            starts, voters = starts_of(np.bincount(askers[kept], minlength=len(nodes))), voters[kept]
        return Poll(starts, voters, self.measure.score_lists(nodes, starts, voters))

    def _ask_peers(self, nodes: np.ndarray, peers: np.ndarray, score: Scorer) -> Poll:
        """A node that is one of these peers leaves its seat, and the next known node of its label joins last."""
        voters, weights = np.tile(peers, (len(nodes), 1)), score(nodes)
        for row in np.flatnonzero(self._is_peer[nodes]):
            node, label = nodes[row], self.labels[nodes[row]]
            seats = np.flatnonzero(self.labels[peers] == label)
            if len(seats):
                staying = seats[peers[seats] != node]
                voters[row, seats[:-1]], weights[row, seats[:-1]] = peers[staying], weights[row, staying]
                voters[row, seats[-1]], weights[row, seats[-1]] = self._stand_in(node)
        return Poll(np.arange(len(nodes) + 1) * len(peers), voters.ravel(), weights.ravel())

    def _stand_in(self, peer: int) -> tuple[int, float]:
        """Return who votes in this peer's place, and with what weight: none, if its label has no other node."""
        waiting = self._members[self.labels[peer]][self.settings.peers_per_label :]
        if not len(waiting):
            return peer, 0.0
        return waiting[0], self.measure.against(waiting[:1])(np.array([peer])).item()

    def _ask_majority(self, nodes: np.ndarray) -> Poll:
        """Each label's first node votes for all its known nodes but the one that asks."""
        firsts, sizes = np.array([(members[0], len(members)) for members in self._members]).T
        weights = sizes.astype(float) - (self.labels[nodes, None] == self.labels[firsts])
        return Poll(np.arange(len(nodes) + 1) * len(firsts), np.tile(firsts, len(nodes)), weights.ravel())

    @cached_property
    def _members(self) -> list[np.ndarray]:
        """The known nodes of each label, in the order in which they become peers."""
        labels = self.labels[self.known]
        return np.split(self.known[np.argsort(labels, kind="stable")], np.bincount(labels).cumsum()[:-1])

    @cached_property
    def _score_peers(self) -> Scorer:
        return self.measure.against(self.peers)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_score_peers"}  # a closure

    def count_alike(self, nodes: np.ndarray, peers: np.ndarray) -> int:
        """Count the nodes for which one of these peers scores above the threshold."""
        score = self.measure.against(peers)

        def count(batch: np.ndarray) -> int:
            weights = self._ask_peers(batch, peers, score).weights.reshape(len(batch), len(peers))
            return int((weights > self.measure.threshold).any(axis=1).sum())

        return sum(in_batches("Finding the content limit", nodes, len(peers), count))
