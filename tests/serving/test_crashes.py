"""The server is killed outright. Whatever it had acknowledged must be there after a restart."""

import threading
from contextlib import suppress

import psutil
import pytest
import requests

from benchmarks.driver import Server
from core.project.files import ProjectFiles
from tests.support import Visitor, blobs_bytes, eventually


@pytest.fixture
def crash(tmp_path):
    servers = [Server(tmp_path)]
    visitor = Visitor(requests.Session(), servers[0].url)
    visitor.upload(blobs_bytes(400, 100))

    def kill_and_restart():
        children = psutil.Process(servers[-1].process.pid).children(recursive=True)
        servers[-1].kill()
        eventually(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
        servers.append(Server(tmp_path))
        visitor.url = servers[-1].url

    yield visitor, kill_and_restart
    servers[-1].kill()


def stored(tmp_path, visitor):
    return ProjectFiles(next(tmp_path.glob(f"browsers/*/projects/{visitor.project}"))).read()


def test_killed_during_an_upload(crash):
    visitor, restart = crash
    before = visitor.picture(values={"alpha": 6})
    job = visitor.post("/api/upload", data=blobs_bytes(150_000, 20)).json()["job"]
    restart()
    assert "restarted" in visitor.wait_for(job)["message"]
    assert visitor.current_project() == visitor.project and visitor.picture(values={"alpha": 6}) == before
    assert visitor.upload(blobs_bytes())["state"] == "done"


def test_killed_during_training(crash, tmp_path):
    visitor, restart = crash
    heavy = {"rows": 50, "columns": 50, "n_steps": 10**6, "n_members": 20}
    job = visitor.live("map", "wevos_som", heavy).json()["jobs"][0]
    eventually(lambda: visitor.get(f"/api/jobs/{job}").json()["share"])
    restart()
    assert visitor.wait_for(job)["state"] == "failed"
    assert stored(tmp_path, visitor).map.setting.values.items() >= heavy.items()
    assert len(visitor.picture("map")) == 400


def test_killed_during_autosave(crash, tmp_path):
    visitor, restart = crash
    acknowledged = []

    def keep_changing():
        with suppress(requests.RequestException):
            for seed in range(5000):
                acknowledged.append((seed, visitor.picture(values={"random_state": seed, "n_steps": 1000})))

    changing = threading.Thread(target=keep_changing)
    changing.start()
    eventually(lambda: len(acknowledged) > 20)
    restart()
    changing.join()
    seed, picture = acknowledged[-1]
    assert stored(tmp_path, visitor).projection.setting.values["random_state"] in (seed, seed + 1)
    assert visitor.picture(values={"random_state": seed, "n_steps": 1000}) == picture
