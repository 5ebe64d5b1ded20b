"""How kernels are compiled, and how their work is spread over the cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numba
import numpy as np

_PIECES_PER_THREAD = 8  # evens out pieces of unequal cost


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, keep the machine code on disk, and let other threads run meanwhile."""
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)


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
