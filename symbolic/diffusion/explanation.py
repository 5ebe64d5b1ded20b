"""Why the diffusion voter chose a label: each source's part of the margin, traced back to nodes and symbols."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import softmax

from symbolic.diffusion.content import Content
from symbolic.diffusion.sources import Source
from symbolic.diffusion.weights import forms

PRIOR = "how common the labels are"
_LISTED = 5


@dataclass(frozen=True)
class Part:
    """One source's part of the margin, and what weighs most in its vote.

    A weight is a share of the source's raw vote for the label over the runner-up, so a negative one is a vote against.
    """

    source: str
    margin: float
    nodes: list[tuple[int, float]] = field(default_factory=list)
    symbols: list[tuple[str, float]] = field(default_factory=list)
    links: list[tuple[int, float]] = field(default_factory=list)  # neighbours that act as symbols


@dataclass(frozen=True)
class Explanation:
    node: int
    label: int
    runner_up: int | None  # None if only one label is known
    margin: float  # the log of the odds of the label over the runner-up
    confidence: float
    parts: list[Part]  # they add up to the margin; the largest in size comes first

    def describe(self, ids: Sequence[Any] | None = None, label_names: Sequence[Any] | None = None) -> str:
        """Put it in words, with the data's own ids and label names if they are given."""

        def node_name(node: int) -> Any:
            return node if ids is None else ids[node]

        def label_name(label: int) -> Any:
            return label if label_names is None else label_names[label]

        opening = f"Node {node_name(self.node)}: {label_name(self.label)}"
        if self.runner_up is None:
            return f"{opening}, the only known label."
        lines = [
            f"{opening} with confidence {self.confidence:.2f}, "
            f"ahead of the runner-up {label_name(self.runner_up)} by a margin of {self.margin:.2f}."
        ]
        for part in self.parts:
            lines.append(f"  {part.margin:+.2f}  {part.source}")
            for title, entries, name in (
                ("symbols", part.symbols, str),
                ("links", part.links, node_name),
                ("nodes", part.nodes, node_name),
            ):
                if entries:
                    lines.append(f"{'':9}{title}: " + ", ".join(f"{name(key)} {size:+.2g}" for key, size in entries))
        return "\n".join(lines)


def explain(
    node: int,
    scores: np.ndarray,
    sources: Iterable[tuple[Source, float]],
    weights: np.ndarray,
    prior: np.ndarray,
    content: Content,
    label_values: np.ndarray,
) -> Explanation:
    label, *others = np.argsort(-scores, kind="stable")[:2]
    if not others:
        return Explanation(node, int(label_values[label]), None, 0.0, 1.0, [])
    contrast = np.zeros(len(scores), np.float32)
    contrast[[label, others[0]]] = 1, -1
    parts = [Part(PRIOR, float(prior @ contrast))]
    for (source, typical), form_weights in zip(sources, weights, strict=True):
        margin = float(form_weights @ forms(source.votes[[node]], typical)[:, 0] @ contrast)
        if margin:
            parts.append(_trace(source, node, margin, source.ballots @ contrast, content))
    parts.sort(key=lambda part: -abs(part.margin))
    margin, confidence = sum(part.margin for part in parts), float(softmax(scores)[label])
    return Explanation(node, int(label_values[label]), int(label_values[others[0]]), margin, confidence, parts)


def _trace(source: Source, node: int, margin: float, leanings: np.ndarray, content: Content) -> Part:
    """Walk the source's route back from the node. `leanings` holds each ballot's label minus its runner-up."""
    reach = first_step = source.route[0][[node]].toarray()[0]
    for step in source.route[1:]:
        reach = reach @ step
    if not source.by_symbols:
        return Part(source.name, margin, _heaviest(reach * leanings))
    leanings[node] = 0
    by_column, symbols = first_step * (source.route[1] @ leanings), content.vectors.shape[1]
    named = [(content.name(column), weight) for column, weight in _heaviest(by_column[:symbols])]
    links = _heaviest(by_column[symbols:].reshape(-1, len(leanings)).sum(0))
    return Part(source.name, margin, _heaviest(reach * leanings), named, links)


def _heaviest(weights: np.ndarray) -> list[tuple[int, float]]:
    places = np.flatnonzero(weights)
    places = places[np.argsort(-np.abs(weights[places]), kind="stable")[:_LISTED]]
    return list(zip(places.tolist(), weights[places].tolist(), strict=True))
