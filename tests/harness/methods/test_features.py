"""The baselines get input that they can learn from, whatever its script or its scale."""

import numpy as np

from harness.api import compare
from harness.data.graph import Graph
from harness.methods.content import load_features
from harness.methods.inputs import Inputs


def test_chinese_text_reaches_the_baselines(tmp_path):
    subjects, fillers = ["神经网络", "逻辑程序"], [chr(0x4E10 + node) * 2 for node in range(40)]
    rows = [f"{node},{node % 2},{filler}{subjects[node % 2]}{filler}" for node, filler in enumerate(fillers)]
    (tmp_path / "nodes.csv").write_text("\n".join(["id,label,text", *rows]), encoding="utf-8")
    comparison = compare(["data=files", f"data.path={tmp_path}", "methods=[linear,mlp]", "neural.runs=1"])
    assert comparison.test_accuracy("linear") == comparison.test_accuracy("mlp") == 1


def test_only_tiny_features_are_scaled(tmp_path):
    def given(x):
        graph = Graph("two", ["a", "b"], np.empty((2, 0), int), np.arange(2), ["p", "q"], load_features=lambda: x)
        return load_features(Inputs(graph, tmp_path, None, None), "auto", "cpu")

    x = np.tile(np.array([[1], [-1]], np.float32), 100)
    np.testing.assert_array_equal(given(x / 4), x / 4)
    np.testing.assert_allclose(given(x / 1000), x)
