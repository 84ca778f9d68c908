from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

from core.threads import one_blas_thread

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

CELLS_AT_ONCE = 40_000_000

Progress = Callable[[float], None]
"""Told the finished share of a long job, from 0 to 1."""


def unwatched(share: float) -> None:
    """The `Progress` of a job that nobody watches."""


@one_blas_thread()
def in_parallel(
    work: Callable[[Item], Outcome], items: Sequence[Item], progress: Progress = unwatched, cells_each: int = 1
) -> list[Outcome]:
    """Do `work` on every item, in order. Threads suffice because the kernels release the GIL.

    Where each item copies a table of `cells_each` cells, fewer run at once, so memory does not grow with the cores.
    """
    outcomes, pool = [], ThreadPoolExecutor(min(cpu_count(), max(2, CELLS_AT_ONCE // cells_each)))
    try:
        for outcome in pool.map(work, items) if len(items) > 1 else map(work, items):
            outcomes.append(outcome)
            progress(len(outcomes) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)  # a cancelled job unwinds from `progress`
    return outcomes
