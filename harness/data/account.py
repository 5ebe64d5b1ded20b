"""What was read and how it is used, in a few sentences for the terminal and the report."""

from collections.abc import Iterator

import numpy as np

from harness.data.graph import Graph
from harness.data.split import SplitConfig
from symbolic.content.columns import MISSING, Categories, Column
from symbolic.content.features import Features
from symbolic.method import UNKNOWN

_DROPPED = {"repeated": "repeated", "self_loops": "self-loops", "unknown": "with an unknown id"}
_NAMES_SHOWN = 6
_GIVES_AWAY = 0.9  # how far from chance to certainty one column must take a guess
_FEWEST_TO_JUDGE = 20  # training nodes; among fewer, any column may fit by chance
_MOST_TO_JUDGE = 20_000  # more would only take longer


def notes(graph: Graph, features: Features, split: SplitConfig) -> Iterator[str]:
    yield from graph.account
    if graph.split is not None and (split.per_label is not None or split.by is not None):
        yield f"split.{'per_label' if split.by is None else 'by'} replaces the data's own split."
    yield from _of_x(graph, features)
    if graph.node_types is not None:
        yield f"The nodes' types ({_some(graph.node_types.names)}) are read as one more category column."
    if graph.edge_index.size:
        yield _of_direction(graph)
    if graph.edge_types is not None or graph.edge_weights is not None:
        parts = [] if graph.edge_types is None else [f"types ({_some(graph.edge_types.names)})"]
        parts += [] if graph.edge_weights is None else ["weights"]
        yield f"The diffusion voter reads the edges' {' and '.join(parts)}. To the other methods all edges are alike."


def cautions(graph: Graph, features: Features, train: np.ndarray) -> Iterator[str]:
    """`train` has the training nodes' labels."""
    if dropped := [f"{count:,} {_DROPPED.get(reason, reason)}" for reason, count in graph.dropped.items() if count]:
        summed = graph.dropped.get("repeated") and graph.edge_weights is not None
        yield f"Dropped edges: {', '.join(dropped)}." + (
            " A repeat's weight is added to the first's." if summed else ""
        )
    for name, column in features.columns.items():
        if isinstance(column, Categories) and _are_mostly_unique(column):
            yield (
                f"The column {name!r} is read as categories, such as {_some(column.names[:2])}, but few of its "
                f"{len(column.names):,} values repeat, so it can teach little. Save numbers and dates without units."
            )
        if share := _share_told_by(column, train):
            yield (
                f"The column {name!r} gives the label away: sorted by it, {share:.0%} of the training nodes have the "
                "label of the next. It is still used. Leave it out if it would not be known for a new node."
            )


def type_gives_label_away(graph: Graph, train: np.ndarray) -> bool:
    return graph.node_types is not None and _share_told_by(graph.node_types, train) is not None


def _of_x(graph: Graph, features: Features) -> Iterator[str]:
    has_words = graph.terms is not None or graph.load_texts is not None
    if graph.load_features is None:
        return
    if features.matrix is not None and features.columns:
        yield f"Some features have gaps or a scale of their own, and are read as columns: {_some([*features.columns])}."
    if features.matrix is None and features.columns:
        yield "The features are few, so each is read as a number column: x0, x1 and so on."
    elif has_words:
        yield "The networks read the features. The voters read the terms instead."
    elif features.bag is not None:
        yield "The features are a bag of words, which the voters read as terms such as text_term(w3,w17)."
    else:
        yield "The features are a vector. The paper's voter can't read it, and the other methods can."


def _of_direction(graph: Graph) -> str:
    sources, targets = graph.edge_index
    forward, backward = np.sort(sources * len(graph.ids) + targets), np.sort(targets * len(graph.ids) + sources)
    reversed_too = np.mean(forward[forward.searchsorted(backward) % len(forward)] == backward)
    if reversed_too == 1:
        return "Every edge has its reverse, so the graph is undirected."
    found = "No edge has its reverse" if reversed_too == 0 else f"{reversed_too:.1%} of the edges have their reverse"
    return (
        f"{found}, so they are read as directed, and the paper's voter follows only outgoing ones. "
        "If the links have no direction, and the list names each pair once, set data.undirected=true."
    )


def _share_told_by(column: Column, train: np.ndarray) -> float | None:
    """Return how often a node has the label of the next one in the column's order, if that is suspiciously often."""
    known = np.flatnonzero(train != UNKNOWN)
    known = np.random.default_rng(0).choice(known, min(len(known), _MOST_TO_JUDGE), replace=False)
    if len(known) < _FEWEST_TO_JUDGE:
        return None
    values = column.codes[known] if isinstance(column, Categories) else np.nan_to_num(column.values[known], nan=np.inf)
    order = np.argsort(values, kind="stable")
    values, labels = values[order], train[known][order]
    # A category says nothing of the next one, but a number does.
    is_judged = values[1:] == values[:-1] if isinstance(column, Categories) else np.ones(len(known) - 1, bool)
    if 2 * is_judged.sum() < len(known):
        return None
    agreement = float(np.mean((labels[1:] == labels[:-1])[is_judged]))
    by_chance = float(np.sum(np.square(np.bincount(labels) / len(labels))))
    return agreement if agreement - by_chance >= _GIVES_AWAY * (1 - by_chance) else None


def _are_mostly_unique(column: Categories) -> bool:
    given = column.codes[column.codes != MISSING]
    return len(given) >= _FEWEST_TO_JUDGE and 2 * len(column.names) > len(given)


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(name[:40] for name in names[:_NAMES_SHOWN]) + more
