"""Memory, the quota and the disk."""

import errno
import os
import pickle
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError
from core.project import footprint
from core.project.importing import import_file
from core.project.leftovers import clear_leftovers
from core.project.project import Project
from core.project.state import Setting
from core.project.user_folder import UserFolder
from pages.services.failures import plain_message
from pages.services.jobs import Order, job_named
from tests.support import blobs_bytes, eventually

MB = 10**6


@pytest.fixture
def user(tmp_path):
    return UserFolder(tmp_path / "user", 10 * MB)


@pytest.fixture
def files(user, tmp_path):
    (tmp_path / "wide.csv").write_bytes(blobs_bytes(60, 300))
    return user.open(import_file(user, tmp_path / "wide.csv", "wide.csv").id)


def put(files, size):
    return files.put(lambda draft: draft.write_bytes(os.urandom(size)))


def age(folder, seconds):
    for path in folder.rglob("*"):
        os.utime(path, (path.stat().st_mtime - seconds,) * 2)


def export(path, megabytes, then, progress):
    with path.open("wb") as file:
        for done in range(megabytes):
            file.write(bytes(MB))
            progress(done / megabytes)
    return then()


def start_export(user, megabytes, then=lambda: "table.csv", name="download", **options):
    job = job_named(user, name)
    order = Order(key="a", label="Export", then="download")
    job.start(order, export, job.file("a", "file"), megabytes, then, **{"quick": True} | options)
    return job


def hang():
    time.sleep(60)


@pytest.mark.parametrize("watch", [False, True])
@pytest.mark.parametrize(("method", "more"), [("beta_sim", {}), ("batch_som", {}), ("wevos_som", {"n_members": 4})])
def test_the_footprint_is_that_of_a_real_training(files, method, more, watch):
    project, setting = (
        Project(files),
        Setting.checked("map", method, {"rows": 20, "columns": 20, "n_steps": 100} | more),
    )
    weights = footprint.kept_weights(setting, project.dataset.matrix.shape[1], watch)
    tracemalloc.start()
    run = project.dataset.train(setting, watch=watch)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.4 < peak / (footprint.PEAK_BYTES * weights) < 1.3
    assert 0.7 < len(pickle.dumps(run)) / (footprint.STORED_BYTES * weights) < 1.1


def test_a_map_too_large_for_memory_or_the_quota_is_refused_untrained(files, monkeypatch):
    monkeypatch.setattr(footprint, "MOST_BYTES", 200 * MB)
    project, large = Project(files), {"rows": 50, "columns": 50}
    footprint.require_affordable(project, Setting.checked("map", "som", large))
    with pytest.raises(InputError, match=r"36 MB.*10 MB of storage"):
        footprint.require_affordable(project, Setting.checked("map", "wevos_som", large))
    with pytest.raises(InputError, match=r"0\.5 GB of memory"):
        footprint.require_affordable(project, Setting.checked("map", "wevos_som", large | {"n_members": 20}))


def test_a_run_respects_the_quota_and_replaced_runs_give_way(user, files):
    for _ in range(5):
        blob = put(files, 4 * MB)
        with files.editing() as state:
            state.selection = blob
        assert user.used() < user.quota
    with pytest.raises(InputError, match="storage"):
        put(files, 7 * MB)
    assert all(files.path(each).exists() for each in files.read().blobs())
    assert put(replace(user, quota=1).open(files.id), 1000)


def test_a_file_that_awaits_its_edit_is_not_cleared(user, files):
    age(files.folder, 1)
    blob = put(files, 1000)
    clear_leftovers(user.folder, urgently=True)
    assert files.path(blob).exists()


def test_an_edit_may_drop_a_missing_file_and_storing_mends_a_damaged_one(files):
    blob = files.put_rows(np.arange(3))
    files.path(blob).write_text("damaged")
    assert files.rows(files.put_rows(np.arange(3))).tolist() == [0, 1, 2]
    with files.editing() as state:
        state.selection = blob
    files.path(blob).unlink()
    with files.editing() as state:
        state.selection = None
    assert not files.path(blob).exists()


def test_an_export_respects_the_quota_and_old_ones_give_way(user):
    job = start_export(user, 12)
    assert "10 MB of storage" in job.status()["message"] and user.used() < MB
    assert start_export(user, 6).status()["state"] == "done"
    age(user.folder, 5)
    assert start_export(user, 6, name="other").status()["state"] == "done" and user.used() < 7 * MB
    age(user.folder, 3600)
    clear_leftovers(user.folder)
    assert user.used() < MB


def test_an_export_that_fills_the_disk_is_removed_and_says_so(user):
    def fail():
        try:
            raise OSError(errno.ENOSPC, "No space left on device")
        except OSError as error:
            raise RuntimeError("the library's own error") from error

    assert "disk is full" in start_export(user, 3, fail).status()["message"] and user.used() < MB


def test_an_export_that_a_crash_cut_short_goes_at_the_next_tidying(user):
    (user.subfolder("jobs/download") / "a.file").write_bytes(bytes(MB))
    whole = start_export(user, 1, name="other")
    clear_leftovers(user.folder)
    assert list(user.folder.rglob("*.file")) == [whole.file("a", "file")]


def test_a_cancelled_job_leaves_neither_its_download_nor_its_upload(user):
    upload = user.subfolder("uploads") / "table"
    upload.write_bytes(bytes(MB))
    job = start_export(user, 3, hang, quick=False, leftovers=[upload])
    eventually(lambda: user.used() > 4 * MB)
    age(user.folder, 3600)
    clear_leftovers(user.folder, urgently=True)
    assert user.used() > 4 * MB
    job.cancel()
    eventually(lambda: user.used() < MB)


def test_a_half_made_project_goes_unless_it_is_being_made_and_a_damaged_one_stays(user, files):
    files.state_path.write_text("{")
    killed = user.subfolder("projects/" + "0" * 32)
    with user.creating() as growing:
        age(user.folder, 3600)
        clear_leftovers(user.folder, urgently=True)
        assert growing.folder.exists() and not killed.exists() and any(files.folder.glob("blobs/*"))


def test_an_unexpected_error_promises_nothing():
    assert "safe" not in plain_message(KeyError())
