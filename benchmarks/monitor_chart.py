"""The monitor's chart on a long series, in Chromium: frames a second while zooming, and whether any spike is hidden.

python -m benchmarks.monitor_chart [ROWS [COLUMNS]]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.driver import MAIN, Server, User, chromium

N_SPIKES = 40
NOTCHES = 80
WATCH_PAINTING = """(element) => {
    window.paintings = [];
    element.addEventListener("betascope:painted", () => paintings.push(performance.now()));
}"""
TURN_WHEEL = """async (element, [notches, deltaY, share]) => {
    for (let notch = 0; notch < notches; notch++) {
        const area = element.querySelector(".nsewdrag");
        const { left, top, width, height } = area.getBoundingClientRect();
        const at = { clientX: left + share * width, clientY: top + height / 2 };
        area.dispatchEvent(new WheelEvent("wheel", { ...at, deltaY, bubbles: true, cancelable: true }));
        await new Promise(requestAnimationFrame);
    }
}"""


def spiky_series(n_rows: int, n_columns: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Readings a second apart, and the rows at which one sensor jumps for a single reading."""
    rng = np.random.default_rng(0)
    readings = rng.standard_normal((n_rows, n_columns), np.float32)
    spikes = np.sort(rng.choice(n_rows, N_SPIKES, replace=False))
    readings[spikes, rng.integers(n_columns, size=N_SPIKES)] += rng.uniform(12, 60, N_SPIKES)
    frame = pd.DataFrame(readings, columns=[f"sensor {chr(65 + j % 26) * (1 + j // 26)}" for j in range(n_columns)])
    frame.insert(0, "time", pd.date_range("2025-01-01", periods=n_rows, freq="s"))
    return frame, spikes


def report_paintings(user: User, what: str) -> None:
    gaps = np.diff(user.page.evaluate("paintings.splice(0)"))
    print(f"{what}: {1000 / gaps.mean():.0f} pictures a second, longest wait {gaps.max():.0f} ms", flush=True)


def zoom(user: User, what: str, notch: int) -> None:
    user.page.evaluate("paintings.length = 0")
    user.page.locator(MAIN).evaluate(TURN_WHEEL, [NOTCHES, notch, 0.4])
    report_paintings(user, what)
    began = time.perf_counter()
    user.page.wait_for_timeout(100)
    user.settle()
    print(f"  at rest after {time.perf_counter() - began:.2f} s, with {len(user.points()):,} rows painted")


def measure(user: User, path: Path, spikes: np.ndarray) -> None:
    user.open()
    user.upload(path)
    began = time.perf_counter()
    user.go("Monitor")
    print(f"First chart: {time.perf_counter() - began:.1f} s. {user.text('verdict').inner_text()}")
    drawn = user.points()
    print(f"Spikes painted: {sum(row + 1 in drawn for row in spikes)} of {len(spikes)}, among {len(drawn):,} rows")
    user.page.locator(MAIN).evaluate(WATCH_PAINTING)
    zoom(user, "Zooming in", -20)
    zoom(user, "Zooming out", 20)
    user.page.evaluate("paintings.length = 0")
    user.drag("false_alarms", 0.1, steps=60, pause_ms=16, release=False)
    report_paintings(user, "Dragging the false alarms")
    user.page.mouse.up()


def main(n_rows: int = 1_000_000, n_columns: int = 30) -> None:
    frame, spikes = spiky_series(n_rows, n_columns)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "data") as server, chromium() as browser:
        frame.to_parquet(path := Path(folder) / "series.parquet")
        measure(User(browser, server.url, glide=True), path, spikes)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
