"""One run of the vote, round by round, from one set of known labels."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from symbolic.diffusion.constants import CELLS_PER_BLOCK, NODES_TO_MEASURE
from symbolic.diffusion.sources import Electorate, Source
from symbolic.diffusion.weights import forms
from symbolic.method import UNKNOWN


class Rule(NamedTuple):
    """How one round turns votes into scores."""

    weights: np.ndarray  # [sources, forms]
    prior: np.ndarray  # added to each label's score, to suit the held-out nodes
    shift: np.ndarray  # and this, as the unknown nodes may have another mix of labels


class Election:
    """Known nodes vote with their labels. From the second round the others vote too, with their probabilities."""

    def __init__(self, electorate: Electorate, labels: np.ndarray, classes: int) -> None:
        self._electorate, self._labels = electorate, labels
        self._fixed = electorate.fixed_sources(labels, classes)
        self._believe(np.zeros((len(labels), classes), np.float32), has_predictions=False)

    def next_round(self, scores: np.ndarray) -> None:
        self._believe(softmax(scores, axis=1), has_predictions=True)

    def _believe(self, beliefs: np.ndarray, has_predictions: bool) -> None:
        known = np.flatnonzero(self._labels != UNKNOWN)
        beliefs[known] = 0
        beliefs[known, self._labels[known]] = 1
        self._beliefs = beliefs
        self._fitted: list[Source] = []  # frees the last round's first
        self._fitted += self._electorate.fitted_sources(self._labels, beliefs, has_predictions)

    def sources(self) -> Iterator[tuple[Source, float]]:
        """Yield this round's sources one at a time, to spare memory, each with the size of its typical vote."""
        for source in chain(self._fixed, self._fitted, self._electorate.link_sources(self._labels, self._beliefs)):
            some = source.votes[:: 1 + len(source.votes) // NODES_TO_MEASURE]
            yield source, float(np.maximum(some, 0).sum(1).mean()) or 1.0

    def evidence(self, nodes: np.ndarray) -> list[np.ndarray]:
        """Return each form of each source's votes for these nodes. A graph without content or links has none."""
        return [form for source, typical in self.sources() for form in forms(source.votes[nodes], typical)]

    def scores(self, rule: Rule) -> np.ndarray:
        scores = np.tile(rule.prior, (len(self._labels), 1))
        block = 1 + CELLS_PER_BLOCK // len(rule.prior)
        for (source, typical), weights in zip(self.sources(), rule.weights, strict=True):
            for first in range(0, len(scores), block):
                rows = slice(first, first + block)
                scores[rows] += np.einsum("f,fnc->nc", weights, forms(source.votes[rows], typical))
        scores += rule.shift
        return scores
