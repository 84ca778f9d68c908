import subprocess
import sys

import pytest
import requests

from benchmarks.driver import APP, Server
from tests.support import Visitor, blobs_bytes


@pytest.mark.parametrize("path", ["/", "/api/jobs", "/_dash-layout", "/assets/base.css"])
def test_a_foreign_host_header_gets_400(visitor, path):
    assert visitor.get(path, headers={"Host": "elsewhere.example"}).status_code == 400


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://elsewhere.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]
)
def test_a_post_from_another_site_is_refused(visitor, headers):
    assert visitor.post("/api/upload", data=blobs_bytes(), headers=headers).status_code == 403
    assert visitor.current_project() == visitor.project


def test_one_browser_cannot_reach_anothers_project_or_jobs(server, visitor):
    job = visitor.live(method="tsne").json()["jobs"][0]
    other = Visitor(requests.Session(), server.url)
    assert other.current_project() == ""
    other.project = visitor.project
    assert other.live().status_code == other.get(f"/api/row/{visitor.project}/1").status_code == 400
    assert other.get("/api/jobs").json() == [] and other.get(f"/api/jobs/{job}/file").status_code == 400
    other.post(f"/api/jobs/{job}/cancel")
    assert visitor.wait_for(job)["state"] == "done"


def test_a_files_name_is_never_a_path(server, visitor):
    assert visitor.upload(blobs_bytes(), name="../../escaped.csv")["state"] == "done"
    assert not list(server.data_dir.parent.rglob("escaped*"))


def test_an_oversized_file_is_refused_before_it_is_sent(visitor):
    reply = visitor.post("/api/upload/room", params={"name": "big.csv", "size": 10**10})
    assert reply.status_code == 400 and "at most" in reply.json()["error"]


def test_a_shared_server_wants_its_token_and_keeps_its_quota(tmp_path):
    with Server(tmp_path, "--allow-host", "lab.example", "--quota-gb", "0.0002") as server:
        session = requests.Session()
        visitor = Visitor(session, server.url)
        assert visitor.get("/").status_code == visitor.get("/?token=guess").status_code == 401
        assert visitor.post("/api/upload", data=b"x").status_code == 401
        assert session.get(server.address).status_code == 200
        assert visitor.upload(blobs_bytes())["state"] == "done"
        refusal = visitor.post("/api/upload", data=blobs_bytes(3000))
        assert "storage" in refusal.json()["error"] and len(visitor.picture()) == 300


def test_help_lists_the_flags():
    text = subprocess.run([sys.executable, APP, "--help"], capture_output=True, text=True, check=True).stdout
    assert all(flag in text for flag in ("--host", "--port", "--data-dir"))
