"""The method: learn each round's rule on held-out folds, and apply it to an election that knows every label.

In each round:

1. each fold's election gives the evidence for the nodes that it hides;
2. the sources' weights are fitted to those nodes' labels, and calibrated;
3. every election scores its nodes by these weights;
4. the scores shift towards the unknown nodes' mix of labels, and become the next round's beliefs.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from symbolic.core.kernels import in_parallel
from symbolic.core.progress import progress_bar
from symbolic.diffusion import constants
from symbolic.diffusion.calibration import calibrate, log_prior
from symbolic.diffusion.election import Election, Rule
from symbolic.diffusion.folds import NO_FOLD, deal_folds, hold_out
from symbolic.diffusion.shift import label_shift
from symbolic.diffusion.sources import Electorate, Source
from symbolic.diffusion.weights import Penalty, fit_weights, leave_one_out_scores
from symbolic.method import UNKNOWN


class Rounds:
    """`labels` run from 0 without gaps. Election `f` hides fold `f`, and election NO_FOLD hides nothing."""

    def __init__(self, electorate: Electorate, labels: np.ndarray) -> None:
        self.labels, self.folds = labels, deal_folds(labels)
        self.rules: list[Rule] = []
        self._electorate = electorate
        self._counts = np.bincount(labels[labels != UNKNOWN])
        self._held_out = hold_out(electorate.links, labels, self.folds)
        self._truth = labels[np.concatenate(self._held_out.nodes)]
        self._scores = np.empty((len(labels), len(self._counts)), np.float32)
        self._shown: tuple[int, list[tuple[Source, float]]] | None = None

        folds = [*range(len(self._held_out.nodes)), NO_FOLD]
        has_few_labels = np.mean(labels != UNKNOWN) < constants.FEW_LABELS
        rounds = constants.ROUNDS_WITH_FEW_LABELS if has_few_labels else constants.ROUNDS
        with progress_bar("Diffusion voter", 2 * rounds, "step") as bar:
            elections = _each(self._open, folds)
            for rounds_left in reversed(range(rounds)):
                bar.update()
                scores = self._run_round(elections)
                bar.update()
                if rounds_left:
                    _each(Election.next_round, elections, scores)
                    del scores  # frees them before the next round's are made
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
            election = self._final if fold == NO_FOLD else self._replay(fold)
            self._shown = fold, list(election.sources())
        return self._shown[1]

    def _run_round(self, elections: list[Election]) -> list[np.ndarray]:
        """Add this round's rule to `rules`, and return each election's scores. The last election hides nothing."""
        rule, held_out_scores = self._learn_rule(elections[:-1])
        scores = _each(lambda election: election.scores(rule), elections)
        shift = self._label_shift(held_out_scores, scores[:-1])
        for of_election in scores:
            of_election += shift
        self.rules.append(rule._replace(shift=shift))
        return scores

    def _learn_rule(self, elections: list[Election]) -> tuple[Rule, np.ndarray]:
        """Return the rule that best labels the held-out nodes, as yet without a shift, and their scores under it."""
        truth, importance = self._truth, self._held_out.importance
        no_shift = np.zeros(len(self._counts), np.float32)
        # The last round's shift lingers in this round's votes, and must not count twice.
        lingering = self.rules[-1].shift if self.rules else no_shift
        priors = np.stack([log_prior(self._counts), -lingering]) / constants.PRIOR_SCALE
        evidence = self._evidence(elections, priors)

        penalty = self._penalty(len(evidence))
        weights = fit_weights(evidence, truth, importance, penalty)
        unflattered = leave_one_out_scores(evidence, truth, importance, weights, penalty)
        calibration = calibrate(unflattered, truth, importance, self._counts)

        first_prior = len(evidence) - len(priors)  # that of the labels' counts
        weights *= calibration.inverse_temperature
        weights[first_prior] += constants.PRIOR_SCALE * calibration.prior_weight
        of_sources, of_priors = weights[:first_prior], weights[first_prior:]
        rule = Rule(of_sources.reshape(-1, constants.FORMS), of_priors @ priors, no_shift)
        return rule, np.tensordot(weights, evidence, 1)

    def _evidence(self, elections: list[Election], priors: np.ndarray) -> np.ndarray:
        """Return `[forms, held-out nodes, labels]`: each form of each source's vote, then the priors."""
        by_fold = _each(Election.evidence, elections, self._held_out.nodes)
        by_form = zip(*by_fold, strict=True)
        of_sources = [np.concatenate(of_each_fold) for of_each_fold in by_form]
        of_priors = [np.tile(prior, (len(self._truth), 1)) for prior in priors]  # the same for every node
        return np.stack(of_sources + of_priors)

    def _penalty(self, weights: int) -> Penalty:
        """Draw the weights towards an even mix, less firmly where labels are plentiful."""
        share = float(np.clip(constants.MANY_LABELS / self._counts.sum(), constants.LEAST_PENALTY_SHARE, 1))
        return Penalty(
            centre=constants.DEFAULT_TOTAL_WEIGHT / weights,
            l2_penalty=share * constants.L2_PENALTY,
            negative_penalty=share * constants.NEGATIVE_PENALTY,
        )

    def _label_shift(self, held_out_scores: np.ndarray, scores_by_fold: list[np.ndarray]) -> np.ndarray:
        unknown_scores = self._unknown_as_judged(scores_by_fold)
        shift = label_shift(held_out_scores, self._truth, self._held_out.importance, unknown_scores)
        return min(self._held_out.likeness / constants.FULL_SHIFT_LIKENESS, 1) * shift

    def _unknown_as_judged(self, scores_by_fold: list[np.ndarray]) -> np.ndarray:
        """Return scores of unknown nodes from the elections that judge the held-out nodes, in the same proportions.

        Each election leans a little towards some label by chance. Across two elections that would pass for a shift.
        """
        unknown = np.random.default_rng(0).permutation(np.flatnonzero(self.labels == UNKNOWN))
        held_out_folds = self.folds[np.concatenate(self._held_out.nodes)]
        importance = np.bincount(held_out_folds, self._held_out.importance, minlength=len(scores_by_fold))
        wanted = min(len(unknown), constants.NODES_FOR_SHIFT)
        sizes = np.ceil(wanted * importance / max(importance.sum(), constants.TINY)).astype(int)
        drawn = np.resize(unknown, sizes.sum())  # starts over if rounding up asks for more than there are
        drawn_by_fold = np.split(drawn, np.cumsum(sizes)[:-1])
        return np.concatenate([scores[nodes] for scores, nodes in zip(scores_by_fold, drawn_by_fold, strict=True)])

    def _open(self, fold: int) -> Election:
        return Election(self._electorate, np.where(self.folds == fold, UNKNOWN, self.labels), len(self._counts))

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
