"""From an input event to the drawn picture, in Chromium: python -m benchmarks.browser TABLE [--million] [--stock]

TABLE is a labelled CSV. With --million, a generated table of 1,000,000 × 30 is timed too, and with --stock, a
plain Dash app on the same kernels.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import Browser

from benchmarks.driver import APP, MAIN, Server, User, chromium
from benchmarks.generated import blobs
from core.tables import write_csv

THUMB = '[data-param="alpha"] [role=slider]'
DRAG_SECONDS, MOVES_PER_SECOND = 2, 60

# `drawn` are the frames that first show a newly trained picture, and `frames` all in which the page could paint.
RECORDER = """() => {
    window.times = { input: 0, drawn: [], frames: [], painted: [] };
    for (const name of ["pointermove", "pointerup"]) addEventListener(name, (e) => (times.input = e.timeStamp), true);
    if (!window.counting) requestAnimationFrame(window.counting = (now) => {
        times.frames.push(now);
        requestAnimationFrame(counting);
    });
    const stock = document.querySelector("#graph .js-plotly-plot");
    const note = () => times.drawn.push(performance.now());
    if (stock) return stock.on("plotly_afterplot", () => requestAnimationFrame(note));
    const main = document.querySelector('[data-figure="main"]');
    let last = pictureIn(main).figure;
    main.addEventListener("betascope:painted", () => {
        const { figure } = pictureIn(main);
        const rowsOf = ({ layers }) => layers.find((layer) => layer.looks).looks;
        if (figure.picture !== last.picture || rowsOf(figure) !== rowsOf(last)) note();
        times.painted.push(performance.now());
        last = figure;
    });
}"""
COUNT_PAINTS = """async () => {
    times.painted = [];
    await new Promise((resolve) => setTimeout(resolve, 3000));
    return times.painted.length / 3;
}"""


def grab(user: User) -> tuple[float, float]:
    thumb = user.box(THUMB)
    place = thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2
    user.page.mouse.move(*place)
    user.page.mouse.down()
    user.page.evaluate("times.drawn = []; times.frames = []")
    return place


def next_picture_ms(user: User) -> float:
    user.page.wait_for_function("times.drawn.length", polling=20)
    return float(user.page.evaluate("times.drawn[0] - times.input"))


def step_ms(user: User) -> float:
    """The median wait after one small move to a value that has not been shown."""
    x, y = grab(user)
    waits = []
    for step in range(1, 21):
        user.page.evaluate("times.drawn = []")
        user.page.mouse.move(x + 2.3 * step, y)
        waits.append(next_picture_ms(user))
        time.sleep(0.15 + step / 20 / MOVES_PER_SECOND)  # so that the moves fall on every part of a frame
    user.page.mouse.up()
    return statistics.median(waits)


def drag(user: User, is_final: str) -> tuple[float, float, float]:
    """Frames and newly trained pictures a second during a steady drag, and the wait for the last after letting go."""
    x, y = grab(user)
    session, started = user.context.new_cdp_session(user.page), time.perf_counter()
    while (elapsed := time.perf_counter() - started) < DRAG_SECONDS:
        move = {"type": "mouseMoved", "button": "left", "buttons": 1, "x": x - 90 * elapsed / DRAG_SECONDS, "y": y}
        session.send("Input.dispatchMouseEvent", move)
        time.sleep(max(0.0, elapsed + 1 / MOVES_PER_SECOND - (time.perf_counter() - started)))
    user.page.mouse.up()
    user.page.wait_for_timeout(50)
    user.page.wait_for_function(is_final, polling=50)
    user.page.wait_for_timeout(500)
    times = user.page.evaluate("times")
    frames, pictures = (sum(moment < times["input"] for moment in times[name]) for name in ("frames", "drawn"))
    seconds = (times["input"] - times["frames"][0]) / 1000
    return frames / seconds, pictures / seconds, max(0, times["drawn"][-1] - times["input"])


def slider_row(user: User, name: str, is_final: str) -> None:
    user.page.wait_for_timeout(1500)
    user.page.evaluate(RECORDER)
    step = step_ms(user)
    user.page.wait_for_function(is_final)
    user.page.wait_for_timeout(1000)
    frames, rate, final = drag(user, is_final)
    print(f"| {name} | {step:.0f} | {frames:.0f} | {rate:.1f} | {final:,.0f} |", flush=True)


def time_ours(browser: Browser, table: Path, scratch: Path) -> list[str]:
    with Server(scratch / table.stem) as server:
        user, process = User(browser, server.url, glide=True), psutil.Process(server.process.pid)
        user.example("Iris flowers")
        user.go("Data")
        idle = process.memory_info().rss
        user.upload(table)
        facts = []
        for page in ("Projection", "Map"):
            user.go(page)
            slider_row(user, f"{table.stem}, {page}", "document.querySelector('[data-busy=false]')")
            user.page.evaluate("times.drawn = []")
            user.lasso([(0.1, 0.1), (0.7, 0.1), (0.7, 0.8), (0.1, 0.9)])
            facts.append(f"{page}: a lasso answers in {next_picture_ms(user):.0f} ms")
            with user.redrawn():
                user.button("Clear").click()
            user.button("Play training").click()
            user.page.locator(".caption", has_text="Step").wait_for()
            facts.append(f"{page}: playback at {user.page.evaluate(COUNT_PAINTS):.0f} frames a second")
        facts.append(f"the server grew by {(process.memory_info().rss - idle) / 1e6:,.0f} MB")
        user.page.goto("about:blank")

    started = time.perf_counter()
    with Server(scratch / table.stem) as server:
        user.page.goto(f"{server.url}/projection")
        user.wait_for(f"{MAIN} canvas[style]")
        facts.append(f"warm start to first picture in {time.perf_counter() - started:.1f} s")
    user.context.close()
    return [f"- {table.stem}: {fact}" for fact in facts]


def time_baseline(browser: Browser, table: Path, scratch: Path) -> None:
    command = (sys.executable, "-m", "benchmarks.baseline")
    for page in ("Projection", "Map"):
        flags = ("--table", str(table), "--page", page.lower())
        with Server(scratch, *flags, command=command, PYTHONPATH=str(APP.parent)) as server:
            user = User(browser, server.url)
            user.page.goto(server.url)
            user.page.wait_for_selector(".gtitle")
            is_final = (
                f"document.querySelector('.gtitle').textContent === document.querySelector('{THUMB}').ariaValueNow"
            )
            slider_row(user, f"{table.stem}, {page}, stock Dash", is_final)
            user.context.close()


def main() -> None:
    table = Path(sys.argv[1]).resolve()
    print("| Table and page | Slider to picture (ms) | Frames a second | Pictures a second | Final picture (ms) |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if "--stock" in sys.argv:
            with chromium(webgl=True) as browser:
                time_baseline(browser, table, scratch)
        with chromium() as browser:
            facts = time_ours(browser, table, scratch)
            if "--million" in sys.argv:
                write_csv(blobs(1_000_000, 30), scratch / "million.csv")
                facts += time_ours(browser, scratch / "million.csv", scratch)
    print("", *facts, sep="\n")


if __name__ == "__main__":
    main()
