"""The processes that do long work.

They are spawned on every system, since Windows cannot fork and macOS must not. Spawning takes seconds, so a worker
serves one task after another, and a spare is kept warm.
"""

import gc
import importlib
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait

import psutil

MOST_IDLE = 2
MOST_GROWTH_BYTES = max(400 * 2**20, psutil.virtual_memory().total // 32)
"""A worker that tasks have left this much larger is ended, which is the sure way to give memory back. Until then
it keeps the table that it has prepared."""

LOOK_SECONDS = 0.05
STOPPING_SECONDS = 0.5
"""How long a task that is no longer wanted has to stop by itself, which saves its worker."""

SPARE_AFTER_SECONDS = 0.5
"""A task that ends sooner hands its own worker back, and needs no new spare."""

_processes = multiprocessing.get_context("spawn")


class Worker:
    def __init__(self, modules: Sequence[str]) -> None:
        self._pipe, far_end = _processes.Pipe()
        self._process = _processes.Process(target=_serve, args=(far_end, modules), daemon=True)
        self._process.start()
        far_end.close()
        self._first_size = self._size = 0
        self.has_answered(None)
        self._first_size = self._size

    def send(self, task: Callable[[], None]) -> None:
        self._size = 0
        with suppress(ConnectionError):  # it has died, which waiting for its answer finds out
            self._pipe.send(task)

    def has_answered(self, within: float | None) -> bool:
        """Whether it has ended its task, or died. Its answer is the memory that it holds."""
        if not wait([self._pipe], within):
            return False
        with suppress(EOFError, OSError):
            self._size = self._pipe.recv()
        return True

    @property
    def has_started(self) -> bool:
        return self._first_size > 0

    @property
    def is_fit(self) -> bool:
        return self._process.is_alive() and 0 < self._size < self._first_size + MOST_GROWTH_BYTES

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


class Workers:
    """`modules` are loaded before a worker counts as warm."""

    def __init__(self) -> None:
        self.modules: Sequence[str] = ()
        self._idle: list[Worker] = []
        self._changed = threading.Condition()
        self._warming = threading.Lock()

    def warm_up(self, after_seconds: float = 0) -> None:
        timer = threading.Timer(after_seconds, self._add_spare)
        timer.daemon = True
        timer.start()

    def run(self, task: Callable[[], None], is_wanted: Callable[[], bool]) -> None:
        """Have a worker call `task`. Return once it has, or has died, or has been stopped as no longer wanted."""
        worker = self._take(is_wanted)
        if not worker:
            return
        try:
            worker.send(task)
            self.warm_up(SPARE_AFTER_SECONDS)
            while not worker.has_answered(LOOK_SECONDS):
                if not is_wanted():
                    worker.has_answered(STOPPING_SECONDS)
                    break
        finally:
            if worker.is_fit and len(self._idle) < MOST_IDLE:
                self._put(worker)
            else:
                worker.end()
                self.warm_up()

    def _take(self, is_wanted: Callable[[], bool]) -> Worker | None:
        """A worker that could not even start is handed out too, so that a job fails and does not wait for ever."""
        while is_wanted():
            with self._changed:
                worker = self._idle.pop() if self._changed.wait_for(lambda: self._idle, LOOK_SECONDS) else None
            if not worker:
                self.warm_up()
            elif worker.is_fit or not worker.has_started:
                return worker
            else:
                worker.end()
        return None

    def _add_spare(self) -> None:
        if self._warming.acquire(blocking=False):
            try:
                if not self._idle:
                    self._put(Worker(self.modules))
            finally:
                self._warming.release()

    def _put(self, worker: Worker) -> None:
        with self._changed:
            self._idle.append(worker)
            self._changed.notify()


def lower_priority() -> None:
    """Give way to the sliders. A priority that is lower still stays, since raising it takes a privilege."""
    process = psutil.Process()
    if sys.platform != "win32":
        process.nice(max(process.nice(), 10))
    elif process.nice() != psutil.IDLE_PRIORITY_CLASS:
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)


def _end_with_the_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)


def _serve(pipe: Connection, modules: Sequence[str]) -> None:
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server
    logging.basicConfig()
    lower_priority()
    gc.disable()  # importing makes millions of objects and no garbage
    for module in modules:
        importlib.import_module(module)
    gc.freeze()
    gc.set_threshold(100_000)  # a wide table makes objects for each column, and every task ends with a collection
    gc.enable()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(psutil.Process().memory_info().rss)
            pipe.recv()()
            gc.collect()
