"""Learns each round's rule on held-out folds, and applies it to an election that knows every label."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from symbolic.core.kernels import in_parallel
from symbolic.core.progress import progress_bar
from symbolic.diffusion.calibration import calibrate, log_prior
from symbolic.diffusion.election import Election, Rule
from symbolic.diffusion.folds import NO_FOLD, HeldOut, deal_folds, hold_out
from symbolic.diffusion.sources import Electorate, Source
from symbolic.diffusion.weights import FORMS, fit_weights, label_shift, leave_one_out_scores
from symbolic.method import UNKNOWN

_FEW_LABELS = 1 / 3  # below this share of known nodes, a third round pays
_DEFAULT_TOTAL_WEIGHT = 8.0  # shared evenly, where the held-out nodes say nothing
_PULL, _AGAINST_NEGATIVE = 0.5, 10.0
_MANY_LABELS = 10_000  # past this, small differences between sources are real, so the penalties ease
_NODES_FOR_SHIFT = 10_000
_PRIOR_SCALE = 4  # brings log odds to the scale of the forms


class Rounds:
    """`labels` run from 0 without gaps. Election `f` hides fold `f`, and election NO_FOLD hides nothing."""

    def __init__(self, electorate: Electorate, labels: np.ndarray) -> None:
        self.labels, self.folds = labels, deal_folds(labels)
        self.rules: list[Rule] = []
        self._electorate, self._unknown, self._classes = electorate, labels == UNKNOWN, labels.max() + 1
        self._scores = np.empty((len(labels), self._classes), np.float32)
        self._shown: tuple[int, list[tuple[Source, float]]] | None = None

        held_out = hold_out(electorate.links, labels, self.folds)
        folds = [*range(len(held_out.nodes)), NO_FOLD]
        rounds = 3 if np.mean(~self._unknown) < _FEW_LABELS else 2
        with progress_bar("Diffusion voter", 2 * rounds, "step") as bar:
            elections = _each(self._open, folds)
            for rounds_left in reversed(range(rounds)):
                bar.update()
                scores = self._learn_and_score(elections, held_out)
                bar.update()
                if rounds_left:
                    _each(Election.next_round, elections, scores)
                    del scores
        _each(self._keep, folds, scores)
        self._scored_folds, self._final = set(folds), elections[-1]

    def scores(self, nodes: np.ndarray) -> np.ndarray:
        """A fold that the weights did not need is run when one of its nodes is first asked about."""
        missing = sorted(set(np.unique(self.folds[nodes]).tolist()) - self._scored_folds)
        _each(lambda fold: self._keep(fold, self._replay(fold).scores(self.rules[-1])), missing)
        self._scored_folds.update(missing)
        return self._scores[nodes]

    def sources(self, fold: int) -> list[tuple[Source, float]]:
        """Return the last round's sources for the nodes of this fold. They are kept for the next explanation."""
        if self._shown is None or self._shown[0] != fold:
            self._shown = fold, list((self._final if fold == NO_FOLD else self._replay(fold)).sources())
        return self._shown[1]

    def _open(self, fold: int) -> Election:
        return Election(self._electorate, np.where(self.folds == fold, UNKNOWN, self.labels), self._classes)

    def _learn_and_score(self, elections: list[Election], held_out: HeldOut) -> list[np.ndarray]:
        truth = self.labels[np.concatenate(held_out.nodes)]
        counts = np.bincount(self.labels[~self._unknown])
        no_shift = np.zeros(len(counts), np.float32)
        # The last round's shift lingers in this round's votes, and must not count twice.
        lingering = self.rules[-1].shift if self.rules else no_shift
        priors = np.stack([log_prior(counts), -lingering]) / _PRIOR_SCALE
        by_fold = _each(Election.evidence, elections[:-1], held_out.nodes)
        alike = (np.tile(prior, (len(truth), 1)) for prior in priors)
        evidence = np.stack([*map(np.concatenate, zip(*by_fold, strict=True)), *alike])
        del by_fold
        start = _DEFAULT_TOTAL_WEIGHT / len(evidence)
        ease = float(np.clip(_MANY_LABELS / np.sum(~self._unknown), 0.15, 1))
        penalties = ease * _PULL, ease * _AGAINST_NEGATIVE
        weights = fit_weights(evidence, truth, held_out.importance, start, *penalties)
        unflattered = leave_one_out_scores(evidence, truth, held_out.importance, weights, *penalties)
        calibration = calibrate(unflattered, truth, held_out.importance, counts)
        weights *= calibration.inverse_temperature
        weights[-2] += _PRIOR_SCALE * calibration.prior_weight
        rule = Rule(weights[:-2].reshape(-1, FORMS), weights[-2:] @ priors, no_shift)
        judged = np.tensordot(weights, evidence, 1)
        del evidence

        scores = _each(lambda election: election.scores(rule), elections)
        unknown = self._unknown_as_judged(scores[:-1], held_out)
        # Where the links set the unknown nodes far apart, the votes already follow their mix of labels.
        shift = min(2 * held_out.likeness, 1) * label_shift(judged, truth, held_out.importance, unknown)
        self.rules.append(rule._replace(shift=shift))
        return [np.add(each, shift, out=each) for each in scores]

    def _unknown_as_judged(self, scores: list[np.ndarray], held_out: HeldOut) -> np.ndarray:
        """Return scores of unknown nodes from the elections that judge the held-out nodes, in the same proportions.

        Each election leans a little towards some label by chance. Across two elections that would pass for a shift.
        """
        unknown, random = np.flatnonzero(self._unknown), np.random.default_rng(0)
        by_fold = np.bincount(self.folds[np.concatenate(held_out.nodes)], held_out.importance, len(scores))
        sizes = np.ceil(min(len(unknown), _NODES_FOR_SHIFT) * by_fold / max(by_fold.sum(), 1e-30)).astype(int)
        drawn = np.split(np.resize(random.permutation(unknown), sizes.sum()), np.cumsum(sizes)[:-1])
        return np.concatenate([of_fold[nodes] for of_fold, nodes in zip(scores, drawn, strict=True)])

    def _replay(self, fold: int) -> Election:
        election = self._open(fold)
        for rule in self.rules[:-1]:
            election.next_round(election.scores(rule))
        return election

    def _keep(self, fold: int, scores: np.ndarray) -> None:
        np.copyto(self._scores, scores, where=(self.folds == fold)[:, None])


def _each(work: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
    """Do as `map` does, on several threads."""
    calls = list(zip(*arguments, strict=True))
    pieces = in_parallel(lambda first, last: [work(*call) for call in calls[first:last]], len(calls), grain=1)
    return [result for piece in pieces for result in piece]
