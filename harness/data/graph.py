"""The graph that every data source yields."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from symbolic.content.columns import Categories, Column
from symbolic.content.features import Matrix
from symbolic.graph.edges import Edges
from symbolic.terms import TermStore


@dataclass(frozen=True)
class Graph:
    """Nodes are numbered in the order of the input. Text and features load on demand, as few runs need both."""

    name: str
    ids: list[str]  # spelled as in the input
    edge_index: np.ndarray  # int64 [2, edges] in the input's order, without self-loops, or repeats of one type
    labels: np.ndarray  # int64 indices into `label_names`; UNKNOWN means "predict this"
    label_names: list[str]  # ordered by value, or by name where they are names
    split: np.ndarray | None = None  # the data's own: TRAIN, VALID, TEST or UNASSIGNED for each node
    load_texts: Callable[[], list[str]] | None = None
    terms: TermStore | None = None  # where the source has them ready
    load_features: Callable[[], Matrix] | None = None  # the data's own `x`
    feature_columns: dict[str, Column] = field(default_factory=dict)  # the named ones, which are content
    node_types: Categories | None = None
    edge_types: Categories | None = None
    edge_weights: np.ndarray | None = None  # float64, finite
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)  # other node columns, for `split.by`
    dropped: dict[str, int] = field(default_factory=dict)  # edges left out on loading, by reason
    downloads_texts: bool = False  # then they are read only for a method that needs them
    account: list[str] = field(default_factory=list)  # sentences on what the source read, and what it left out
    load_seconds: float = 0.0

    @property
    def edges(self) -> Edges:
        return Edges(self.edge_index, self.edge_types, self.edge_weights, self.dropped)

    def with_edges(self, edges: Edges) -> "Graph":
        index, types, weights, dropped = edges
        return replace(self, edge_index=index, edge_types=types, edge_weights=weights, dropped=dropped)


def join_texts(*fields: Iterable[str]) -> list[str]:
    """Join each node's fields, such as its title and abstract, with the blank line that parsers read as a break."""
    return ["\n\n".join([part for part in parts if part]) for parts in zip(*fields, strict=True)]
