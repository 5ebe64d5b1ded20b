"""MLflow as people use it: through its client, and in a browser against a real `mlflow ui`."""

import json
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.harness.support import QUICK_GNN, logged_runs, mlflow_ui, open_store, run_command, statuses


@pytest.fixture(scope="module")
def sweep(tmp_path_factory, empty_store, small_graph):
    folder = tmp_path_factory.mktemp("sweep")
    shutil.copy(empty_store, folder)
    run = run_command(folder, "-m", *small_graph, *QUICK_GNN, "methods=[voter,gcn]", "symbolic.sim=mock,termlet")
    assert run.status == 0 and run.out.endswith("mlflow ui\n"), run.err
    (folder / "output.txt").write_text(run.out)
    return folder


@pytest.fixture(scope="module")
def ui(sweep):
    with mlflow_ui(sweep) as address:
        yield address


@pytest.fixture(scope="module")
def runs(sweep):
    """Both jobs have a run named `gcn`, and this keeps the later."""
    return {run.info.run_name: run for run in reversed(logged_runs(sweep))}


def test_each_job_has_a_parent_and_a_child_for_each_method(sweep, runs):
    assert set(runs) == {"small mock", "small termlet", "voter mock", "voter termlet", "gcn"}
    results = json.loads((sweep / "out" / "1" / "results.json").read_text())
    parent, client = runs["small termlet"], open_store(sweep)
    for method, child in {"voter": runs["voter termlet"], "gcn": runs["gcn"]}.items():
        assert (child.info.status, child.data.tags["mlflow.parentRunId"]) == ("FINISHED", parent.info.run_id)
        for metric in ("test_accuracy", "valid_accuracy", "seconds"):
            assert child.data.metrics[metric] == results["methods"][method][metric]
        assert child.data.params.items() > parent.data.params.items() >= {"symbolic.sim": "termlet"}.items()
        (dataset,) = client.get_run(child.info.run_id).inputs.dataset_inputs
        assert dataset.dataset.digest == child.data.params["data.fingerprint"] == results["data"]["fingerprint"]
    assert runs["gcn"].data.tags["reused"] == "true"
    assert len(client.get_metric_history(runs["gcn"].info.run_id, "epoch/loss")) == 8
    artifacts = {artifact.path for artifact in client.list_artifacts(parent.info.run_id)}
    assert artifacts == {"results.json", "predictions.csv", "report.html", "summary.html"}


def test_a_remote_server_gets_the_runs_and_their_files(cli, ui, small_graph, tmp_path):
    run = cli(*small_graph, "methods=[voter]", "tracking.enabled=true", f"tracking.uri={ui}", "tracking.experiment=far")
    assert run.status == 0 and f"open {ui}/#/experiments/" in run.out, run.err
    assert [logged.info.status for logged in logged_runs(ui, "far")] == ["FINISHED"] * 2
    artifacts = open_store(ui).list_artifacts(run.results["run"]["mlflow_run"])
    assert {artifact.path for artifact in artifacts} == {"results.json", "predictions.csv"}
    assert not (tmp_path / "mlflow.db").exists()


