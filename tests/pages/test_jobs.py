import os
import time

import psutil
import pytest

from core.errors import InputError
from pages.services.jobs import Job, Order
from tests.support import blobs_bytes, eventually


def ended(job):
    return eventually(lambda: (status := job.status())["state"] != "running" and status)


def wait_forever(marker, progress):
    marker.write_text(str(os.getpid()))
    progress(0.25)
    time.sleep(120)


def fail(error, progress):
    raise error


def die(progress):
    os._exit(3)


def process_id(progress):
    return os.getpid()


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path / "job")


def test_a_job_runs_elsewhere_and_only_once_for_a_key(job):
    job.start(Order(key="a", label="Work"), process_id)
    assert ended(job)["state"] == "done"
    first = job.result("a")
    job.start(Order(key="a", label="Work"), process_id, quick=True)
    assert os.getpid() != first == job.result("a")


def test_another_worker_sees_progress_and_cancelling_ends_the_process(job, tmp_path):
    job.start(Order(key="a", label="Work"), wait_forever, tmp_path / "pid")
    seen_elsewhere = Job(job.folder)
    eventually(lambda: seen_elsewhere.status().get("share") == 0.25)
    seen_elsewhere.cancel()
    eventually(lambda: not psutil.pid_exists(int((tmp_path / "pid").read_text())))
    assert job.status() == {"state": "cancelled"}


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (InputError("Choose less."), "Choose less."),
        (KeyError("secret"), "Something went wrong"),
        (OSError(28, "x"), "disk is full"),
    ],
)
def test_a_failure_becomes_a_plain_message(job, error, message):
    job.start(Order(key="a", label="Work"), fail, error, quick=True)
    assert message in job.status()["message"] and "secret" not in job.status()["message"]


def test_a_process_that_dies_is_reported(job):
    job.start(Order(key="a", label="Work"), die)
    assert "stopped before it was done" in ended(job)["message"]


def test_sliders_answer_while_a_long_job_runs(visitor):
    visitor.upload(blobs_bytes(400, 200))
    job = visitor.live("map", "wevos_som", {"rows": 50, "columns": 50, "n_steps": 10**6, "n_members": 20}).json()[
        "jobs"
    ][0]
    assert all(len(visitor.picture(values={"alpha": alpha}, moving=True)) == 400 for alpha in range(2, 8))
    assert visitor.get(f"/api/jobs/{job}").json()["state"] == "running"
    assert visitor.post(f"/api/jobs/{job}/cancel").json()["state"] == "cancelled"
