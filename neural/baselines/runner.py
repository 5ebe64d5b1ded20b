"""The voters' opponents on one set of labels. Nothing is trained twice, and a stored result loads no heavy library."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from neural.baselines.fit import Chosen, Fit
from neural.cache import Cache, Record, content_key
from neural.settings import Architecture, Schedule
from symbolic.core.storage import fingerprint
from symbolic.method import Labels, Prediction, answers_from
from symbolic.terms import TermStore

if TYPE_CHECKING:
    from scipy import sparse

    from neural.training.loop import Learner

Content = list[str] | TermStore | np.ndarray
Fitter = Callable[[Labels, Chosen | None], Record]  # gives the fields of a Fit, and its seconds
ModelFactory = Callable[..., Any]  # builds a user's model, given in_channels and out_channels


class Baselines:
    def __init__(self, edge_index: np.ndarray, labels: Labels, cache_dir: Path) -> None:
        self._edges, self._labels, self._cache = edge_index, labels, Cache(cache_dir / "results")
        self.feature_seconds = 0.0  # spent on the linear model's vectors, and left out of its own time

    def network(
        self, name: str, model: Architecture | ModelFactory, x: np.ndarray, schedule: Schedule, seed: int, device: str
    ) -> Prediction:
        edges = self._edges[:, :0] if isinstance(model, Architecture) and model.kind == "mlp" else self._edges

        def fit(labels: Labels, chosen: Chosen | None) -> Record:
            from neural.models.adjacency import undirected
            from neural.training.loop import train

            def work() -> Fit:
                learner = make_learner(x, undirected(edges, len(x)), labels, schedule.lr, seed)
                plan = Schedule(int(chosen["epoch"]), 0, schedule.lr) if chosen else schedule
                return train(f"{name}, seed {seed}", learner, labels, plan)

            make_learner = _learner_for(model, device)
            return _timed(work)

        if not isinstance(model, Architecture):  # it can import or open anything, so no key could cover it
            return self._predict(name, fit, Cache(None))
        return self._predict(fingerprint(asdict(model), x, edges, asdict(schedule), seed, device), fit, self._cache)

    def linear(self, content: Content) -> Prediction:
        return self._predict(*self._linear(content), self._cache)

    def label_prop(self) -> Prediction:
        def fit(labels: Labels, chosen: Chosen | None) -> Record:
            from neural.baselines.propagation import fit_label_prop

            return _timed(partial(fit_label_prop, self._edges, labels, chosen))

        return self._predict(fingerprint("label_prop", self._edges), fit, self._cache)

    def correct_smooth(self, content: Content) -> Prediction:
        base_key, fit_base = self._linear(content)

        def fit(labels: Labels, chosen: Chosen | None) -> Record:
            from neural.baselines.propagation import fit_correct_smooth

            base_choice = {"C": chosen["C"]} if chosen else None
            base, _ = self._cache.fetch(_run_key(base_key, labels, base_choice), partial(fit_base, labels, base_choice))
            base_fit = Fit(base["probabilities"], base["chosen"])
            return _timed(partial(fit_correct_smooth, base_fit, self._edges, labels, chosen), base["seconds"])

        return self._predict(fingerprint("correct_smooth", base_key, self._edges), fit, self._cache)

    def _linear(self, content: Content) -> tuple[str, Fitter]:
        key = fingerprint("linear", content_key(content))

        @cache
        def load_vectors() -> sparse.csr_array:
            start = time.perf_counter()
            from neural.features.tfidf import linear_vectors

            vectors = linear_vectors(content)
            self.feature_seconds += time.perf_counter() - start
            return vectors

        def fit(labels: Labels, chosen: Chosen | None) -> Record:
            from neural.baselines.linear import fit_linear

            return _timed(partial(fit_linear, load_vectors(), labels, chosen))

        return key, fit

    def _predict(self, key: str, fit: Fitter, results: Cache) -> Prediction:
        """Choose on the validation nodes. Under `refit`, learn again from both sets with what was chosen."""
        labels = self._labels
        first = self._predict_once(key, fit, results, labels, None)
        if not labels.refit or not len(labels.valid_nodes):
            return first
        return first.refitted(self._predict_once(key, fit, results, labels.for_refit, first.chosen))

    def _predict_once(self, key: str, fit: Fitter, results: Cache, labels: Labels, chosen: Chosen | None) -> Prediction:
        record, reused = results.fetch(_run_key(key, labels, chosen), partial(fit, labels, chosen))
        answers = answers_from(record.pop("probabilities"))
        return Prediction(*answers, labels.validate(answers), **record, reused=reused)


def lsa_features(content: list[str] | TermStore, cache_dir: Path) -> np.ndarray:
    def compute() -> Record:
        from neural.features.tfidf import lsa

        return {"x": lsa(content)}

    return Cache(cache_dir / "features").fetch(content_key(content), compute)[0]["x"]


def _run_key(key: str, labels: Labels, chosen: Chosen | None) -> str:
    metric = labels.metric
    judge = metric.name, metric.positive if metric.ranks else None
    return fingerprint(key, labels.train, labels.valid, int(labels.classes), judge, chosen)


def _timed(fit: Callable[[], Fit], spent: float = 0) -> Record:
    start = time.perf_counter()
    return vars(fit()) | {"seconds": spent + time.perf_counter() - start}


def _learner_for(model: Architecture | ModelFactory, device: str) -> Callable[..., Learner]:
    if isinstance(model, Architecture) and device == "cpu":
        from neural.training.cpu_learner import CpuLearner, load_kernels

        load_kernels()
        return partial(CpuLearner, model)
    from neural.training.torch_learner import TorchLearner

    return partial(TorchLearner, model, device=device)
