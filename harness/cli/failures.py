"""The errors that end in a short message, and that message."""

from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException

from harness.cli.interrupts import is_interruption
from harness.cli.terminal import printable
from harness.outputs.secrets import redact
from symbolic.core.errors import InputError


class MethodsFailed(Exception):
    """Raised once the other methods have run and been saved. A cause that several share is given once."""

    def __init__(self, failures: dict[str, str]) -> None:
        names = {why: [name for name in failures if failures[name] == why] for why in failures.values()}
        super().__init__("\n".join(f"{', '.join(failed)} failed: {why}" for why, failed in names.items()))


REFUSALS = (InputError, HydraException, OmegaConfBaseException)
EXPECTED = (*REFUSALS, MethodsFailed, OSError)


def message(error: BaseException) -> str:
    """Join the error and, for Hydra's, its cause, leaving out the lines that describe Hydra's own state."""
    causes = [error, error.__cause__] if isinstance(error, HydraException) and error.__cause__ else [error]
    text = "\n".join(str(cause).partition("Config search path:")[0] for cause in causes)
    internal = ("full_key:", "reference_type=", "object_type=")
    lines = [line for line in text.splitlines() if line.strip() and not line.strip().startswith(internal)]
    return printable(redact("\n".join(lines)))


def reason(error: BaseException) -> str:
    """Say why a job or a sweep ended early, whatever ended it."""
    if is_interruption(error) and not isinstance(error, Exception):
        return "interrupted"
    return message(error) if isinstance(error, EXPECTED) else f"{type(error).__name__}: {message(error)}"
