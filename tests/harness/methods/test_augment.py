import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from harness.api import prepare
from harness.methods.augment import added_edges, control_edges
from neural.transforms.augmentation import Augmenter


@pytest.fixture(scope="module")
def comparison(small_graph):
    return prepare(small_graph)


def pairs(edges):
    return list(zip(*edges.tolist(), strict=True))


@pytest.mark.parametrize("kind", ["similarity", "random", "knn", "label_free", "peers"])
def test_edges_are_new_mirrored_and_the_same_under_refit(comparison, kind):
    inputs, labels = comparison.inputs, comparison.labels
    edges = added_edges(kind, inputs, labels, "tfidf", 3)
    assert edges.dtype == np.int64 and (edges[0] != edges[1]).all()
    assert 0 < edges.shape[1] == len(set(pairs(edges)))
    assert set(pairs(edges)) == set(pairs(edges[::-1]))
    assert set(pairs(edges)).isdisjoint(pairs(inputs.edge_index))
    np.testing.assert_array_equal(added_edges(kind, inputs, replace(labels, refit=True), "tfidf", 3), edges)


@pytest.mark.parametrize("k", [None, 1, 4, 30, 1000])
def test_the_controls_add_as_many_edges_through_the_same_filter(comparison, k):
    inputs, labels = comparison.inputs, comparison.labels
    augmenter = Augmenter(inputs.terms, inputs.edge_index, True, "tfidf")
    similar = augmenter.within_classes(inputs.features, labels.train, labels.valid, k)
    controls = {kind: control_edges(kind, augmenter, similar, inputs.features) for kind in ("random", "knn")}
    for edges in controls.values():
        assert edges.shape == similar.edges.shape
        np.testing.assert_array_equal(*similar.classes[edges])
    if k == 4:
        cosines = cosine_similarity(inputs.features)
        closeness = {kind: cosines[tuple(edges)].mean() for kind, edges in controls.items()}
        in_class = cosines[(similar.classes[:, None] == similar.classes) & ~np.eye(inputs.nodes, dtype=bool)].mean()
        assert closeness["knn"] > cosines[tuple(similar.edges)].mean() > closeness["random"]
        assert closeness["random"] == pytest.approx(in_class, abs=0.03)


def test_it_imports_no_torch():
    subprocess.run(
        [sys.executable, "-c", "import sys, harness.methods.augment; assert 'torch' not in sys.modules"], check=True
    )
