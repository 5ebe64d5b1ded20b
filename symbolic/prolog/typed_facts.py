"""From `node_type/2` and `edge/4` facts to the types and weights of a graph whose nodes and edges at/5 has given."""

from pathlib import Path

import numpy as np

from symbolic.content.columns import Categories
from symbolic.core.errors import InputError
from symbolic.graph.edges import Edges, clean_typed_edges
from symbolic.prolog.clauses import EdgeFact, NodeTypeFact

DEFAULT_WEIGHT = 1.0


def node_types_of(path: Path, facts: list[NodeTypeFact], ids: list[str], account: list[str]) -> Categories | None:
    if not facts:
        return None
    types: dict[str, str] = {}
    for line, node, kind in facts:
        if types.setdefault(node, kind) != kind:
            raise InputError(f"{path}, line {line}: node {node} already has the type {types[node]!r}")
    cells = [types.pop(node, "") for node in ids]
    account.append("The nodes' types come from node_type/2.")
    if types:
        account.append(f"Left out node_type/2 facts for ids that have no at/5: {len(types):,}.")
    return Categories.of(cells) if any(cells) else None


def edges_of(
    path: Path, facts: list[EdgeFact], ids: list[str], sources: np.ndarray, targets: np.ndarray, account: list[str]
) -> Edges:
    """`sources` and `targets` come from the lists of at/5. Edges follow the order of edge/4, and then that of those."""
    if not facts:
        return clean_typed_edges(sources, targets, len(ids))
    numbers = {name: number for number, name in enumerate(ids)}
    ends = np.array([(numbers.get(source, -1), numbers.get(target, -1)) for _, source, target, _, _ in facts]).T
    pairs, listed = ends[0] * len(ids) + ends[1], sources * len(ids) + targets
    is_known = ends.min(axis=0) >= 0
    for stray in np.flatnonzero(is_known & ~np.isin(pairs, listed[targets >= 0]))[:1]:
        line, source, target, *_ = facts[stray]
        raise InputError(
            f"{path}, line {line}: the list in node {source}'s at/5 lacks {target}. Add it there, or remove this edge"
        )
    bare = (targets >= 0) & ~np.isin(listed, pairs[is_known])
    count = int(bare.sum())
    kinds = [fact[3] for fact in facts] + [""] * count
    weights = np.array([fact[4] for fact in facts] + [np.nan] * count)
    has_types, has_weights = any(kinds), not np.isnan(weights).all()

    if given := " and ".join(["types"] * has_types + ["weights"] * has_weights):
        account.append(f"The edges' {given} come from edge/4.")
    if has_types and (untyped := kinds.count("")):
        account.append(f"Edges without a type: {untyped:,}.")
    if has_weights and (unweighted := np.isnan(weights).sum()):
        account.append(f"Edges without a weight, which count as {DEFAULT_WEIGHT:g}: {unweighted:,}.")
    edges = clean_typed_edges(
        np.concatenate([ends[0], sources[bare]]),
        np.concatenate([ends[1], targets[bare]]),
        len(ids),
        Categories.of(kinds) if has_types else None,
        np.nan_to_num(weights, nan=DEFAULT_WEIGHT) if has_weights else None,
    )
    # An edge to an unknown id is usually stated twice, in a list and by edge/4, and should count once.
    stated = ends[0][(ends[0] >= 0) & (ends[1] < 0)]
    unstated = np.bincount(sources[targets < 0], minlength=len(ids)) - np.bincount(stated, minlength=len(ids))
    edges.dropped["unknown"] += int(unstated.clip(min=0).sum())
    return edges
