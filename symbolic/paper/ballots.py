"""Counting weighted votes, and telling how a count came out."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from symbolic.core.kernels import lean_kernel
from symbolic.graph.naming import Numbering

STEPS = NEIGHBORS, PEERS, MAJORITY = "neighbors", "peers", "majority"
NO_VOTE = -1
_VOTERS_SHOWN, _SHARED_SHOWN = 10, 6


class Poll(NamedTuple):
    """The candidate voters for some nodes, in voting order. Node `i` has those in `starts[i]:starts[i + 1]`."""

    starts: np.ndarray
    voters: np.ndarray
    weights: np.ndarray  # the scores; counting turns those that cast no vote to 0


class Outcome(NamedTuple):
    """For each node."""

    winners: np.ndarray  # NO_VOTE where nobody voted
    runners_up: np.ndarray  # NO_VOTE where all voted alike
    margins: np.ndarray  # between those two sums
    shares: np.ndarray  # the winner's part of all the weight
    tally: np.ndarray  # every label's part, if that was asked for; otherwise it has no columns


def count_votes(poll: Poll, labels: np.ndarray, classes: int, threshold: float, cap: int, tally: bool) -> Outcome:
    nodes = len(poll.starts) - 1
    winners, runners_up = np.empty((2, nodes), np.int64)
    outcome = Outcome(winners, runners_up, np.empty(nodes), np.empty(nodes), np.empty((nodes, classes if tally else 0)))
    _count(poll, labels, threshold, cap, np.zeros(classes + 1), outcome)
    return outcome


@lean_kernel
def _count(poll: Poll, labels: np.ndarray, threshold: float, cap: int, sums: np.ndarray, outcome: Outcome) -> None:
    """Add the votes one at a time in the order cast, since the last bit can decide. `sums[NO_VOTE]` stays 0."""
    for node in range(len(poll.starts) - 1):
        cast, total = 0, 0.0
        for at in range(poll.starts[node], poll.starts[node + 1]):
            votes = (poll.weights[at] > threshold) & (cast < cap)
            weight = poll.weights[at] = poll.weights[at] * votes
            sums[labels[poll.voters[at]]] += weight
            cast, total = cast + votes, total + weight
        best = second = NO_VOTE
        for label in range(len(sums) - 1):  # upwards with >=, so that a tie goes to the greatest label
            if sums[label] > 0 and sums[label] >= sums[best]:
                best, second = label, best
            elif sums[label] > 0 and sums[label] >= sums[second]:
                second = label
        outcome.winners[node], outcome.runners_up[node] = best, second
        outcome.margins[node], outcome.shares[node] = sums[best] - sums[second], sums[best] / total
        for label in range(outcome.tally.shape[1]):
            outcome.tally[node, label] = sums[label] / total
        sums[:] = 0


@dataclass(frozen=True)
class Ballot:
    node: int
    label: int
    weight: float
    shared: list[str]  # the symbols, links, termlets or paths behind the weight


@dataclass(frozen=True)
class Explanation:
    """Why the paper's voter gave a node its label."""

    node: int
    label: int
    runner_up: int | None  # None if no other label got a vote
    margin: float  # in summed weight; in known nodes where the majority decided
    step: str  # one of STEPS
    ballots: list[Ballot]  # in the order cast; none where the majority decided
    numbering: Numbering = field(repr=False)

    def describe(self, ids: Any = None, label_names: Any = None) -> str:
        """Put it in words, with the data's own ids and label names if they are given."""
        node, label = self.numbering.node_namer(ids), self.numbering.label_namer(label_names)
        rival = "no other label got a vote" if self.runner_up is None else f"the runner-up is {label(self.runner_up)}"
        decider = "the majority of known nodes" if self.step == MAJORITY else f"its {self.step}"
        lines = [
            f"{node(self.node)} is {label(self.label)}, decided by {decider}; {rival}; the margin is {self.margin:.4g}."
        ]
        for ballot in sorted(self.ballots, key=lambda ballot: -ballot.weight)[:_VOTERS_SHOWN]:
            shared = ", ".join(ballot.shared[:_SHARED_SHOWN] + ["…"] * (len(ballot.shared) > _SHARED_SHOWN))
            reason = f", sharing {shared}" if shared else ""
            lines.append(f"  {node(ballot.node)} votes {label(ballot.label)} with {ballot.weight:.3g}{reason}")
        if len(self.ballots) > _VOTERS_SHOWN:
            lines.append(f"  and {len(self.ballots) - _VOTERS_SHOWN} lighter votes")
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.describe()
