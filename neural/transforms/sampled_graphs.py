"""Guards against a graph whose nodes were renumbered, as a loader's batch or a subgraph is."""

import warnings

import numpy as np
from torch import Tensor
from torch_geometric.data import Data

from neural.graph_data import TEXTS
from symbolic.core.errors import InputError
from symbolic.core.validation import as_array
from symbolic.method import UNKNOWN

_SAMPLER_KEYS = ("input_id", "batch_size", "node_norm")  # left by the node and link loaders, and by GraphSAINT


def require_own_numbering(data: Data, train: np.ndarray, valid: np.ndarray | None) -> None:
    """On a sample, only its own masks surely name the nodes that were meant. Any others may name test nodes."""
    if not _is_sampled(data):
        return
    if not _is_own_mask(data, train, "train_mask") or not (valid is None or _is_own_mask(data, valid, "val_mask")):
        raise InputError(
            "the graph is a loader's batch or a subgraph, whose nodes are renumbered, so train= and valid= may name "
            "test nodes; transform the whole graph before sampling it, or supply the batch's train_mask and val_mask"
        )


def require_content_in_step(data: Data) -> None:
    """PyG passes any other container on as it is, which its length doesn't betray if every node was sampled."""
    for key in ("terms", *TEXTS):
        if key in data and _is_sampled(data) and not isinstance(data[key], list | tuple | np.ndarray | Tensor):
            raise InputError(
                f"data.{key} is a {type(data[key]).__name__}, which PyG did not renumber with this batch's nodes; "
                f"write data.{key} = list({key}) before sampling"
            )


def warn_of_test_labels(data: Data, train_labels: np.ndarray) -> None:
    """`subgraph` leaves no trace, so this may be a leak, or only a split of the user's own beside the data's masks."""
    if "test_mask" not in data or len(masks := np.atleast_1d(as_array(data.test_mask))) != len(train_labels):
        return
    by_split = masks.reshape(len(masks), -1)[train_labels != UNKNOWN].sum(axis=0)
    if by_split.min():
        warnings.warn(
            f"train= holds {by_split.min():,} nodes of data.test_mask, so their labels will choose edges. If train= "
            "was made for another graph or split, supply this one's; if test_mask is not in use, delete it",
            stacklevel=5,  # the caller of the transform
        )


def _is_sampled(data: Data) -> bool:
    if any(key in data for key in _SAMPLER_KEYS):
        return True
    return "n_id" in data and not np.array_equal(as_array(data.n_id), np.arange(len(data.n_id)))


def _is_own_mask(data: Data, chosen: np.ndarray, key: str) -> bool:
    """`chosen` is a mask or positions. The graph may hold a column for each of several splits."""
    if key not in data:
        return False
    masks = as_array(data[key]).reshape(len(data[key]), -1).T
    positions = np.sort(chosen, axis=None)
    return any(np.array_equal(chosen, mask) or np.array_equal(positions, np.flatnonzero(mask)) for mask in masks)
