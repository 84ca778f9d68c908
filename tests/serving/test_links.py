"""The printed address and personal links lead to one's own projects, and to nobody else's."""

import hashlib
import re

import pytest
import requests

from benchmarks.driver import Server
from core.project.importing import import_file
from core.project.user_folder import UserFolder
from pages.services import addresses
from pages.services.config import Config
from tests.support import Visitor, blobs_bytes


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Server(
        tmp_path_factory.mktemp("shared"), "--allow-host", "Lab-PC.example", "--allow-host", "My_Mac"
    ) as server:
        yield server


def browser(server, address=None, key=None):
    visitor = Visitor(requests.Session(), server.url)
    if key:
        visitor.session.cookies.clear()
        visitor.session.cookies.set("betascope_browser", key, domain="127.0.0.1")
    assert visitor.session.get(address or server.url).url == server.url + "/"
    return visitor


def with_a_project(visitor):
    visitor.upload(blobs_bytes())
    return visitor


def opens(visitor, project):
    return visitor.get(f"/api/row/{project}/1").status_code == 200


def link_of(server, visitor):
    return f"{server.address}&key={visitor.session.cookies['betascope_browser']}"


def test_the_printed_address_leads_the_owner_to_every_project_and_old_cookies_keep_theirs(tmp_path, blobs_csv):
    def released(key):
        folder = tmp_path / "data/browsers" / hashlib.sha256(key.encode()).hexdigest()[:32]
        return import_file(UserFolder(folder, 10**9), blobs_csv, "old.csv").id

    kept, cleared = released("a" * 32), released("b" * 32)
    with Server(tmp_path / "data") as server:
        owner = browser(server, server.address)
        assert owner.current_project() == cleared
        typed = with_a_project(browser(server))
        assert all(opens(owner, project) for project in (kept, cleared, typed.project))

        own, old = with_a_project(owner).project, browser(server, key="a" * 32)
        assert old.current_project() == kept and not opens(old, cleared) and not opens(typed, own)
        assert browser(server).current_project() == ""
        typed.session.get(server.address)
        assert opens(typed, own) and opens(typed, typed.project)

    with Server(tmp_path / "data", "--allow-host", "lab.example") as server:
        assert not opens(browser(server, server.address), own)
        owner = browser(server, re.search(r"http\S+", server.process.stdout.readline())[0])
        assert opens(owner, own) and opens(owner, typed.project)
        assert not opens(owner, with_a_project(browser(server, server.address)).project)


def test_a_personal_link_opens_ones_projects_in_a_new_browser(shared):
    first, other = (with_a_project(browser(shared, shared.address)) for _ in range(2))
    second = browser(shared, link_of(shared, first))
    assert second.current_project() == first.project and not opens(second, other.project)
    assert browser(shared, shared.address).current_project() == ""
    first.session.get(shared.address)
    assert opens(first, first.project)
    assert first.session.get(link_of(shared, other)[:-1]).status_code == 400


def test_a_browser_with_projects_is_asked_before_a_link_gains_them(shared):
    desk, laptop = (with_a_project(browser(shared, shared.address)) for _ in range(2))
    link, earlier_link = link_of(shared, desk), link_of(shared, laptop)
    assert "1 project that the link" in laptop.session.get(link).text
    assert laptop.session.post(link, headers={"Origin": "http://elsewhere.example"}).status_code == 403
    assert opens(laptop, laptop.project) and not opens(desk, laptop.project)

    laptop.session.post(link)
    assert all(opens(each, project) for each in (desk, laptop) for project in (desk.project, laptop.project))
    earlier = browser(shared, earlier_link)
    assert opens(earlier, laptop.project) and not opens(earlier, desk.project)


@pytest.mark.parametrize("host", ["lab-pc.example", "LAB-PC.example:8050", "my_mac:8050", "[::1]:8050"])
def test_a_name_is_known_however_it_is_spelt(shared, host):
    assert (
        browser(shared, shared.address)
        .session.get(shared.address, headers={"Host": host}, allow_redirects=False)
        .is_redirect
    )


def test_the_printed_name_is_one_of_the_servers_own(monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "DESKTOP-Büro")
    for host in ("0.0.0.0", "::", "::1", "LocalHost"):
        printed = addresses.origin_of(Config(host), 8050).removeprefix("http://")
        assert addresses.host_name(printed) in addresses.own_names(Config(host))


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_cookies_are_secure_behind_a_tls_proxy(shared, scheme):
    session = browser(shared, shared.address).session
    reply = session.get(shared.address, headers={"X-Forwarded-Proto": scheme}, allow_redirects=False)
    assert [cookie.secure for cookie in reply.cookies] == [scheme == "https"] * 2
