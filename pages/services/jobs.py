"""Long work, each piece in a process of its own at low priority, so that it can be ended and never stalls a slider.

All that is known of a job lies in its folder, where any worker finds it:

    wanted         the `Order` that should be running; removing or replacing it cancels the job
    KEY.lock       held while the job runs
    KEY.share      how much is done
    KEY.outcome    what came of it, pickled by this module (never by a user)
"""

import logging
import multiprocessing
import os
import pickle
import re
import shutil
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import psutil
from filelock import FileLock, Timeout
from pydantic import BaseModel

from core.errors import InputError
from core.project.atomic import write_atomically
from core.project.user_folder import UserFolder
from pages.services.failures import plain_message

Then = Literal["show", "download", "visit"]
"""What the page does with a finished job: show its result, fetch its file, or go to the page it names."""

_FORKS = "forkserver" in multiprocessing.get_all_start_methods()
_processes: Any = multiprocessing.get_context("forkserver" if _FORKS else "spawn")
_running_at_once = threading.Semaphore(2 * (os.cpu_count() or 1))


class Order(BaseModel):
    """`key` stands for the job's inputs: an order with the key of the last one finds that one's result."""

    key: str
    label: str
    then: Then = "show"


@dataclass(frozen=True)
class Job:
    """The one job of some kind that a project has at a time."""

    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def order(self) -> Order | None:
        try:
            return Order.model_validate_json((self.folder / "wanted").read_bytes())
        except FileNotFoundError:
            return None

    def file(self, key: str, suffix: str) -> Path:
        return self.folder / f"{key}.{suffix}"

    def result(self, key: str) -> Any:
        """What the job with this key returned, or None if it has not."""
        try:
            return pickle.loads(self.file(key, "outcome").read_bytes())
        except FileNotFoundError:
            return None

    def start(self, order: Order, work: Callable[..., Any], *arguments: Any, quick: bool = False) -> None:
        """Run `work(*arguments, progress=…)` unless it runs or has run. `quick` work is done here and now."""
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self.folder / "wanted", order.model_dump_json().encode())
        lock = self._lock(order.key)
        try:
            lock.acquire(timeout=0.3)  # long enough for a status check or a cancelled run to let go
        except Timeout:
            return
        for path in self.folder.iterdir():
            if path.suffix in (".error", ".share") or (path.stem != order.key and path.suffix not in ("", ".draft")):
                path.unlink(missing_ok=True)
        if self.file(order.key, "outcome").exists():
            lock.release()
        elif quick:
            _perform(self, order.key, work, arguments)
            lock.release()
        else:
            threading.Thread(target=self._supervise, args=(order, lock, work, arguments), daemon=True).start()

    def cancel(self) -> None:
        (self.folder / "wanted").unlink(missing_ok=True)

    def status(self) -> dict[str, Any]:
        order = self.order
        if not order:
            return {"state": "cancelled"}
        running = self._is_running(order.key)
        if self.file(order.key, "outcome").exists():
            return {
                "state": "done",
                "then": order.then,
                **({"page": self.result(order.key)} if order.then == "visit" else {}),
            }
        if running:
            return {
                "state": "running",
                "label": order.label,
                "share": float(self._text(order.key, "share") or 0),
            }
        stopped = f"{order.label} stopped before it was done: the server restarted or ran out of memory. Try again."
        return {"state": "failed", "message": self._text(order.key, "error") or stopped}

    def _text(self, key: str, suffix: str) -> str:
        try:
            return self.file(key, suffix).read_text("utf-8")
        except FileNotFoundError:
            return ""

    def _lock(self, key: str) -> FileLock:
        return FileLock(self.file(key, "lock"), thread_local=False)

    def _is_running(self, key: str) -> bool:
        try:
            with self._lock(key).acquire(blocking=False):
                return False
        except Timeout:
            return True

    def _supervise(self, order: Order, lock: FileLock, work: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        try:
            with _running_at_once:
                if self.order != order:
                    return
                process = _processes.Process(target=_child, args=(self, order.key, work, arguments), daemon=True)
                process.start()
                while process.is_alive() and self.order == order:
                    process.join(0.05)
                process.kill()
                process.join()
        finally:
            lock.release()


def _child(job: Job, key: str, work: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    def end_with_the_server() -> None:
        _processes.parent_process().join()
        os._exit(1)

    logging.basicConfig()
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    threading.Thread(target=end_with_the_server, daemon=True).start()
    _perform(job, key, work, arguments)


def _perform(job: Job, key: str, work: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    def progress(share: float) -> None:
        draft = job.file(f"{key}-{threading.get_ident()}", "draft")
        draft.write_text(f"{share:.3f}")
        draft.replace(job.file(key, "share"))

    try:
        write_atomically(job.file(key, "outcome"), pickle.dumps(work(*arguments, progress=progress)))
    except Exception as error:
        message = plain_message(error)
        with suppress(OSError):  # the project was deleted meanwhile, or the disk is full
            job.file(key, "error").write_text(message, "utf-8")


def job_named(user_folder: UserFolder, name: str) -> Job:
    if not re.fullmatch(r"[a-z0-9_-]{1,80}", name):
        raise InputError("There is no such job.")
    return Job(user_folder.folder / "jobs" / name)


def job_of(user_folder: UserFolder, project_id: str, kind: str) -> Job:
    return job_named(user_folder, f"{project_id}-{kind}")


def running_jobs(user_folder: UserFolder) -> list[str]:
    return [path.name for path in user_folder.folder.glob("jobs/*") if Job(path).status()["state"] == "running"]


def remove_jobs(user_folder: UserFolder, project_id: str) -> None:
    for folder in user_folder.folder.glob(f"jobs/{project_id}-*"):
        shutil.rmtree(folder, ignore_errors=True)


def warm_up(modules: list[str], after_seconds: float) -> None:
    """Have job processes start with `modules` loaded. That waits a little, so the first picture comes first."""
    if _FORKS:
        from multiprocessing import forkserver

        # The fork server preloads before it learns our import path, and would look in the working folder.
        os.environ.update(PYTHONPATH=os.pathsep.join(sys.path), PYTHONSAFEPATH="1")
        _processes.set_forkserver_preload(modules)
        timer = threading.Timer(after_seconds, forkserver.ensure_running)
        timer.daemon = True
        timer.start()
