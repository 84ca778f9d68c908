from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed

from core.threads import one_blas_thread

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Progress = Callable[[float], None]
"""Told the finished share of a long job, from 0 to 1."""


def unwatched(share: float) -> None:
    """The `Progress` of a job that nobody watches."""


@one_blas_thread()
def in_parallel(
    work: Callable[[Item], Outcome], items: Sequence[Item], progress: Progress = unwatched, brief: bool = False
) -> list[Outcome]:
    """Do `work` on every item, in order. Threads suffice because the kernels release the GIL.

    joblib looks for results every 10 ms, which `brief` work, such as that under a slider, cannot wait for.
    """
    outcomes = []
    with ThreadPoolExecutor(cpu_count()) as pool:
        parallel = Parallel(n_jobs=-1, require="sharedmem", return_as="generator")
        for outcome in pool.map(work, items) if brief else parallel(map(delayed(work), items)):
            outcomes.append(outcome)
            progress(len(outcomes) / len(items))
    return outcomes
