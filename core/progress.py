from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

from core.threads import one_blas_thread

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Progress = Callable[[float], None]
"""Told the finished share of a long job, from 0 to 1."""


def unwatched(share: float) -> None:
    """The `Progress` of a job that nobody watches."""


@one_blas_thread()
def in_parallel(
    work: Callable[[Item], Outcome], items: Sequence[Item], progress: Progress = unwatched
) -> list[Outcome]:
    """Do `work` on every item, in order. Threads suffice because the kernels release the GIL."""
    outcomes, pool = [], ThreadPoolExecutor(cpu_count())
    try:
        for outcome in pool.map(work, items):
            outcomes.append(outcome)
            progress(len(outcomes) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)  # a cancelled job unwinds from `progress`
    return outcomes
