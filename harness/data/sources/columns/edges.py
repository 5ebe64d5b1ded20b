"""From tables of edges to the graph's edges, with their types, weights and direction."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.sources.columns.features import read_categories
from harness.data.sources.columns.ids import node_numbers
from harness.data.sources.columns.numbers import read_numbers
from harness.data.sources.columns.spellings import NO_NUMBER, NO_VALUE, distinct, without
from harness.data.sources.config import DataConfig
from harness.data.sources.tables import TableFile, listed, plain_name
from symbolic.content.columns import Categories
from symbolic.core.errors import InputError
from symbolic.graph.edges import Edges, clean_typed_edges, mirrored

_BOTH_WAYS = {"undirected": True, "mutual": True, "directed": False, "": False}  # Gephi's column Type


class _Rows(NamedTuple):
    ends: np.ndarray  # [2, rows], with -1 for an unknown id
    both_ways: np.ndarray
    types: pa.ChunkedArray | None
    weights: np.ndarray | None
    account: list[str]


def read_edges(
    tables: list[TableFile], nodes: TableFile, data: DataConfig, undirected: bool
) -> tuple[Edges, list[str]]:
    """Return the edges of all the tables, and the account's sentences on them."""
    parts = [_read_rows(table, nodes, data) for table in tables if len(table[data.columns.source])]
    count = len(nodes[data.columns.id])
    if not parts:
        empty = np.empty(0, np.int64)
        return clean_typed_edges(empty, empty, count), ["There are no edges, so only content can tell the labels."]
    account = [sentence for part in parts for sentence in part.account]
    types = weights = None
    if any(part.types is not None for part in parts):
        cells = [pa.chunked_array([[""] * len(part.both_ways)]) if part.types is None else part.types for part in parts]
        types = read_categories(pa.chunked_array([chunk for part in cells for chunk in part.cast(pa.string()).chunks]))
    if any(part.weights is not None for part in parts):
        weights = np.concatenate([np.full(len(p.both_ways), np.nan) if p.weights is None else p.weights for p in parts])
        if (missing := np.isnan(weights)).any():
            account.append(f"Edges without a weight weigh 1 ({missing.sum():,}).")
            weights[missing] = 1
    rows = Edges(np.hstack([part.ends for part in parts]), types, weights, {})
    both_ways = np.concatenate([part.both_ways for part in parts]) | undirected
    if both_ways.any():
        which = "The edges" if both_ways.all() else f"{both_ways.sum():,} of the {len(both_ways):,} edges"
        account.append(f"{which} are marked as undirected, so each is followed both ways.")
    return _joined(rows, both_ways, count), account


def _joined(rows: Edges, both_ways: np.ndarray, nodes: int) -> Edges:
    if not both_ways.any():
        return _cleaned(rows, slice(None), nodes)
    two_way = mirrored(_cleaned(rows, both_ways, nodes), nodes)
    if both_ways.all():
        return two_way
    one_way = _cleaned(rows, ~both_ways, nodes)
    types = weights = None
    if one_way.types is not None and two_way.types is not None:
        types = Categories(np.concatenate([one_way.types.codes, two_way.types.codes]), one_way.types.names)
    if one_way.weights is not None and two_way.weights is not None:
        weights = np.concatenate([one_way.weights, two_way.weights])
    edges = _cleaned(Edges(np.hstack([one_way.edge_index, two_way.edge_index]), types, weights, {}), slice(None), nodes)
    dropped = {reason: sum(part.dropped[reason] for part in (one_way, two_way, edges)) for reason in edges.dropped}
    return edges._replace(dropped=dropped)


def _cleaned(rows: Edges, chosen: np.ndarray | slice, nodes: int) -> Edges:
    types = None if rows.types is None else Categories(rows.types.codes[chosen], rows.types.names)
    weights = None if rows.weights is None else rows.weights[chosen]
    return clean_typed_edges(rows.edge_index[0, chosen], rows.edge_index[1, chosen], nodes, types, weights)


