"""One run of the vote, round by round, from one set of known labels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from symbolic.diffusion.sources import Electorate, Source
from symbolic.diffusion.weights import forms
from symbolic.method import UNKNOWN

_CELLS_PER_BLOCK = 1 << 16  # keeps the forms of a block of nodes in the processor's cache
K = dict(temp=1.0, mass=1.0)


@dataclass(frozen=True)
class Rule:
    """How one round turns votes into scores."""

    weights: np.ndarray  # [sources, forms]
    prior: np.ndarray  # added to each label's score
    shift: np.ndarray  # and this too, for nodes outside the known set


class Election:
    """`beliefs` are the ballots along links: a known node's label, and from round two the others' probabilities."""

    def __init__(self, electorate: Electorate, labels: np.ndarray, classes: int) -> None:
        self.electorate, self.labels = electorate, labels
        self._fitted = electorate.fitted_sources(labels, classes)
        self._predicted: list[Source] = []
        self._believe(np.zeros((len(labels), classes), np.float32))

    def _believe(self, beliefs: np.ndarray) -> None:
        known = np.flatnonzero(self.labels != UNKNOWN)
        beliefs[known] = 0
        beliefs[known, self.labels[known]] = 1
        self.beliefs = beliefs

    def next_round(self, scores: np.ndarray) -> None:
        self._believe(softmax(scores * K["temp"], axis=1))
        self._predicted = list(self.electorate.predicted_sources(self.labels, self.beliefs))
        if K["mass"] != 1:
            self._believe(self.beliefs * K["mass"])

    def sources(self) -> Iterator[tuple[Source, float]]:
        """Yield this round's sources one at a time, to spare memory, each with the size of its typical vote."""
        for group in (self._fitted, self._predicted, self.electorate.link_sources(self.labels, self.beliefs)):
            for source in group:
                some = source.votes[:: 1 + len(source.votes) // 4096]
                yield source, float(np.maximum(some, 0).sum(1).mean()) or 1.0

    def evidence(self, nodes: np.ndarray) -> list[np.ndarray]:
        """Return each form of each source's votes for these nodes."""
        return [form for source, typical in self.sources() for form in forms(source.votes[nodes], typical)]

    def scores(self, rule: Rule) -> np.ndarray:
        """Return every node's scores, but for the shift."""
        scores = np.tile(rule.prior, (len(self.labels), 1))
        block = 1 + _CELLS_PER_BLOCK // len(rule.prior)
        for (source, typical), weights in zip(self.sources(), rule.weights, strict=True):
            for first in range(0, len(scores), block):
                rows = slice(first, first + block)
                scores[rows] += np.einsum("f,fnc->nc", weights, forms(source.votes[rows], typical))
        return scores
