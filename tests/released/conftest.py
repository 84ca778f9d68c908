import zipfile
from contextlib import contextmanager

import pytest
import requests

from benchmarks.driver import Server
from tests.support import Visitor


@pytest.fixture
def served(tmp_path):
    """Serves a release's data folder, and gives the server and the visitor who holds its cookie."""

    @contextmanager
    def serve(release, cookie):
        with zipfile.ZipFile(release / "data-folder.zip") as folder:
            folder.extractall(tmp_path)
        with Server(tmp_path) as server, requests.Session() as session:
            session.cookies.set("betascope_browser", cookie, domain="127.0.0.1", path="/")
            yield server, Visitor(session, server.url)

    return serve
