import json

import numpy as np
import pytest

from harness.experiments import paper_tables
from harness.sweep_table import best_settings, sweep_rows
from tests.harness.support import QUICK_GNN, background
from tests.shared import GRAPHS


def jobs_in(folder):
    return [json.loads(path.read_text()) for path in sorted(folder.glob("*/results.json"))]


def voter_job(valid, test, **swept):
    return {
        "run": {"swept": swept},
        "settings": {"split": {"seed": 0}},
        "methods": {"voter": {"valid_accuracy": valid, "test_accuracy": test}},
    }


def test_one_table_averages_over_split_seeds(cli, small_graph):
    sweep = ["symbolic.sim=mock,termlet", "split.seed=100,101", "split.per_label=10"]
    run = cli("-m", *small_graph, *QUICK_GNN, "methods=[voter,gcn]", *sweep)
    jobs = jobs_in(run.folder)
    rows = [line.split() for line in run.out.splitlines() if line.startswith((" voter", " gcn"))]
    assert [row[:2] for row in rows] == [["voter", "mock"], ["voter", "termlet"], ["gcn", "2"]]
    termlet = [job["methods"]["voter"]["test_accuracy"] for job in jobs[2:]]
    assert f"{np.mean(termlet):.1%} ± {100 * np.std(termlet, ddof=1):.1f}" in " ".join(rows[1])
    assert [job["methods"]["gcn"]["reused"] for job in jobs[2:]] == [True, True]
    assert json.loads((run.folder / "summary.json").read_text())["rows"][1]["test_accuracy"] == termlet


def test_the_best_setting_is_chosen_by_validation_alone():
    jobs = [voter_job(0.5, 0.9, parser="a"), voter_job(0.6, 0.1, parser="b"), voter_job(None, 1.0, parser="c")]
    best, unranked = best_settings(sweep_rows(jobs))
    assert "parser=b" in best and "not ranked" in unranked


def test_different_graphs_are_not_ranked_against_each_other():
    assert best_settings(sweep_rows([voter_job(0.5, 0.5, **{"data.path": name}) for name in GRAPHS])) == []


def test_a_failing_job_and_an_earlier_sweep_leave_the_table_right(cli, small_graph):
    cli("-m", *small_graph, "methods=[voter]", "symbolic.sim=mock,termlet,edge_jaccard")
    run = cli("-m", *small_graph, "methods=[voter]", "symbolic.sim=termlte,node_jaccard")
    assert run.status == 1 and "unknown similarity 'termlte'" in run.err and "Traceback" not in run.err
    rows = json.loads((run.folder / "summary.json").read_text())["rows"]
    assert [row["settings"] for row in rows] == [{"symbolic.sim": "node_jaccard"}]


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_launchers_end_with_the_same_table(cli, small_graph, tmp_path, launcher):
    sweep = ["-m", *small_graph, "methods=[voter]", "symbolic.sim=mock,termlet", "tracking.enabled=false"]
    with background(tmp_path, *sweep, f"hydra/launcher={launcher}", "report=false") as process:
        output = process.communicate(timeout=300)[0]
    assert process.returncode == 0, output
    (best,) = [line for line in cli(*sweep).out.splitlines() if line.startswith("Best by validation")]
    assert best in output and output.count("All jobs") == 1


def test_the_paper_experiment(cli, small_graph):
    run = cli("+experiment=paper", *small_graph, *QUICK_GNN)
    jobs = jobs_in(run.folder)
    assert run.status == 0 and len(jobs) == 24
    assert sum(not job["methods"]["gcn"]["reused"] for job in jobs) <= 2
    for text in ("graph and content", "content only", "network limit", "content limit", "gcn: "):
        assert run.out.count(text) == 2
    assert "published" not in run.out

    for job in jobs:
        job["data"] |= {"nodes": 169_343, "classes": 40, "split": {"test": 48_603}}
    train, train_valid = sorted(paper_tables(jobs), key=lambda table: table.title)
    ours, published = (dict(zip(train_valid.header, row, strict=True)) for row in train_valid.rows[:2])
    swept = {"known_labels": "train_valid", "symbolic.neighbors": "any", "symbolic.sim": "termlet"}
    (termlet,) = [job["methods"]["voter"] for job in jobs if job["run"]["swept"] == swept]
    assert (ours["termlet"], published["termlet"]) == (f"{termlet['test_accuracy']:.1%}", "66.4%")
    assert "published GNN: 72.1%" in train.notes
    assert "keep more words" in " ".join(train.notes + train_valid.notes)


def test_the_diversity_experiment_plots_content_alone(cli, small_graph):
    run = cli("+experiment=diversity", *small_graph, "symbolic.sim=node_jaccard")
    settings = [job["settings"]["symbolic"] for job in jobs_in(run.folder)]
    assert [(job["neighbors"], job["peers_per_label"]) for job in settings] == [("none", 4**n) for n in range(5)]
    assert "data:image/svg+xml" in (run.folder / "summary.html").read_text()
