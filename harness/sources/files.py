"""`data=files`: a folder with a table of nodes and a table of edges."""

from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from harness.graph import TEST, TRAIN, UNASSIGNED, VALID, Graph
from harness.sources.labels import number_labels
from harness.sources.tables import read_table
from symbolic.edges import clean_edges

SPLIT_NAMES = {"train": TRAIN, "valid": VALID, "test": TEST, "": UNASSIGNED}


def read_files(path: str | Path) -> Graph:
    folder = Path(path)
    nodes, edges = (read_table(next(folder.glob(f"{name}.*"))) for name in ("nodes", "edges"))
    ids, texts, split = nodes.pop("id"), nodes.pop("text"), nodes.pop("split", None)
    labels, label_names = number_labels(nodes.pop("label").to_pylist())
    ends = [pc.index_in(edges[end], ids.combine_chunks()).fill_null(-1).to_numpy() for end in ("source", "target")]
    edge_index, dropped = clean_edges(ends[0], ends[1], len(ids))
    return Graph(
        name=folder.resolve().name,
        ids=ids.to_pylist(),
        edge_index=edge_index,
        labels=labels,
        label_names=label_names,
        split=None if split is None else np.array([SPLIT_NAMES[name] for name in split.to_pylist()], np.int8),
        load_texts=texts.to_pylist,
        columns={name: values.to_numpy() for name, values in nodes.items()},
        dropped=dropped,
    )
