"""A `Data` or a `HeteroData` as sets of nodes and of edges, which remember the attributes that were read."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from torch_geometric.data import Data, HeteroData

from neural.graph_data import count_nodes, read_edge_list
from symbolic.content.columns import Categories
from symbolic.core.errors import InputError
from symbolic.core.validation import as_array, is_missing

Relation = tuple[str, str, str]  # the source's type, a name, and the target's type


@dataclass
class Part:
    data: Data
    name: str = ""  # of a type in a `HeteroData`
    used: set[str] = field(default_factory=lambda: {"num_nodes"})

    def take(self, key: str) -> Any:
        """Return an attribute or None, and count it as used."""
        self.used.add(key)
        return self.data[key] if key in self.data else None  # noqa: SIM401, as Data has no get()

    def spelled(self, key: str) -> str:
        return f"{self.name}.{key}" if self.name else key

    def unused(self) -> list[str]:
        return [key for key in self.data.to_dict() if key not in self.used]

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Add the type's name to a refusal."""
        try:
            yield
        except InputError as error:
            raise InputError(f"in {self.name!r}, {error}" if self.name else str(error)) from None


@dataclass
class NodeSet(Part):
    start: int = 0  # its first node's position in the whole graph
    count: int = 0


@dataclass
class Parts:
    nodes: list[NodeSet]
    relations: dict[Relation, Part]  # empty for a `Data`, whose edges are in `whole`
    whole: Part  # a `Data`, or the attributes of a `HeteroData` that belong to no type

    @property
    def is_heterogeneous(self) -> bool:
        return self.whole is not self.nodes[0]

    @property
    def node_count(self) -> int:
        return sum(nodes.count for nodes in self.nodes)

    def unused(self) -> list[str]:
        parts = (*self.nodes, *self.relations.values(), self.whole)
        return list(dict.fromkeys(part.spelled(key) for part in parts for key in part.unused()))


def parts_of(data: Data | HeteroData) -> Parts:
    if isinstance(data, Data):
        whole = NodeSet(data, count=count_nodes(data))
        return Parts([whole], {}, whole)

    relations = {key: Part(_as_data(store), "_".join(key)) for key, store in data.edge_items() if len(store)}
    stores = dict(data.node_items())
    stores |= {end: {} for source, _, target in relations for end in (source, target) if end not in stores}
    if not stores:
        raise InputError("the HeteroData has no nodes")
    sets: list[NodeSet] = []
    for name, store in stores.items():
        attributes = _as_data(store)
        with warnings.catch_warnings(action="ignore"):  # PyG warns when it can't count them
            count = count_nodes(attributes) or _count_by_edges(name, relations)
        sets.append(NodeSet(attributes, name, start=sum(earlier.count for earlier in sets), count=count))
    return Parts(sets, relations, Part(_as_data(data.stores[0])))


def _as_data(store: Any) -> Data:
    return Data.from_dict(dict(store))


def _count_by_edges(name: str, relations: dict[Relation, Part]) -> int:
    count = 0
    for (source, _, target), part in relations.items():
        for end, positions in zip((source, target), read_edge_list(part.data)[0], strict=True):
            if end == name:
                count = max(count, int(positions.max(initial=-1)) + 1)
    return count


def one_column(values: Any, count: int, key: str, of: str) -> np.ndarray:
    array = as_array(values, key)
    if array.shape not in ((count,), (count, 1)):
        raise InputError(f"{key} has the shape {list(array.shape)}; supply one value for each of the {count:,} {of}")
    return array.ravel()


def as_types(values: np.ndarray, names: Sequence[str] | None) -> Categories:
    """Read types that are strings or numbers. `names` are those that `to_homogeneous` kept for its numbers."""
    if values.dtype == object:
        return Categories.of(list(map(_spelled, values)))
    distinct, positions = np.unique(values, return_inverse=True)
    known = dict(enumerate(names or ()))
    return Categories.of([known.get(value) or _spelled(value) for value in distinct.tolist()]).take(positions)


def _spelled(value: Any) -> str:
    if is_missing(value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