def _read_rows(table: TableFile, nodes: TableFile, data: DataConfig) -> _Rows:
    columns = data.columns
    source, target = plain_name(columns.source), plain_name(columns.target)
    ends = _ends(table, nodes, data)
    named = [source, target, *(plain_name(name) for name in (columns.edge_type, columns.edge_weight) if name)]
    both_ways = None if "type" in (source, target) else _directions(table, is_named="type" in named)
    direction = None if both_ways is None else "type"
    kind = table.optional(columns.edge_type, "type", named)
    kind = None if kind == direction else kind
    weight = table.optional(columns.edge_weight, "weight", named)

    uses = {"direction": direction, "types": kind, "weights": weight}
    how = "".join(f", {use} from {name}" for use, name in uses.items() if name)
    account = [f"Edges: {ends.shape[1]:,} in {table.path.name}, from {source} to {target}{how}.", *table.notes]
    if others := [*table.unused([source, target, *uses.values()]), *table.nested]:
        account.append(f"Columns of the edges in {table.path.name} that are left out: {listed(others)}.")
    return _Rows(
        ends,
        np.zeros(ends.shape[1], bool) if both_ways is None else both_ways,
        table[kind] if kind else None,
        _weights(table, weight, data) if weight else None,
        account,
    )


def _directions(table: TableFile, is_named: bool) -> np.ndarray | None:
    """Return which edges go both ways, if the column `type` is Gephi's."""
    if "type" not in table.names:
        return None
    spelled, places = distinct(pc.utf8_lower(without(table["type"], NO_VALUE)))
    others = [name for name in spelled if name not in _BOTH_WAYS]
    if others and "undirected" in spelled and not is_named:
        raise InputError(
            f"{table.path}: the column 'type' has both the direction 'Undirected' and {others[0]!r}. "
            "Correct it, or set data.columns.edge_type=type if these are all types"
        )
    if others or not {"directed", "undirected"} & set(spelled):
        return None
    return np.array([_BOTH_WAYS[name] for name in spelled])[places]


def _weights(table: TableFile, name: str, data: DataConfig) -> np.ndarray:
    cells = without(table[name], NO_NUMBER)
    weights = read_numbers(cells, name, table, data.decimal)
    wrong = np.flatnonzero(~np.isfinite(weights) & cells.is_valid().to_numpy())
    if len(wrong):
        raise InputError(
            f"{table.path}: edge {wrong[0] + 1} has the weight {cells[wrong[0]].as_py()[:60]!r}, which is no finite "
            f"number. Correct it, or set data.columns.edge_weight=none, or data.columns.edge_type={name} for types"
        )
    return weights


def _ends(edges: TableFile, nodes: TableFile, data: DataConfig) -> np.ndarray:
    ids = nodes[data.columns.id]
    spelled = [edges[name] for name in (data.columns.source, data.columns.target)]
    ends = node_numbers(pa.chunked_array([*spelled[0].chunks, *spelled[1].chunks]), ids).reshape(2, -1)
    unknown = ends.min(axis=0) < 0
    if unknown.any() and not unknown.all():
        # A join leaves a row with one end for each node without edges, which says nothing against the files.
        for names in spelled:
            unknown &= without(names, NO_VALUE).is_valid().to_numpy()
    if unknown.sum() > max(data.max_unknown_edges, 0) * len(unknown):
        examples = [spelled[int(ends[0, edge] >= 0)][edge].as_py() for edge in np.flatnonzero(unknown)[:100]]
        raise InputError(
            f"{unknown.sum():,} of the {len(unknown):,} edges in {edges.path} have an unknown id, such as "
            f"{_some(examples)}, while {nodes.path.name} has ids like {_some(ids[:3].to_pylist())}. "
            "Spell the ids alike, or to drop those edges, set data.max_unknown_edges=1"
        )
    return ends


def _some(ids: list[str]) -> str:
    return ", ".join(repr(name[:60]) for name in list(dict.fromkeys(ids))[:3])
