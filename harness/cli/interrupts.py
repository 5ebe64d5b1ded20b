"""Ctrl-C and SIGTERM end a run in the same orderly way, and never in the middle of a write."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_ENDING = (signal.SIGINT, signal.SIGTERM)
# A scheduler's warning that time is up, on which submitit requeues the job and exits. Windows has neither.
_WARNING = [getattr(signal, name) for name in ("SIGUSR1", "SIGUSR2") if hasattr(signal, name)]
_UNCLAIMED = (signal.SIG_DFL, signal.SIG_IGN, signal.default_int_handler)


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


def is_interruption(error: BaseException | None) -> bool:
    """Tell an order to stop from a failure. When submitit can't requeue a job, its handler raises a RuntimeError."""
    submitit = sys.modules.get("submitit.core.utils")
    out_of_time = submitit is not None and type(error) is submitit.UncompletedJobError
    return out_of_time or isinstance(error, KeyboardInterrupt | SystemExit)


@contextmanager
def interruptible() -> Iterator[None]:
    """Leave another program's handlers in place: submitit must outlive SIGTERM to requeue its job."""

    def interrupt(number: int) -> None:
        raise Interrupted(number)

    with _handling([number for number in _ENDING if signal.getsignal(number) in _UNCLAIMED], interrupt):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold signals back until the block is over."""
    numbers = [number for number in _ENDING if signal.getsignal(number) is not None]  # None can't be put back
    numbers += [number for number in _WARNING if callable(signal.getsignal(number))]
    held: list[int] = []
    try:
        with _handling(numbers, held.append):
            yield
    finally:
        with ExitStack() as deliveries:  # each arrives, in order, even if an earlier one's handler raises
            for number in reversed(dict.fromkeys(held)):
                deliveries.callback(signal.raise_signal, number)


@contextmanager
def _handling(numbers: list[signal.Signals], handler: Callable[[int], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    previous = {number: signal.signal(number, lambda received, _: handler(received)) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)
