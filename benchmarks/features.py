"""Every feature, timed through the browser on tables of four shapes: python -m benchmarks.features [ROWSxCOLUMNS …]

A star marks a step that showed a progress bar with a Cancel button. The steps for spectra use a second table of
the same shape, where that has enough columns.
"""

import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.driver import MAIN, Server, User, chromium
from benchmarks.generated import blobs, spectra
from core.families import METHODS
from core.tables import write_csv

SHAPES = ("150x4", "10000x20", "1000000x30", "3000x2000")
FEWEST_CHANNELS = 100
PATIENCE_MS = 120_000
EPISODE = '[data-control="episode"] label'
WATCH_FOR_BARS = """() => {
    if (window.sawBar === undefined) betascope.onAppear('.activity', () => (window.sawBar = true));
    window.sawBar = false;
}"""

Step = tuple[str, Callable[[], object]]


class Visit:
    """The steps of one visit, each of which leaves the page ready for the next."""

    def __init__(self, user: User, folder: Path) -> None:
        self.user, self.page = user, user.page
        self.table, self.new_rows, self.spectra = (folder / f"{name}.csv" for name in ("table", "new", "spectra"))

    def choose(self, label: str, option: str) -> None:
        with self.user.redrawn():
            self.user.choose(label, option)

    def press(self, button: str, until: str) -> None:
        self.user.button(button).click()
        self.user.wait_for(until)

    def until(self, selector: str, act: Callable[..., object], argument: object) -> None:
        act(argument)
        self.user.wait_for(selector)

    def click(self, text: str) -> None:
        self.page.get_by_text(text, exact=True).click()

    def leads_on(self, button: str) -> None:
        with self.user.new_page_shown():
            self.user.button(button).click()

    def redraws(self, act: Callable[[], object]) -> None:
        with self.user.redrawn():
            act()

    def change_a_role(self) -> None:
        # A wide table lists its label first.
        self.page.locator('#columns [row-index="1"] input[type=checkbox]').click()
        before = self.page.locator("#advice").inner_text()
        self.user.button("Ignored").click()
        self.page.wait_for_function("(text) => document.querySelector('#advice').innerText !== text", arg=before)

    def methods(self, family: str) -> Iterator[Step]:
        first, *others = next(methods for name, methods in METHODS.items() if name == family).values()
        singles = [each for each in others if not each.key.startswith("wevos") or each.key.endswith(first.key)]
        for method in (*singles, first):
            yield method.label, partial(self.choose, "Method", method.label)

    def find_groups(self) -> None:
        self.press("Find groups", "#finding p")
        self.user.settle()

    def start_the_tour(self) -> None:
        self.page.locator("[data-tour]:visible").click()
        self.user.wait_for(".thumbnail.ahead")
        self.page.evaluate("new Promise(requestAnimationFrame)")  # stopped before its first frame, it changes nothing

    def drag_an_arrow(self) -> None:
        self.page.locator(".handle").first.hover()
        area = self.user.box(f"{MAIN} .nsewdrag")
        self.page.mouse.down()
        self.page.mouse.move(area["x"] + 0.7 * area["width"], area["y"] + 0.3 * area["height"], steps=5)
        self.redraws(self.page.mouse.up)

    def label(self) -> None:
        self.click("Labels")
        for choice in ("Outlying rows", "Ellipses"):
            self.redraws(partial(self.click, choice))
        self.page.keyboard.press("Escape")

    def preview(self) -> None:
        self.page.locator(".stage").get_by_text("Preview").click()
        self.page.locator("dialog").get_by_text("One column").click()
        self.page.wait_for_function("document.querySelector('dialog .hint').innerText.includes('7 pt')")

    def open_and_wait(self, page: str, until: str) -> None:
        self.user.go(page)
        self.user.wait_for(until)
        self.user.settle()

    def explain_a_group(self) -> None:
        self.redraws(self.page.locator(".tree strong", has_text=re.compile("Group|Slice")).first.click)

    def preprocess(self, step: str, choice: str, axis_title: str) -> None:
        self.page.locator(f'[data-label="{step}"]').get_by_text(choice, exact=True).click()
        self.page.locator('[data-figure="spectra-after"] .ytitle', has_text=axis_title).wait_for()

    def projection_steps(self) -> Iterator[Step]:
        user, page = self.user, self.page
        yield "Open Projection", partial(user.go, "Projection")
        yield "Fill its α × β pad", user.fill_pad
        yield from self.methods("projection")
        yield "Colour by a number", partial(self.choose, "Colour by", "measure 2")
        yield "Colour by error", partial(self.choose, "Colour by", "Each row's error")
        self.choose("Colour by", "kind")
        yield "Scatter matrix", partial(self.redraws, partial(self.click, "Matrix"))
        self.redraws(partial(self.click, "Pair"))
        self.click("Classes")
        yield "Six classifiers", partial(self.press, "Test this view", "#separability table")
        yield "Decision regions", partial(self.choose, "Draw the decision regions of", "Support vector machine")
        self.choose("Draw the decision regions of", "None")
        yield "Drag an arrow", self.drag_an_arrow
        yield "Find views", partial(self.press, "Find views", ".thumbnail canvas")
        yield "Start the tour", self.start_the_tour
        yield "Stop the tour", partial(self.redraws, partial(page.keyboard.press, "Escape"))
        for kind in ("png", "svg", "pdf", "csv"):
            yield kind.upper(), partial(user.download, page.locator(f'[data-export="{kind}"]'))
        yield "Names and ellipses", self.label
        yield "Preview at one column", self.preview
        yield "Labelled PDF", partial(user.download, user.button("Save PDF"))
        page.keyboard.press("Escape")

    def group_steps(self) -> Iterator[Step]:
        user = self.user
        yield "Find groups", self.find_groups
        yield "Lasso", partial(user.lasso, [(0.01, 0.01), (0.6, 0.01), (0.6, 0.99), (0.01, 0.99)])
        yield "Save a group", partial(self.redraws, user.button("Save group").click)
        self.click("New rows")
        yield "Place new rows", partial(self.until, "#new-rows table", user.upload, self.new_rows)
        self.leads_on("Remove")
        yield "Groups overview", partial(self.open_and_wait, "Groups", ".tree strong")
        yield "Explain a group", self.explain_a_group
        yield "Drill down", partial(self.leads_on, "Drill down")
        with user.new_page_shown():
            self.click("All rows")

    def monitor_steps(self) -> Iterator[Step]:
        yield "Monitor without a reference", partial(self.open_and_wait, "Monitor", EPISODE)
        yield "Monitor against a class", partial(self.monitor_against, "kind 1")
        yield "Explain an unusual row", partial(self.redraws, self.page.locator(EPISODE).last.click)
        self.redraws(self.user.button("Clear").click)

    def monitor_against(self, kind: str) -> None:
        self.user.choose("What is normal", f"kind: {kind}")
        self.user.text("rows_used").filter(has_text=kind).wait_for()
        self.user.settle()

    def map_steps(self) -> Iterator[Step]:
        yield "Open Map", partial(self.user.go, "Map")
        yield "Fill the map's α × β pad", self.user.fill_pad
        yield from self.methods("map")
        for view in ("U-matrix (distance to neighbours)", "Class pies"):
            yield view.split(" (")[0], partial(self.choose, "Units show", view)
        yield "Component planes", partial(self.redraws, partial(self.click, "Columns"))
        yield "Tune", partial(self.press, "Tune", "#trials .tile")

    def spectra_steps(self) -> Iterator[Step]:
        yield (
            "Upload spectra",
            partial(self.until, '[data-figure="spectra-after"] .ytitle', self.user.upload, self.spectra),
        )
        yield "SNV", partial(self.preprocess, "Scatter correction", "SNV", "SNV")
        yield "Second derivative", partial(self.preprocess, "Derivative", "2nd", "2nd derivative")
        yield "Project the spectra", partial(self.user.go, "Projection")

    def steps(self) -> Iterator[Step]:
        user = self.user
        yield "Upload", partial(user.upload, self.table)
        yield "Change a role", self.change_a_role
        yield from self.projection_steps()
        yield from self.group_steps()
        yield from self.monitor_steps()
        yield from self.map_steps()
        yield "Side by side", partial(self.open_and_wait, "Compare", ".page canvas")
        self.click("Cross-validation")
        yield "Cross-validate four maps", partial(self.press, "Cross-validate", "#validation table")
        yield "Excel workbook", partial(user.export, "All as Excel")
        yield "Report", partial(user.export, "Report (HTML)")
        saved: list[Path] = []
        yield "Save the project", lambda: saved.append(user.export("Save project file"))
        user.go("Data")
        yield "Open the project", partial(user.upload, saved[0])
        if self.spectra.exists():
            user.open()
            yield from self.spectra_steps()


