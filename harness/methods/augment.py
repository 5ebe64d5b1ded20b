"""`augment=`: the transform's edges, and two controls that add as many through the same class filter."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from harness.methods.inputs import Inputs
from neural.transforms.augmentation import Augmenter, ClassEdges
from symbolic.method import Labels
from symbolic.search.partners import Picks, members_of

# Given a class's members and a depth below their number, returns each one's partners in order, as places among them.
Ranker = Callable[[np.ndarray, int], np.ndarray]


def added_edges(kind: str, inputs: Inputs, labels: Labels, sim: str, k: int | None) -> np.ndarray:
    """Return the new edges, each both ways round, as the GNNs run on the symmetrised graph.

    Even under `refit` the validation labels only choose `k`, for the GNN picks its epoch by them on these same edges.
    """
    augmenter = Augmenter(inputs.terms, inputs.edge_index, True, sim)
    if kind == "label_free":
        return augmenter.label_free(k)
    if kind == "peers":
        return augmenter.to_peers(labels.train, k or 1)
    similar = augmenter.within_classes(inputs.features, labels.train, labels.valid, k, labels.metric_name)
    return similar.edges if kind == "similarity" else control_edges(kind, augmenter, similar, inputs.features)


def control_edges(kind: str, augmenter: Augmenter, similar: ClassEdges, x: np.ndarray) -> np.ndarray:
    """Take every node's first partner in its class, then its second, until there are as many new edges."""
    rank: Ranker = partial(_nearest, normalize(x)) if kind == "knn" else _at_random
    edges, wanted, depth = similar.edges[:, :0], similar.edges.shape[1], similar.k
    groups = [members for members in members_of(similar.classes) if len(members) > 1]
    while edges.shape[1] < wanted:  # ends, at the latest, with every pair in every class
        depth += 1 + depth // 2
        picks = Picks.of(_as_picks(members, rank(members, min(depth, len(members) - 1))) for members in groups)
        edges = augmenter.new(picks.edges)
    return edges[:, :wanted]


def _as_picks(members: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.stack(np.broadcast_arrays(members[places], members[:, None], np.arange(places.shape[1]))).reshape(3, -1)


def _nearest(x: np.ndarray, members: np.ndarray, depth: int) -> np.ndarray:
    return NearestNeighbors(n_neighbors=depth, algorithm="brute").fit(x[members]).kneighbors(return_distance=False)


def _at_random(members: np.ndarray, depth: int) -> np.ndarray:
    """Seat the members round a table at random, and draw the distances to their partners."""
    random = np.random.default_rng(members[0])
    seated, distances = random.permutation(len(members)), 1 + random.permutation(len(members) - 1)[:depth]
    return seated[(np.argsort(seated)[:, None] + distances) % len(members)]
