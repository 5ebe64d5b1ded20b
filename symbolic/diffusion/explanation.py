"""Why the diffusion voter chose a label: each source's part of the margin, traced back to nodes and symbols."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import softmax

from symbolic.diffusion.ballots import symbol_ballots
from symbolic.diffusion.constants import TINY
from symbolic.diffusion.content import Content
from symbolic.diffusion.rounds import Rounds
from symbolic.diffusion.sources import Kind, Source
from symbolic.diffusion.views import ColumnKind
from symbolic.diffusion.weights import forms
from symbolic.graph.naming import Numbering

PRIOR = "how common the labels are"
_LISTED = 5  # of the heaviest nodes, symbols, links and labels in each part
_Trace = tuple[np.ndarray, dict[ColumnKind, np.ndarray]]  # one vote, split by voter and by column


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
    labels: list[tuple[int, float]] = field(default_factory=list)  # and the labels around the node that do
    inverted: bool = False  # the source's fitted weight is negative, so its vote counts against what it favours


@dataclass(frozen=True)
class Explanation:
    node: int
    label: int
    runner_up: int
    margin: float  # the log of the odds of the label over the runner-up
    confidence: float
    parts: list[Part]  # they add up to the margin; the largest in size comes first
    numbering: Numbering = field(repr=False)

    def describe(self, ids: Any = None, label_names: Any = None) -> str:
        """Put it in words, with the data's own ids and label names if they are given."""
        node_name, label_name = self.numbering.node_namer(ids), self.numbering.label_namer(label_names)
        opening = f"{node_name(self.node)} is {label_name(self.label)}"
        rival = f"the runner-up is {label_name(self.runner_up)}"
        lines = [f"{opening}, with confidence {self.confidence:.2f}; {rival}; the margin is {self.margin:.2f}."]
        for part in self.parts:
            remark = ", counted in reverse" if part.inverted else ""
            lines.append(f"  {part.margin:+.2f}  {part.source}{remark}")
            links = [(node_name(node), size) for node, size in part.links]
            nodes = [(node_name(node), size) for node, size in part.nodes]
            labels = [(label_name(label), size) for label, size in part.labels]
            listed = {"symbols": part.symbols, "links": links, "labels around it": labels, "nodes": nodes}
            for title, entries in listed.items():
                if entries:
                    lines.append(f"{'':9}{title}: " + ", ".join(f"{name} {size:+.2g}" for name, size in entries))
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.describe()


def explain(node: int, rounds: Rounds, content: Content, label_values: np.ndarray) -> Explanation:
    [scores] = rounds.scores(np.array([node]))
    label, rival = np.argsort(-scores, kind="stable")[:2]
    contrast = np.zeros(len(scores), np.float32)
    contrast[[label, rival]] = 1, -1
    rule = rounds.rules[-1]
    parts = [Part(PRIOR, float((rule.prior + rule.shift) @ contrast))]
    for (source, typical), weights in zip(rounds.sources(rounds.folds[node]), rule.weights, strict=True):
        if margin := float(weights @ forms(source.votes[[node]], typical)[:, 0] @ contrast):
            trace = _trace_symbols if source.kind is Kind.SYMBOLS else _trace
            by_node, by_column = trace(source, node, contrast)
            heaviest = {columns: _heaviest(by_column.get(columns, np.empty(0))) for columns in ColumnKind}
            symbols = [(content.name(column), weight) for column, weight in heaviest[ColumnKind.SYMBOLS]]
            labels = [(int(label_values[column]), weight) for column, weight in heaviest[ColumnKind.LABELS]]
            links = heaviest[ColumnKind.NODES]
            inverted = bool(margin * (source.votes[node] @ contrast) < 0)
            parts.append(Part(source.name, margin, _heaviest(by_node), symbols, links, labels, inverted))
    parts.sort(key=lambda part: -abs(part.margin))
    margin, confidence = sum(part.margin for part in parts), float(softmax(scores)[label])
    numbering = Numbering(len(rounds.labels), int(label_values[-1]))
    return Explanation(node, int(label_values[label]), int(label_values[rival]), margin, confidence, parts, numbering)


def _trace(source: Source, node: int, contrast: np.ndarray) -> _Trace:
    """Walk the route back from the node, to split its vote by voter and, for a similarity, by column."""
    leanings = source.ballots @ contrast
    if source.kind is Kind.WALK:
        reach = source.route[0][[node]].toarray()[0]
        for step in source.route[1:]:
            reach = reach @ step
        return reach * leanings, {}
    leanings[node] = 0
    similarities = np.zeros_like(leanings)
    by_column: dict[ColumnKind, np.ndarray] = {}
    for columns, block in zip(source.columns, source.route, strict=True):
        row = block[[node]].toarray()[0]
        similarities += block @ row
        weights = row * (leanings @ block)
        if columns is ColumnKind.LABELS:
            weights = weights.reshape(-1, len(contrast)).sum(0)
        by_column[columns] = weights + by_column.get(columns, 0)
    return similarities * leanings, by_column


def _trace_symbols(source: Source, node: int, contrast: np.ndarray) -> _Trace:
    """Split the vote by symbol, and each symbol's vote for a label among the nodes that tie the two together."""
    own, rivals = source.route[0][[node]], np.flatnonzero(contrast)
    holders, beliefs = source.route[0][:, own.indices], source.ballots[:, rivals]
    votes = own.data[:, None] * (symbol_ballots(holders, source.ballots) * contrast)[:, rivals]
    by_column = np.zeros(own.shape[1])
    by_column[own.indices] = votes.sum(1)
    votes_per_holder = votes / np.maximum(holders.T @ beliefs, TINY)
    by_node = ((holders @ votes_per_holder) * beliefs).sum(1)
    return by_node, {ColumnKind.SYMBOLS: by_column}


def _heaviest(weights: np.ndarray) -> list[tuple[int, float]]:
    places = np.flatnonzero(weights)
    places = places[np.argsort(-np.abs(weights[places]), kind="stable")[:_LISTED]]
    return list(zip(places.tolist(), weights[places].tolist(), strict=True))
