"""`data=files`: a folder with a table of nodes and tables of edges."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from harness.data.graph import Graph, join_texts
from harness.data.sources.columns.edges import read_edges
from harness.data.sources.columns.features import OtherColumns, read_categories, read_features
from harness.data.sources.columns.ids import read_ids
from harness.data.sources.columns.numbers import DECIMAL_MARKS
from harness.data.sources.columns.splits import read_split
from harness.data.sources.columns.text import is_prose, text_names
from harness.data.sources.config import DataConfig
from harness.data.sources.folder import find_tables
from harness.data.sources.formats.reading import read_table
from harness.data.sources.labels import read_labels
from harness.data.sources.tables import TableFile, listed, plain_name
from symbolic.core.errors import InputError, require_choice


def read_files(path: str | Path, data: DataConfig | None = None) -> Graph:
    """Read `nodes.*` and `edges.*`, each as delimited text, JSON, Parquet or Excel, compressed or not."""
    folder, data = Path(path), data or DataConfig()
    columns = data.columns
    nodes_path, edge_paths, other_paths = find_tables(folder, data.edge_files)
    nodes = read_table(nodes_path, [columns.id, columns.label], data.encoding)
    ends = [columns.source, columns.target]
    edges = [read_table(path, ends, data.encoding, like=nodes, ids=nodes[columns.id]) for path in edge_paths]
    graph = graph_from_tables(folder.resolve().name, nodes, edges, data)
    if other_paths:
        graph.account.append(f"Other files, which are not read: {listed(path.name for path in other_paths)}.")
    del nodes, edges
    pa.default_memory_pool().release_unused()  # or Arrow keeps the cells' memory for the whole run
    return graph


def graph_from_tables(
    name: str, nodes: TableFile, edges: list[TableFile], data: DataConfig, undirected: bool = False
) -> Graph:
    """Build a graph from tables of text cells. `undirected` says that each edge stands for both directions.

    This uses `nodes` up: the cells of its number features are dropped.
    """
    if data.decimal is not None:
        require_choice("data.decimal", data.decimal, DECIMAL_MARKS)
    columns = data.columns
    id_name, label_name = plain_name(columns.id), plain_name(columns.label)
    feature_names = [plain_name(name) for name in columns.features]
    ids = read_ids(nodes, columns)
    labels, label_names, label_account = read_labels(nodes, data)
    split, split_names, reserved = read_split(nodes, ids, data, [id_name, label_name])
    roles = {id_name: "the id", label_name: "the label"} | dict.fromkeys(reserved, "the split")
    _refuse_second_role("features", feature_names, roles)

    taken = [*roles, *feature_names]
    texts = text_names(nodes, columns, [*taken, plain_name(columns.node_type or "")])
    text_cells = [nodes[name] for name in texts]
    type_name = nodes.optional(columns.node_type, "type", [*taken, *texts])
    _refuse_second_role("node_type", [type_name] if type_name else [], roles)
    node_types = read_categories(nodes[type_name]) if type_name else None
    graph_edges, edge_account = read_edges(edges, nodes, data, undirected)
    features, feature_account = read_features(nodes, data)

    uses = {"ids": [id_name], "labels": [label_name], "text": texts, "the split": split_names}
    uses["types"] = [type_name] if type_name else []
    how = ", ".join(f"{use} from {' and '.join(names)}" for use, names in uses.items() if names)
    others = nodes.unused([*roles, *texts])
    return Graph(
        name=name,
        ids=ids,
        edge_index=graph_edges.edge_index,
        labels=labels,
        label_names=label_names,
        split=split,
        load_texts=(lambda: join_texts(*(cells.to_pylist() for cells in text_cells))) if texts else None,
        feature_columns=features,
        node_types=node_types,
        columns=OtherColumns(replace(nodes, names=list(others), cells=list(others.values())), data),
        account=[
            f"Nodes: {len(ids):,} in {nodes.path.name}, with {how}.",
            *nodes.notes,
            *label_account,
            *feature_account,
            *_left_out(nodes, [*taken, *texts, type_name]),
            *edge_account,
        ],
    ).with_edges(graph_edges)


def _refuse_second_role(setting: str, names: list[str], roles: dict[str, str]) -> None:
    for name in names:
        if name in roles:
            raise InputError(f"data.columns.{setting} names {name!r}, which is {roles[name]}; leave it out")


def _left_out(nodes: TableFile, taken: list[str | None]) -> list[str]:
    unused = nodes.unused(taken)
    prose = [name for name, cells in unused.items() if is_prose(cells)]
    kinds = {
        "Number and category columns that are left out, which data.columns.features can name": [
            name for name in unused if name not in prose
        ],
        "Text columns that are left out, which data.columns.text can name": prose,
        "Columns of lists or bytes, which can't be read": nodes.nested,
    }
    return [f"{kind}: {listed(names)}." for kind, names in kinds.items() if names]
