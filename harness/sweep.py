"""The end of a sweep. It reads the jobs' files, so it works whichever launcher ran them, and wherever."""

import json
import logging
from pathlib import Path

from omegaconf import DictConfig

from harness.config import TrackingConfig
from harness.experiments import diversity_series, paper_tables
from harness.results import Results, write_json
from harness.store import Store, root_cause
from harness.sweep_table import Row, best_settings, sweep_rows, sweep_table
from harness.terminal import say, show_table
from harness.tracking import COMMAND_TAG
from harness.wording import Table

log = logging.getLogger(__name__)


def close_sweep(config: DictConfig, invocation: str, command: str, interrupted: bool) -> None:
    """Sum up the jobs that left results, even if others failed or were stopped."""
    folder = Path(config.hydra.sweep.dir).absolute()
    jobs = _read_jobs(folder, invocation)
    if jobs:
        _summarise(folder, jobs, config.summary, command)
    if config.tracking.enabled and (jobs or interrupted):
        try:
            store = Store(TrackingConfig(**config.tracking))
            store.end_runs(COMMAND_TAG, invocation, "KILLED")  # a launcher may kill its workers outright
            with store.exclusive():
                for run in filter(None, (job["run"]["mlflow_run"] for job in jobs)):
                    store.client.log_artifact(run, str(folder / "summary.html"))
            say(store.how_to_open)
        except Exception as error:
            log.warning("The sweep's summary could not be sent to MLflow: %s", root_cause(error))


def _read_jobs(folder: Path, invocation: str) -> list[Results]:
    """Return this sweep's results in the order of its jobs. The folder may hold an earlier sweep's as well."""
    jobs = []
    for path in folder.rglob("results.json"):
        try:
            job = json.loads(path.read_text())
            if job["run"]["invocation"] == invocation:
                jobs.append(job)
        except (ValueError, KeyError, TypeError):
            continue  # some other program's file
    return sorted(jobs, key=lambda job: job["run"]["number"])


def _summarise(folder: Path, jobs: list[Results], layout: str, command: str) -> None:
    from harness.report.render import render

    rows = sweep_rows(jobs)
    verdicts = best_settings(rows)
    if unfinished := sum(not job["complete"] for job in jobs):
        verdicts.append(f"{unfinished} of these {len(jobs)} jobs did not finish all their methods.")
    everything = sweep_table(rows)
    shown: list[Table] = paper_tables(jobs) if layout == "paper" else [everything]
    for table in shown:
        show_table(table)

    figures = ("valid_accuracy", "test_accuracy", "seconds")
    listed = [
        {"method": row.method, "settings": row.settings, "split_seeds": list(row.scores)}
        | {figure: [scores[figure] for scores in row.scores.values()] for figure in figures}
        for row in rows
    ]
    write_json(folder / "summary.json", {"command": command, "rows": listed})
    names = ", ".join(dict.fromkeys(job["data"]["name"] for job in jobs))
    render(
        "summary.html",
        folder / "summary.html",
        title=f"A sweep of {len(jobs)} jobs on {names}",
        verdicts=verdicts,
        chart=_chart(rows, layout),
        tables=[*shown, everything] if layout == "paper" else shown,
        command=command,
    )
    say("", *verdicts, "", f"Wrote summary.html, summary.json and a folder for each job in {folder}")


def _chart(rows: list[Row], layout: str) -> str | None:
    from harness.report import charts

    if layout == "diversity" and (series := diversity_series(rows)):
        return charts.lines(series, "peers of each label")
    scored = [row for row in rows if row.mean("test_accuracy") is not None]
    if not scored or layout == "paper":
        return None
    by_method = charts.colours_of(dict.fromkeys(row.method for row in rows))
    accuracies = {row.name.replace("symbolic.", ""): row.mean("test_accuracy") for row in scored}
    colours = {name: by_method[row.method] for name, row in zip(accuracies, scored, strict=True)}
    return charts.shares(accuracies, colours, "test accuracy")
