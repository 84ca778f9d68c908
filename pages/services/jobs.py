"""Long work, each piece in a worker process at low priority, so that it can be ended and never stalls a slider.

All that is known of a job lies in its folder, where any server process finds it:

    wanted         the `Order` that should be running; removing or replacing it cancels the job
    awaited        touched whenever a page asks how the job is doing
    KEY.lock       held while the job waits or runs
    KEY.progress   how far it is
    KEY.outcome    what came of it, pickled by this module (never by a user)
    KEY.error      or why nothing did
    KEY.file       the download that it makes
"""

import pickle
import re
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from joblib import cpu_count
from pydantic import BaseModel

from core.errors import InputError
from core.project.atomic import changed_at, discard, read_bytes, remove, size_of, write_atomically
from core.project.files import SMALL_BYTES
from core.project.leftovers import is_held
from core.project.user_folder import UserFolder
from pages.services.failures import DISK_FULL, plain_message
from pages.services.pace import Interest, Pace
from pages.services.slots import Slots
from pages.services.workers import Workers

Then = Literal["show", "download", "visit"]
"""What the page does with a finished job: show its result, fetch its file, or go to the page it names."""

UNAWAITED_SECONDS = 90  # a browser lets a hidden tab ask only once a minute
REPORT_SECONDS = 0.1

workers = Workers()
_slots = Slots(shared=cpu_count() + 1, most=4 * cpu_count())


class Order(BaseModel):
    """`key` stands for the job's inputs: an order with the key of the last one finds that one's result.

    A `quiet` job is followed only by the part of a page that ordered it, and shows no progress bar.
    """

    key: str
    label: str
    then: Then = "show"
    quiet: bool = False


