import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.driver import APP, Server, User

UNNAMED_CONTROLS = """() => [...document.querySelectorAll("button, input, a, summary, [role=slider]")]
    .filter((c) => c.checkVisibility() && !c.closest("[aria-hidden=true], .ag-root"))
    .filter((c) => !(c.ariaLabel || c.textContent.trim() || c.labels?.length || c.title))
    .map((c) => c.outerHTML)"""


@pytest.mark.parametrize("size", [{"width": 1366, "height": 768}, {"width": 2560, "height": 1300}])
def test_every_page_fits_and_every_control_has_a_name(new_user, size):
    user = new_user(**size)
    user.example("Wines")
    for page in ("Data", "Projection", "Map", "Groups", "Compare"):
        user.go(page)
        assert user.page.evaluate(UNNAMED_CONTROLS) == []
        assert user.page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == list(size.values())
        if page in ("Projection", "Map"):
            expect(user.page.locator('[data-figure="main"]')).to_be_in_viewport(ratio=1)
            expect(user.page.locator('[data-param="learning_rate"]')).to_be_in_viewport(ratio=1)


def test_a_slider_is_reached_and_moved_by_keyboard_with_visible_focus(user):
    user.open("/projection")
    before, focused = user.points(), user.page.locator(":focus")
    for _ in range(20):
        user.page.keyboard.press("Tab")
        if (focused.get_attribute("role"), focused.get_attribute("aria-label")) == ("slider", "α"):
            break
    expect(focused).to_have_css("outline-style", "solid")
    with user.redrawn():
        user.page.keyboard.press("PageUp")
    assert user.points() != before


def test_a_lost_connection_is_shown_and_the_page_recovers_after_a_restart(browser, tmp_path, blobs_csv):
    with Server(tmp_path / "data") as server:
        user = User(browser, server.url)
        user.open()
        user.upload(blobs_csv)
        user.go("Projection")
    before, lost = user.points(), user.page.get_by_text("The connection to Betascope is lost")
    user.page.locator('[data-param="alpha"] input').fill("7")
    expect(lost).to_be_visible()
    with Server(tmp_path / "data", "--port", server.port):
        expect(lost).to_have_count(0)
        user.settle()
        after = user.points()
        user.open("/projection")
        assert before != after == user.points()
    user.context.close()


def test_a_damaged_project_opens_with_what_is_left_and_names_what_is_gone(user, server):
    server.files_of(user.page.locator(".page").get_attribute("data-project")).state_path.write_text("{")
    user.go("Map")
    expect(user.page.locator(".page > .warning")).to_contain_text("Only its table could be recovered")
    assert len(user.points()) == 300
    with user.new_page_shown():
        user.button("Dismiss").click()
    expect(user.page.locator(".page > .warning")).to_have_count(0)


def test_the_wheel_runs_the_main_job_outside_the_checkout(browser, tmp_path, blobs_csv):
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(
        APP.parent, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "node_modules")
    )
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", target, source], check=True)
    shutil.rmtree(source)
    with Server(tmp_path / "data", command=[str(target / "bin" / "betascope")], PYTHONPATH=str(target)) as server:
        compiled = set(target.rglob("*.nbc"))
        user = User(browser, server.url)
        user.open()
        user.upload(blobs_csv)
        for page in ("Projection", "Map"):
            user.go(page)
            user.drag("alpha", 0.3, steps=4)
            assert len(user.points()) == 300
        assert user.export("Report (HTML)").stat().st_size > 10**6
        user.context.close()
    assert user.complaints == []
    assert compiled and compiled == set(target.rglob("*.nbc")), "every kernel compiles at start-up"


def test_two_tabs_keep_their_own_projects_and_an_idle_one_overwrites_nothing(user):
    user.go("Projection")
    first, second = user.page, user.context.new_page()
    user.page = second
    user.open("/projection")
    user.type_value("alpha", 9)
    expected = user.points()
    user.example("Iris flowers")

    user.page = first
    with user.redrawn():
        first.set_viewport_size({"width": 1500, "height": 900})
    with user.redrawn():
        first.evaluate("dispatchEvent(new Event('focus'))")
    expect(first.locator('[data-param="alpha"] input')).to_have_value("9")
    assert user.points() == expected
    first.reload()
    expect(first.locator(".current")).to_contain_text("blobs.csv")
