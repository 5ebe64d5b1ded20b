"""One graph, one split, and the methods run on it."""

import logging
from dataclasses import replace
from functools import cached_property

import numpy as np

from harness.checks import check
from harness.config import Config
from harness.data import account
from harness.data.graph import Graph
from harness.data.parsing import graph_terms
from harness.data.sources.labels import refuse_a_label_for_each_node
from harness.data.split import make_split, reveal_labels
from harness.evaluation.repeats import content_keys, find_repeats, text_keys
from harness.evaluation.scoring import Scorer, mean_of_measured, require_measurable
from harness.methods.content import load_features
from harness.methods.inputs import Inputs
from harness.methods.registry import chosen_methods
from harness.methods.twins import Augmentation, Twin
from symbolic.core.errors import InputError
from symbolic.core.storage import fingerprint
from symbolic.method import TEST, UNKNOWN, Prediction

_TYPE_LEFT_OUT = (
    "The nodes' types give the label away, and were not asked for, so they are left out. "
    "In a table, name the column in data.columns.node_type to use it."
)

log = logging.getLogger(__name__)


class Comparison:
    """Splits the graph, and runs nothing yet. `config.data` only says how the graph was read."""

    def __init__(self, graph: Graph, config: Config) -> None:
        check(config)
        self.source, self.config = graph, config
        self.methods = chosen_methods(config)
        refuse_a_label_for_each_node(graph.labels, graph.label_names, config.data)
        self.split = make_split(graph, config.split)
        self.graph, self.labels = reveal_labels(graph, self.split, config.known_labels == "train_valid", config.metric)
        self.labels = replace(self.labels, chosen_positive=self._find_positive(config.positive_label))
        self.test = np.flatnonzero(self.split == TEST)
        self.truth = self.graph.labels[self.test]
        self.scorer = Scorer(self.test, self.truth, self.labels)
        require_measurable(self.labels.metric, self.truth, "test", self.graph.label_names)
        if any(method.chooses for method in self.methods.values()):
            valid = self.labels.valid[self.labels.valid_nodes]
            require_measurable(self.labels.metric, valid, "validation", self.graph.label_names)
        if config.data.columns.node_type is None and account.type_gives_label_away(graph, self.labels.train):
            self.graph = replace(self.graph, node_types=None, account=[*graph.account, _TYPE_LEFT_OUT])
        self.explained = self._find(config.explain)
        self.inputs = Inputs(
            self.graph,
            config.cache,
            parse=lambda graph: graph_terms(graph, config.parser, config.cache),
            featurise=lambda inputs: load_features(inputs, config.neural.features, config.neural.device),
        )
        self.inputs.seconds["load"] = graph.load_seconds
        self.account = self._give_account()
        self.predictions: dict[str, list[Prediction]] = {}
        self.settings_read: dict[str, tuple[str, ...]] = {}  # the keys that can have changed each method's answers
        self.limits: dict[str, dict[str, float]] = {}  # of the methods that have any

    def run(self, name: str) -> None:
        """Run one of `methods`, and keep a prediction for each of its seeds."""
        method, first_read = self.methods[name], len(self.inputs.reads)
        seeds = [method.predict(self.inputs, self.labels, seed) for seed in self.seeds(name)]
        # A network's features come from terms only on some graphs.
        self.settings_read[name] = (*method.settings, *["parser"] * ("words" in self.inputs.reads[first_read:]))
        if len(self.test) and (limits := method.limits(self.test, self.truth)):
            self.limits[name] = limits
        self.predictions[name] = seeds

    def run_all(self) -> None:
        for name in self.methods:
            self.run(name)

    def seeds(self, name: str) -> range:
        first, runs = self.config.neural.seed, self.config.neural.runs
        return range(first, first + runs) if self.methods[name].has_seeds else range(1)

    def test_score(self, name: str, metric: str | None = None) -> float | None:
        """Return the mean over seeds, by the comparison's metric unless another is named."""
        return self.scorer.mean(self.predictions[name], metric)

    def test_accuracy(self, name: str) -> float | None:
        return self.test_score(name, "accuracy")

    def valid_score(self, name: str, metric: str | None = None) -> float | None:
        return mean_of_measured([seed.validation.get(metric or self.config.metric) for seed in self.predictions[name]])

    def correct(self, name: str) -> np.ndarray:
        """Return a boolean `[seeds, test nodes]` array."""
        return np.array([seed.labels[self.test] == self.truth for seed in self.predictions[name]])

    @property
    def twins(self) -> list[Twin]:
        """The augmented twins that have run."""
        ran = (self.methods[name] for name in self.predictions)
        return [method for method in ran if isinstance(method, Twin)]

    @property
    def augmentation(self) -> Augmentation | None:
        return self.twins[0].augmentation if self.twins else None

    @property
    def repeats(self) -> np.ndarray | None:
        """Whether each test node repeats a known node's content, or None if that would take a download."""
        if self.source.downloads_texts and not self.inputs.is_loaded("texts"):
            return None
        return self._repeats

    @cached_property
    def _repeats(self) -> np.ndarray:
        inputs = self.inputs
        if inputs.texts and any(inputs.texts):
            keys = text_keys(inputs.texts)
        else:
            keys = content_keys(
                inputs.nodes, self.source.terms, inputs.own_features, self.source.feature_columns.values()
            )
        return find_repeats(keys, np.flatnonzero(self.labels.known != UNKNOWN), self.test)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the data as it was read, whatever the methods, the parser or the split's seed."""
        graph = self.source
        content: list[object] = []
        if graph.terms is not None:
            content = list(graph.terms.to_arrays().values())
        elif not graph.downloads_texts:
            content = [self.inputs.texts if self.inputs.has_text else self.inputs.own_features]
        for name, column in {**graph.feature_columns, "node": graph.node_types, "edge": graph.edge_types}.items():
            content += [name, *vars(column).values()] if column else []
        content += [] if graph.edge_weights is None else [graph.edge_weights]
        return fingerprint(graph.ids, graph.edge_index, graph.labels, graph.label_names, graph.split, *content)

    def _give_account(self) -> list[str]:
        notes = list(account.notes(self.graph, self.inputs.x, self.config.split))
        cautions = list(account.cautions(self.source, self.inputs.beside_words, self.labels.train))
        for note in notes:
            log.info("%s", note)
        for caution in cautions:
            log.warning("%s", caution)
        return notes + cautions

    def _find_positive(self, wanted: str | None) -> int | None:
        """Hydra reads `true` as `True`, so the letter case counts only where it tells the labels apart."""
        if wanted is None:
            return None
        names = self.graph.label_names[: self.labels.classes]
        found = [name for name in names if name == wanted] or [name for name in names if name.lower() == wanted.lower()]
        if len(names) != 2 or not found:
            raise InputError(f"positive_label must name one of two known labels, and those are {names[:5]}")
        return names.index(found[0])

    def _find(self, ids: list[str]) -> list[int]:
        try:
            return [self.graph.ids.index(wanted) for wanted in dict.fromkeys(ids)]
        except ValueError:
            missing = next(wanted for wanted in ids if wanted not in self.graph.ids)
            examples = ", ".join(map(repr, self.graph.ids[:3]))
            raise InputError(f"explain: no node has the id {missing!r}; the first ids are {examples}") from None
