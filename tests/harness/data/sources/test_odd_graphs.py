"""Graphs that lack something, from their files to the predictions of the default methods."""

import numpy as np
import pytest

from harness.api import compare

TEXTS = ["graph edges and random walks", "logic clauses and resolution"]


def run(folder, labels, split=None, text=True, edges=True):
    columns = {"id": range(len(labels)), "label": labels}
    if text:
        columns["text"] = [TEXTS[node % 2] for node in range(len(labels))]
    if split:
        columns["split"] = split
    rows = [columns, *zip(*columns.values(), strict=True)]
    (folder / "nodes.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    links = [f"{node},{node % 2}\n" for node in range(2, len(labels))] if edges else []
    (folder / "edges.csv").write_text("source,target\n" + "".join(links))
    return compare(["data=files", f"data.path={folder}", f"cache_dir={folder}", "neural.epochs=10", "neural.runs=1"])


LABELS = list("ab" * 20)
GIVEN = ["train"] * 20 + ["valid"] * 10 + ["test"] * 10


@pytest.mark.parametrize(
    ("graph", "accuracy"),
    [
        ({"labels": LABELS, "edges": False}, 1),
        ({"labels": LABELS, "split": GIVEN, "text": False}, 1),
        ({"labels": [*LABELS[:-1], "aa"], "split": GIVEN}, 0.9),
        ({"labels": [*LABELS, "alone"]}, 1),
        ({"labels": LABELS, "split": ["train"] * 30 + ["test"] * 10}, 1),
        ({"labels": LABELS[:4], "split": ["train"] * 2 + ["test"] * 2}, 1),
    ],
    ids=["no edges", "no text", "a label only in test", "a label with one node", "no validation", "four nodes"],
)
def test_it_runs(tmp_path, graph, accuracy):
    comparison = run(tmp_path, **graph)
    assert comparison.test_accuracy("voter") == accuracy
    assert list(comparison.predictions) == ["voter", "diffusion_voter", "gcn"]
    for (prediction,) in comparison.predictions.values():
        assert np.isin(prediction.labels[comparison.test], range(comparison.labels.classes)).all()
