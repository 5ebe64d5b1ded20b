"""Signals, failing methods, failing stores, crowds and passwords."""

import errno
import json
import os
import signal
import socket
import sys
import threading
import time
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.cli.interrupts import Interrupted, interruptible, uninterrupted
from harness.outputs.secrets import hide_password, redact, restore_password
from tests.harness.support import Outcome, background, free_port, logged_runs, statuses, wait_for

PASSWORD = "hunter2"


def model(name):
    return f"+neural.models.own={{_target_:tests.harness.own_models.{name}}}"


def everything_written(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@contextmanager
def failing_server(answers):
    """A tracking server that knows its experiment, takes so many other requests, and then only fails."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            seen.append(self.headers.get("Authorization"))
            reply = {"experiment": {"experiment_id": "1", "name": "termvote", "lifecycle_stage": "active"}}
            if "runs/create" in self.path:
                reply = {"run": {"info": {"run_id": "a" * 32, "status": "RUNNING", "lifecycle_stage": "active"}}}
            working = "experiments/" in self.path or len(seen) <= answers
            self.send_response(200 if working else 400)
            self.end_headers()
            self.wfile.write(json.dumps(reply if working else {"error_code": "BAD_REQUEST"}).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", seen
        server.shutdown()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_finished_results_and_ends_every_run(store, small_graph, number):
    with background(store, *small_graph, model("Endless"), "methods=[voter,own]", "hydra.run.dir=out") as process:
        wait_for(lambda: any(store.glob("training-*")), process)
        process.send_signal(number)
        output = process.communicate(timeout=60)[0]
    run = Outcome(process.returncode, output, "", store / "out")
    assert run.status == 128 + number and "Traceback" not in output
    assert (list(run.results["methods"]), run.results["complete"]) == (["voter"], False)
    assert run.predictions[0]["voter"]
    assert statuses(store) == {"small node_jaccard": "KILLED", "voter node_jaccard": "FINISHED", "own": "KILLED"}


def test_sigterm_to_a_parallel_sweep_ends_its_workers_runs(store, small_graph):
    sweep = ["-m", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2", "split.seed=1,2"]
    with background(store, *sweep, *small_graph, model("Endless"), "methods=[voter,own]") as process:
        wait_for(lambda: len(list(store.glob("training-*"))) == 2, process)
        os.kill(process.pid, signal.SIGTERM)
        output = process.communicate(timeout=120)[0]
    assert "2 of these 2 jobs did not finish" in output
    assert sorted(statuses(store).values()) == ["FINISHED"] * 2 + ["KILLED"] * 4


def test_a_signal_waits_for_a_write_to_end():
    written = []
    with pytest.raises(Interrupted), interruptible(), uninterrupted():
        signal.raise_signal(signal.SIGTERM)
        written.append("all of it")
    assert written


@contextmanager
def handled_by(handlers):
    previous = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def test_a_launchers_handlers_stay_and_wait_for_a_write_to_end():
    events = []

    def requeue(*_):
        sys.exit(events.append("requeued"))

    handlers = {signal.SIGTERM: lambda *_: events.append("bypassed"), signal.SIGUSR2: requeue}
    with handled_by(handlers), pytest.raises(SystemExit), interruptible(), uninterrupted():
        signal.raise_signal(signal.SIGUSR2)
        signal.raise_signal(signal.SIGTERM)
        events.append("written")
    assert events == ["written", "requeued", "bypassed"]


def test_a_job_that_submitit_cannot_requeue_stops(cli, store, small_graph, monkeypatch):
    from submitit.core.utils import UncompletedJobError

    def out_of_time(*_):
        raise UncompletedJobError("Job not requeued because: timed-out too many times.")

    monkeypatch.setattr("harness.comparison.Comparison.run", out_of_time)
    with pytest.raises(UncompletedJobError):
        cli(*small_graph, "methods=[voter,diffusion_voter]", "tracking.enabled=true")
    assert statuses(store) == {"small node_jaccard": "KILLED", "voter node_jaccard": "KILLED"}


def test_a_failing_method_stops_no_other(cli, store, small_graph):
    methods = "methods=[voter,own,diffusion_voter]"
    run = cli(*small_graph, model("Broken"), methods, "tracking.enabled=true", "report=true")
    assert run.status == 1
    assert "out of luck" in run.err and "Traceback" not in run.err
    assert "Traceback" in (run.folder / "harness.log").read_text()
    assert (list(run.results["methods"]), list(run.results["failed"])) == (["voter", "diffusion_voter"], ["own"])
    assert "own failed" in (run.folder / "report.html").read_text()
    assert statuses(store) == {
        "small node_jaccard": "FAILED",
        "voter node_jaccard": "FINISHED",
        "own": "FAILED",
        "diffusion_voter": "FINISHED",
    }


def test_a_full_disk_leaves_the_last_whole_results(cli, store, small_graph, monkeypatch):
    import csv

    real_writer, calls = csv.writer, []

    def writer(file):
        calls.append(file.write("half a li" * len(calls)))
        if len(calls) > 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_writer(file)

    monkeypatch.setattr(csv, "writer", writer)
    run = cli(*small_graph, "methods=[voter,diffusion_voter]", "tracking.enabled=true")
    assert run.status == 1 and "No space left" in run.err
    assert (list(run.results["methods"]), len(run.predictions)) == (["voter"], 150)
    assert "RUNNING" not in statuses(store).values()


@pytest.mark.parametrize("listening", [False, True], ids=["closed", "silent"])
def test_an_unreachable_server_is_reported_before_any_work(cli, tmp_path, monkeypatch, listening):
    monkeypatch.setattr("harness.tracking.store.ANSWER_SECONDS", 2 if listening else 8)
    monkeypatch.setattr("harness.job.load_graph", lambda *_: pytest.fail("the work began"))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port, start = silent.getsockname()[1] if listening else free_port(), time.monotonic()
        run = cli("tracking.enabled=true", f"tracking.uri=http://ann:{PASSWORD}@127.0.0.1:{port}")
    assert run.status == 1 and time.monotonic() - start < 30
    assert f"127.0.0.1:{port}" in run.err and ("no answer" if listening else "refused") in run.err
    assert PASSWORD not in run.err and PASSWORD.encode() not in everything_written(tmp_path)


@pytest.mark.parametrize("uri", ["sqlite:///nodes.csv", "sqlite:///nodes.csv/below.db", "ftp://127.0.0.1/runs"])
def test_an_unusable_store_is_refused(cli, tmp_path, uri):
    (tmp_path / "nodes.csv").write_text("id,label\n" * 200)
    run = cli("tracking.enabled=true", f"tracking.uri={uri}")
    assert run.status == 1 and "cannot use the MLflow store" in run.err
    assert (tmp_path / "nodes.csv").read_text() == "id,label\n" * 200


@pytest.mark.parametrize("given_in", ["override", "sweep", "environment", "config file"])
def test_a_server_that_fails_midway_loses_no_result_and_no_password(cli, tmp_path, small_graph, monkeypatch, given_in):
    with failing_server(answers=8) as (address, seen):
        uri = f"http://ann:{PASSWORD}%40x@{address}"
        arguments = {"override": [f"tracking.uri={uri}"], "sweep": ["-m", f"tracking.uri={uri}"]}.get(given_in, [])
        own = tmp_path.parent / f"{tmp_path.name}-conf"
        if given_in == "environment":
            monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
        elif given_in == "config file":
            (own / "site").mkdir(parents=True)
            (own / "site" / "ours.yaml").write_text(f"# @package _global_\ntracking:\n  uri: {uri}\n")
            arguments = ["-m", f"--config-dir={own}", "+site=ours"]
        run = cli(*arguments, *small_graph, "methods=[voter,diffusion_voter]", "tracking.enabled=true", "report=true")
    assert run.status == 0 and "MLflow failed" in run.err
    assert json.loads(next(run.folder.rglob("results.json")).read_text())["complete"]
    assert any(run.folder.rglob("report.html"))
    assert set(seen) == {"Basic " + b64encode(f"ann:{PASSWORD}@x".encode()).decode()}
    assert PASSWORD not in run.out + run.err and PASSWORD.encode() not in everything_written(tmp_path)


@pytest.mark.parametrize(
    "uri",
    ["postgresql://ann:p%40ss@127.0.0.1/runs", "postgresql://127.0.0.1/runs?user=ann&password=p%40ss&sslmode=require"],
)
def test_a_database_gets_its_password_back(uri, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_PASSWORD", "")
    assert "p%40ss" not in hide_password(uri)
    assert restore_password(hide_password(uri)) == uri


def test_only_passwords_are_masked():
    assert redact("at https://ann:a@b/c:d@host:5000/x now") == "at https://ann:***@host:5000/x now"
    for plain in ("http://127.0.0.1:5000/x", "sqlite:///C:/a@b/mlflow.db", "https://ann@host"):
        assert redact(plain) == plain


def test_eight_runs_at_once_on_a_new_store_and_cache(tmp_path, small_graph):
    arguments = [*small_graph, "methods=[voter]", "cache_dir=cache", "report=false"]
    with background(tmp_path, 8, *arguments, module="tests.harness.crowd") as crowd:
        output = crowd.communicate(timeout=600)[0]
    assert output.endswith(f"Exit statuses: {[0] * 8}\n"), output
    predictions = [path.read_text() for path in tmp_path.glob("outputs/*/*/predictions.csv")]
    assert len(predictions) == 8 and len(set(predictions)) == 1
    assert [run.info.status for run in logged_runs(tmp_path)] == ["FINISHED"] * 16
