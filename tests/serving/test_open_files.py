"""Windows' rule that an open file is neither replaced nor deleted, imposed on this process."""

import os
import threading
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest

from core.project.atomic import read_bytes
from core.project.importing import import_file
from core.project.user_folder import UserFolder
from pages.services.jobs import Job, Order
from tests.support import eventually


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    def refusing(action):
        def act(*paths, **options):
            with suppress(psutil.Error):
                if os.fspath(paths[-1]) in {file.path for file in psutil.Process().open_files()}:
                    raise PermissionError(13, "The file is being used by another process")
            return action(*paths, **options)

        return act

    for name in ("replace", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))


@pytest.fixture
def user_folder(tmp_path):
    return UserFolder(tmp_path / "user", 10**9)


@pytest.fixture
def files(user_folder, blobs_csv):
    return import_file(user_folder, blobs_csv, "blobs.csv")


def read_for_a_moment(path):
    threading.Timer(0.2, path.open("rb").close).start()


def wait_until_unwanted(progress):
    for _ in range(5000):
        progress(0.5)
        time.sleep(0.01)


def answer(progress):
    return 42


def test_the_rule_is_in_force(files):
    with files.state_path.open("rb"), pytest.raises(PermissionError):
        files.state_path.unlink()


def test_a_project_is_saved_beside_a_reader(files):
    read_for_a_moment(files.state_path)
    with files.editing() as state:
        state.name = "renamed"
    assert files.read().name == "renamed"


def test_a_blob_that_is_open_is_stored_again_and_outlives_tidying(files):
    blob = files.put_rows(np.arange(3))
    with files.path(blob).open("rb"):
        assert files.put_rows(np.arange(3)) == blob
        os.utime(files.path(blob), (0, 0))
        files.remove_unused()
        assert files.path(blob).exists()
    files.remove_unused()
    assert not files.path(blob).exists()


def test_a_project_is_deleted_beside_a_reader(user_folder, files):
    read_for_a_moment(files.state_path)
    with files.path(files.read().table).open("rb"):
        user_folder.delete(files)
    assert user_folder.recent() == []


def test_polling_does_not_break_a_job(tmp_path):
    def work(progress):
        progress(0.1)
        read_for_a_moment(job.file("a", "progress"))
        time.sleep(0.11)
        progress(0.2)
        return read_bytes(job.file("a", "progress"))

    job = Job(tmp_path / "job")
    job.start(Order(key="a", label="Work"), work, quick=True)
    assert b"0.2" in job.result("a")


def test_a_running_job_is_replaced_and_cancelled_beside_a_poll(tmp_path):
    job = Job(tmp_path / "job")
    job.start(Order(key="a", label="Work"), wait_until_unwanted)
    eventually(lambda: job.status()["share"])
    read_for_a_moment(job.folder / "wanted")
    job.start(Order(key="b", label="Work"), answer, quick=True)
    assert job.result("b") == 42
    read_for_a_moment(job.folder / "wanted")
    job.cancel()
    assert job.status() == {"state": "cancelled"}
