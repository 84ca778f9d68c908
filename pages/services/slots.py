"""Whose turn it is, when more long work is asked for than the machine can do at once."""

import itertools
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

LOOK_SECONDS = 0.1


class Slots:
    """Anyone may start a job while fewer than `shared` run. Up to `most`, only a user who has none running may.

    A slot that comes free goes to the user with the fewest running, and among equals to the longest wait.
    """

    def __init__(self, shared: int, most: int) -> None:
        self._shared, self._most = shared, most
        self._running: Counter[Hashable] = Counter()
        self._waiting: dict[int, Hashable] = {}
        self._tickets = itertools.count()
        self._changed = threading.Condition()

    @contextmanager
    def turn(self, user: Hashable, keep_waiting: Callable[[], bool]) -> Iterator[bool]:
        """Hold a slot inside. Gives False, and holds none, if `keep_waiting` said no first."""
        admitted = self._wait(user, keep_waiting)
        try:
            yield admitted
        finally:
            with self._changed:
                self._running -= Counter({user: int(admitted)})
                self._changed.notify_all()

    def _wait(self, user: Hashable, keep_waiting: Callable[[], bool]) -> bool:
        with self._changed:
            ticket = next(self._tickets)
            self._waiting[ticket] = user
            try:
                while not self._is_due(ticket):
                    if not keep_waiting():
                        return False
                    self._changed.wait(LOOK_SECONDS)
                self._running[user] += 1
                return True
            finally:
                del self._waiting[ticket]

    def _is_due(self, ticket: int) -> bool:
        first = min(self._waiting, key=lambda each: (self._running[self._waiting[each]], each))
        limit = self._shared if self._running[self._waiting[ticket]] else self._most
        return ticket == first and self._running.total() < limit
