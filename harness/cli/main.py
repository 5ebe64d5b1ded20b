"""The command line: Hydra runs each job, and a user's mistake ends in a short message."""

import logging
import os
import shlex
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from hydra.types import RunMode
from omegaconf import DictConfig

from harness.cli.composed import checked
from harness.cli.failures import EXPECTED, message
from harness.cli.interrupts import interruptible
from harness.cli.launch_folder import anchor_paths
from harness.cli.overrides import keep_text, preset_sweeps, swept_values
from harness.job import Job
from harness.outputs.job_record import recorded
from harness.outputs.provenance import Origin, new_id
from harness.outputs.secrets import hide_password, redact
from harness.sweeps.sweep import Sweep
from symbolic.core.errors import InputError

log = logging.getLogger(__name__)


class SweepWatcher(Callback):
    """Hydra tells only a callback, and only in this process, that a sweep has begun."""

    sweep: Sweep | None = None

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        if config.tracking.uri:  # it may come from a user's config file, and Hydra is about to save it
            config.tracking.uri = hide_password(config.tracking.uri)
        SweepWatcher.sweep = Sweep(config)


def main(arguments: Sequence[str]) -> int:
    """Run the command with these arguments, and return its exit status."""
    # Hydra saves and logs its arguments, so it never sees the password.
    arguments = [keep_text(hide_password(a) if a.lstrip("+").startswith("tracking") else a) for a in arguments]
    invocation, SweepWatcher.sweep = new_id(), None
    os.environ["HYDRA_FULL_ERROR"] = "1"  # errors then come here, instead of being printed with a traceback
    sys.argv[1:] = arguments

    @hydra.main(config_path="pkg://harness.conf", config_name="config", version_base="1.3")
    def task(composed: DictConfig) -> None:
        _run_job(composed, arguments, invocation)

    try:
        with interruptible():
            try:
                task()
            finally:
                if SweepWatcher.sweep is not None:
                    SweepWatcher.sweep.close(invocation, _command(arguments), sys.exception())
    except KeyboardInterrupt as interrupt:
        print("Interrupted.", file=sys.stderr)
        return 128 + getattr(interrupt, "number", signal.SIGINT)
    except (*EXPECTED, _Stopped) as error:
        print(f"error: {message(error)}", file=sys.stderr)
        return 1
    return 0


class _Stopped(BaseException):
    """Carries a lone job's error past Hydra, which would add lines of its own."""


def _run_job(composed: DictConfig, arguments: list[str], invocation: str) -> None:
    job = HydraConfig.get()
    folder, in_sweep = Path(job.runtime.output_dir), job.mode == RunMode.MULTIRUN
    if job.output_subdir:
        _mask_saved_configs(folder / job.output_subdir)
    try:
        origin = _sweep_origin(job, arguments, invocation) if in_sweep else Origin(_command(arguments), invocation)
        with recorded(folder, origin):
            config, launch_folder = checked(composed), Path(job.runtime.cwd)
            anchor_paths(config, launch_folder)
            Job(config, origin, folder, launch_folder).run(in_sweep)
    except EXPECTED as error:
        if in_sweep:
            log.error("%s", message(error))
            raise InputError(f"job {job.job.num} failed: {message(error)}") from None
        raise _Stopped(message(error)) from None


def _sweep_origin(job: Any, arguments: list[str], invocation: str) -> Origin:
    given = [argument for argument in arguments if "=" in argument and not argument.startswith("-")]
    swept = swept_values([*preset_sweeps(job), *given], job.overrides.task)
    return Origin(_command(job.overrides.task), invocation, swept, job.job.num)


def _command(arguments: Sequence[str]) -> str:
    return redact(f"python -m harness {shlex.join(arguments)}".strip())


def _mask_saved_configs(folder: Path) -> None:
    """A password in a user's own config file is copied by Hydra before any of our code runs."""
    for path in folder.glob("*.yaml"):
        text = path.read_text(encoding="utf-8")
        if redact(text) != text:
            path.write_text(redact(text), encoding="utf-8")
