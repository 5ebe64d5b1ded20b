"""Which jobs a sweep planned, and what became of each. It reads their files, so any launcher may have run them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig, OmegaConf

from harness.cli.overrides import preset_sweeps, swept_values
from harness.evaluation.results import Results
from harness.outputs.used_folder import RECORD, RESULTS

NEVER_RAN = "never ran"


@dataclass
class Unfinished:
    job: int
    settings: dict[str, str]
    status: str
    reason: str


def planned_jobs(config: DictConfig) -> list[dict[str, str]]:
    """Return each job's swept values. Only Hydra's own sweeper knows its jobs in advance."""
    from hydra._internal.core_plugins.basic_sweeper import BasicSweeper

    if not config.hydra.sweeper._target_.endswith(BasicSweeper.__name__):
        return []
    given = cast(list[str], OmegaConf.to_container(config.hydra.overrides.task, resolve=False))
    arguments = [*preset_sweeps(config.hydra), *given]
    overrides = OverridesParser.create(GlobalHydra.instance().config_loader()).parse_overrides(arguments)
    if any(override.is_sweep_override() and not override.is_discrete_sweep() for override in overrides):
        return []  # the sweeper is about to refuse it
    (jobs,) = BasicSweeper.split_arguments(overrides, max_batch_size=None)
    return [swept_values(arguments, job) for job in jobs]


def read_jobs(folder: Path, invocation: str, name: str = RESULTS) -> list[Results]:
    """Return this sweep's files of that name in the order of its jobs. An earlier sweep's may be there as well."""
    jobs = []
    for path in folder.rglob(name):
        try:
            job = json.loads(path.read_text())
            if job["run"]["invocation"] == invocation:
                jobs.append(job)
        except (OSError, ValueError, KeyError, TypeError):
            continue  # some other program's file
    return sorted(jobs, key=lambda job: job["run"]["number"])


def unfinished_jobs(
    folder: Path, invocation: str, jobs: list[Results], plan: list[dict[str, str]], ending: str | None
) -> list[Unfinished]:
    """List the jobs that left a record of failure, or nothing. `ending` says what ended the sweep early."""
    records = read_jobs(folder, invocation, RECORD)
    unfinished = [
        Unfinished(record["run"]["number"], record["run"]["swept"], record["status"], record["reason"])
        for record in records
    ]
    started = {job["run"]["number"]: job["run"]["swept"] for job in (*jobs, *records)}
    waiting = list(plan)
    for swept in started.values():  # by their values, as `shuffle` orders the jobs anew each time that it is read
        if swept in waiting:
            waiting.remove(swept)
    numbers = [number for number in range(len(plan)) if number not in started]
    why = f"the sweep ended first ({ending})" if ending else f"it left no file of its own in {folder}"
    unfinished += [Unfinished(number, swept, NEVER_RAN, why) for number, swept in zip(numbers, waiting, strict=False)]
    return sorted(unfinished, key=lambda job: job.job)


def unfinished_lines(unfinished: list[Unfinished], planned: int) -> list[str]:
    """Name each job that did not finish. A reason that several share is given once."""
    if not unfinished:
        return []
    names: dict[tuple[str, str], list[str]] = {}
    for job in unfinished:
        settings = " ".join(f"{key}={value}" for key, value in job.settings.items())
        name = f"job {job.job} ({settings})" if settings else f"job {job.job}"
        names.setdefault((job.status, job.reason), []).append(name)
    lines = [f"{status.capitalize()}: {', '.join(jobs)}: {why}" for (status, why), jobs in names.items()]
    return [f"This sweep is incomplete: {len(unfinished)} of these {planned} jobs did not finish.", *lines]
