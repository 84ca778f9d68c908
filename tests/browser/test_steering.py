import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.driver import MAIN

BACK = "↩ Back to the trained view"


def places(user):
    """The picture, whatever its frame."""
    rows = np.array([place for _, place in sorted(user.points().items())])
    return (rows - rows.mean(axis=0)) / rows.std(axis=0)


def middle(box):
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def value(user, name):
    return float(user.page.locator(f'[data-param="{name}"] input').input_value())


def test_the_pad_moves_both_sliders_by_hand_and_by_key(user):
    user.go("Projection")
    user.wait_for(".pad.filled")
    plane = user.box(".pad .plane")
    with user.redrawn():
        user.page.mouse.click(plane["x"] + plane["width"] / 2, plane["y"] + plane["height"] / 4)
    expected = 1.1 * (20 / 1.1) ** np.array([0.5, 0.75])
    np.testing.assert_allclose([value(user, "alpha"), value(user, "beta")], expected, rtol=0.03)
    with user.redrawn():
        user.page.keyboard.press("ArrowDown")
    assert value(user, "beta") < 0.95 * expected[1]
    assert user.box('[data-param="sphere"]')["y"] < 600


def foot(user):
    """Where the arrows start on the screen: at 0."""
    area, visible = user.box(f"{MAIN} .nsewdrag"), user.page.locator(MAIN).evaluate("(it) => pictureIn(it).visible")
    across, up = (np.interp(0, visible[axis], [0, 1]) for axis in "xy")
    return np.array([area["x"] + across * area["width"], area["y"] + (1 - up) * area["height"]])


def test_a_dragged_arrow_leaves_the_view_on_screen_which_the_script_recomputes(user, blobs_csv):
    page = user.page
    user.go("Projection")
    trained, handle = places(user), page.locator(".handle").first
    name, centre = handle.get_attribute("aria-label"), foot(user)
    start = middle(handle.bounding_box())
    end = centre + (start - centre)[::-1] * [1, -1]
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=5)
    page.wait_for_function(f"pictureIn(document.querySelector('{MAIN}')).figure.picture === 'steered'")
    page.wait_for_timeout(100)
    held = places(user)
    with user.redrawn():
        page.mouse.up()
    assert np.abs(held - trained).max() > 0.1
    np.testing.assert_allclose(places(user), held, atol=1e-3)
    tip = middle(page.get_by_label(name).bounding_box()) - foot(user)
    assert tip @ (end - centre) > 0.999 * np.linalg.norm(tip) * np.linalg.norm(end - centre)
    assert name.removeprefix("Arrow of ") in user.download(page.locator('[data-export="svg"]')).read_text()

    script = user.export(re.compile("script"))
    printed = subprocess.check_output([sys.executable, "-", blobs_csv], input=script.read_bytes(), cwd=Path.cwd())
    recomputed = pd.read_csv(io.BytesIO(printed), index_col=0).iloc[:, :2]
    np.testing.assert_allclose(recomputed, [place for _, place in sorted(user.points().items())], atol=1e-4)

    with user.redrawn():
        page.get_by_label(name).press("Delete")
    expect(page.get_by_label(name)).to_have_count(0)
    expect(page.locator(".handle:focus")).to_have_count(1)
    with user.redrawn():
        user.button(BACK).click()
    np.testing.assert_allclose(places(user), trained)


def test_a_tour_stops_anywhere_and_leaves_that_view(new_user, blobs_csv):
    user = new_user(glide=True)
    user.upload(blobs_csv)
    user.go("Projection")
    trained = places(user)
    user.button("Find views").click()
    user.page.locator("[data-tour]:visible").press("Enter")
    expect(user.page.locator(".thumbnail").nth(1)).to_have_class(re.compile("ahead"))
    user.page.wait_for_timeout(400)
    with user.redrawn():
        user.page.keyboard.press("Escape")
    stopped = places(user)
    assert np.abs(stopped - trained).max() > 0.1
    user.open("/projection")
    np.testing.assert_allclose(places(user), stopped, atol=1e-6)
    expect(user.button(BACK)).to_be_visible()
