import pytest
import requests

from benchmarks.driver import Server
from tests.support import Visitor, blobs_bytes


@pytest.fixture
def blobs_csv(tmp_path):
    path = tmp_path / "blobs.csv"
    path.write_bytes(blobs_bytes())
    return path


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The real app. Tests share it, each as a browser of its own."""
    with Server(tmp_path_factory.mktemp("data")) as running:
        yield running


@pytest.fixture
def visitor(server):
    with requests.Session() as session:
        visiting = Visitor(session, server.url)
        visiting.upload(blobs_bytes())
        yield visiting
