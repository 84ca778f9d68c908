import pytest

from core.project.importing import import_file
from core.project.shelf import Shelf


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "shelf", quota=10**9)


@pytest.fixture
def project(shelf, blobs_csv):
    return import_file(shelf, blobs_csv, "blobs.csv")
