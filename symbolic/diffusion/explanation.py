"""Why the diffusion voter chose a label: each source's part of the margin, traced back to nodes and symbols."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import softmax

from symbolic.diffusion.ballots import symbol_ballots
from symbolic.diffusion.content import Content
from symbolic.diffusion.rounds import Rounds
from symbolic.diffusion.sources import Kind, Source
from symbolic.diffusion.weights import forms
from symbolic.method import UNKNOWN

PRIOR = "how common the labels are"
_LISTED = 5


@dataclass(frozen=True)
class Part:
    """One source's part of the margin, and what weighs most in its vote.

    A weight is a term of the source's raw vote for the label less its vote for the runner-up.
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

        opening = f"{node_name(self.node)} is {label_name(self.label)}"
        if self.runner_up is None:
            return f"{opening}, the only known label."
        rival = f"the runner-up is {label_name(self.runner_up)}"
        lines = [f"{opening}, with confidence {self.confidence:.2f}; {rival}; the margin is {self.margin:.2f}."]
        for part in self.parts:
            lines.append(f"  {part.margin:+.2f}  {part.source}")
            links, nodes = ([(node_name(node), size) for node, size in some] for some in (part.links, part.nodes))
            for title, entries in {"symbols": part.symbols, "links": links, "nodes": nodes}.items():
                if entries:
                    lines.append(f"{'':9}{title}: " + ", ".join(f"{name} {size:+.2g}" for name, size in entries))
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.describe()


def explain(node: int, rounds: Rounds, content: Content, label_values: np.ndarray) -> Explanation:
    [scores] = rounds.scores(np.array([node]))
    label, *others = np.argsort(-scores, kind="stable")[:2]
    if not others:
        return Explanation(node, int(label_values[label]), None, 0.0, 1.0, [])
    contrast = np.zeros(len(scores), np.float32)
    contrast[[label, others[0]]] = 1, -1
    rule, is_unknown = rounds.rules[-1], rounds.labels[node] == UNKNOWN
    parts = [Part(PRIOR, float((rule.prior + is_unknown * rounds.shifts[-1]) @ contrast))]
    for (source, typical), weights in zip(rounds.sources(rounds.folds[node]), rule.weights, strict=True):
        if margin := float(weights @ forms(source.votes[[node]], typical)[:, 0] @ contrast):
            by_node, by_column = (_trace_symbols if source.kind is Kind.SYMBOLS else _trace)(source, node, contrast)
            symbols = [(content.name(column), weight) for column, weight in _heaviest(by_column[: source.symbols])]
            links = _heaviest(by_column[source.symbols :].reshape(-1, len(by_node)).sum(0))
            parts.append(Part(source.name, margin, _heaviest(by_node), symbols, links))
    parts.sort(key=lambda part: -abs(part.margin))
    margin, confidence = sum(part.margin for part in parts), float(softmax(scores)[label])
    return Explanation(node, int(label_values[label]), int(label_values[others[0]]), margin, confidence, parts)


def _trace(source: Source, node: int, contrast: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Walk the route back from the node, to split its vote by voter and, for a similarity, by column."""
    leanings = source.ballots @ contrast
    if source.kind is Kind.WALK:
        reach = source.route[0][[node]].toarray()[0]
        for step in source.route[1:]:
            reach = reach @ step
        return reach * leanings, np.empty(0)
    leanings[node] = 0
    rows = [(block, block[[node]].toarray()[0]) for block in source.route]
    by_column = np.concatenate([row * (leanings @ block) for block, row in rows])
    return sum(block @ row for block, row in rows) * leanings, by_column


def _trace_symbols(source: Source, node: int, contrast: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split the vote by symbol, and each symbol's vote for a label among the nodes that tie the two together."""
    own, rivals = source.route[0][[node]], np.flatnonzero(contrast)
    holders, beliefs = source.route[0][:, own.indices], source.ballots[:, rivals]
    votes = own.data[:, None] * (symbol_ballots(holders, source.ballots) * contrast)[:, rivals]
    by_column = np.zeros(source.symbols)
    by_column[own.indices] = votes.sum(1)
    return (holders @ (votes / np.maximum(holders.T @ beliefs, 1e-30)) * beliefs).sum(1), by_column


def _heaviest(weights: np.ndarray) -> list[tuple[int, float]]:
    places = np.flatnonzero(weights)
    places = places[np.argsort(-np.abs(weights[places]), kind="stable")[:_LISTED]]
    return list(zip(places.tolist(), weights[places].tolist(), strict=True))
