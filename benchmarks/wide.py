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

    user.open()
    with timed("Upload to first picture"):
        user.upload(table)
        user.go("Projection")

    sent: list[float] = []
    page.on("requestfinished", lambda request: sent.append(request.timing["responseEnd"]))
    user.drag("alpha", 0.6, steps=30, pause_ms=60, release=False)
    print(f"A slider's request, median of {len(sent)}: {statistics.median(sent):.0f} ms", flush=True)
    with timed("Letting go of the slider"):
        page.mouse.up()
        user.settle()
    with timed("Find views"):
        user.button("Find views").click()
        user.wait_for(".thumbnail")
    user.lasso([(0.01, 0.01), (0.5, 0.01), (0.5, 0.99), (0.01, 0.99)])
    for name in ("Groups", "Map", "Compare", "Monitor", "Data"):
        with timed("Explaining the selection" if name == "Groups" else f"The {name} page"):
            user.go(name)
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
