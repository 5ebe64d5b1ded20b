"""A PyG transform that links nodes whose terms are similar."""

from typing import Any

import numpy as np
from scipy import sparse
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from neural.cache import content_key
from neural.graph_data import count_nodes, read_edges, read_features, read_labels, read_terms, read_texts
from neural.transforms.added_edges import append_edges, drop_added_edges
from neural.transforms.augmentation import Augmenter
from neural.transforms.edge_attributes import edge_attributes
from neural.transforms.sampled_graphs import require_content_in_step, require_own_numbering, warn_of_test_labels
from symbolic.content import choose_content
from symbolic.core.errors import InputError, require_at_least, require_choice
from symbolic.core.storage import fingerprint
from symbolic.core.validation import as_array, as_nodes
from symbolic.graph.labelled_graph import require_two_labels
from symbolic.similarities.base import Options
from symbolic.similarities.names import CONTENT_NAMES, DEFAULT_FOR_EDGES
from symbolic.terms import TermStore
from symbolic.text.parse import terms_from_text


class AddSimilarityEdges(BaseTransform):
    """Adds edges between nodes with similar `data.terms`, `data.text` or bag-of-words `data.x`.

    The new edges follow the graph's own, and `data.added_edge_mask` marks them. They are mirrored if the graph is
    undirected, and otherwise run from each partner to the node that picked it. They replace any that an earlier
    call added.

    Args:
        k: the partners that each node picks. By default the validation labels choose 0, 10 or 30.
        sim: any similarity but `mock`. Its `options` are `max_termlet_size`, `edge_depth` and `forest_depth`.
        train: a mask or positions. With it, partners share a predicted class. Without it no label or mask is read, and
            only pairs that pick each other, among 10 by default, can be linked.
        valid: a mask or positions, whose labels only choose `k`. By default a fifth of each label in `train`.
        peers_per_label: link each node to this many of its most similar training nodes of every label instead.
        parser: how `data.text` becomes terms.
    """

    def __init__(
        self,
        k: int | None = None,
        sim: str = DEFAULT_FOR_EDGES,
        *,
        train: Any = None,
        valid: Any = None,
        peers_per_label: int | None = None,
        parser: str = "phrases",
        **options: int,
    ) -> None:
        require_choice("similarity", sim, CONTENT_NAMES)
        amounts = {"k": k, "peers_per_label": peers_per_label}
        require_at_least(1, **{name: amount for name, amount in amounts.items() if amount is not None})
        if train is None and (valid is not None or peers_per_label):
            raise InputError("valid= and peers_per_label= need the training nodes too; supply train=")
        if k and peers_per_label:
            raise InputError("supply k or peers_per_label, not both")
        self.k, self.sim, self.peers_per_label, self.parser = k, sim, peers_per_label, parser
        self.train = None if train is None else as_array(train, "train").copy()
        self.valid = None if valid is None else as_array(valid, "valid").copy()
        self.options = vars(Options.of(options))
        self._last = "", np.empty((2, 0), np.int64)

    def forward(self, data: Data) -> Data:
        _require_plain_graph(data)
        require_content_in_step(data)
        if self.train is not None:
            require_own_numbering(data, self.train, self.valid)
        x = read_features(data)
        terms = self._terms(data, x)
        edges = read_edges(data, len(terms))
        labels = () if self.train is None else self._labels(data, len(terms))
        attributes = edge_attributes(data, len(terms), edges.shape[1])
        edges = drop_added_edges(data, edges, attributes)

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
        append_edges(data, self._last[1], attributes)
        return data

    def _terms(self, data: Data, x: Any) -> TermStore:
        nodes = count_nodes(data)
        if x is not None and x.shape[0] != nodes:
            raise InputError(f"data.x has {x.shape[0]:,} rows for {nodes:,} nodes; supply one for each")
        terms = read_terms(data, nodes)
        texts = read_texts(data, nodes) if terms is None else None  # beside terms, text is neither read nor checked
        content = choose_content(terms, texts, x)
        if content is None:
            raise InputError(
                "the graph has nothing to compare; supply data.terms, data.text (a string for each node), "
                "or a bag of words as data.x (counts or weights, mostly zero and never negative)"
            )
        return content if isinstance(content, TermStore) else terms_from_text(content, self.parser)

    def _labels(self, data: Data, nodes: int) -> tuple[np.ndarray, np.ndarray]:
        train = as_nodes(self.train, nodes, "train")
        valid = as_nodes([] if self.valid is None else self.valid, nodes, "valid")
        if len(shared := np.intersect1d(train, valid)):
            raise InputError(f"node {shared[0]} is in both train and valid; supply sets that don't overlap")
        train_labels = read_labels(data, nodes, train)
        require_two_labels(train_labels, "train")
        warn_of_test_labels(data, train_labels)
        return train_labels, read_labels(data, nodes, valid)

    def __repr__(self) -> str:
        """PyG compares this to tell whether a processed dataset is stale, so it holds every setting."""
        settings = {name: getattr(self, name) for name in ("k", "sim", "peers_per_label", "parser")} | self.options
        for name, nodes in {"train": self.train, "valid": self.valid}.items():
            settings[name] = None if nodes is None else fingerprint(nodes)
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in settings.items())})"


def _require_plain_graph(data: Any) -> None:
    if not isinstance(data, Data):
        raise InputError(
            f"expected a Data with one type of node, not a {type(data).__name__}; "
            "supply dataset[0], or for a heterogeneous graph one node type or data.to_homogeneous()"
        )
    if isinstance(data, Batch):
        raise InputError("expected a graph, not a batch; supply one graph at a time, such as batch[0]")
    if "adj_t" in data or "adj" in data:
        raise InputError("the graph has a sparse adjacency; supply edge_index, and apply ToSparseTensor afterwards")


def _is_symmetric(edges: np.ndarray, nodes: int) -> bool:
    sources, targets = edges
    return np.array_equal(np.unique(sources * nodes + targets), np.unique(targets * nodes + sources))
