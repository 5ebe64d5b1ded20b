"""One job from start to end. Whatever stops it, the methods that finished are on disk and no run stays RUNNING."""

import logging
from dataclasses import asdict
from pathlib import Path

from harness.cli.failures import MethodsFailed
from harness.cli.interrupts import interruptible, is_interruption, uninterrupted
from harness.cli.terminal import say, show_table
from harness.comparison import Comparison
from harness.config import Config
from harness.data.sources.load import load_graph
from harness.evaluation.results import Results, Scoreboard, describe_data
from harness.evaluation.wording import augmentation_lines, headline, score_table
from harness.outputs.files import write_json, write_predictions
from harness.outputs.provenance import Origin, versions
from harness.outputs.secrets import redact
from harness.report.explanations import explain
from harness.tracking.tracker import Tracker
from symbolic.core.errors import InputError

log = logging.getLogger(__name__)


class Job:
    def __init__(self, config: Config, origin: Origin, folder: Path, launch_folder: Path) -> None:
        self.config, self.origin, self.folder = config, origin, folder
        self.tracker = Tracker(config, origin, launch_folder)  # first, so that a store out of reach costs no work
        self.results: Results = {}
        self.failures: dict[str, str] = {}

    def run(self, in_sweep: bool = False) -> None:
        status = "FAILED"
        try:
            with interruptible():
                comparison = Comparison(load_graph(self.config.data, self.config.cache), self.config)
                self._scoreboard = Scoreboard(comparison)
                if self.config.export:
                    from harness.data.export import export_run

                    export_run(comparison, in_sweep)
                if self.config.methods:
                    self.tracker.start(describe_data(comparison), list(comparison.methods.values()))
                for name in comparison.methods:
                    self._run_method(comparison, name)
                if comparison.predictions:
                    self._conclude(comparison, in_sweep)
            if self.failures:
                raise MethodsFailed(self.failures)
            status = "FINISHED"
        except BaseException as error:
            if is_interruption(error):
                status = "KILLED"
                if self.results:
                    log.warning("The results of %s are in %s", ", ".join(self.results["methods"]), self.folder)
            raise
        finally:
            finished = dict.fromkeys(self.results.get("methods", ()), "FINISHED")
            self.tracker.close(status, finished | dict.fromkeys(self.failures, "FAILED"))

    def _run_method(self, comparison: Comparison, name: str) -> None:
        log.info("Running %s", name)
        self.tracker.start_method(comparison.methods[name])
        try:
            comparison.run(name)
        except Exception as error:
            if is_interruption(error):
                raise
            self.failures[name] = self._describe(error)
            log.info("%s failed", name, exc_info=True)
            self.tracker.fail_method(name, self.failures[name])
            if self.results:
                self._save(comparison)
        else:
            self._save(comparison)
            self.tracker.finish_method(comparison.methods[name], self.results, comparison.predictions[name])

    def _describe(self, error: Exception) -> str:
        if isinstance(error, InputError):
            return redact(str(error))
        return redact(f"{type(error).__name__}: {error} (details in {self.folder / 'harness.log'})")

    def _save(self, comparison: Comparison) -> None:
        with uninterrupted():
            waiting = comparison.methods.keys() - comparison.predictions.keys()
            run = asdict(self.origin) | {"mlflow_run": self.tracker.parent, "versions": versions()}
            self.results = self._scoreboard.results() | {"complete": not waiting, "failed": self.failures, "run": run}
            self.results["settings"] = _redacted(asdict(self.config))
            write_predictions(self.folder / "predictions.csv", comparison)
            write_json(self.folder / "results.json", self.results)

    def _conclude(self, comparison: Comparison, in_sweep: bool) -> None:
        files = [self.folder / "results.json", self.folder / "predictions.csv"]
        if self.config.report:
            from harness.report.page import write_report

            files.append(self.folder / "report.html")
            write_report(files[-1], comparison, self.results)
        self.tracker.log_results(self.results, files)
        for node in comparison.explained:
            for method, explanation in explain(comparison, node).items():
                say("", f"{method}: {explanation.describe(comparison.graph.ids, comparison.graph.label_names)}")
        if in_sweep:
            return
        show_table(score_table(self.results))
        added = self.results["augmentation"]
        say("", headline(self.results), *(augmentation_lines(added) if added else []))
        say("", f"Wrote {', '.join(file.name for file in files)} in {self.folder}")
        if self.tracker.store and not self.tracker.failure:
            say(self.tracker.store.how_to_open)


def _redacted(settings: object) -> object:
    if isinstance(settings, dict):
        return {key: _redacted(value) for key, value in settings.items()}
    return redact(settings) if isinstance(settings, str) else settings
