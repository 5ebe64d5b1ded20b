import csv
import gzip
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache

from symbolic.core.storage import load_arrays
from tests.shared import shared_path


@cache
def cora_texts():
    with gzip.open(shared_path("data", "cora", "nodes.csv.gz"), "rt", encoding="utf-8") as file:
        return [row["text"] for row in csv.DictReader(file)]


class Recorder(ThreadPoolExecutor):
    """An executor that notes which texts it was given to parse."""

    def __init__(self):
        super().__init__(1)
        self.texts = []

    def submit(self, work, *args):
        self.texts += args[-1].values()
        return super().submit(work, *args)


def cache_files(folder):
    return sorted(folder.rglob("*.npz"))


def cached_count(folder):
    return sum(len(load_arrays(path, "starts")["starts"]) - 1 for path in cache_files(folder))


@contextmanager
def python(*arguments, cwd, **environment):
    """Start Python in a process group of its own, and leave nothing of that group behind."""
    environment = os.environ | environment
    process = subprocess.Popen([sys.executable, *map(str, arguments)], cwd=cwd, env=environment, start_new_session=True)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
