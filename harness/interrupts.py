"""Ctrl-C and SIGTERM end a run in the same orderly way, and never in the middle of a write."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


@contextmanager
def interruptible() -> Iterator[None]:
    def interrupt(number: int) -> None:
        raise Interrupted(number)

    with _handling(interrupt):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold a signal back until the block is over."""
    held: list[int] = []
    try:
        with _handling(held.append):
            yield
    finally:
        if held:
            signal.raise_signal(held[0])


@contextmanager
def _handling(handler: Callable[[int], None]) -> Iterator[None]:
    numbers = [signal.SIGINT, signal.SIGTERM] if threading.current_thread() is threading.main_thread() else []
    previous = {number: signal.signal(number, lambda received, _: handler(received)) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)
