"""What to tell the user when MLflow fails."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from harness.cli.interrupts import is_interruption
from harness.outputs.secrets import redact_reply

log = logging.getLogger(__name__)


@dataclass
class Attempt:
    failure: str | None = None


@contextmanager
def warning_on_failure(warning: str) -> Iterator[Attempt]:
    """Turn the block's error into a warning, and keep its cause in the attempt."""
    attempt, unrelated = Attempt(), sys.exception()
    try:
        yield attempt
    except Exception as error:
        if is_interruption(error):
            raise
        attempt.failure = root_cause(error, unrelated)
        log.warning("%s: %s", warning, attempt.failure)


def root_cause(error: BaseException, unrelated: BaseException | None = None) -> str:
    """Return the server's whole answer, or else the innermost error, such as "Connection refused", on one line.

    `unrelated` was already being handled when MLflow was called, so Python chains it below MLflow's errors.
    """
    from mlflow.exceptions import RestException
    from requests import HTTPError
    from urllib3.exceptions import ResponseError

    # An HTTPError wraps a copy of itself that lacks the response's text.
    while not isinstance(error, RestException | HTTPError):
        inner = error.__cause__ or error.__context__
        if inner is None or inner is unrelated:
            break
        error = inner
    text = " ".join(redact_reply(str(error)).split()) or type(error).__name__
    if isinstance(error, ResponseError):  # MLflow retries a 5xx status, and urllib3 then drops the response's text
        text += "; the server's log has the reason"
    return text
