"""The nodes' ids, and finding a node by one."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.sources.columns.spellings import distinct, usual_spelling
from harness.data.sources.config import Columns
from harness.data.sources.tables import TableFile
from symbolic.core.errors import InputError

_TOTAL = re.compile(r"(Grand )?(Totals?|Sum|Summe|Gesamt):?", re.I)
_RESPELLABLE = r"^[-+0-9][-+0-9]*[.,eE]|^\+|[^\x00-\x7f]"  # the only ids that `usual_spelling` can change


def read_ids(nodes: TableFile, columns: Columns) -> list[str]:
    cells = nodes[columns.id]
    if not len(cells):
        raise InputError(f"{nodes.path} has no nodes")
    if (row := pc.index(cells, "").as_py()) >= 0:
        raise InputError(f"{nodes.path}: row {row + 1} below the header has no id")
    names, counts = cells.value_counts().flatten()
    if len(names) < len(cells):
        most = int(np.argmax(counts))
        raise InputError(
            f"{nodes.path}: the node id {names[most].as_py()!r} is repeated ({counts[most]} rows); "
            "each node needs one row"
        )
    ids: list[str] = cells.to_pylist()
    if _TOTAL.fullmatch(ids[-1]) and not nodes[columns.label][-1].as_py() and all(map(str.isdigit, ids[:-1])):
        raise InputError(f"{nodes.path} ends with a row of totals, {ids[-1]!r}; remove it, or if it is a node, move it")
    return ids


def node_numbers(spelled: pa.ChunkedArray, ids: pa.ChunkedArray) -> np.ndarray:
    """Return the node that each cell names, or -1. Where no id is spelled just so, 2.0 names 2, and 2 names 2.0."""
    numbers = pc.index_in(spelled, ids.cast(spelled.type)).fill_null(-1).to_numpy().astype(np.int64)
    unknown = np.flatnonzero(numbers < 0)
    if len(unknown):
        names, places = distinct(spelled.take(unknown))
        numbers[unknown] = _by_usual_spelling(names, ids)[places]
    return numbers


def _by_usual_spelling(names: list[str], ids: pa.ChunkedArray) -> np.ndarray:
    wanted = pa.array(map(usual_spelling, names), ids.type)
    odd = pc.match_substring_regex(ids, _RESPELLABLE).combine_chunks()
    respelled = pa.array(map(usual_spelling, ids.filter(odd).to_pylist()), ids.type)
    usual = pc.replace_with_mask(ids.combine_chunks(), odd, respelled)
    first = pc.index_in(wanted, usual).fill_null(-1).to_numpy()
    last = len(ids) - 1 - pc.index_in(wanted, usual[::-1]).fill_null(-1).to_numpy()
    return np.where(first == last, first, -1)  # a name that fits two ids names neither
