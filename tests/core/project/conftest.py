import pytest

from core.project.importing import import_file
from core.project.user_folder import UserFolder


@pytest.fixture
def user_folder(tmp_path):
    return UserFolder(tmp_path / "user", quota=10**9)


@pytest.fixture
def files(user_folder, blobs_csv):
    return import_file(user_folder, blobs_csv, "blobs.csv")
