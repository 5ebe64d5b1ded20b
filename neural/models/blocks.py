"""Work on a few hundred nodes at a time, so that what one step writes is still in the CPU's cache for the next."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from symbolic.core.kernels import in_parallel

Sums = tuple[np.ndarray, ...]

_SMALLEST, _LARGEST = 256, 1024
_MAX_LANES = 32


def sum_over_blocks(work: Callable[[slice], Sums], rows: range) -> Sums:
    """Call `work` on blocks of `rows`, on all cores, and add up each of the arrays that it returns.

    The blocks and the order of the additions depend on `rows` alone, so any number of threads gives the same bits.
    """
    lanes = next((count for count in (_MAX_LANES, 16, 8, 4, 2) if len(rows) >= count * _SMALLEST), 1)
    per_lane = len(rows) // (lanes * _LARGEST) + 1
    bounds = [rows.start + len(rows) * block // (lanes * per_lane) for block in range(1, lanes * per_lane + 1)]
    blocks = list(map(slice, [rows.start, *bounds], bounds))

    @np.errstate(all="ignore")  # the training loop reports a divergence, once
    def run(first: int, last: int) -> list[Sums]:
        return [_total(map(work, blocks[lane * per_lane : (lane + 1) * per_lane])) for lane in range(first, last)]

    with _thread_pools().limit(limits=1, user_api="blas"):
        return _total(total for piece in in_parallel(run, lanes, grain=1) for total in piece)


def _total(parts: Iterator[Sums]) -> Sums:
    totals = next(parts)
    for part in parts:
        for total, array in zip(totals, part, strict=True):
            total += array
    return totals


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
