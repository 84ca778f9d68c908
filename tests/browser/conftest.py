import pytest

from benchmarks.driver import User, chromium


@pytest.fixture(scope="session")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def new_user(browser, server):
    """Opens browsers without WebGL. Their consoles must stay clean, and no request may leave the server."""
    users = []

    def open_one(**size):
        users.append(User(browser, server.url, **size))
        users[-1].open()
        return users[-1]

    yield open_one
    for user in users:
        user.context.close()
    assert [complaint for user in users for complaint in user.complaints] == []


@pytest.fixture
def user(new_user, blobs_csv):
    """A user who has uploaded a table."""
    opened = new_user()
    opened.upload(blobs_csv)
    return opened
