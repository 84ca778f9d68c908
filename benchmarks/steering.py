"""Steering in Chromium: how soon the α × β pad fills, and how smoothly an arrow drags and a tour glides.

python -m benchmarks.steering FOLDER [TABLE ...]

The tables are named without .csv, and are landsat unless others are given.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.driver import MAIN, Server, User, chromium
from benchmarks.labelled import print_table

LEARNING_RATES = (0.02, 0.021, 0.022)
SECONDS = 4

# The clock starts when the learning rate is typed, so it includes the live picture, which goes first.
TIME_THE_PAD = """async (rate) => {
    const [box, before] = ['[data-param="learning_rate"] input', ".pad"].map((each) => document.querySelector(each));
    const start = performance.now();
    box.value = rate;
    box.dispatchEvent(new Event("input"));
    while (before.isConnected || !document.querySelector(".pad.filled")) {
        document.querySelector(".pad:not(.filled) button")?.click();
        await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / 1000;
}"""
NOTE_FRAMES = """(main) => {
    let last;
    window.steeredAt = [];
    main.addEventListener("betascope:painted", () => {
        const { figure } = pictureIn(main);
        if (figure !== last && figure.picture === "steered") steeredAt.push(performance.now());
        last = figure;
    });
}"""
# A script's own mouse cannot move once in every frame, as a hand does.
CIRCLE = """async ([x, y, seconds]) => {
    const name = "onpointerrawupdate" in window ? "pointerrawupdate" : "pointermove";
    for (const start = performance.now(); performance.now() - start < 1000 * seconds; ) {
        const angle = (await new Promise(requestAnimationFrame)) / 300;
        const place = { clientX: x + 60 * Math.cos(angle), clientY: y + 60 * Math.sin(angle) };
        document.dispatchEvent(new PointerEvent(name, place));
    }
}"""


def pad_seconds(user: User) -> float:
    return statistics.median(user.page.evaluate(TIME_THE_PAD, rate) for rate in LEARNING_RATES)


def frames_a_second(user: User) -> float:
    """Frames that show a new view. The tour's stays of over a second are left out."""
    gaps = np.diff(user.page.evaluate("steeredAt.splice(0)"))
    return float(1000 / gaps[gaps < 1000].mean())


def drag_rate(user: User) -> float:
    handle = user.page.locator(".handle").first
    handle.hover(force=True)
    box = handle.bounding_box() or {"x": 0, "y": 0}
    user.page.mouse.down()
    user.page.evaluate(CIRCLE, [box["x"], box["y"], SECONDS])
    with user.redrawn():
        user.page.mouse.up()
    return frames_a_second(user)


def tour_rate(user: User) -> float:
    user.button("Find views").click()
    user.page.locator("[data-tour]").click()
    user.page.wait_for_timeout(3000 * SECONDS)
    with user.redrawn():
        user.page.keyboard.press("Escape")
    return frames_a_second(user)


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server, chromium() as browser:
        for name in sys.argv[2:] or ["landsat"]:
            user = User(browser, server.url, glide=True)
            user.open()
            user.upload(Path(sys.argv[1]) / f"{name}.csv")
            user.go("Map")
            of_map = pad_seconds(user)
            user.go("Projection")
            user.page.locator(MAIN).evaluate(NOTE_FRAMES)
            timings = [f"{pad_seconds(user):.2f}", f"{of_map:.2f}", f"{drag_rate(user):.0f}", f"{tour_rate(user):.0f}"]
            rows.append([name, *timings])
            user.context.close()
    header = ["Table", "Pad, projection (s)", "Pad, map (s)", "Arrow drag (frames/s)", "Tour (frames/s)"]
    print_table("Steering", header, rows)


if __name__ == "__main__":
    main()
