import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from distributed import Client

from symbolic import InputError, terms_from_text
from symbolic.text import workers
from symbolic.text.cache import TermCache
from symbolic.text.phrases import PhraseParser
from tests.symbolic.text.support import cache_files, cora_texts, python, wait_until

DASK = ["-m", "tests.symbolic.text.loopback", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """A scheduler's address, its process, and two worker processes, each in a folder of its own."""
    monkeypatch.setattr(PhraseParser, "shard_characters", 10_000)
    with ExitStack() as stack:

        def start(name, *arguments):
            (tmp_path / name).mkdir()
            return stack.enter_context(python(*DASK, *arguments, *LOOPBACK, cwd=tmp_path / name))

        scheduler = start("scheduler", "scheduler", "--port", 0, "--scheduler-file", "address.json")
        file = tmp_path / "scheduler" / "address.json"
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        processes = [start(name, "worker", address, "--no-nanny", "--nthreads", 1) for name in ("first", "second")]
        with Client(address) as client:
            client.wait_for_workers(2, timeout=300)
        yield address, scheduler, processes


def kill_after(shards, process, monkeypatch):
    """Kill a process from within the parse, once it has saved this many shards."""
    add, saved = TermCache.add, []

    def counting_add(self, keys, terms):
        add(self, keys, terms)
        saved.append(keys)
        if len(saved) == shards:
            process.kill()

    monkeypatch.setattr(TermCache, "add", counting_add)
    # Few shards in flight, so that most are still to be parsed when it dies.
    monkeypatch.setattr(workers, "_CHARACTERS_IN_FLIGHT", 80_000)


def test_a_cluster_gives_the_local_terms_when_a_worker_dies_and_says_so_when_the_scheduler_does(
    cluster, parse, tmp_path, monkeypatch
):
    address, scheduler, (first, second) = cluster
    texts, more_texts = cora_texts()[:600], cora_texts()[600:1200]
    local = terms_from_text(texts + more_texts, cache_dir=tmp_path / "local", workers=1)

    kill_after(25, first, monkeypatch)
    assert parse(texts, scheduler=address) == local[:600]
    assert (first.wait(10), second.poll()) == (-9, None)
    assert not cache_files(tmp_path / "first") + cache_files(tmp_path / "second")

    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 1)
    kill_after(10, scheduler, monkeypatch)
    with pytest.raises(InputError, match="run again, and the parse will resume"):
        parse(more_texts, scheduler=address)
    assert parse(more_texts, workers=1) == local[600:]


def test_an_absent_scheduler_is_reported(parse, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers at"):
            parse(["graphs"], scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_a_worker_with_another_model_is_refused(parse, monkeypatch):
    monkeypatch.setattr(PhraseParser, "versions", lambda self: [threading.current_thread().name])
    with ThreadPoolExecutor(1) as executor, pytest.raises(InputError, match="a worker has another version"):
        parse(["graphs"], executor=executor)
