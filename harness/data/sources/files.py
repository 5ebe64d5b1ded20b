"""`data=files`: a folder with a table of nodes and a table of edges."""

import logging
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.graph import Graph, join_texts
from harness.data.sources.config import MAX_UNKNOWN_EDGES, Columns
from harness.data.sources.labels import number_labels
from harness.data.sources.tables import TABLE_NAME, TableFile, plain_name, read_table
from symbolic.core.errors import InputError
from symbolic.graph.edges import clean_edges
from symbolic.method import TEST, TRAIN, UNASSIGNED, VALID

SPLIT_NAMES = {
    **dict.fromkeys(["train", "training", "tr"], TRAIN),
    **dict.fromkeys(["valid", "validation", "val", "dev", "va"], VALID),
    **dict.fromkeys(["test", "testing", "te"], TEST),
    "": UNASSIGNED,
}
_NO_LABEL = {"-1", "NA", "NaN", "nan", "None", "null", "NULL"}  # as other programs write a missing one

log = logging.getLogger(__name__)


def read_files(
    path: str | Path,
    columns: Columns | None = None,
    encoding: str | None = None,
    max_unknown_edges: float = MAX_UNKNOWN_EDGES,
) -> Graph:
    """Read `nodes.*` and `edges.*`, each as CSV, TSV, JSON Lines or Parquet, compressed or not."""
    folder, columns = Path(path), columns or Columns()
    nodes_path, edges_path = _find_tables(folder)
    nodes = read_table(nodes_path, [columns.id, columns.label], encoding)
    ids = _ids(nodes, columns)
    labels, label_names = number_labels(nodes[columns.label].to_pylist())

    split_name = columns.split or ("split" if "split" in nodes else None)
    split = _split(nodes, split_name, ids) if split_name else None
    text_names = _text_names(nodes, columns)
    texts = [nodes[name] for name in text_names]
    taken = {plain_name(name or "") for name in (columns.id, columns.label, split_name, *text_names, "")}

    others = {name: cells.to_numpy() for name, cells in zip(nodes.names, nodes.cells, strict=True) if name not in taken}
    if columns.text is None and not texts and others:
        log.warning("%s has no column 'text'; data.columns.text can name one of: %s", nodes_path, ", ".join(others))
    for label in _NO_LABEL.intersection(label_names):
        log.warning("%r counts as a label. Leave the cell empty for a node that has none", label)

    if edges_path is None:
        ends = [np.empty(0, np.int64)] * 2
    else:
        edges = read_table(edges_path, [columns.source, columns.target], encoding, like=nodes)
        ends = _edge_ends(edges, nodes, columns, max_unknown_edges)
    edge_index, dropped = clean_edges(ends[0], ends[1], len(ids))
    if not edge_index.size:
        log.warning("%s has no edges, so only the nodes' content can tell their labels", folder)
    return Graph(
        name=folder.resolve().name,
        ids=ids,
        edge_index=edge_index,
        labels=labels,
        label_names=label_names,
        split=split,
        load_texts=(lambda: join_texts(*(text.to_pylist() for text in texts))) if texts else None,
        columns=others,
        dropped=dropped,
    )


def _find_tables(folder: Path) -> tuple[Path, Path | None]:
    if not folder.is_dir():
        raise InputError(f"data.path must be a folder with nodes.* and edges.*, and {folder} is not a folder")
    try:
        stems = {
            path: name[1].lower() for path in sorted(folder.iterdir()) if (name := TABLE_NAME.fullmatch(path.name))
        }
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    nodes, edges = ([path for path in stems if stems[path] == stem] for stem in ("nodes", "edges"))
    for found in (nodes, edges):
        if len(found) > 1:
            raise InputError(f"{folder} has both {found[0].name} and {found[1].name}; keep only the one to read")
    if not nodes:
        raise InputError(f"{folder} has no nodes.csv, .tsv, .jsonl or .parquet")
    misnamed = [path.name for path in folder.iterdir() if path.name.lower().startswith(("edge", "link"))]
    if not edges and misnamed:
        raise InputError(f"{folder} has {misnamed[0]}, but edges are read from edges.csv, .tsv, .jsonl or .parquet")
    return nodes[0], edges[0] if edges else None


def _ids(nodes: TableFile, columns: Columns) -> list[str]:
    ids: list[str] = nodes[columns.id].to_pylist()
    if not ids:
        raise InputError(f"{nodes.path} has no nodes")
    counts = Counter(ids)
    if "" in counts:
        raise InputError(f"{nodes.path}: row {ids.index('') + 1} below the header has no id")
    if len(counts) < len(ids):
        repeated, times = counts.most_common(1)[0]
        raise InputError(f"{nodes.path}: the node id {repeated!r} is repeated ({times} rows); each node needs one row")
    return ids


def _text_names(nodes: TableFile, columns: Columns) -> list[str]:
    if columns.text is not None:
        return [str(name) for name in columns.text] if isinstance(columns.text, list | tuple) else [str(columns.text)]
    if "text" in nodes:
        return ["text"]
    # Running without text beside a column of prose would quietly give a poor result.
    prose = [
        name
        for name, cells in zip(nodes.names, nodes.cells, strict=True)
        if name not in map(plain_name, (columns.id, columns.label))
        and pc.mean(pc.count_substring(cells[:1000], " ")).as_py() >= 2
    ]
    if prose:
        raise InputError(
            f"{nodes.path} has no column 'text'; set data.columns.text=[{','.join(prose)}], or [] to use no text"
        )
    return []


def _split(nodes: TableFile, column: str, ids: list[str]) -> np.ndarray | None:
    names = pc.utf8_lower(nodes[column]).to_pylist()
    for node, name in enumerate(names):
        if name not in SPLIT_NAMES:
            raise InputError(f"{nodes.path}: node {ids[node]!r} has the split {name!r}; use train, valid or test")
    return np.array([SPLIT_NAMES[name] for name in names], np.int8) if any(names) else None


def _edge_ends(edges: TableFile, nodes: TableFile, columns: Columns, max_unknown: float) -> list[np.ndarray]:
    """Return each edge's source and target as node numbers, with -1 for an unknown id."""
    ids = nodes[columns.id].cast(pa.large_string())
    spelled = [edges[name].cast(pa.large_string()) for name in (columns.source, columns.target)]
    ends = [pc.index_in(names, ids).fill_null(-1).to_numpy() for names in spelled]
    unknown = np.minimum(*ends) < 0
    if unknown.sum() > max(max_unknown, 0) * len(unknown):
        examples = [spelled[int(ends[0][edge] >= 0)][edge].as_py() for edge in np.flatnonzero(unknown)[:100]]
        raise InputError(
            f"{unknown.sum():,} of the {len(unknown):,} edges in {edges.path} have an unknown id, such as "
            f"{_some(examples)}, while {nodes.path.name} has ids like {_some(ids[:3].to_pylist())}. "
            "If the files do belong together, set data.max_unknown_edges=1"
        )
    return ends


def _some(ids: list[str]) -> str:
    return ", ".join(repr(name[:60]) for name in list(dict.fromkeys(ids))[:3])
