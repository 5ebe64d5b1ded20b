"""The connection to an MLflow store: a SQLite file, another database, or a tracking server."""

from __future__ import annotations

import logging
import os
import re
import shlex
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from harness.cli.interrupts import uninterrupted
from harness.config import TrackingConfig
from harness.outputs.secrets import hide_password, restore_password
from harness.tracking.saved_view import EXPERIMENT_TAGS, view, view_address, view_tag
from harness.tracking.store_errors import root_cause, warning_on_failure
from symbolic.core.errors import InputError

if TYPE_CHECKING:
    from mlflow import MlflowClient

DEFAULT_FILE = "mlflow.db"
ANSWER_SECONDS = 8
TAG_LENGTH = 5000  # the longest value that every MLflow store accepts
UPLOAD_FAILED_TAG = "termvote.upload_failed"
_SQLITE = "sqlite:///"
_SQLITE_FILE = re.compile(r"sqlite(?:\+\w+)?:///([^?]*)")
_DATABASES = ("sqlite", "postgresql", "mysql", "mssql")
# MLflow's own defaults retry for minutes.
_ENVIRONMENT = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_CONFIGURE_LOGGING": "false",
}


class Store:
    """Opens the experiment, or raises InputError within seconds. `uri` never holds a password."""

    def __init__(self, config: TrackingConfig, launch_folder: Path, metric: str) -> None:
        self._launch_folder = launch_folder  # relative paths start there, whichever folder Hydra runs a job in
        self.uri = hide_password(config.uri or os.environ.get("MLFLOW_TRACKING_URI") or _SQLITE + DEFAULT_FILE)
        self.is_server = self.uri.startswith(("http://", "https://"))
        self.is_database = self.uri.startswith(_DATABASES)
        self.file: Path | None = None
        if sqlite := _SQLITE_FILE.match(self.uri):
            self.file = launch_folder / unquote(sqlite[1])
        os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
        for variable, value in _ENVIRONMENT.items():
            os.environ.setdefault(variable, value)
        logging.getLogger("urllib3").setLevel(logging.ERROR)  # a warning for each retry
        try:
            with self.exclusive():
                self.client = self._connect(config.experiment)
                self.experiment, tags = self._open_experiment(config.experiment)
                self._view = metric if view_tag(metric) in tags or self._add_view(metric) else None
        except Exception as error:
            raise InputError(
                f"cannot use the MLflow store at {self.uri}: {root_cause(error)}\n"
                "Set tracking.uri to another store, or tracking.enabled=false."
            ) from None

    @property
    def how_to_open(self) -> str:
        if self.is_server:
            return f"To browse the runs, open {view_address(self._address(), self.experiment, self._view)}"
        # The environment may not be activated, as under `make run`.
        beside_python = Path(sys.executable).with_name("mlflow")
        command = ["mlflow" if shutil.which("mlflow") or not beside_python.exists() else str(beside_python), "ui"]
        if self.file != self._launch_folder / DEFAULT_FILE or os.environ.get("MLFLOW_TRACKING_URI"):
            command += ["--backend-store-uri", self.uri]
        address = view_address("http://127.0.0.1:5000", self.experiment, self._view)
        return f"To browse the runs at {address} start:\n{shlex.join(command)}"

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Take turns with other processes on a SQLite file, and let no signal leave a database half made."""
        from filelock import FileLock

        with (
            FileLock(f"{self.file}.lock") if self.file else nullcontext(),
            uninterrupted() if self.is_database else nullcontext(),
        ):
            yield

    def end_runs(self, tag: str, value: str, status: str) -> list[str]:
        """End the runs with this tag that are still RUNNING, and return their ids."""
        with self.exclusive():
            running = f"tags.`{tag}` = '{value}' and attributes.status = 'RUNNING'"
            runs = [run.info.run_id for run in self.client.search_runs([self.experiment], running)]
            for run in runs:
                self.client.set_terminated(run, status)
        return runs

    def upload(self, run: str, file: Path) -> None:
        """Attach a file to a run. A failure costs a warning and a tag, as the file is safe on disk."""
        with warning_on_failure(f"{file.name} could not be sent to MLflow, and is in {file.parent}") as attempt:
            self.client.log_artifact(run, str(file))
        if attempt.failure:
            self.note(run, f"{UPLOAD_FAILED_TAG}.{file.name}", attempt.failure)

    def note(self, run: str, tag: str, reason: str) -> None:
        """Tag a run with the reason why a part of its record is missing."""
        with warning_on_failure(f"MLflow could not tag the run with {tag}"):
            self.client.set_tag(run, tag, reason[:TAG_LENGTH])

    def _address(self) -> str:
        """Return the URI for MLflow. A server's credentials travel in variables, as its errors quote the URI."""
        if self.file:  # MLflow keeps one engine for each URI, so a relative one would not follow the launch folder
            return f"{_SQLITE}{self.file}{''.join(self.uri.partition('?')[1:])}"
        parts = urlsplit(self.uri)
        if parts.scheme == "file" and not parts.netloc:
            return (self._launch_folder / unquote(parts.path)).as_uri()
        if not parts.scheme and self.uri != "databricks":  # a plain folder
            return str(self._launch_folder / self.uri)
        if not self.is_server:
            return restore_password(self.uri)
        if parts.username:
            os.environ["MLFLOW_TRACKING_USERNAME"] = unquote(parts.username)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()

    def _connect(self, experiment: str) -> MlflowClient:
        from mlflow import MlflowClient
        from sqlalchemy import NullPool, create_engine

        address = self._address()
        if self.is_database:
            _promptly(lambda: create_engine(address, poolclass=NullPool).connect().close())
        client = MlflowClient(address)
        if not self.is_database:
            _promptly(lambda: client.get_experiment_by_name(experiment))
        return client

    def _open_experiment(self, name: str) -> tuple[str, dict[str, str]]:
        from mlflow.exceptions import MlflowException

        if self.client.get_experiment_by_name(name) is None:
            folder = self.file.parent if self.file else self._launch_folder
            artifacts = (folder / "mlruns").as_uri() if self.is_database else None
            try:
                self.client.create_experiment(name, artifacts, EXPERIMENT_TAGS)
            except MlflowException:
                if self.client.get_experiment_by_name(name) is None:  # else another run has just made it
                    raise
        experiment = self.client.get_experiment_by_name(name)
        if experiment is None or experiment.lifecycle_stage != "active":
            raise InputError(f"the experiment {name!r} was deleted; restore it, or change tracking.experiment")
        return experiment.experiment_id, experiment.tags

    def _add_view(self, metric: str) -> bool:
        from mlflow.exceptions import MlflowException

        try:
            self.client.set_experiment_tag(self.experiment, view_tag(metric), view(metric))
        except MlflowException:  # another run has just added it, or a shared server lets us add only runs
            return view_tag(metric) in self.client.get_experiment(self.experiment).tags
        return True


def _promptly(call: Callable[[], object]) -> None:
    """Make a call that may hang. An executor would wait for its thread at exit, hence a daemon."""
    outcome: Future[object] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(ANSWER_SECONDS)
    if not outcome.done():
        raise TimeoutError(f"no answer in {ANSWER_SECONDS} seconds")
    outcome.result()
