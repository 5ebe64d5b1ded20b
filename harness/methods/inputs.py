"""What every method may read of a graph: its edges and its content, but no label and no split."""

from __future__ import annotations

import copy
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from harness.data.graph import Graph
from symbolic.content.atoms import with_columns
from symbolic.content.features import Features, Matrix, features_from
from symbolic.core.errors import InputError
from symbolic.method import UNKNOWN
from symbolic.terms import TermStore

NODE_TYPE = "node_type"  # the column that holds the nodes' types


@dataclass
class Stopwatch:
    seconds: float = 0.0


class Inputs:
    """Loads each part on first use, once, and adds the time that took to `seconds`."""

    def __init__(
        self,
        graph: Graph,
        cache_dir: Path,
        parse: Callable[[Graph], TermStore | None],
        featurise: Callable[[Inputs], Matrix],
    ) -> None:
        self.nodes = len(graph.ids)
        self.edge_index = graph.edge_index
        self.edge_types, self.edge_weights = graph.edge_types, graph.edge_weights
        self.cache_dir = cache_dir
        self.has_text = graph.load_texts is not None
        self.seconds = {"load": 0.0, "parse": 0.0, "features": 0.0}
        self.reads: list[str] = []  # each part when it is asked for, followed by the parts that it was made from
        self._made_from: dict[str, list[str]] = {}
        self._graph = replace(graph, labels=np.full(self.nodes, UNKNOWN), split=None, columns={})
        self._parse = parse
        self._featurise = featurise
        self._loaded: dict[str, Any] = {}
        self._errors: dict[str, InputError] = {}

    @property
    def texts(self) -> list[str] | None:
        return self._once("texts", "load", self._graph.load_texts)

    @property
    def words(self) -> TermStore:
        """The terms of the text, or the data's own, or those of a bag of words."""
        return self._once("words", "parse", self._words)

    @property
    def terms(self) -> TermStore:
        """The words, with each column as a further argument."""
        return self._once("terms", "parse", lambda: with_columns(self.words, self.beside_words.columns))

    @property
    def beside_words(self) -> Features:
        """The columns, and the vector of a graph that has no words other than a bag's."""
        return self._once("beside_words", "features", self._beside_words)

    @property
    def encoded_columns(self) -> Matrix | None:
        """The columns as a model's input."""
        from neural.features.columns import encode

        columns = self.beside_words.columns
        return self._once("encoded_columns", "features", lambda: encode(columns)) if columns else None

    @property
    def x(self) -> Features:
        """What the data's own features hold. Those that come with a download wait until a network needs them."""
        if self._graph.downloads_texts:
            return Features()
        return self._once("x", "features", lambda: features_from(self.own_features, self.nodes))

    @property
    def own_features(self) -> Matrix | None:
        return self._once("own_features", "features", self._graph.load_features)

    @property
    def features(self) -> Matrix:
        """The GNNs' input, as `neural.features` chooses it."""
        return self._once("features", "features", lambda: self._featurise(self))

    def is_loaded(self, part: str) -> bool:
        """Tell whether `texts`, `terms` or `features` can be read without further work."""
        return part in self._loaded or (part == "terms" and ("words" in self._loaded or self._graph.terms is not None))

    def with_edges(self, added: np.ndarray) -> Inputs:
        """Return these inputs with more edges. What either loads, both have."""
        augmented = copy.copy(self)
        augmented.edge_index = np.concatenate([self.edge_index, added], axis=1)
        augmented.edge_types = augmented.edge_weights = None  # the added edges have neither
        return augmented

    @contextmanager
    def stopwatch(self) -> Iterator[Stopwatch]:
        """Time a block, but not the loading that it sets off."""
        watch, start, loading = Stopwatch(), time.perf_counter(), sum(self.seconds.values())
        yield watch
        watch.seconds = time.perf_counter() - start - (sum(self.seconds.values()) - loading)

    def _words(self) -> TermStore:
        graph = replace(self._graph, load_texts=lambda: self.texts or []) if self.has_text else self._graph
        parsed = self._parse(graph)
        return self.x.words(self.nodes) if parsed is None else parsed

    def _beside_words(self) -> Features:
        graph, x = self._graph, self.x
        types = {} if graph.node_types is None else {NODE_TYPE: graph.node_types}
        has_words = self.has_text or graph.terms is not None
        return Features(columns=x.columns | graph.feature_columns | types, vector=None if has_words else x.vector)

    def _once(self, part: str, stage: str, load: Callable[[], Any] | None) -> Any:
        if part in self._errors:  # so that each further method does not repeat a failed download or parse
            raise self._errors[part]
        self.reads += [part, *self._made_from.get(part, [])]
        if load is not None and part not in self._loaded:
            first_read = len(self.reads)
            try:
                with self.stopwatch() as watch:  # features may load terms, which may load texts
                    self._loaded[part] = load()
            except InputError as error:
                self._errors[part] = error
                raise
            self.seconds[stage] += watch.seconds
            self._made_from[part] = self.reads[first_read:]
        return self._loaded.get(part)
