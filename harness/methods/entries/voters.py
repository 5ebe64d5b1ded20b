"""The two voters. Each keeps its fitted model, which explains its answers."""

from __future__ import annotations

from dataclasses import asdict, replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from harness.config import Config
from harness.methods.contract import NOT_READ, Ablation, Method
from harness.methods.inputs import Inputs
from harness.methods.registry import register
from symbolic.method import UNKNOWN, Labels, Prediction, answers_from
from symbolic.metrics import Answers
from symbolic.paper.settings import VoterSettings
from symbolic.terms import ROOT, Term, TermStore

if TYPE_CHECKING:
    from symbolic import Voter

# Content alone scores every peer of every node. Past about half a second's pairs, the ablation samples the nodes.
_MAX_PAIRS, _MAX_PATH_PAIRS, _MIN_SAMPLE = 3_000_000, 200_000, 1_000


@register
class PapersVoter(Method):
    name, summary = "voter", "the similarity-weighted vote of Tarau (2022)"
    content = "as terms"
    settings: tuple[str, ...] = ("symbolic", "parser")
    is_voter, explanation_layout = True, "ballots.html"

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        if not _reads_terms(config.symbolic):
            self.content, self.settings = NOT_READ, ("symbolic",)
        self.edges = NOT_READ if config.symbolic.neighbors == "none" else "outgoing, to known nodes"

    def run_name_settings(self) -> dict[str, Any]:
        given, defaults = asdict(self.config.symbolic), asdict(VoterSettings())
        return {f"symbolic.{key}": value for key, value in given.items() if key == "sim" or value != defaults[key]}

    def predict(self, inputs: Inputs, labels: Labels, seed: int) -> Prediction:
        """It has nothing to choose, so under `refit` it learns from both sets at once, and is not validated."""
        settings, unknown = self.config.symbolic, labels.known == UNKNOWN
        _load_papers_kernels(**asdict(settings))
        with inputs.stopwatch() as watch:
            self._voter = _fit(settings, inputs, labels)
            votes, shares = self._voter.tally(unknown)
        predicted = labels.known.copy()
        predicted[unknown] = votes.labels
        self._answers = answers_from(_beside_known(labels, shares), predicted)
        return Prediction(*self._answers, {} if labels.refit else labels.validate(self._answers), watch.seconds)

    def explain(self, node: int) -> Any:
        return self._voter.explain(node)

    def limits(self, nodes: np.ndarray, truth: np.ndarray) -> dict[str, float]:
        return self._voter.limits(nodes, truth)

    def ablation(self, inputs: Inputs, labels: Labels, nodes: np.ndarray) -> Ablation:
        from symbolic.paper.ballots import MAJORITY, STEPS

        settings = self.config.symbolic
        pairs = _MAX_PATH_PAIRS if settings.sim.endswith("_path") else _MAX_PAIRS
        sample = max(_MIN_SAMPLE, pairs // max(1, settings.peers_per_label * labels.classes))
        drawn = np.sort(np.random.default_rng(0).permutation(len(nodes))[:sample])

        def answers(variant: VoterSettings, falls_back: bool) -> Answers:
            votes, shares = _fit(variant, inputs, labels).tally(nodes[drawn])
            predicted, scores = answers_from(_widened(shares, labels), votes.labels)
            is_answered = falls_back | (votes.steps != STEPS.index(MAJORITY))
            return Answers(np.where(is_answered, predicted, UNKNOWN), scores)

        if settings.neighbors == "none":
            both = answers(replace(settings, neighbors="any"), falls_back=True)
        else:
            both = self._answers.of(nodes[drawn])
        links = answers(replace(settings, sim="mock", neighbors="any", peers_per_label=0), falls_back=False)
        content = answers(replace(settings, neighbors="none"), falls_back=False)
        return Ablation(f"The paper's voter with {settings.sim}", drawn, both, links, content)


@register
class Diffusion(Method):
    name, summary = "diffusion_voter", "votes by content and along links, weighted on held-out nodes"
    content, edges = "as terms and features", "all, both ways"
    settings = ("parser",)
    is_voter, explanation_layout = True, "parts_of_margin.html"

    def predict(self, inputs: Inputs, labels: Labels, seed: int) -> Prediction:
        _load_diffusion_kernels()
        return super().predict(inputs, labels, seed)

    def scores(self, inputs: Inputs, labels: Labels, seed: int) -> np.ndarray:
        from symbolic import DiffusionVoter

        self._voter = DiffusionVoter().fit(
            inputs.words, inputs.edge_index, labels.train, inputs.beside_words, inputs.edge_types, inputs.edge_weights
        )
        return _beside_known(labels, self._voter.predict_proba(labels.train == UNKNOWN))

    def explain(self, node: int) -> Any:
        return self._voter.explain(node)


def _reads_terms(settings: VoterSettings) -> bool:
    """`mock` never looks at a term, so no text is read or parsed for it."""
    return settings.sim != "mock"


def _fit(settings: VoterSettings, inputs: Inputs, labels: Labels) -> Voter:
    from symbolic import Voter

    terms = inputs.terms if _reads_terms(settings) else TermStore.bare_roots(inputs.nodes)
    valid = labels.valid != UNKNOWN if labels.refit else None
    return Voter(**asdict(settings)).fit(terms, inputs.edge_index, labels.known, valid=valid)


def _beside_known(labels: Labels, of_unknown: np.ndarray) -> np.ndarray:
    """Spread the unknown nodes' scores over all nodes. A known node keeps its label."""
    known = labels.known
    scores = (known[:, None] == np.arange(labels.classes)).astype(of_unknown.dtype)
    scores[known == UNKNOWN] = _widened(of_unknown, labels)
    return scores


def _widened(scores: np.ndarray, labels: Labels) -> np.ndarray:
    """A voter has no column for a last label that only validation nodes have."""
    return np.pad(scores, [(0, 0), (0, labels.classes - scores.shape[1])])


@cache
def _load_papers_kernels(**settings: Any) -> None:
    from symbolic import Voter

    Voter(**settings).fit(*_toy_graph()).tally()


@cache
def _load_diffusion_kernels() -> None:
    from symbolic import DiffusionVoter

    DiffusionVoter().fit(*_toy_graph())


def _toy_graph() -> tuple[TermStore, np.ndarray, np.ndarray]:
    """Something for a voter to fit before its clock starts, so that compiling or loading kernels is not timed."""
    terms = TermStore.of([Term.of(ROOT, Term.of("a", leaf)) for leaf in "bcbcbc"])
    return terms, np.array([[4, 2], [0, 0]]), np.array([0, 1, 0, 1, UNKNOWN, UNKNOWN])