def time_visit(user: User, shape: str, folder: Path) -> dict[str, str]:
    n_rows, n_columns = map(int, shape.split("x"))
    folder.mkdir()
    visit, frame = Visit(user, folder), blobs(n_rows, n_columns, seed=7)
    write_csv(frame, visit.table)
    write_csv(frame.iloc[:100], visit.new_rows)
    if n_columns >= FEWEST_CHANNELS:
        write_csv(spectra(n_rows, n_columns), visit.spectra)
    user.context.set_default_timeout(PATIENCE_MS)
    user.open()
    times = {}
    for name, step in visit.steps():
        user.page.evaluate(WATCH_FOR_BARS)
        started = time.perf_counter()
        step()
        times[name] = f"{time.perf_counter() - started:.1f}" + "*" * user.page.evaluate("window.sawBar")
        print(shape, name, times[name], file=sys.stderr)
    user.context.close()
    return times


def main() -> None:
    shapes = sys.argv[1:] or SHAPES
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), "--no-browser") as server, chromium() as browser:
        time.sleep(6)  # lets the server finish warming up
        times = {shape: time_visit(User(browser, server.url), shape, Path(folder, shape)) for shape in shapes}
    heads = [" × ".join(f"{int(side):,}" for side in shape.split("x")) for shape in shapes]
    print("| Seconds |", " | ".join(heads), "|\n|---|" + "--:|" * len(heads))
    for name in max(times.values(), key=len):
        print(f"| {name} |", " | ".join(each.get(name, "") for each in times.values()), "|")


if __name__ == "__main__":
    main()
