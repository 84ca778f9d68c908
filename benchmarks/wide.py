"""Times a wide table from its upload to an explained group, in Chromium.

python -m benchmarks.wide [--rows 200] [--columns 60000] [--screenshots FOLDER]
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.driver import Server, User, chromium

PICKING_MS = 5000  # the time to pick a file, in which the server starts its first worker


def write_expression_table(path: Path, n_rows: int, n_columns: int) -> None:
    """Four tissues that differ in a twentieth of the genes."""
    rng = np.random.default_rng(0)
    tissues = np.arange(n_rows) % 4
    shifts = rng.normal(0, 2, (4, n_columns)) * (rng.random(n_columns) < 0.05)
    values = rng.normal(8, 1, (n_rows, n_columns)) + shifts[tissues]
    with path.open("w") as file:
        print("sample", "tissue", *(f"ENSG{gene:011d}" for gene in rng.permutation(n_columns)), sep=",", file=file)
        for number, row in enumerate(values.round(3).tolist()):
            print(f"S{number}", f"tissue {tissues[number]}", ",".join(map(str, row)), sep=",", file=file)


def work_through(user: User, table: Path, screenshots: Path | None) -> None:
    page = user.page

    @contextmanager
    def timed(what: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        print(f"{what}: {time.perf_counter() - start:.2f} s", flush=True)
        if screenshots:
            page.screenshot(path=screenshots / f"{what}.png")

    def drag(name: str) -> None:
        sent: list[float] = []
        page.on(
            "requestfinished", note := lambda done: sent.extend([done.timing["responseEnd"]] * ("live" in done.url))
        )
        user.drag("alpha", 0.6, steps=30, pause_ms=60, release=False)
        page.remove_listener("requestfinished", note)
        print(f"A slider's request on {name}, median of {len(sent)}: {statistics.median(sent):.0f} ms", flush=True)
        with timed(f"Letting go of the slider on {name}"):
            page.mouse.up()
            user.settle()

    user.open()
    page.wait_for_timeout(PICKING_MS)
    with timed("Upload to first picture"):
        user.upload(table)
        user.go("Projection")
    drag("Projection")
    with timed("Find views"):
        user.button("Find views").click()
        user.wait_for(".thumbnail")
    user.lasso([(0.01, 0.01), (0.5, 0.01), (0.5, 0.99), (0.01, 0.99)])
    with timed("Saving a group"), user.redrawn():
        user.button("Save group").click()
    with timed("Explaining the group"):
        user.go("Groups")
    with timed("The overview of groups"), user.redrawn():
        page.get_by_text("Overview", exact=True).click()
    for name in ("Compare", "Monitor", "Data", "Map"):
        with timed(f"The {name} page"):
            user.go(name)
    with timed("The map's pad"):
        user.fill_pad()
    drag("Map")
    with timed("Find groups"):
        user.button("Find groups").click()
        user.wait_for("#finding p")
        user.settle()
    for download in ("Table (CSV)", "Codebook", "Report (HTML)", "Save project file"):
        with timed(download):
            user.export(download)
    if user.complaints:
        print(*user.complaints, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--columns", type=int, default=60_000)
    parser.add_argument("--screenshots", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_expression_table(table := Path(folder) / "wide.csv", arguments.rows, arguments.columns)
        with Server(Path(folder) / "data", "--no-browser") as server, chromium() as browser:
            work_through(User(browser, server.url), table, arguments.screenshots)


if __name__ == "__main__":
    main()
