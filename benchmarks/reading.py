"""Time and memory of reading, preparing and writing tables: python -m benchmarks.reading [FOLDER]

With a folder, also says how each of its files is read.
"""

import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.synchronize import Event
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv

from core.errors import InputError
from core.tables import Preparation, Recipe, read_table, write_csv, write_xlsx

REPEATS = 5


def measurements(n_rows: int, n_columns: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n_rows, n_columns)).round(4)).add_prefix("x")
    return frame.assign(kind=rng.choice(["alpha", "beta", "gamma"], n_rows))


def seconds(work: Callable[[], object], repeats: int = REPEATS) -> np.ndarray:
    """The least elapsed time and the least CPU time."""
    times = []
    for _ in range(repeats):
        start = np.array([time.perf_counter(), time.process_time()])
        work()
        times.append([time.perf_counter(), time.process_time()] - start)
    return np.min(times, axis=0)


def _read_when_told(path: Path, ready: Event, go: Event) -> None:
    ready.set()
    go.wait()
    read_table(path)


def peak_bytes(path: Path) -> int:
    """How far the resident memory of a fresh process grows while it reads the file."""
    context = multiprocessing.get_context("spawn")
    ready, go = context.Event(), context.Event()
    reader = context.Process(target=_read_when_told, args=(path, ready, go))
    reader.start()
    ready.wait()
    watched = psutil.Process(reader.pid)
    before = peak = watched.memory_info().rss
    go.set()
    while reader.is_alive():
        peak = max(peak, watched.memory_info().rss)
        time.sleep(0.002)
    return peak - before


def report_reading(scratch: Path) -> None:
    print("| File | MB | read_table (s) | pandas (s) | Ratio | In CPU time | Peak memory ÷ file |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    path = scratch / "table.csv"
    for n_rows, n_columns, separator in (
        (150, 4, ","),
        (44_000, 30, ","),
        (440_000, 30, ","),
        (440_000, 30, ";"),
        (2_000, 2_000, ","),
    ):
        options = pyarrow.csv.WriteOptions(delimiter=separator, quoting_style="none")
        pyarrow.csv.write_csv(pa.Table.from_pandas(measurements(n_rows, n_columns)), path, options)
        decimal = "," if separator == ";" else "."
        path.write_bytes(path.read_bytes().replace(b".", decimal.encode()))
        size = path.stat().st_size
        ours = seconds(partial(read_table, path))
        theirs = seconds(partial(pd.read_csv, path, sep=separator, decimal=decimal, engine="c"))
        memory = f"{peak_bytes(path) / size:.1f}" if size > 5e7 else ""
        name = f"{n_rows:,} × {n_columns + 1:,}{', decimal commas' * (decimal == ',')}"
        times = " | ".join(f"{value:.3f}" for value in (ours[0], theirs[0], *(ours / theirs)))
        print(f"| {name} | {size / 1e6:.1f} | {times} | {memory} |")


def report_preparing_and_writing(scratch: Path) -> None:
    frame = measurements(1_000_000, 30)
    recipe = Recipe(tuple(frame.columns[:30]))
    steps: dict[str, Callable[[], object]] = {
        "Preparation.fit": partial(Preparation.fit, frame, recipe),
        "Preparation.transform": partial(Preparation.fit(frame, recipe).transform, frame),
        "write_csv": partial(write_csv, frame, scratch / "out.csv"),
        "write_xlsx": partial(write_xlsx, {"Data": frame}, scratch / "out.xlsx"),
    }
    print("\n| 1,000,000 × 31 | Time (s) |\n|---|--:|")
    for name, step in steps.items():
        print(f"| {name} | {seconds(step, repeats=1)[0]:.2f} |")


def report_folder(folder: Path) -> None:
    print("\n| File | Read as | Features | Label |\n|---|---|--:|---|")
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        try:
            table = read_table(path)
            print(f"| {path.name} | {table.reading.summary} | {len(table.features)} | {table.label or ''} |")
        except InputError as error:
            print(f"| {path.name} | {error} | | |")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        report_reading(Path(scratch))
        report_preparing_and_writing(Path(scratch))
    for folder in sys.argv[1:]:
        report_folder(Path(folder))


if __name__ == "__main__":
    main()
