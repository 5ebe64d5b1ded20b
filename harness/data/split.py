"""The one split that all methods share, and the labels that it lets them see."""

import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from harness.data.graph import Graph
from symbolic.content.columns import Numbers
from symbolic.core.errors import InputError, require_at_least
from symbolic.graph.holdout import every_fifth
from symbolic.method import TEST, TRAIN, UNASSIGNED, UNKNOWN, VALID, Labels

VALID_PER_LABEL = 30

log = logging.getLogger(__name__)


@dataclass
class SplitConfig:
    seed: int = 0
    per_label: int | None = None  # this many training nodes of each label
    by: str | None = None  # a column of numbers or dates: train on the earliest nodes, test on the latest


def make_split(graph: Graph, config: SplitConfig) -> np.ndarray:
    """Return TRAIN, VALID, TEST or UNASSIGNED for each node. A node without a label is always UNASSIGNED.

    `per_label` or `by` replaces the data's own split. With none of the three, it is a stratified 60/20/20.
    """
    seed, per_label, by = config.seed, config.per_label, config.by
    require_at_least(0, **{"split.seed": seed})
    if per_label is not None and by is not None:
        raise InputError("split.per_label and split.by are two ways to split; set only one")
    labelled = graph.labels != UNKNOWN
    shuffled = np.random.default_rng(seed).permutation(len(labelled))

    if by is not None:
        split = _by_order(graph, by)
    elif per_label is not None:
        require_at_least(1, **{"split.per_label": per_label})
        split = _stratified(graph.labels, shuffled, lambda size: _few_each(size, per_label))
    elif graph.split is not None:
        split = np.where(labelled, graph.split, UNASSIGNED).astype(np.int8)
    else:
        log.info("The data has no split, so each label's nodes are dealt 60/20/20 with split.seed=%d", seed)
        split = _stratified(graph.labels, shuffled, _sixty_twenty)

    if not (split == VALID).any():
        split[every_fifth(graph.labels, shuffled[split[shuffled] == TRAIN])] = VALID
    _require_something_to_learn(graph, split)
    return split


def reveal_labels(
    graph: Graph, split: np.ndarray, refit: bool = False, metric: str = "accuracy"
) -> tuple[Graph, Labels]:
    """Return the labels that methods may use, and the graph renumbered to match them. Score against that graph.

    Labels that no training or validation node has move to the end, past `Labels.classes`, so that neither the
    number of classes nor their numbering says anything of the test nodes. The others keep their order.
    """
    seen = np.zeros(len(graph.label_names), bool)
    seen[graph.labels[(split == TRAIN) | (split == VALID)]] = True
    order = np.argsort(~seen, kind="stable")
    labels = np.append(np.argsort(order), UNKNOWN)[graph.labels]
    train, valid = (np.where(split == part, labels, UNKNOWN) for part in (TRAIN, VALID))
    renumbered = replace(graph, labels=labels, label_names=[graph.label_names[label] for label in order])
    return renumbered, Labels(train, valid, int(seen.sum()), refit, metric)


def _sixty_twenty(size: int) -> tuple[int, int]:
    fifth = round(size / 5)
    test = max(fifth, size > 1)
    return size - fifth - test, fifth


def _few_each(size: int, per_label: int) -> tuple[int, int]:
    if size > per_label + VALID_PER_LABEL:
        return per_label, VALID_PER_LABEL
    return min(max(size // 3, 1), per_label), min(size // 3, VALID_PER_LABEL)


def _by_label(labels: np.ndarray, nodes: np.ndarray) -> list[np.ndarray]:
    """Group nodes by their label, keeping their order within each group."""
    nodes = nodes[np.argsort(labels[nodes], kind="stable")]
    return np.split(nodes, np.flatnonzero(np.diff(labels[nodes])) + 1)


def _stratified(labels: np.ndarray, shuffled: np.ndarray, sizes: Callable[[int], tuple[int, int]]) -> np.ndarray:
    """Give each label the training and validation nodes that `sizes` asks for, and test on the rest."""
    split = np.full(len(labels), UNASSIGNED, np.int8)
    for nodes in _by_label(labels, shuffled[labels[shuffled] != UNKNOWN]):
        train, valid = sizes(len(nodes))
        split[nodes] = TEST
        split[nodes[: train + valid]] = VALID
        split[nodes[:train]] = TRAIN
    return split


def _by_order(graph: Graph, column: str) -> np.ndarray:
    """Cut between distinct values of a column, as near to 60% and 80% of the labelled nodes as they allow."""
    values = _column(graph, column)
    labelled = np.flatnonzero(graph.labels != UNKNOWN)
    keys = _sortable(values[labelled], column)
    missing = np.isnan(keys)
    if missing.any():
        log.warning("%d labelled nodes have no %s, so they are neither learnt from nor scored", missing.sum(), column)
    _, ranks, counts = np.unique(keys[~missing], return_inverse=True, return_counts=True)
    if len(counts) < 2:
        raise InputError(f"split.by: the labelled nodes need at least two distinct values of {column!r}")

    shares = np.cumsum(counts)[:-1] / counts.sum()
    last_train = np.abs(shares[:-1] - 0.6).argmin() if len(shares) > 1 else 0
    later = shares[last_train + 1 :]
    last_valid = last_train + (1 + np.abs(later - 0.8).argmin() if len(later) else 0)
    split = np.full(len(graph.labels), UNASSIGNED, np.int8)
    split[labelled[~missing]] = np.select([ranks <= last_train, ranks <= last_valid], [TRAIN, VALID], TEST)
    return split


def _column(graph: Graph, column: str) -> np.ndarray:
    numbers = {name: feature.values for name, feature in graph.feature_columns.items() if isinstance(feature, Numbers)}
    for columns in (numbers, graph.columns):
        for name in columns:
            if name.lower() == column.strip().lower():
                return columns[name]
    names = ", ".join([*numbers, *graph.columns]) or "none"
    raise InputError(f"split.by: no column {column!r}; the other columns are: {names}")


def _sortable(values: np.ndarray, column: str) -> np.ndarray:
    """Read numbers or ISO dates, with NaN for a blank. Other text is refused: 01/02/2024 sorts wrongly as it is."""
    if values.dtype.kind in "biuf":
        return values
    text = np.char.strip(values.astype(str))
    try:
        return np.where(text == "", "nan", text).astype(float)
    except ValueError:
        pass
    try:
        with warnings.catch_warnings(action="ignore"):  # NumPy converts time zones to UTC, and says so
            return text.astype("datetime64[us]")
    except ValueError as error:
        raise InputError(f"split.by: {column!r} must hold numbers, or dates such as 2024-01-31 ({error})") from None


def _require_something_to_learn(graph: Graph, split: np.ndarray) -> None:
    learnt = np.unique(graph.labels[split == TRAIN])
    if not len(learnt):
        cause = "no labelled node is in the split 'train'" if (graph.labels != UNKNOWN).any() else "no node has a label"
        raise InputError(f"the training set is empty: {cause}")
    if len(learnt) == 1:
        raise InputError(
            f"the training nodes have a single label, {graph.label_names[learnt[0]]!r}; at least two are needed"
        )
