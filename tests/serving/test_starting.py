import os
import socket
import subprocess
import sys

import pytest
import requests

from benchmarks.driver import APP, Server
from pages.services import launching
from tests.support import Visitor, blobs_bytes

WRONG_REGISTRY = (
    "import mimetypes, runpy, sys; [mimetypes.add_type('text/plain', ending) for ending in ('.js', '.css')];"
    f"sys.path.insert(0, {str(APP.parent)!r}); runpy.run_path({str(APP)!r}, run_name='__main__')"
)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Started with a file, at a low priority, where scripts are typed as text, and on IPv6 if the machine has it."""
    folder = tmp_path_factory.mktemp("awkward")
    (folder / "my table.csv").write_bytes(blobs_bytes())
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        host = "::1"
    except OSError:
        host = "LocalHost"
    nice = ["nice", "-n", "15"] if os.name == "posix" else []
    with Server(
        folder, "my table.csv", "--host", host, command=[*nice, sys.executable, "-c", WRONG_REGISTRY]
    ) as server:
        visitor = Visitor(requests.Session(), server.url)
        assert visitor.session.get(server.address).status_code == 200
        yield server, visitor


def test_the_printed_address_opens_the_file(awkward):
    server, visitor = awkward
    page = visitor.wait_for(server.address.partition("#job=")[2])["page"]
    assert page == f"/?project={visitor.current_project()}" and "my table.csv" in str(visitor.page())


def test_scripts_and_styles_keep_their_types(awkward):
    _, visitor = awkward
    types = [visitor.get(path).headers["Content-Type"] for path in ("/assets/work.js", "/assets/base.css")]
    assert [each.split(";")[0] for each in types] == ["text/javascript", "text/css"]


def test_jobs_run_under_a_low_priority(awkward):
    _, visitor = awkward
    assert visitor.upload(blobs_bytes(30_000))["state"] == "done"


@pytest.mark.parametrize(
    "flags", [["--port", "99999"], ["--port", "-1"], ["--quota-gb", "nan"], ["--quota-gb", "0"], ["nowhere.csv"]]
)
def test_a_bad_flag_gets_a_sentence(flags):
    ended = subprocess.run([sys.executable, APP, *flags], capture_output=True, text=True, timeout=30)
    assert ended.returncode == 2 and flags[-1] in ended.stderr and "Traceback" not in ended.stderr


@pytest.mark.parametrize(
    ("platform", "terminal", "variables", "expected"),
    [
        ("win32", True, [], True),
        ("darwin", True, ["SSH_CONNECTION"], False),
        ("linux", True, [], False),
        ("linux", True, ["WAYLAND_DISPLAY"], True),
        ("linux", False, ["DISPLAY"], False),
    ],
)
def test_the_browser_opens_only_for_a_person_at_a_desktop(monkeypatch, platform, terminal, variables, expected):
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", dict.fromkeys(variables, "set"))
        patch.setattr(sys, "platform", platform)
        patch.setattr(sys.stdout, "isatty", lambda: terminal)
        found = launching.has_a_desktop()
    assert found == expected
