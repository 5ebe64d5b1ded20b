"""A method is one entry, and everything else follows from it."""

import ast
import json
import subprocess
import sys

import numpy as np
import pytest

from harness.comparison import Comparison
from harness.config import Config
from harness.data.graph import Graph
from harness.methods import registry
from harness.methods.contract import Method
from symbolic.core.errors import InputError
from tests.harness.support import QUICK_GNN, logged_runs
from tests.shared import REPOSITORY
from tests.test_docs import blocks


def test_the_manuals_method_reaches_the_table_the_report_a_sweep_and_mlflow(scratch_registry, cli, store, small_graph):
    [(_, example)] = blocks(REPOSITORY / "docs" / "architecture.md")
    exec(example, {})
    methods = "methods=[voter,neighbour_count]"

    run = cli(*small_graph, methods, "known_labels=train_valid", "report=true")
    scores = run.results["methods"]["neighbour_count"]
    assert any(
        line.split()[:2] == ["neighbour_count", f"{scores['test_accuracy']:.1%}"]
        for line in run.out.split("\n")
        if line.strip()
    )
    assert scores["test_roc_auc"] > 0.6 and scores["valid_accuracy"] < 1
    access = ("neighbour_count", "yes", "as known labels", "never", "no", "all, both ways")
    assert "".join(f"<td>{cell}</td>" for cell in access) in (run.folder / "report.html").read_text()

    sweep = cli("-m", *small_graph, methods, "symbolic.sim=mock,termlet", "tracking.enabled=true")
    rows = json.loads((sweep.folder / "summary.json").read_text())["rows"]
    assert [row["settings"] for row in rows if row["method"] == "neighbour_count"] == [{}]
    logged = [each.data.metrics for each in logged_runs(store) if each.info.run_name == "neighbour_count"]
    assert [metrics["test_accuracy"] for metrics in logged] == rows[-1]["test_accuracy"] * 2


def test_a_sweep_credits_each_method_with_its_own_settings(cli, small_graph):
    model = "+neural.models.own={_target_:tests.neural.own_models.Simple,hops:1}"
    swept = ["neural.hidden=8,16", "neural.models.own.hops=1,2", "parser.language=en,de"]
    methods = "methods=[diffusion_voter,gcn,label_prop,own]"
    run = cli("-m", *small_graph, *QUICK_GNN[:1], "neural.runs=1", model, methods, *swept)
    rows = json.loads((run.folder / "summary.json").read_text())["rows"]
    assert {row["method"]: list(row["settings"]) for row in rows} == {
        "diffusion_voter": ["parser.language"],
        "gcn": ["neural.hidden"],
        "label_prop": [],
        "own": ["neural.models.own.hops"],
    }


@pytest.mark.parametrize("scores", [np.ones((6, 3)), np.full((6, 2), np.nan), -np.ones((6, 2))])
def test_scores_that_break_the_contract_are_refused(scratch_registry, scores):
    registry.register(type("Broken", (Method,), {"name": "broken", "scores": lambda *_: scores}))
    graph = Graph("g", list("abcdef"), np.empty((2, 0), int), np.arange(6) % 2, ["x", "y"])
    with pytest.raises(InputError, match=r"broken must give finite scores from 0 up, in the shape \[6, 2\]"):
        Comparison(graph, Config(methods=["broken"])).run_all()


def test_the_core_takes_a_graph_and_settings_without_hydra():
    script = """
import sys, numpy as np
from harness.comparison import Comparison
from harness.config import Config
from harness.data.graph import Graph
nodes = np.arange(40)
graph = Graph("rings", list(map(str, nodes)), np.stack([nodes, (nodes + 2) % 40]), nodes % 2, ["even", "odd"])
comparison = Comparison(graph, Config(methods=["diffusion_voter"], metric="roc_auc"))
comparison.run_all()
print(comparison.test_score("diffusion_voter"), {"hydra", "mlflow", "torch"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=REPOSITORY, text=True) == "1.0 set()\n"


def test_no_code_outside_the_entries_holds_a_methods_name():
    allowed = {REPOSITORY / "harness" / "config.py": {"voter", "diffusion_voter", "gcn"}}  # the default of `methods`
    for path in (REPOSITORY / "harness").rglob("*.py"):
        if path.parent.name != "entries":
            tree = ast.parse(path.read_text(encoding="utf-8"))
            literals = {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
            assert literals & registry.registered().keys() == allowed.get(path, set()), path
