"""`data=files` with a GraphML or GML file as `data.path`."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from harness.data.graph import Graph
from harness.data.sources.columns.text import is_prose
from harness.data.sources.config import Columns, DataConfig
from harness.data.sources.files import graph_from_tables
from harness.data.sources.graph_files import gml, graphml
from harness.data.sources.graph_files.records import GraphFile
from harness.data.sources.tables import TableFile, plain_name
from symbolic.core.errors import InputError

GRAPH_FILE = re.compile(r"(?P<name>.+)\.(?P<format>graphml|gml)(\.(gz|bz2|xz|zst|zip))?", re.I)
_MOST_CLASSES_PER_NODE = 0.5  # with more different values than this, a column holds names
_NUMBER = re.compile(r"[-+]?[0-9.]+([eE][-+]?[0-9]+)?")


def read_graph_file(path: Path, data: DataConfig) -> Graph:
    """Read a file whose name matches GRAPH_FILE."""
    parts = GRAPH_FILE.fullmatch(path.name)
    assert parts
    is_gml = parts["format"].lower() == "gml"
    found = (gml.read_gml if is_gml else graphml.read_graphml)(path, data.encoding)
    if not found.ids:
        raise InputError(f"{path} has no nodes")
    nodes = found.nodes.table(path, {"id": found.ids})
    columns, notes = _gml_columns(nodes, data.columns) if is_gml else (data.columns, [])
    columns = replace(columns, source="source", target="target")
    tables = [_edge_table(found, nodes, columns)]
    if is_gml and columns.edge_weight is None and _has_weights_as_value(tables[0], columns):
        columns = replace(columns, edge_weight="value")
    graph = graph_from_tables(parts["name"], nodes, tables, replace(data, columns=columns), not any(found.directed))
    return replace(graph, account=graph.account + found.notes + notes)


def _gml_columns(nodes: TableFile, columns: Columns) -> tuple[Columns, list[str]]:
    """In GML, `label` is usually a node's name, and Newman's files keep the class in `value`."""
    notes = []
    names = nodes["label"].to_pylist() if "label" in nodes.names else []
    are_names = len(set(names)) > _MOST_CLASSES_PER_NODE * len(names) or not names
    if plain_name(columns.label) == "label" and are_names and "value" in nodes.names:
        columns = replace(columns, label="value")
        notes.append("GML's `label` names a node, so the classes come from `value`; data.columns.label names another.")
    taken = [plain_name(name) for name in (columns.id, columns.label, *columns.features)]
    if columns.text is None and "text" not in nodes and "label" in nodes.unused(taken) and is_prose(nodes["label"]):
        columns = replace(columns, text="label")
    return columns, notes


def _edge_table(found: GraphFile, nodes: TableFile, columns: Columns) -> TableFile:
    """Edges refer to the file's own ids, even where `data.columns.id` names the nodes by an attribute."""
    names = dict(zip(found.ids, nodes[columns.id].to_pylist(), strict=True))
    if len(names) < len(found.ids):
        repeated = Counter(found.ids).most_common(1)[0][0]
        raise InputError(f"{nodes.path}: the node id {repeated!r} is repeated; each node needs its own")
    # An unknown id must stay unknown, though it may be another node's name.
    taken = set(names.values())
    sources, targets = (
        [names.get(end, f"id {end}" if end in taken else end) for end in ends]
        for ends in (found.sources, found.targets)
    )
    edges = found.edges
    if any(found.directed):
        both_ways = [place for place, directed in enumerate(found.directed) if not directed]
        sources, targets = sources + [targets[at] for at in both_ways], targets + [sources[at] for at in both_ways]
        edges = replace(edges, records=edges.records + [edges.records[at] for at in both_ways])
        if both_ways:
            found.notes.append(f"Edges that are marked as undirected, and so have a row each way: {len(both_ways):,}.")
    return edges.table(nodes.path, {"source": sources, "target": targets})


def _has_weights_as_value(edges: TableFile, columns: Columns) -> bool:
    """Newman's files and Gephi's keep an edge's weight in `value`."""
    if "weight" in edges or "value" not in edges.unused([plain_name(columns.edge_type or "")]):
        return False
    return all(_NUMBER.fullmatch(cell) for cell in edges["value"].unique().to_pylist() if cell)
