"""The nodes that the report explains, each with its text, its term as a tree, and the voters' reasons."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from harness.comparison import Comparison
from harness.evaluation.results import SPLIT_NAMES
from harness.report.explanations import explain, telling_nodes
from symbolic.method import UNKNOWN
from symbolic.terms import Term

MAX_DRAWN_SYMBOLS, MAX_DRAWN_DEPTH = 25, 8
_LARGE_GRAPH = 100_000  # nodes


@dataclass
class Branch:
    symbol: str
    args: list[Branch] = field(default_factory=list)


def cases(comparison: Comparison) -> list[dict[str, Any]]:
    # An explanation by the diffusion voter walks the whole graph.
    telling = telling_nodes(comparison, count=4 if comparison.inputs.nodes < _LARGE_GRAPH else 2)
    asked = dict.fromkeys(comparison.explained, "")
    reasons = asked | {node: reason for node, reason in telling.items() if node not in asked}
    return [_case(comparison, node, reason) for node, reason in reasons.items()]


def tree(term: Term) -> Branch:
    """Nest as much of the term as fits on a page, in reading order. "…" stands for arguments that are left out."""
    drawn = 0

    def draw(position: int, depth: int) -> Branch:
        nonlocal drawn
        drawn += 1
        branch, argument = Branch(term.symbols[position]), position + 1
        while argument < position + term.spans[position]:
            if drawn >= MAX_DRAWN_SYMBOLS or depth == MAX_DRAWN_DEPTH:
                branch.args.append(Branch("…"))
                break
            branch.args.append(draw(argument, depth + 1))
            argument += term.spans[argument]
        return branch

    return draw(0, 1)


def _case(comparison: Comparison, node: int, reason: str) -> dict[str, Any]:
    graph, inputs = comparison.graph, comparison.inputs
    # Nothing is downloaded or parsed for the report's sake.
    texts = inputs.texts if inputs.is_loaded("texts") else None
    term = inputs.terms[node] if inputs.is_loaded("terms") else None
    known = comparison.labels.known[node] != UNKNOWN
    return {
        "node": node,
        "reason": reason,
        "split": SPLIT_NAMES[int(comparison.split[node])],
        "truth": None if graph.labels[node] == UNKNOWN else int(graph.labels[node]),
        "known": known,
        "text": texts[node] if texts else "",
        "tree": tree(term) if term else None,
        "symbols": len(term.symbols) if term else 0,
        "answers": {
            name: (int(seeds[0].labels[node]), float(seeds[0].confidence[node]))
            for name, seeds in comparison.predictions.items()
            if not known
        },
        "explanations": explain(comparison, node),
    }
