"""Every feature, timed through the browser on tables of four shapes: python -m benchmarks.features [ROWSxCOLUMNS …]

A star marks a step that showed a progress bar with a Cancel button.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.driver import MAIN_PLOT, Server, User, chromium
from benchmarks.generated import blobs
from core.families import METHODS
from core.tables import write_csv

SHAPES = ("150x4", "10000x20", "1000000x30", "3000x2000")
WATCH_FOR_BARS = "betascope.onAppear('.activity', () => (window.sawBar = true))"

Step = tuple[str, Callable[[], object]]


class Tour:
    """The steps of one visit, each of which leaves the page ready for the next."""

    def __init__(self, user: User, table: Path, new_rows: Path) -> None:
        self.user, self.page, self.table, self.new_rows = user, user.page, table, new_rows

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
        self.page.locator('#columns [row-index="0"] input[type=checkbox]').click()
        before = self.page.locator("#advice").inner_text()
        self.user.button("Ignored").click()
        self.page.wait_for_function("(text) => document.querySelector('#advice').innerText !== text", arg=before)

    def methods(self, family: str) -> Iterator[Step]:
        first, *others = next(methods for name, methods in METHODS.items() if name == family).values()
        singles = [each for each in others if not each.key.startswith("wevos") or each.key.endswith(first.key)]
        for method in (*singles, first):
            yield method.label, partial(self.choose, "Method", method.label)

    def steps(self) -> Iterator[Step]:
        user, page = self.user, self.page
        yield "Upload", partial(user.upload, self.table)
        yield "Change a role", self.change_a_role
        yield "Open Projection", partial(user.go, "Projection")
        yield from self.methods("projection")
        yield "Colour by a number", partial(self.choose, "Colour by", "measure 2")
        yield "Colour by error", partial(self.choose, "Colour by", "Each row's error")
        self.choose("Colour by", "kind")
        yield "Find views", partial(self.press, "Find views", ".thumbnail canvas")
        self.click("Classes")
        yield "Six classifiers", partial(self.press, "Test this view", "#separability table")
        yield "Decision regions", partial(self.choose, "Draw the decision regions of", "Support vector machine")
        self.choose("Draw the decision regions of", "None")
        for kind in ("png", "svg", "pdf", "csv"):
            yield kind.upper(), partial(user.download, page.locator(f'[data-export="{kind}"]'))
        self.click("Suggest groups")
        yield "Suggest groups", partial(self.leads_on, "Suggest")
        yield "Lasso", partial(user.lasso, [(0.01, 0.01), (0.6, 0.01), (0.6, 0.99), (0.01, 0.99)])
        yield "Save a group", partial(self.redraws, user.button("Save group").click)
        self.click("New rows")
        yield "Place new rows", partial(self.until, "#new-rows table", user.upload, self.new_rows)
        self.leads_on("Remove")
        yield (
            "Scatter matrix",
            partial(self.until, f"{MAIN_PLOT} .shapelayer path", self.click, "Matrix"),
        )
        self.redraws(partial(self.click, "Pair"))
        yield "Explain a group", partial(self.until, MAIN_PLOT, user.go, "Groups")
        yield "Drill down", partial(self.leads_on, "Drill down")
        self.leads_on("All rows")
        yield "Open Map", partial(user.go, "Map")
        yield from self.methods("map")
        for view in ("U-matrix (distance to neighbours)", "Class pies"):
            yield view.split(" (")[0], partial(self.choose, "Units show", view)
        yield "Component planes", partial(self.redraws, partial(self.click, "Columns"))
        yield "Tune", partial(self.press, "Tune", "#trials .tile")
        yield "Side by side", partial(self.until, "#side-by-side canvas", user.go, "Compare")
        self.click("Cross-validation")
        yield "Cross-validate four maps", partial(self.press, "Cross-validate", "#validation table")
        yield "Excel workbook", partial(user.export, "All as Excel")
        yield "Report", partial(user.export, "Report (HTML)")
        saved: list[Path] = []
        yield "Save the project", lambda: saved.append(user.export("Save project file"))
        user.go("Data")
        yield "Open the project", partial(user.upload, saved[0])


def time_tour(user: User, shape: str, scratch: Path) -> dict[str, str]:
    n_rows, n_columns = map(int, shape.split("x"))
    frame = blobs(n_rows, n_columns, seed=7)
    write_csv(frame, scratch / "table.csv")
    write_csv(frame.iloc[:100], scratch / "new.csv")
    user.context.set_default_timeout(300_000)
    user.open()
    user.page.evaluate(WATCH_FOR_BARS)
    times = {}
    for name, step in Tour(user, scratch / "table.csv", scratch / "new.csv").steps():
        user.page.evaluate("window.sawBar = false")
        started = time.perf_counter()
        step()
        times[name] = f"{time.perf_counter() - started:.1f}" + "*" * user.page.evaluate("window.sawBar")
        print(shape, name, times[name], file=sys.stderr)
    return times


def main() -> None:
    shapes = sys.argv[1:] or SHAPES
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server, chromium() as browser:
        time.sleep(6)  # lets the server finish warming up
        table = pd.DataFrame({shape: time_tour(User(browser, server.url), shape, Path(folder)) for shape in shapes})
    heads = [" × ".join(f"{int(side):,}" for side in shape.split("x")) for shape in shapes]
    print("| Seconds |", " | ".join(heads), "|\n|---|" + "--:|" * len(heads))
    for name, row in table.iterrows():
        print(f"| {name} |", " | ".join(row), "|")


if __name__ == "__main__":
    main()