@dataclass(frozen=True)
class Job:
    """The one job of some kind that a project has at a time. It takes the turns and storage of its `user`."""

    folder: Path
    user: UserFolder | None = field(default=None, compare=False)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def order(self) -> Order | None:
        content = _content(self.folder / "wanted")
        return Order.model_validate_json(content) if content else None

    def file(self, key: str, suffix: str) -> Path:
        return self.folder / f"{key}.{suffix}"

    def result(self, key: str) -> Any:
        """What the job with this key returned, or None if it has not."""
        content = _content(self.file(key, "outcome"))
        return pickle.loads(content) if content else None

    def start(
        self,
        order: Order,
        work: Callable[..., Any],
        *arguments: Any,
        quick: bool = False,
        leftovers: Sequence[Path] = (),
    ) -> None:
        """Run `work(*arguments, progress=…)` unless it runs or has run.

        `quick` work is done here and now. `leftovers` are files to remove if the work does not succeed.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.file(order.key, "lock"), thread_local=False)
        with suppress(Timeout):
            lock.acquire(blocking=False)  # first, or a poll would find an order that nobody works on
        try:
            write_atomically(self.folder / "wanted", order.model_dump_json().encode(), durable=False)
            if not lock.is_locked:
                lock.acquire(timeout=0.3)  # long enough for a poll or a cancelled run to let go
            self._clear_earlier(order.key)
        except Timeout:
            return
        except BaseException:
            lock.release()
            raise
        run = _Run(self, order, partial(work, *arguments), (*leftovers, self.file(order.key, "file")))
        if quick or run.is_done:
            run.conclude(lock, run.perform)
        else:
            threading.Thread(target=run.conclude, args=(lock, run.supervise), daemon=True).start()

    def _clear_earlier(self, key: str) -> None:
        for path in self.folder.glob("*.*"):
            if path.stem == key:
                if path.suffix in (".error", ".progress"):
                    remove(path)
            elif path.suffix != ".draft" and not is_held(path.with_suffix(".lock")):
                discard(path)

    def cancel(self) -> None:
        remove(self.folder / "wanted")

    def note_interest(self) -> None:
        with suppress(OSError):
            (self.folder / "awaited").touch()

    def status(self) -> dict[str, Any]:
        order = self.order
        if not order:
            return {"state": "cancelled"}
        running = is_held(self.file(order.key, "lock"))
        if self.file(order.key, "outcome").exists():
            page = {"page": self.result(order.key)} if order.then == "visit" else {}
            return {"state": "done", "then": order.then} | page
        if running:
            pace = Pace.model_validate_json(_content(self.file(order.key, "progress")) or "{}")
            return {"state": "running", "label": order.label} | pace.summary()
        if self.order != order:
            return self.status()
        return {"state": "failed", "message": _content(self.file(order.key, "error")).decode() or self._why(order)}

    def _why(self, order: Order) -> str:
        """A job that left no word was killed, or had no room even for that."""
        if shutil.disk_usage(self.folder).free < SMALL_BYTES:
            return DISK_FULL
        return f"{order.label} stopped before it was done: the server restarted or ran out of memory. Try again."


class _Unwanted(BaseException):
    """Unwinds work that was cancelled or replaced, so that its worker can take the next job."""


@dataclass
class _Run:
    """One order being carried out. The server supervises it, and a copy in a worker performs it."""

    job: Job
    order: Order
    work: Callable[..., Any]
    leftovers: Sequence[Path]

    def _file(self, suffix: str) -> Path:
        return self.job.file(self.order.key, suffix)

    @property
    def is_done(self) -> bool:
        return self._file("outcome").exists()

    def conclude(self, lock: FileLock, carry_out: Callable[[], None]) -> None:
        try:
            if not self.is_done:
                carry_out()
        except Exception as error:
            self._fail(plain_message(error))
        finally:
            if not self.is_done:
                self._clear_leftovers()
            lock.release()

    def supervise(self) -> None:
        interest, asked = Interest(self.job.folder / "awaited"), changed_at(self.job.folder / "wanted")

        def is_wanted() -> bool:
            # A file that was sent is worth reading even if its sender has left.
            if self.order.then != "visit" and interest.seconds_without() > UNAWAITED_SECONDS:
                self._fail(f"{self.order.label} was stopped, since no page was waiting for it. Start it again.")
                return False
            return self.job.order == self.order

        def keep_waiting() -> bool:
            if not self._file("progress").exists():
                self._report(Pace(waiting=True))
            return is_wanted()

        with _slots.turn(self.job.user and self.job.user.folder, keep_waiting) as admitted:
            remove(self._file("progress"))
            if admitted:
                workers.run(self.perform, is_wanted)
        asked_again = self.job.order == self.order and changed_at(self.job.folder / "wanted") != asked
        if asked_again and not (self.is_done or self._file("error").exists()):
            self.supervise()  # it was cancelled, and wanted once more before it had stopped

    def perform(self) -> None:
        began, reported = time.time(), 0.0

        def progress(share: float) -> None:
            nonlocal reported
            if time.time() - reported > REPORT_SECONDS:
                if self.job.order != self.order:
                    raise _Unwanted
                self._require_room_for_the_download()
                reported = time.time()
                self._report(Pace(share=share, began=began, reported=reported))

        try:
            outcome = pickle.dumps(self.work(progress=progress))
            self._require_room_for_the_download()
            write_atomically(self._file("outcome"), outcome)
        except _Unwanted:
            return
        except Exception as error:
            self._clear_leftovers()  # first, since they may be what fills the disk
            self._fail(plain_message(error))

    def _require_room_for_the_download(self) -> None:
        if self.job.user and size_of(self._file("file")) > SMALL_BYTES:
            self.job.user.require_room(0)

    def _report(self, pace: Pace) -> None:
        with suppress(OSError):
            write_atomically(self._file("progress"), pace.model_dump_json().encode(), durable=False)

    def _fail(self, message: str) -> None:
        with suppress(OSError):  # the project was deleted meanwhile, or the disk is full
            write_atomically(self._file("error"), message.encode(), durable=False)

    def _clear_leftovers(self) -> None:
        for path in self.leftovers:
            discard(path)


def _content(path: Path) -> bytes:
    try:
        return read_bytes(path)
    except FileNotFoundError:
        return b""


def job_named(user_folder: UserFolder, name: str) -> Job:
    if not re.fullmatch(r"[a-z0-9_-]{1,80}", name):
        raise InputError("There is no such job.")
    return Job(user_folder.folder / "jobs" / name, user_folder)


def job_of(user_folder: UserFolder, project_id: str, kind: str) -> Job:
    return job_named(user_folder, f"{project_id}-{kind}")


def running_jobs(user_folder: UserFolder) -> list[str]:
    """Those that are not quiet."""
    jobs = map(Job, user_folder.folder.glob("jobs/*"))
    return [job.name for job in jobs if (order := job.order) and not order.quiet and job.status()["state"] == "running"]


def remove_jobs(user_folder: UserFolder, project_id: str) -> None:
    for folder in (path for each in user_folder.folders for path in each.glob(f"jobs/{project_id}-*")):
        Job(folder).cancel()
        shutil.rmtree(folder, ignore_errors=True)