def test_a_server_that_cannot_keep_files_leaves_the_runs_finished(cli, ui, sweep, small_graph, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    experiment = open_store(ui).create_experiment("no room")
    (sweep / "mlartifacts").mkdir(exist_ok=True)
    (sweep / "mlartifacts" / experiment).touch()  # where the server wants a folder
    tracking = ["tracking.enabled=true", f"tracking.uri={ui}", "tracking.experiment='no room'"]
    run = cli(*small_graph, "methods=[voter]", *tracking)
    assert run.status == 0 and "predictions.csv could not be sent" in run.err
    assert [logged.info.status for logged in logged_runs(ui, "no room")] == ["FINISHED"] * 2
    tags = open_store(ui).get_run(run.results["run"]["mlflow_run"]).data.tags
    assert "500" in tags["termvote.upload_failed.results.json"]


def test_a_servers_long_reason_is_given_whole(ui):
    from mlflow.exceptions import RestException

    from harness.tracking.store_errors import root_cause

    with pytest.raises(RestException) as refusal:
        open_store(ui).search_runs(["0"], f"attributes.{'x' * 200} = 'y'")
    assert root_cause(refusal.value).endswith(refusal.value.json["message"][-40:])


def test_a_refused_upload_stops_no_other_and_keeps_its_reason(cli, store, small_graph, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", "s3cret")
    received, first_job = [], []

    class Artifacts(BaseHTTPRequestHandler):
        def do_PUT(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            run, _, name = self.path.split("/")[-3:]
            first_job.append(run)
            refused = run == first_job[0] and name != "predictions.csv"
            received.extend([] if refused else [name])
            self.send_response(413 if refused else 200)
            self.end_headers()
            self.wfile.write(f"{'Sorry. ' * 40}\nThe quota of {self.headers['Authorization']} is used up.".encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Artifacts) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        open_store(store).create_experiment("termvote", f"http://127.0.0.1:{server.server_port}/files")
        run = cli("-m", *small_graph, "methods=[voter]", "symbolic.sim=mock,termlet", "tracking.enabled=true")
        server.shutdown()
    assert run.status == 0 and set(statuses(store).values()) == {"FINISHED"}
    assert received == ["predictions.csv", "results.json", "predictions.csv", "summary.html"]
    tags = open_store(store).get_run(first_job[0]).data.tags
    for text in (run.err, tags["termvote.upload_failed.results.json"], tags["termvote.upload_failed.summary.html"]):
        assert "The quota of Bearer *** is used up." in text and "s3cret" not in text


def test_a_store_that_fails_for_a_moment_gets_the_true_statuses(cli, store, small_graph, monkeypatch):
    from mlflow import MlflowClient

    log_batch = MlflowClient.log_batch

    def refuse_metrics(client, run, metrics=(), **others):
        if metrics:
            raise OSError("the disk is full")
        log_batch(client, run, **others)

    monkeypatch.setattr(MlflowClient, "log_batch", refuse_metrics)
    assert cli(*small_graph, "methods=[voter]", "tracking.enabled=true").status == 0
    ends = [(run.info.status, run.data.tags.get("termvote.record_incomplete")) for run in logged_runs(store)]
    assert ends == [("FINISHED", "the disk is full")] * 2


def test_the_jobs_own_error_is_not_given_as_mlflows(cli, store, small_graph, monkeypatch):
    def refuse(*_):
        raise OSError("the disk is full")

    monkeypatch.setattr("mlflow.MlflowClient.search_runs", refuse)
    run = cli(*small_graph, "explain=[nobody]", "tracking.enabled=true")
    assert "that the run is over: the disk is full" in run.err


@pytest.fixture
def page(browser, ui, sweep, tmp_path):
    """The runs, at the address that the command printed."""
    page, requests = browser.new_page(viewport={"width": 1700, "height": 1000}), []
    page.set_default_timeout(120_000)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(ui + re.search(r"/#/experiments/\S+", (sweep / "output.txt").read_text())[0])
    page.get_by_role("link", name="voter termlet").wait_for()
    yield page
    page.screenshot(path=tmp_path / "page.png")
    page.close()
    assert [url for url in requests if not url.startswith((ui, f"blob:{ui}", "data:"))] == []


def test_the_ui_lists_sorts_plots_and_compares_the_runs(page, runs):
    listed = page.get_by_role("grid").get_by_role("link").all_inner_texts()
    accuracies = [runs[name].data.metrics.get("test_accuracy", 0) for name in listed]
    assert set(listed) == set(runs) and accuracies == sorted(accuracies, reverse=True)

    page.get_by_role("radiogroup").locator("label").nth(1).click()
    page.locator(".xtick", has_text="termlet").first.wait_for()

    for name in ("voter mock", "voter termlet"):
        page.get_by_role("row").filter(has_text=name).get_by_role("checkbox").first.check()
    page.get_by_role("button", name="Compare", exact=True).click()
    page.get_by_text("Comparing 2 Runs").first.wait_for()
    similarities = page.get_by_role("row").filter(has_text="symbolic.sim").first.inner_text()
    assert "mock" in similarities and "termlet" in similarities


def test_the_report_opens_from_the_artifacts_tab_with_its_pictures(page):
    page.get_by_role("link", name="small termlet").click()
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("report.html", exact=True).first.click()
    report = page.frame_locator("iframe")
    assert report.locator("h1").inner_text().startswith("On small, ")
    assert report.locator("img").evaluate_all("all => Promise.all(all.map(i => i.decode().then(() => 1)))") == [1] * 5
