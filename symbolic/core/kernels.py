"""How kernels are compiled, and how their work is spread over the cores."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

import numba
import numpy as np
from numba.core import event

from symbolic.core.kernel_cache import cache_for, outside_key
from symbolic.core.progress import progress_bar

_PIECES_PER_THREAD = 8  # evens out pieces of unequal cost
_PAIRS_AT_ONCE = 1 << 18


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, keep the machine code on disk, and let other threads run meanwhile."""
    return _compiled(function)


def lean_kernel(function: Callable[..., Any]) -> Any:
    """Compile a kernel that allocates nothing and returns no array, so that it need not count references."""
    return _compiled(function, _nrt=False)


def inline_kernel(function: Callable[..., Any]) -> Any:
    """Compile a lean kernel into its callers, where passing its arrays would cost more than its work."""
    return _compiled(function, _nrt=False, forceinline=True)


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    options |= {"nogil": True, "error_model": "numpy"}
    function.__qualname__ += f"_{outside_key(function, options)[:12]}"  # Numba names its files after the function
    dispatcher = numba.njit(**options)(function)
    dispatcher._cache = cache_for(function)  # `cache=True` sets this, and takes no other class
    return dispatcher


def thread_count() -> int:
    """Return the cores that this process may use, or NUMBA_NUM_THREADS if that is set."""
    return int(vars(numba.config)["NUMBA_NUM_THREADS"])


def in_parallel(work: Callable[..., Any], count: int, *args: Any, grain: int = 64) -> list[Any]:
    """Call `work(first, last, *args)` on pieces of `range(count)`, of `grain` items or more, and list the results.

    Plain threads stand in for Numba's `prange`, which compiles several times more slowly and whose OpenMP pool
    does not survive the fork of a data loader.
    """
    pieces = min(count // grain, thread_count() * _PIECES_PER_THREAD)
    if pieces < 2:
        return [work(0, count, *args)]
    bounds = np.linspace(0, count, pieces + 1).astype(np.int64).tolist()
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(lambda piece: work(*piece, *args), pairwise(bounds)))


def in_batches(description: str, nodes: np.ndarray, pairs_each: int, work: Callable[[np.ndarray], Any]) -> list[Any]:
    """Call `work` on batches of nodes, on all cores and under a progress bar. No batch scores many pairs at once."""
    size = int(np.clip(_PAIRS_AT_ONCE // max(pairs_each, 1), 8, 256))
    batches = np.split(nodes, range(size, len(nodes), size))
    if len(batches) == 1:
        return [work(nodes)]
    results: list[Any] = []
    with progress_bar(description, len(nodes), "node") as bar, ThreadPoolExecutor(thread_count()) as pool:
        for result in pool.map(work, batches):  # an interrupt cancels the batches that have not begun
            bar.update(len(batches[len(results)]))
            results.append(result)
    return results


@cache
def _announce_compilation() -> None:
    logging.getLogger("symbolic").info("Compiling kernels for this machine. Later runs find them on disk.")


class _CompilationListener(event.Listener):
    def on_start(self, compilation: event.Event) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith(("symbolic.", "neural.")):
            _announce_compilation()

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompilationListener())
