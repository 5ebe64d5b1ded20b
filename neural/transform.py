"""A PyG transform that links nodes whose terms are similar."""

from typing import Any

import numpy as np
from scipy import sparse
from torch_geometric.data import Data
from torch_geometric.transforms import BaseTransform

from neural.augmentation import Augmenter
from neural.baselines import content_key
from neural.graph_data import append_edges, feature_matrix, read_edges, read_labels, read_terms, require_plain_graph
from symbolic.errors import InputError, require_at_least, require_choice
from symbolic.inputs import as_array, as_nodes
from symbolic.method import UNKNOWN
from symbolic.similarities.base import Options
from symbolic.similarities.names import NAMES
from symbolic.storage import fingerprint


class AddSimilarityEdges(BaseTransform):
    """Adds edges between nodes with similar `data.terms`, `data.text` or bag-of-words `data.x`.

    The new edges follow the graph's own, and `data.added_edge_mask` marks them. They are mirrored if the graph is
    undirected, and otherwise run from each partner to the node that picked it.

    Args:
        k: the partners that each node picks. By default the validation labels choose 0, 10 or 30.
        sim: any similarity but `mock`. Its `options` are `max_termlet_size`, `edge_depth` and `forest_depth`.
        train: a mask or positions. With it, partners share a predicted class. Without it no label or mask is read, and
            only pairs that pick each other, among 10 by default, can be linked.
        valid: a mask or positions, whose labels only choose `k`. By default a fifth of `train` is set aside for that.
        peers_per_label: link each node to this many of its most similar training nodes of every label instead.
        parser: how `data.text` becomes terms.
    """

    def __init__(
        self,
        k: int | None = None,
        sim: str = "tfidf",
        *,
        train: Any = None,
        valid: Any = None,
        peers_per_label: int | None = None,
        parser: str = "phrases",
        **options: int,
    ) -> None:
        require_choice("similarity", sim, [name for name in NAMES if name != "mock"])
        for name, amount in {"k": k, "peers_per_label": peers_per_label}.items():
            if amount is not None:
                if not isinstance(amount, int | np.integer):
                    raise InputError(f"{name} must be a whole number, not a {type(amount).__name__}")
                require_at_least(1, **{name: int(amount)})
        if train is None and (valid is not None or peers_per_label):
            raise InputError("valid= and peers_per_label= need the training nodes too; supply train=")
        if k and peers_per_label:
            raise InputError("supply k or peers_per_label, not both")
        self.k, self.sim, self.peers_per_label, self.parser = k, sim, peers_per_label, parser
        self.train, self.valid = _own_copy(train, "train"), _own_copy(valid, "valid")
        self.options = vars(Options(**options))
        self._last = "", np.empty((2, 0), np.int64)

    def forward(self, data: Data) -> Data:
        require_plain_graph(data)
        x = feature_matrix(data.x)
        terms = read_terms(data, x, self.parser)
        edges = read_edges(data, len(terms))
        labels = () if self.train is None else self._labels(data, len(terms))

        # As a dataset's `transform` this runs on every access, even for `dataset.num_features`.
        features = (x.data, x.indices, x.indptr) if sparse.issparse(x) else (x,)
        key = fingerprint(repr(self), content_key(terms), edges, *labels, *features)
        if key != self._last[0]:
            augmenter = Augmenter(terms, edges, _is_symmetric(edges, len(terms)), self.sim, **self.options)
            if not labels:
                added = augmenter.label_free(self.k)
            elif self.peers_per_label:
                added = augmenter.to_peers(labels[0], self.peers_per_label)
            else:
                added = augmenter.within_classes(x, labels[0], labels[1], self.k).edges
            self._last = key, added
        append_edges(data, self._last[1], len(terms))
        return data

    def _labels(self, data: Data, nodes: int) -> tuple[np.ndarray, np.ndarray]:
        train = as_nodes(self.train, nodes, "train")
        valid = as_nodes([] if self.valid is None else self.valid, nodes, "valid")
        if len(shared := np.intersect1d(train, valid)):
            raise InputError(f"node {shared[0]} is in both train and valid; supply sets that don't overlap")
        train_labels = read_labels(data, train, nodes)
        if (train_labels == UNKNOWN).all():
            raise InputError("no node in train has a label; supply the labelled training nodes")
        return train_labels, read_labels(data, valid, nodes)

    def __repr__(self) -> str:
        """PyG compares this to tell whether a processed dataset is stale, so it holds every setting."""
        settings = {name: getattr(self, name) for name in ("k", "sim", "peers_per_label", "parser")} | self.options
        for name, nodes in {"train": self.train, "valid": self.valid}.items():
            settings[name] = None if nodes is None else fingerprint(nodes)
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in settings.items())})"


def _own_copy(nodes: Any, name: str) -> np.ndarray | None:
    if nodes is None:
        return None
    array = as_array(nodes).copy()
    if array.ndim != 1:
        raise InputError(f"{name} has the shape {array.shape}; supply one mask, such as mask[:, 0], or a list of nodes")
    if len(array) and array.dtype.kind not in "biu":
        raise InputError(f"{name} holds {array.dtype}; supply a boolean mask or a list of nodes")
    if len(array) > 2 and array.dtype != bool and np.isin(array, (0, 1)).all():
        return array.astype(bool)  # read as positions, a mask of 0s and 1s would reveal the first two nodes' labels
    return array


def _is_symmetric(edges: np.ndarray, nodes: int) -> bool:
    sources, targets = edges
    return np.array_equal(np.unique(sources * nodes + targets), np.unique(targets * nodes + sources))
