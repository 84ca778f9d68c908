import pandas as pd
from playwright.sync_api import expect

from benchmarks.driver import MAIN


def test_the_plant_is_brushed_zoomed_clicked_and_saved(user):
    page = user.page
    user.example("A plant with two faults")
    expect(user.text("rows_used")).to_contain_text("1,440 rows from 2025-03-03 00:00")
    expect(user.text("detail")).to_contain_text("2025-03-04")

    user.lasso([(0.003, 0.5), (0.1, 0.5), (0.4, 0.5)])
    with user.redrawn():
        user.button("Use as normal").click()
    assert abs(int(page.locator('[data-control="last"] input').input_value()) - 1145) < 10

    points, area = user.points(), user.box(f"{MAIN} .nsewdrag")
    peak = max(points, key=lambda row: points[row][1])
    view = page.locator(MAIN).evaluate("(element) => pictureIn(element).visible")
    x, y = (
        (value - low) / (high - low) for value, (low, high) in zip(points[peak], (view["x"], view["y"]), strict=True)
    )
    with user.redrawn():
        page.mouse.click(area["x"] + x * area["width"], area["y"] + (1 - y) * area["height"])
    expect(user.text("selection")).to_have_text("1 row selected")
    expect(page.locator('[data-figure="tracks"]')).to_contain_text("Vibration (mm/s)")

    with user.redrawn():
        page.mouse.wheel(0, -200)
    expect(page.locator(f"{MAIN} .frame-note")).to_have_text("Reset the zoom")
    assert "limit" in user.download(page.locator('[data-export="svg"]')).read_text("utf-8")
    table = pd.read_csv(user.download(page.locator('[data-export="csv"]')))
    assert table["Unusualness"].idxmax() + 1 == peak and table["Unusual"][peak - 1] == "yes"
