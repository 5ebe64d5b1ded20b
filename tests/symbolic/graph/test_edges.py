import numpy as np

from symbolic.content.columns import Categories
from symbolic.graph.edges import clean_typed_edges, mirrored


def listed(edges):
    types = [edges.types.names[code] for code in edges.types.codes]
    return list(zip(*edges.edge_index.tolist(), types, edges.weights.tolist(), strict=True))


def test_a_repeat_has_the_same_type_and_adds_its_weight_but_a_mirror_does_not():
    given = [(0, 1, "a", 1), (2, 2, "a", 9), (0, 1, "b", 2), (1, 0, "a", 7), (0, 1, "a", 4), (-1, 0, "a", 9)]
    sources, targets, types, weights = zip(*given, strict=True)
    edges = clean_typed_edges(np.array(sources), np.array(targets), 3, Categories.of(types), np.array(weights, float))
    assert listed(edges) == [(0, 1, "a", 5), (0, 1, "b", 2), (1, 0, "a", 7)]
    assert edges.dropped == {"repeated": 1, "self_loops": 1, "unknown": 1}
    assert listed(mirrored(edges, 3)) == [(0, 1, "a", 5), (1, 0, "a", 7), (0, 1, "b", 2), (1, 0, "b", 2)]
