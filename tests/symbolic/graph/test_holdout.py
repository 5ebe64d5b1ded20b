import numpy as np

from symbolic.graph.holdout import every_fifth


def test_each_label_gives_a_fifth_but_never_its_only_node():
    labels = np.append(np.arange(50) % 5, range(5, 15))
    assert np.bincount(labels[every_fifth(labels, np.arange(60))]).tolist() == [2] * 5
    assert len(every_fifth(labels, np.arange(0))) == 0
