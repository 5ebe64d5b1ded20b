"""A job's record in MLflow: a parent run, and a child for each method. A store that fails never stops the job."""

import json
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from typing import Any

import numpy as np

from harness.config import Config, flatten
from harness.evaluation.results import Results
from harness.evaluation.wording import headline
from harness.methods.contract import Method
from harness.methods.relevance import concerns
from harness.methods.twins import Twin
from harness.outputs.provenance import Origin
from harness.outputs.secrets import redact
from harness.tracking.store import TAG_LENGTH, Store
from harness.tracking.store_errors import warning_on_failure
from symbolic.method import Prediction
from symbolic.metrics import METRICS

JOB_TAG, COMMAND_TAG = "termvote.job", "termvote.invocation"
INCOMPLETE_TAG = "termvote.record_incomplete"
_NAMED_BY_VALUE = ("symbolic.sim", "augment")  # as in `voter termlet`


def _best_effort(step: Callable[..., None]) -> Callable[..., None]:
    """After one failure, skip every later step: each would wait for its own timeout."""

    @wraps(step)
    def guarded(self: "Tracker", *args: Any) -> None:
        if self.store is None or self.failure:
            return
        warning = "MLflow failed, and the run goes on without it; all results go to disk"
        with warning_on_failure(warning) as attempt, self.store.exclusive():
            step(self, self.store, *args)
        self.failure = attempt.failure

    return guarded


