"""Where shards are parsed: in this process, on this machine's cores, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

from symbolic.core.errors import InputError
from symbolic.core.kernels import thread_count
from symbolic.terms import TermStore
from symbolic.text.cache import compact
from symbolic.text.merge import merge
from symbolic.text.parser import Parser, TextError, identity_of

Shard = dict[int, str]  # texts, by their position in the input

_CHARACTERS_IN_FLIGHT = 200_000_000  # bounds what a cluster's scheduler holds
_CONNECT_SECONDS = 10
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"), "1")

log = logging.getLogger(__name__)
_worker = threading.local()  # a loaded parser serves one thread


def parse_shards(
    parser: Parser, shards: Sequence[Shard], workers: int | None, scheduler: str | None, executor: Executor | None
) -> Generator[tuple[Shard, TermStore], None, None]:
    """Yield each shard with its terms as soon as it is done."""
    if not shards:
        return
    if executor:
        yield from _on_executor(executor, parser, shards, borrowed=True)
    elif scheduler:
        with _cluster(scheduler) as cluster:
            yield from _on_executor(cluster, parser, shards)
    elif (count := _local_worker_count(parser, len(shards), workers)) > 1:
        with _local_pool(count) as pool:
            yield from _on_executor(pool, parser, shards)
    else:
        parser.load()
        yield from ((shard, _parse(parser, shard)) for shard in shards)


def _parse(parser: Parser, shard: Shard) -> TermStore:
    try:
        return compact(merge(parser.parse(list(shard.values()))))
    except TextError as error:
        raise TextError(list(shard)[error.position], error.problem, error.line) from None


def _parse_in_worker(parser: Parser, identity: str, shard: Shard) -> TermStore:
    if getattr(_worker, "identity", None) != identity or _worker.parser.device != parser.device:
        if identity_of(parser) != identity:
            raise InputError("a worker has another version of termvote, the parser or its model; install the same ones")
        loaded = replace(parser)
        loaded.load()
        _worker.parser, _worker.identity = loaded, identity
    return _parse(_worker.parser, shard)


def _on_executor(
    executor: Executor, parser: Parser, shards: Sequence[Shard], borrowed: bool = False
) -> Iterator[tuple[Shard, TermStore]]:
    identity, waiting = identity_of(parser), iter(shards)
    window = _CHARACTERS_IN_FLIGHT // parser.shard_characters
    running: dict[Future[TermStore], Shard] = {}
    try:
        while True:
            for shard in islice(waiting, window - len(running)):
                running[executor.submit(_parse_in_worker, parser, identity, shard)] = shard
            if not running:
                return
            done = wait(running, return_when=FIRST_COMPLETED).done
            for future in sorted(done, key=lambda future: future.exception() is not None):  # keep the good ones first
                yield running.pop(future), future.result()
    finally:
        if borrowed:  # our own are shut down next, and loky trips over futures that were cancelled first
            for future in running:
                future.cancel()


def _local_worker_count(parser: Parser, shard_count: int, workers: int | None) -> int:
    capacity = parser.prepare()
    if multiprocessing.current_process().daemon:  # a data loader's worker, say, may have no children
        return 1
    if not workers:
        workers = 1 if shard_count < parser.shards_worth_a_pool else capacity or thread_count()
    return min(workers, shard_count)


@contextmanager
def _local_pool(count: int) -> Iterator[Executor]:
    # Unlike multiprocessing, loky neither forks a process that has threads nor runs the user's script again.
    import loky

    pool = loky.ProcessPoolExecutor(count, initializer=_follow_parent, initargs=(os.getpid(),), env=_ONE_THREAD)
    try:
        yield pool
    except BrokenExecutor as error:
        raise InputError(
            "a parser process died, most likely for lack of memory; run again with fewer workers, "
            "and the parse will resume"
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("parsing on a cluster needs Dask, from termvote's `dask` extra") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            log.warning("The scheduler at %s has no workers yet. Waiting for them.", address)
        try:
            yield client.get_executor(pure=False)
        except (KilledWorker, CancelledError) as error:
            raise InputError(
                f"the cluster at {address} gave up ({type(error).__name__}); run again, and the parse will resume"
            ) from error
