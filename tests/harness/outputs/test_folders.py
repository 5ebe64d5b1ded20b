"""A folder that is used again, and jobs that Hydra runs inside their own folders."""

import json
import sys

import pytest

from tests.harness.support import logged_runs, write_graph


def outputs(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file() and path.suffix != ".log"}


@pytest.mark.parametrize("mistake", ["symbolic.sim=tfdif", "data.path=nowhere"])
def test_a_failed_run_neither_passes_off_nor_loses_the_earlier_results(cli, small_graph, mistake):
    earlier = outputs(cli(*small_graph, "methods=[voter]", "report=true").folder)
    cli(*small_graph, mistake)
    run = cli(*small_graph, mistake)
    left = outputs(run.folder)
    assert len(earlier) == 3 and not earlier.keys() & left.keys()
    assert {name: left[name.replace(".", ".earlier-1.")] for name in earlier} == earlier
    record = json.loads(left["unfinished.json"])
    assert record["status"] == "refused" and mistake.partition("=")[2] in record["reason"]


def test_the_earlier_results_are_aside_before_any_work(cli, small_graph, monkeypatch):
    folder, seen = cli(*small_graph, "methods=[voter]").folder, []
    monkeypatch.setattr("harness.job.Job.run", lambda *_: seen.extend(outputs(folder)))
    cli(*small_graph, "methods=[voter]")
    assert sorted(seen) == ["predictions.earlier-1.csv", "results.earlier-1.json", "unfinished.json"]


def test_a_finished_run_replaces_only_our_own_files(cli, small_graph):
    folder = cli(*small_graph, "methods=[voter]", "report=true").folder
    (folder / "predictions.csv").write_text("id,split,label,voter,voter_confidence,my notes\n")
    (folder / "summary.json").write_text("{}")
    run = cli(*small_graph, "methods=[voter]")
    assert set(outputs(folder)) == {"results.json", "predictions.csv", "predictions.earlier-1.csv", "summary.json"}
    assert "my notes" in (folder / "predictions.earlier-1.csv").read_text() and "predictions.earlier-1.csv" in run.err


def test_an_export_alone_deletes_no_results(cli, small_graph):
    earlier = outputs(cli(*small_graph, "methods=[voter]").folder)
    left = outputs(cli(*small_graph, "methods=[]", "export=graph.pro").folder)
    assert left == {name.replace(".", ".earlier-1."): content for name, content in earlier.items()}


def test_a_failed_sweep_keeps_the_earlier_summary_aside(cli, small_graph):
    sweep = ["-m", *small_graph, "methods=[voter]"]
    cli(*sweep, "symbolic.sim=mock")
    earlier = outputs(cli(*sweep, "symbolic.sim=mock,termlet").folder)
    assert set(earlier) == {"multirun.yaml", "summary.json", "summary.html"}
    left = outputs(cli(*sweep, "symbolic.sim=tfdif").folder)
    assert left["summary.earlier-1.json"] == earlier["summary.json"]
    assert json.loads(left["summary.json"])["rows"] == []


@pytest.mark.parametrize("from_environment", [False, True])
def test_under_chdir_a_sweep_has_one_store_and_one_cache(cli, store, monkeypatch, from_environment):
    write_graph(store / "graph")
    if from_environment:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///./mlflow.db")
    paths = ["data=files", "data.path=graph", "cache_dir=cache", "tracking.enabled=true"]
    run = cli("-m", "hydra.job.chdir=true", *paths, "methods=[voter]", "symbolic.sim=node_jaccard,termlet")
    assert run.status == 0, run.err
    assert len(logged_runs(store)) == 4 and len(list(store.glob("mlruns/*/artifacts/summary.html"))) == 2
    assert (store / "cache").is_dir()
    assert {path.name for path in (run.folder / "0").iterdir()} == {
        *(".hydra", "harness.log", "results.json", "predictions.csv")
    }


def test_under_chdir_every_path_starts_at_the_launch_folder(cli, tmp_path, monkeypatch):
    for name in ("parser", "encoder"):
        (tmp_path / name).mkdir()
    (tmp_path / "model_beside_the_command.py").touch()
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    configs = []

    def run(job, _):
        configs.append(job.config)
        __import__("model_beside_the_command")

    monkeypatch.setattr("harness.job.Job.run", run)
    paths = ["data=pyg", "+data.dataset.root=root", "parser.path=parsed", "export=graph.pro", "parser.model=parser"]
    cli("hydra.job.chdir=true", "methods=[voter]", *paths, "neural.features=encoder")
    cli("hydra.job.chdir=true", "methods=[voter]", "neural.features=someone/encoder")
    local, named = configs
    found = [local.data.dataset["root"], local.parser.path, local.export, local.parser.model, local.neural.features]
    assert found == [str(tmp_path / name) for name in ("root", "parsed", "graph.pro", "parser", "encoder")]
    assert named.neural.features == "someone/encoder"