class Tracker:
    def __init__(self, config: Config, origin: Origin, launch_folder: Path) -> None:
        self.store = Store(config.tracking, launch_folder, config.metric) if config.tracking.enabled else None
        self.failure: str | None = None
        self.parent: str | None = None
        self._config, self._origin = config, origin
        self._children: dict[str, str] = {}  # the runs of the methods, until they are ended
        self._data: Results = {}

    @_best_effort
    def start(self, store: Store, data: Results, methods: list[Method]) -> None:
        self._data = data
        shown = {key: value for method in methods for key, value in method.run_name_settings().items()}
        shown = {key: value for key, value in shown.items() if key in _NAMED_BY_VALUE}
        self.parent = self._create(store, _run_name(data["name"], shown | self._origin.swept), {}, {})

    @_best_effort
    def start_method(self, store: Store, method: Method) -> None:
        swept = {key: value for key, value in self._origin.swept.items() if concerns(key, method.settings)}
        name = _run_name(method.name, method.run_name_settings() | swept)
        tags = {"mlflow.parentRunId": self.parent, "mlflow.note.content": "The parent run's artifacts hold the report."}
        self._children[method.name] = self._create(store, name, tags, {"method": method.name})

    @_best_effort
    def finish_method(self, store: Store, method: Method, results: Results, seeds: list[Prediction]) -> None:
        from mlflow.entities import Param, RunTag

        scores, run = results["methods"][method.name], self._children[method.name]
        figures = {"seconds": scores["seconds"], **_limits(scores)}
        for metric in METRICS:
            figures |= {key: scores[key] for key in (f"test_{metric}", f"valid_{metric}")}
            if scores[f"test_{metric}"] is not None:
                figures[f"test_{metric}_std"] = scores.get(f"test_{metric}_std", 0.0)
        figures |= {key: value for key, value in scores.items() if key.endswith("_without_repeats")}
        if isinstance(method, Twin):
            added = results["augmentation"]
            gain = added["gains"].get(method.original.name, {})
            figures |= {"gain": gain.get("mean"), "gain_low": gain.get("low"), "gain_high": gain.get("high")}
            figures |= {key: added[key] for key in ("edges_added", "same_label_share")}
        store.client.log_batch(
            run,
            metrics=_metrics([*((key, value, 0) for key, value in figures.items()), *_curves(seeds)]),
            params=[Param(_key(f"chosen.{key}"), str(value)) for key, value in seeds[0].chosen.items()],
            tags=[RunTag("reused", str(scores["reused"]).lower())],
        )
        store.client.set_terminated(run)
        del self._children[method.name]

    @_best_effort
    def fail_method(self, store: Store, method: str, message: str) -> None:
        store.client.set_tag(self._children[method], "error", message[:TAG_LENGTH])
        store.client.set_terminated(self._children[method], "FAILED")
        del self._children[method]

    @_best_effort
    def log_results(self, store: Store, results: Results, files: list[Path]) -> None:
        assert self.parent
        figures = _limits(results) | {f"{stage}_seconds": seconds for stage, seconds in results["seconds"].items()}
        for key in ("test_accuracy", f"test_{results['metric']}"):
            figures |= {f"{name}.{key}": scores[key] for name, scores in results["methods"].items()}
        store.client.log_batch(self.parent, metrics=_metrics((key, value, 0) for key, value in figures.items()))
        store.client.set_tag(self.parent, "mlflow.note.content", _plain_markdown(headline(results)))
        for file in files:
            store.upload(self.parent, file)

    def close(self, status: str, methods: Mapping[str, str]) -> None:
        """End each run with its method's status, or else the job's. A store that failed may be back by now."""
        if self.store is None:
            return
        statuses = {run: methods.get(method, status) for method, run in self._children.items()}
        if self.parent:
            statuses[self.parent] = status
        with warning_on_failure("MLflow could not be told that the run is over"):
            with self.store.exclusive():
                for run, ended_as in statuses.items():
                    self.store.client.set_terminated(run, ended_as)
            half_started = self.store.end_runs(JOB_TAG, self._origin.job, status)
            if self.failure:
                with self.store.exclusive():
                    for run in (*statuses, *half_started):
                        self.store.note(run, INCOMPLETE_TAG, self.failure)

    def _create(self, store: Store, name: str, tags: dict[str, Any], params: dict[str, Any]) -> str:
        """Start a run with every setting, since MLflow's table shows a run's own parameters only."""
        from mlflow.entities import Dataset, DatasetInput, Param

        origin, data = self._origin, self._data
        tags = tags | {JOB_TAG: origin.job, COMMAND_TAG: origin.invocation, "command": origin.command[:TAG_LENGTH]}
        run = store.client.create_run(store.experiment, tags=tags, run_name=name[:250]).info.run_id
        params = params | flatten(asdict(self._config)) | {"data.fingerprint": data["fingerprint"]}
        params |= {"data": self._config.data.source, "parser": self._config.parser.name}
        params |= {"augment": self._config.augment.kind}
        store.client.log_batch(run, params=[Param(_key(key), redact(str(v))[:6000]) for key, v in params.items()])
        source = json.dumps({"uri": redact(self._config.data.path or self._config.data.source)})
        profile = json.dumps({key: data[key] for key in ("nodes", "edges", "classes")})
        dataset = Dataset(data["name"][:250], data["fingerprint"], "local", source, profile=profile)
        store.client.log_inputs(run, [DatasetInput(dataset)])
        return run


def _run_name(subject: str, settings: Mapping[str, Any]) -> str:
    """Name a run by what sets it apart, as in `voter termlet neighbors=none split.seed=1`."""
    words = [
        str(value) if key in _NAMED_BY_VALUE else f"{key.removeprefix('symbolic.')}={value}"
        for key, value in settings.items()
    ]
    return " ".join([subject, *words])


def _limits(results: Results) -> dict[str, float | None]:
    return {f"{name}_limit": share for name, share in results["limits"].items()}


def _curves(seeds: list[Prediction]) -> Iterator[tuple[str, float, int]]:
    """Yield the first seed's curves. The prefix keeps an epoch's score apart from the run's."""
    for name, values in seeds[0].curves.items():
        for epoch, value in enumerate(values, start=1):
            if np.isfinite(value):
                yield f"epoch/{name}", value, epoch


def _metrics(points: Iterable[tuple[str, float | None, int]]) -> list[Any]:
    from mlflow.entities import Metric

    now = int(time.time() * 1000)
    return [Metric(_key(key), float(value), now, step) for key, value, step in points if value is not None]


def _key(name: str) -> str:
    return re.sub(r"[^\w./ -]", "_", name)


def _plain_markdown(text: str) -> str:
    return re.sub(r"[<>&\[\]*`!\\]", lambda match: f"&#{ord(match[0])};", text)
