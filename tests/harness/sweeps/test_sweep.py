import json

import numpy as np
import pytest

from harness.methods.entries.networks import Gcn
from harness.methods.entries.voters import PapersVoter
from harness.sweeps.experiments import paper_tables
from harness.sweeps.table import best_settings, sweep_rows
from tests.harness.support import QUICK_GNN, background
from tests.shared import GRAPHS


def jobs_in(folder):
    return [json.loads(path.read_text()) for path in sorted(folder.glob("*/results.json"))]


def summary_of(run):
    return json.loads((run.folder / "summary.json").read_text())


def job_of(method, settings, seeds, split, swept):
    scores = {"settings": settings, "seeds": seeds}
    return {
        "run": {"swept": swept},
        "metric": "accuracy",
        "data": {"split_fingerprint": split},
        "methods": {method: scores},
    }


def voter_job(valid, test, split="a", **swept):
    seeds = [{"seed": None, "valid_accuracy": valid, "test_accuracy": test}]
    return job_of("voter", PapersVoter.settings, seeds, split, swept)


def gcn_job(first_seed, scores, **swept):
    seeds = [
        {"seed": seed, "valid_accuracy": score, "test_accuracy": score} for seed, score in enumerate(scores, first_seed)
    ]
    return job_of("gcn", Gcn.settings, seeds, "a", swept)


def folded_graph():
    """A PyG graph with three folds, of which the last repeats the first."""
    import torch
    from torch_geometric.data import Data

    nodes = torch.arange(60)
    parts = torch.stack([(nodes // 2 + shift) % 3 for shift in (0, 1, 0)], dim=1)
    edges = torch.randint(60, (2, 200), generator=torch.Generator().manual_seed(0))
    masks = {"train_mask": parts == 0, "val_mask": parts == 1, "test_mask": parts == 2}
    return Data(edge_index=edges, y=nodes % 2, num_nodes=60, **masks)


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


def test_seeds_that_give_one_split_count_once(cli, small_graph):
    run = cli("-m", *small_graph, "methods=[voter]", "split.seed=0,1,2")
    (row,) = summary_of(run)["rows"]
    assert (row["split_seeds"], len(row["test_accuracy"]), summary_of(run)["complete"]) == ([0], 1, True)
    assert "±" not in run.out and "count once" in run.out


@pytest.mark.parametrize("layout", ["table", "paper"])
def test_folds_are_averaged_and_never_ranked(cli, layout):
    data = ["data=pyg", "data.dataset._target_=tests.harness.sweeps.test_sweep.folded_graph"]
    run = cli("-m", *data, "methods=[voter]", "data.fold=0,1,2", f"summary={layout}")
    scores = [job["methods"]["voter"]["test_accuracy"] for job in jobs_in(run.folder)[:2]]
    (row,) = summary_of(run)["rows"]
    assert (row["folds"], row["test_accuracy"]) == ([0, 1], scores)
    assert f"{np.mean(scores):.1%} ± {100 * np.std(scores, ddof=1):.1f}" in run.out and "Best" not in run.out


def test_each_seed_of_a_network_counts_once_and_none_is_the_best():
    jobs = [gcn_job(0, [0.1, 0.2], **{"neural.seed": "0"}), gcn_job(1, [0.2, 0.9], **{"neural.seed": "1"})]
    (row,) = sweep_rows(jobs)
    assert row.values("test_accuracy") == pytest.approx([0.4])


@pytest.mark.parametrize("key", ["neural.runs", "neural.device", "neural.models.own.seed", "cache_dir", "tracking.uri"])
def test_what_is_no_setting_is_not_ranked(key):
    assert best_settings(sweep_rows([gcn_job(0, [0.1], **{key: "1"}), gcn_job(0, [0.1, 0.9], **{key: "2"})])) == []


def test_a_tie_is_announced():
    jobs = [voter_job(0.6, 0.1, parser="a"), voter_job(0.5, 0.1, parser="b"), voter_job(0.6, 0.9, parser="c")]
    assert best_settings(sweep_rows(jobs)) == [
        "A tie in validation accuracy, at 60.0%: voter parser=a, voter parser=c."
    ]


def test_settings_are_ranked_on_the_splits_that_they_share():
    easy = [voter_job(0.9, 0.7, "easy", parser="a"), voter_job(0.8, 0.8, "easy", parser="b")]
    (best,) = best_settings(sweep_rows([*easy, voter_job(0.1, 0.1, "hard", parser="a")]))
    assert "the 1 split" in best and "parser=a (validation 90.0%, test 70.0%)" in best
    (apart,) = best_settings(sweep_rows([easy[0], voter_job(0.1, 0.1, "hard", parser="b")]))
    assert "not ranked" in apart


def test_the_papers_table_keeps_diverse_neighbours_apart(cli, small_graph):
    run = cli("-m", *small_graph, "methods=[voter]", "summary=paper", "symbolic.neighbors=any,diverse,none")
    (table,) = paper_tables(jobs := jobs_in(run.folder))
    assert [row[1] for row in table.rows[:3]] == [f"{job['methods']['voter']['test_accuracy']:.1%}" for job in jobs]


@pytest.mark.parametrize(
    ("sweep", "statuses", "why"),
    [
        ("symbolic.sim=mock,tfdif,termlet", {1: "refused"}, "unknown similarity"),
        ("symbolic.sim=tfdif,'<b>' summary=paper", {0: "refused", 1: "refused"}, "unknown similarity"),
        ("symbolic.max_neighbors=1,many", {0: "never ran", 1: "never ran"}, "could not be converted"),
        ("symbolic.sim=tfdif,mock hydra.sweeper.max_batch_size=1", {0: "refused", 1: "never ran"}, "tfdif"),
    ],
)
def test_a_summary_names_the_jobs_that_did_not_finish(cli, small_graph, sweep, statuses, why):
    run = cli("-m", *small_graph, "methods=[voter]", *sweep.split())
    summary, page = summary_of(run), (run.folder / "summary.html").read_text()
    assert (run.status, summary["complete"], summary["jobs"]) == (1, False, sweep.count(",") + 1)
    assert {job["job"]: job["status"] for job in summary["failed"]} == statuses
    assert all(why in job["reason"] and job["settings"] for job in summary["failed"])
    for text in (run.out, page):
        assert "incomplete" in text and why in text and all(f"job {job} (symbolic." in text for job in statuses)
    assert "<b>" not in page


def test_an_interrupted_sweep_accounts_for_every_job(cli, small_graph, monkeypatch):
    endings = iter([RuntimeError("out of luck"), KeyboardInterrupt()])

    def run_method(*_):
        raise next(endings)

    monkeypatch.setattr("harness.comparison.Comparison.run", run_method)
    failed = summary_of(cli("-m", *small_graph, "methods=[voter]", "split.seed=range(3)"))["failed"]
    assert [job["status"] for job in failed] == ["failed", "stopped", "never ran"]
    assert "out of luck" in failed[0]["reason"] and failed[2]["settings"] == {"split.seed": "2"}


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
