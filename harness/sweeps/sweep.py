"""A sweep from its start to its summary."""

from dataclasses import asdict
from pathlib import Path

from omegaconf import DictConfig

from harness.cli.failures import reason
from harness.cli.interrupts import is_interruption
from harness.cli.terminal import say, show_table
from harness.config import Config, TrackingConfig
from harness.evaluation.results import Results
from harness.outputs.files import write_json
from harness.outputs.job_record import STARTED
from harness.outputs.used_folder import SWEEP_FILES, EarlierOutputs
from harness.sweeps.experiments import diversity_series, paper_tables
from harness.sweeps.jobs import Unfinished, planned_jobs, read_jobs, unfinished_jobs, unfinished_lines
from harness.sweeps.table import Row, best_settings, score_caption, sweep_rows, sweep_table
from harness.tracking.store import Store
from harness.tracking.store_errors import warning_on_failure
from harness.tracking.tracker import COMMAND_TAG
from symbolic.metrics import METRICS

_FIGURES = (*(f"{part}_{metric}" for metric in METRICS for part in ("valid", "test")), "seconds")


class Sweep:
    def __init__(self, config: DictConfig) -> None:
        self.config, self.folder = config, Path(config.hydra.sweep.dir).absolute()
        self.earlier = EarlierOutputs(self.folder, SWEEP_FILES)
        self.plan = planned_jobs(config)

    def close(self, invocation: str, command: str, error: BaseException | None) -> None:
        """Sum up the jobs that left results, and account for the others. `error` is what ended the sweep."""
        jobs = read_jobs(self.folder, invocation)
        unfinished = unfinished_jobs(self.folder, invocation, jobs, self.plan, reason(error) if error else None)
        if jobs or unfinished:
            _summarise(self.folder, jobs, unfinished, self.config.summary, command)
        self.earlier.close(replaced=bool(jobs) and not unfinished)
        may_be_open = is_interruption(error) or any(job.status == STARTED for job in unfinished)
        if self.config.tracking.enabled and (jobs or may_be_open):
            self._tell_mlflow(invocation, jobs)

    def _tell_mlflow(self, invocation: str, jobs: list[Results]) -> None:
        with warning_on_failure("The sweep's summary could not be sent to MLflow"):
            metric = jobs[0]["metric"] if jobs else Config.metric
            store = Store(TrackingConfig(**self.config.tracking), Path(self.config.hydra.runtime.cwd), metric)
            store.end_runs(COMMAND_TAG, invocation, "KILLED")  # a launcher may kill its workers outright
            with store.exclusive():
                for run in filter(None, (job["run"]["mlflow_run"] for job in jobs)):
                    store.upload(run, self.folder / "summary.html")
            say(store.how_to_open)


def _summarise(folder: Path, jobs: list[Results], unfinished: list[Unfinished], layout: str, command: str) -> None:
    from harness.report.render import render

    rows = sweep_rows(jobs)
    planned = len({job["run"]["number"] for job in jobs} | {job.job for job in unfinished})
    verdicts = [*unfinished_lines(unfinished, planned), *best_settings(rows)]
    everything = [sweep_table(rows)] if rows else []
    laid_out = paper_tables(jobs) if layout == "paper" and rows else []
    write_json(
        folder / "summary.json",
        {
            "command": command,
            "complete": not unfinished,
            "jobs": planned,
            "failed": [asdict(job) for job in unfinished],
            "verdicts": verdicts,
            "rows": [_listed(row) for row in rows],
        },
    )
    title = f"{'An incomplete' if unfinished else 'A'} sweep of {planned} job{'s' * (planned > 1)}"
    names = ", ".join(dict.fromkeys(job["data"]["name"] for job in jobs))
    render(
        "summary.html",
        folder / "summary.html",
        title=f"{title} on {names}" if names else title,
        verdicts=verdicts,
        chart=_chart(rows, layout),
        tables=[*laid_out, *everything],
        command=command,
    )
    for table in laid_out or everything:
        show_table(table)
    say("", *verdicts, "", f"Wrote summary.html, summary.json and a folder for each job that ran in {folder}")


def _listed(row: Row) -> Results:
    """Give each list an entry for each distinct split."""
    splits = row.splits.values()
    return {
        "method": row.method,
        "settings": row.settings,
        "metric": row.metric,
        "split_fingerprints": list(row.splits),
        "split_seeds": [split.job["settings"]["split"]["seed"] for split in splits],
        "folds": [split.job["settings"]["data"]["fold"] for split in splits],
        f"majority_{row.metric}": row.majority.tolist(),
        **{figure: [split.mean(figure) for split in splits] for figure in _FIGURES},
    }


def _chart(rows: list[Row], layout: str) -> str | None:
    from harness.report import charts

    if layout == "diversity" and (series := diversity_series(rows)):
        return charts.lines(series, "peers of each label", score_caption(rows))
    scored = [row for row in rows if row.mean(row.test) is not None]
    if not scored or layout == "paper":
        return None
    by_method = charts.colours_of(dict.fromkeys(row.method for row in rows))
    scores = {row.name.replace("symbolic.", ""): row.mean(row.test) for row in scored}
    colours = {name: by_method[row.method] for name, row in zip(scores, scored, strict=True)}
    return charts.shares(scores, colours, score_caption(rows))
