"""Runs the real app on loopback and works it in Chromium as a user would. The browser tests use it too."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

if TYPE_CHECKING:
    from core.project.files import ProjectFiles

APP = Path(__file__).parents[1] / "app.py"
CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
ROW_PLACES = """(element) => {
    const { targets, visible } = pictureIn(element);
    return pointsAmong(targets).flatMap(({ layer, spots: { x, y } }) =>
        Array.from(layer.ids, (id, i) => [id + 1, along(visible.x, x[i]), along(visible.y, y[i])]));
}"""
WITHOUT_WEBGL = ["--disable-gpu", "--disable-3d-apis"]
MAIN = '[data-figure="main"]'
MAIN_PLOT = f"{MAIN} .js-plotly-plot"
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


class Server:
    """One app process. Its log goes to a file beside the data."""

    def __init__(
        self, data_dir: Path, *flags: str, command: Sequence[str] = (sys.executable, str(APP)), **environment: str
    ) -> None:
        data_dir.mkdir(parents=True, exist_ok=True)
        self.data_dir, self.log = data_dir, data_dir / "server.log"
        arguments = [*command, "--port", "0", "--data-dir", str(data_dir), *flags]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("BETASCOPE_", "CACHE_"))}
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                arguments, stdout=subprocess.PIPE, stderr=log, text=True, env=inherited | environment, cwd=data_dir
            )
        for line in self.process.stdout or ():
            if found := re.search(r"(http://\S+:(\d+))/\S*", line):
                self.address, self.url, self.port = found[0], found[1], found[2]
                return
        raise RuntimeError(f"The app did not start:\n{self.log.read_text()}")

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def files_of(self, project_id: str) -> "ProjectFiles":
        from core.project.files import ProjectFiles  # which compiles the kernels

        return ProjectFiles(next(self.data_dir.glob(f"browsers/*/projects/{project_id}")))

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        if self.process.stdout:
            self.process.stdout.close()


def find_chromium() -> str | None:
    """The one that CHROMIUM names, or one on PATH. With None, Playwright uses its own."""
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)


@contextmanager
def chromium(webgl: bool = False) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=QUIET + ([] if webgl else WITHOUT_WEBGL)
        )
        yield browser
        browser.close()


class User:
    """A person with a browser of their own. `complaints` gathers console errors and requests to other hosts."""

    def __init__(self, browser: Browser, url: str, width: int = 1366, height: int = 768, glide: bool = False) -> None:
        self.url = url
        self.complaints: list[str] = []
        self.context = browser.new_context(
            viewport={"width": width, "height": height}, reduced_motion="no-preference" if glide else "reduce"
        )
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.on("console", lambda note: self._complain(note.text, note.type in ("error", "warning")))
        self.context.on("weberror", lambda error: self._complain(str(error.error), True))
        self.context.on(
            "request",
            lambda sent: self._complain(sent.url, not sent.url.startswith((self.url, "data:", "blob:", "file:"))),
        )
        self.page: Page = self.context.new_page()

    def _complain(self, text: str, worth_it: bool) -> None:
        if worth_it:
            self.complaints.append(text)

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)

    def text(self, name: str) -> Locator:
        return self.page.locator(f'[data-text="{name}"]')

    def wait_for(self, selector: str) -> None:
        """Looks in every frame, whereas Playwright's own wait backs off to half a second."""
        self.page.wait_for_function("(selector) => document.querySelector(selector)", arg=selector)

    @contextmanager
    def new_page_shown(self) -> Iterator[None]:
        """Wait until what is done inside has led to a newly built page, and that has settled."""
        self.page.wait_for_selector(".page")
        self.page.evaluate("document.querySelector('.page').dataset.old = ''")
        yield
        self.wait_for(".page:not([data-old])")
        self.settle()

    def open(self, path: str = "/") -> None:
        self.page.goto(self.url + path)
        self.page.wait_for_selector(".page")
        self.settle()

    def go(self, name: str) -> None:
        with self.new_page_shown():
            self.page.locator("header").get_by_role("link", name=name, exact=True).click()

    def upload(self, path: Path) -> None:
        with self.new_page_shown():
            self.page.locator("input[type=file]").set_input_files(path)

    def example(self, title: str) -> None:
        self.open()
        with self.new_page_shown():
            self.page.locator("button.tile:not(.recent *)", has_text=title).first.click()

    def settle(self) -> None:
        """Wait until a live page's picture is that of its controls."""
        self.page.evaluate("new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve), 30))")
        self.page.wait_for_function("!document.querySelector('[data-live]:is([data-busy=true], [data-stale=true])')")

    @contextmanager
    def redrawn(self) -> Iterator[None]:
        with self.page.expect_response("**/api/live"):
            yield
        self.settle()

    def type_value(self, name: str, value: float) -> None:
        with self.redrawn():
            self.page.locator(f'[data-param="{name}"] input[type=number]').fill(str(value))

    def choose(self, label: str, option: str) -> None:
        control = self.page.locator(f'[data-label="{label}"] :is(select, .dash-dropdown)')
        if control.evaluate("(control) => control.matches('select')"):
            control.select_option(label=option)
            return
        control.click()
        search = self.page.locator(".dash-dropdown-search")
        self.page.wait_for_selector(".dash-dropdown-content")
        if search.count():
            search.fill(option)
        self.page.locator(".dash-dropdown-content").get_by_text(option, exact=True).click()

    def box(self, selector: str) -> Any:
        return self.page.locator(selector).bounding_box()

    def drag(self, name: str, to: float, steps: int = 20, pause_ms: int = 25, release: bool = True) -> None:
        """Drag a slider to the share `to` of its length."""
        thumb, track = (
            self.box(f'[data-param="{name}"] [role=slider]'),
            self.box(f'[data-param="{name}"] .track'),
        )
        x, y = thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        for step in range(1, steps + 1):
            self.page.mouse.move(x + (track["x"] + to * track["width"] - x) * step / steps, y)
            self.page.wait_for_timeout(pause_ms)
        if release:
            self.page.mouse.up()
            self.settle()

    def fill_pad(self) -> None:
        """Wait for the α × β pad, and ask for it where it is too slow to fill unasked."""
        self.wait_for(".pad.filled, .pad button")
        if (offer := self.button("Fill it in")).count():
            offer.click()
        self.wait_for(".pad.filled")

    def lasso(self, corners: Sequence[tuple[float, float]], figure: str = MAIN) -> None:
        """Draw around `corners`, given as shares of the plot from its bottom left."""
        area = self.box(f"{figure} .nsewdrag")
        places = [(area["x"] + x * area["width"], area["y"] + (1 - y) * area["height"]) for x, y in corners]
        self.page.mouse.move(*places[0])
        self.page.mouse.down()
        for place in places[1:]:
            self.page.mouse.move(*place, steps=2)
        with self.redrawn():
            self.page.mouse.up()

    def points(self, figure: str = MAIN) -> dict[int, tuple[float, float]]:
        """Where a figure has each row that it draws, by row number."""
        return {row: (round(x, 9), round(y, 9)) for row, x, y in self.page.locator(figure).evaluate(ROW_PLACES)}

    def download(self, control: Locator) -> Path:
        with self.page.expect_download() as started:
            control.click()
        path = started.value.path()
        return path.rename(path.with_name(f"{path.name}-{started.value.suggested_filename}"))

    def export(self, label: str) -> Path:
        """Download something from the Export menu."""
        self.page.get_by_text("Export", exact=True).click()
        path = self.download(self.button(label))
        self.page.keyboard.press("Escape")
        return path
