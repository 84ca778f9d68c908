"""Workers, turns and waiting."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

from core.project.user_folder import UserFolder
from pages.services import jobs
from pages.services.jobs import Order, job_named
from pages.services.pace import Pace
from pages.services.slots import Slots
from tests.support import eventually


def work_on(marker, progress):
    marker.write_text(str(os.getpid()))
    for _ in range(6000):
        progress(0.5)
        time.sleep(0.01)


def process_id(progress):
    return os.getpid()


def ended(job):
    return eventually(lambda: (status := job.status())["state"] != "running" and status)


@pytest.fixture
def job_of(tmp_path):
    made = []

    def make(user, name="job"):
        made.append(job_named(UserFolder(tmp_path / user, 10**9), name))
        return made[-1]

    yield make
    for job in made:
        job.cancel()


def test_one_users_long_jobs_wait_and_anothers_goes_ahead(job_of, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "_slots", Slots(shared=1, most=2))
    first, second, other = job_of("busy", "first"), job_of("busy", "second"), job_of("other")
    first.start(Order(key="a", label="Work"), work_on, tmp_path / "pid")
    eventually(lambda: first.status()["share"])
    second.start(Order(key="a", label="Work"), process_id)
    eventually(lambda: second.status()["waiting"])
    other.start(Order(key="a", label="Work"), process_id)
    assert ended(other)["state"] == "done" and second.status()["waiting"] and not first.status()["waiting"]
    first.cancel()
    assert ended(second)["state"] == "done"


def test_a_free_slot_goes_to_the_user_with_the_fewest():
    slots, asked, served = Slots(shared=2, most=2), set(), []

    def ask(user):
        with slots.turn(user, lambda: asked.add(user) or True):
            served.append(user)

    with ThreadPoolExecutor() as pool, slots.turn("busy", bool), ExitStack() as second:
        second.enter_context(slots.turn("busy", bool))
        for user in ("busy", "other"):
            pool.submit(ask, user)
            eventually(lambda user=user: user in asked)
        with slots.turn("impatient", lambda: False) as admitted:
            assert not admitted
        second.close()
        eventually(lambda: len(served) == 2)
    assert served == ["other", "busy"]


def test_a_worker_outlives_a_cancelled_job(job_of, tmp_path, monkeypatch):
    monkeypatch.setattr("pages.services.workers.STOPPING_SECONDS", 30)
    monkeypatch.setattr("pages.services.workers.MOST_IDLE", 10)
    job = job_of("user")
    job.start(Order(key="a", label="Work"), work_on, tmp_path / "pid")
    eventually(lambda: job.status()["share"])
    job.cancel()
    eventually(lambda: not jobs.is_held(job.file("a", "lock")))
    assert psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_a_job_that_is_wanted_again_at_once_goes_on(job_of, tmp_path):
    job = job_of("user")
    for pause in (0, 0.06, 0.12):
        job.start(Order(key="a", label="Work"), work_on, tmp_path / "pid")
        time.sleep(0.7)
        assert job.status()["state"] == "running"
        job.cancel()
        time.sleep(pause)


def test_work_stops_once_nobody_asks_about_it(job_of, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "UNAWAITED_SECONDS", 1)
    job = job_of("user")
    job.start(Order(key="a", label="Work"), work_on, tmp_path / "pid")
    for _ in range(30):
        job.note_interest()
        time.sleep(0.05)
    assert job.status()["state"] == "running"
    assert "no page was waiting" in ended(job)["message"]


def test_the_estimate_follows_the_rate_so_far():
    now = time.time()
    assert Pace(share=0.25, began=now - 12, reported=now - 2).seconds_left() == pytest.approx(28, abs=1)
    assert Pace(share=0.25, began=now - 1, reported=now).seconds_left() is None
    assert Pace(share=0.9, began=now - 20, reported=now - 10).seconds_left() is None
