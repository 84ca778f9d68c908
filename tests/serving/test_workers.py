import os
import shutil
import socket
import subprocess

import pytest
import redis
import requests

from benchmarks.driver import Server
from tests.support import Visitor, blobs_bytes


@pytest.fixture
def redis_server(tmp_path):
    if not shutil.which("redis-server") and not os.environ.get("CI"):
        pytest.skip("redis-server is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert any("Ready to accept" in line for line in process.stdout)
        yield process, f"redis://127.0.0.1:{port}/0"
        process.kill()


def test_two_processes_share_redis_and_outlive_it(tmp_path, redis_server):
    process, url = redis_server
    store = redis.from_url(url)
    with Server(tmp_path, CACHE_REDIS_URL=url) as first, Server(tmp_path, CACHE_REDIS_URL=url) as second:
        visitor = Visitor(requests.Session(), first.url)
        visitor.upload(blobs_bytes())

        def pictures():
            return [visitor.picture(values={"alpha": alpha}, moving=True) for alpha in (2, 6)]

        expected = pictures()
        assert store.keys("betascope:*") and not (tmp_path / "cache").exists()
        visitor.url, hits = second.url, store.info()["keyspace_hits"]
        assert pictures() == expected and store.info()["keyspace_hits"] > hits
        store.flushall()
        assert pictures() == expected
        process.kill()
        process.wait()
        assert pictures() == expected

        job = visitor.live(method="isomap").json()["jobs"][0]
        visitor.url = first.url
        assert visitor.wait_for(job)["state"] == "done" and len(visitor.picture(method="isomap")) == 300


def test_the_disk_cache_is_used_and_may_be_removed(tmp_path):
    with Server(tmp_path) as server:
        visitor = Visitor(requests.Session(), server.url)
        visitor.upload(blobs_bytes())
        expected = visitor.picture("map", moving=True)
        assert list((tmp_path / "cache").iterdir())
        shutil.rmtree(tmp_path / "cache")
        assert visitor.picture("map", moving=True) == expected
