"""Keeping the linear algebra library to one thread while models are trained.

Their matrices are small, so its threads mostly wait for each other: a search ran several times slower.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

import scipy.linalg  # noqa: F401 (the controller only sees libraries that are loaded)
from threadpoolctl import ThreadpoolController

_blas = ThreadpoolController().select(user_api="blas")
_lock, _limit = Lock(), ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so the first thread in sets it and the last one out lifts it."""
    global _users
    with _lock:
        if _users == 0:
            _limit.enter_context(_blas.limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _limit.close()
