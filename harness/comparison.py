"""One graph, one split, and the methods run on it. Test labels meet predictions here and nowhere else."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from harness.config import AUGMENTED, Config
from harness.data.parsing import graph_terms
from harness.data.sources.load import load_graph
from harness.data.split import make_split, reveal_labels
from harness.evaluation.repeats import content_keys, find_repeats, text_keys
from harness.methods import opponents as neural
from harness.methods import voters
from harness.methods.content import load_features
from harness.methods.inputs import Inputs
from symbolic.core.errors import InputError
from symbolic.core.storage import fingerprint
from symbolic.method import TEST, UNKNOWN, Prediction, accuracy

if TYPE_CHECKING:
    from symbolic import DiffusionVoter, Voter


@dataclass(frozen=True)
class Augmentation:
    edges: np.ndarray
    seconds: float


class Comparison:
    def __init__(self, config: Config) -> None:
        start = time.perf_counter()
        self.config = config
        self.source = load_graph(config.data, config.cache)
        self.split = make_split(self.source, config.split)
        self.graph, self.labels = reveal_labels(self.source, self.split, refit=config.known_labels == "train_valid")
        self.test = np.flatnonzero(self.split == TEST)
        self.truth = self.graph.labels[self.test]
        self.explained = self._find(config.explain)
        self.inputs = Inputs(
            self.graph,
            config.cache,
            parse=lambda graph: graph_terms(graph, config.parser, config.cache),
            featurise=lambda inputs: load_features(inputs, config.neural.features, config.neural.device),
        )
        self.inputs.seconds["load"] = time.perf_counter() - start
        self.predictions: dict[str, list[Prediction]] = {}
        self.voter: Voter | None = None
        self.diffusion_voter: DiffusionVoter | None = None
        self.augmentation: Augmentation | None = None
        self.limits: dict[str, float | None] = {"network": None, "content": None}

    def run(self, name: str) -> None:
        """Run one of `config.method_names`, and keep a prediction for each of its seeds."""
        if name == "voter":
            prediction, self.voter = voters.run_voter(self.inputs, self.labels, self.config.symbolic)
            self.predictions[name] = [prediction]
            if len(self.test):
                self.limits.update(self.voter.limits(self.test, self.truth))
        elif name == "diffusion_voter":
            prediction, self.diffusion_voter = voters.run_diffusion_voter(self.inputs, self.labels)
            self.predictions[name] = [prediction]
        elif name.endswith(AUGMENTED):
            added = self.augmentation = self.augmentation or self._augment()
            inputs = self.inputs.with_edges(added.edges)
            seeds = neural.run(name.removesuffix(AUGMENTED), inputs, self.labels, self.config.neural)
            self.predictions[name] = [replace(seed, seconds=seed.seconds + added.seconds) for seed in seeds]
        else:
            self.predictions[name] = neural.run(name, self.inputs, self.labels, self.config.neural)

    def correct(self, name: str) -> np.ndarray:
        """Return a boolean `[seeds, test nodes]` array."""
        return np.array([seed.labels[self.test] == self.truth for seed in self.predictions[name]])

    def test_accuracies(self, name: str) -> list[float | None]:
        if self.config.data.source == "arxiv" and len(self.test):
            from harness.data.arxiv_data import ogb_accuracy

            return [ogb_accuracy(seed.labels[self.test], self.truth) for seed in self.predictions[name]]
        return [accuracy(seed.labels[self.test], self.truth) for seed in self.predictions[name]]

    def test_accuracy(self, name: str) -> float | None:
        return _mean(self.test_accuracies(name))

    def valid_accuracy(self, name: str) -> float | None:
        return _mean([seed.valid_accuracy for seed in self.predictions[name]])

    def seconds(self, name: str) -> float:
        """Return the mean time of one seed."""
        return float(np.mean([seed.seconds for seed in self.predictions[name]]))

    @cached_property
    def majority_correct(self) -> np.ndarray:
        """How right the commonest known label is for each test node.

        The validation labels break a tie. Labels that are still tied share the answer, so they get their mean score.
        """
        tied = np.arange(self.labels.classes)
        for labels in (self.labels.known, self.labels.valid):
            counts = np.bincount(labels[labels != UNKNOWN], minlength=self.labels.classes)[tied]
            tied = tied[counts == counts.max()]
        return np.isin(self.truth, tied) / len(tied)

    @property
    def repeats(self) -> np.ndarray | None:
        """Whether each test node repeats a known node's content, or None if that would take a download."""
        if self.config.data.source == "arxiv" and not self.inputs.is_loaded("texts"):
            return None
        return self._repeats

    @cached_property
    def _repeats(self) -> np.ndarray:
        inputs = self.inputs
        if inputs.texts and any(inputs.texts):
            keys = text_keys(inputs.texts)
        else:
            keys = content_keys(inputs.nodes, self.source.terms, inputs.own_features)
        return find_repeats(keys, np.flatnonzero(self.labels.known != UNKNOWN), self.test)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the data as it was read, whatever the methods, the parser or the split's seed."""
        graph = self.source
        content: list[object] = []
        if graph.terms is not None:
            content = list(graph.terms.to_arrays().values())
        elif self.config.data.source != "arxiv":  # its text is a download that some methods never need
            content = [self.inputs.texts if self.inputs.has_text else self.inputs.own_features]
        return fingerprint(graph.ids, graph.edge_index, graph.labels, graph.label_names, graph.split, *content)

    def _augment(self) -> Augmentation:
        from harness.methods.augment import added_edges

        settings = self.config.augment
        start, loading = time.perf_counter(), sum(self.inputs.seconds.values())
        edges = added_edges(settings.kind, self.inputs, self.labels, settings.sim, settings.k)
        return Augmentation(edges, time.perf_counter() - start - (sum(self.inputs.seconds.values()) - loading))

    def _find(self, ids: list[str]) -> list[int]:
        try:
            return [self.graph.ids.index(wanted) for wanted in dict.fromkeys(ids)]
        except ValueError:
            missing = next(wanted for wanted in ids if wanted not in self.graph.ids)
            examples = ", ".join(map(repr, self.graph.ids[:3]))
            raise InputError(f"explain: no node has the id {missing!r}; the first ids are {examples}") from None


def _mean(values: list[float | None]) -> float | None:
    measured = [value for value in values if value is not None]
    return float(np.mean(measured)) if measured else None
