"""`unfinished.json`, which a job's folder holds from the job's start until it succeeds."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from harness.cli.failures import REFUSALS, reason
from harness.cli.interrupts import is_interruption, uninterrupted
from harness.outputs.files import write_json
from harness.outputs.provenance import Origin
from harness.outputs.used_folder import JOB_FILES, RECORD, RESULTS, EarlierOutputs

STARTED, REFUSED, FAILED, STOPPED = "started", "refused", "failed", "stopped"


@contextmanager
def recorded(folder: Path, origin: Origin) -> Iterator[None]:
    """Clear the folder for a job, and leave the reason in it if the job does not finish."""

    def write(status: str, why: str) -> None:
        write_json(folder / RECORD, {"status": status, "reason": why, "run": asdict(origin)})

    earlier, replaced = EarlierOutputs(folder, JOB_FILES), False
    try:
        write(STARTED, "it is still running, or its process was killed")  # SIGKILL leaves no time to write
        yield
        (folder / RECORD).unlink(missing_ok=True)
        replaced = (folder / RESULTS).exists()  # an export alone replaces nothing
    except BaseException as error:
        status = STOPPED if is_interruption(error) else REFUSED if isinstance(error, REFUSALS) else FAILED
        with uninterrupted(), suppress(OSError):  # a full disk must not hide the job's own error
            write(status, reason(error))
        raise
    finally:
        earlier.close(replaced)
