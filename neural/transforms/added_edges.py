"""Adding edges to a PyG `Data`, with marks by which a later call can take them out again. No tensor is written into."""

import numpy as np
import torch
from torch_geometric.data import Data

from neural.transforms.edge_attributes import lengthened, selected
from symbolic.core.errors import InputError
from symbolic.core.storage import fingerprint
from symbolic.core.validation import as_array

ADDED = "added_edge_mask"
OWN = "own_edge_mask"  # not just the opposite: ToUndirected merges an edge with its reverse, and it is then both
_RECORD = "_record_of_added_edges"  # PyG copies a name with an underscore along, and never slices it
_FIX = "transform the original graph instead"


def append_edges(data: Data, edges: np.ndarray, attributes: list[str]) -> None:
    """Put the edges after the graph's own, mark them, and lengthen these attributes."""
    if data.edge_index is None:
        device = next((value.device for _, value in data if torch.is_tensor(value)), None)
        data.edge_index = torch.empty((2, 0), dtype=torch.int64, device=device)
    own = data.edge_index if torch.is_tensor(data.edge_index) else torch.tensor(as_array(data.edge_index))
    for key in _without_marks(attributes):
        data[key] = lengthened(data, key, edges.shape[1])
    data.edge_index = torch.cat([own, torch.tensor(edges, dtype=own.dtype, device=own.device)], dim=1)
    data[ADDED] = torch.arange(data.edge_index.shape[1], device=own.device) >= own.shape[1]
    data[OWN] = ~data[ADDED]
    setattr(data, _RECORD, (_key_of_set(as_array(data.edge_index)), torch.from_numpy(_codes(edges))))


def drop_added_edges(data: Data, edges: np.ndarray, attributes: list[str]) -> np.ndarray:
    """Take out what an earlier call added, as another split's labels may have chosen it. Return the edges that stay."""
    if ADDED not in data:
        return edges
    is_added = as_array(data[ADDED]).astype(bool)
    is_own = as_array(data[OWN]).astype(bool) if OWN in data else ~is_added
    if not len(is_added) == len(is_own) == edges.shape[1]:
        raise InputError(f"edge_index has changed without data.{ADDED}, which no longer marks the added edges; {_FIX}")
    attributes = _without_marks(attributes)
    recorded = _recorded_marks(data, edges)
    if recorded is not None and not np.array_equal(recorded, is_added):
        if strays := [key for key in attributes if key != "edge_attr"]:
            raise InputError(f"edge_index was reordered without data.{ADDED}, and perhaps data.{strays[0]}; {_FIX}")
        is_added, is_own = recorded, ~recorded
    if attributes and (is_added & is_own).any():
        raise InputError(f"edges added earlier were merged with the graph's own in data.{attributes[0]}; {_FIX}")
    kept = np.flatnonzero(is_own | ~is_added)
    for key in ("edge_index", *attributes):
        data[key] = selected(data, key, kept)
    return edges.take(kept, axis=1)


def _without_marks(attributes: list[str]) -> list[str]:
    return [key for key in attributes if key not in (ADDED, OWN)]


def _recorded_marks(data: Data, edges: np.ndarray) -> np.ndarray | None:
    """Find the added edges by their ends, if the graph has the same edges as then, in any order.

    `data.coalesce()` sorts `edge_index` and `edge_attr`, but leaves the marks and all other attributes as they were.
    """
    key, added = getattr(data, _RECORD, (None, None))
    return np.isin(_codes(edges), as_array(added)) if key == _key_of_set(edges) else None


def _key_of_set(edges: np.ndarray) -> str:
    return fingerprint(np.sort(_codes(edges)))


def _codes(edges: np.ndarray) -> np.ndarray:
    sources, targets = edges.astype(np.int64, copy=False)
    return sources << 32 | targets
