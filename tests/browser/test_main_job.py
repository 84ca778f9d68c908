import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.driver import MAIN, MAIN_PLOT
from core import BHL, BetaSIM
from core.examples import EXPERIMENTS

CANVAS = f"{MAIN} canvas"
WATCH = """(element) => {
    window.seen = new Set();
    element.addEventListener("betascope:painted", () => seen.add(element.querySelector("canvas").toDataURL()));
}"""


def alpha_of(user):
    return float(user.page.locator('[data-param="alpha"] input').input_value())


def painted(user):
    return user.page.locator(CANVAS).evaluate("(canvas) => canvas.toDataURL()")


def drag_and_count_pictures(user):
    user.page.locator(MAIN).evaluate(WATCH)
    user.drag("alpha", 0.15, steps=5, release=False)
    for number in range(3):
        user.page.wait_for_function(f"seen.size > {number}")
        user.page.mouse.move(*np.add(list(user.box('[data-param="alpha"] [role=slider]').values())[:2], (20, 8)))
    during = user.page.evaluate("seen.size")
    user.page.mouse.up()
    user.settle()
    return during


def test_dragging_alpha_moves_the_projection_and_ends_on_the_right_picture(user, blobs_csv):
    user.go("Projection")
    assert drag_and_count_pictures(user) >= 3
    X = pd.read_csv(blobs_csv).iloc[:, :-1]
    expected, points = BHL(alpha=alpha_of(user), random_state=0).fit(X).transform(X), user.points()
    np.testing.assert_allclose([points[row + 1] for row in range(len(X))], expected, atol=1e-5)
    with Image.open(user.download(user.page.locator('[data-export="png"]'))) as image:
        assert image.width > 2000 and len(image.getcolors(10**6)) > 100


def test_dragging_alpha_moves_the_map_and_ends_on_the_right_model(user, blobs_csv):
    user.go("Map")
    assert drag_and_count_pictures(user) >= 3
    X = pd.read_csv(blobs_csv).iloc[:, :-1]
    model = BetaSIM(alpha=alpha_of(user), random_state=0).fit(X)
    expect(user.text("mqe")).to_have_text(f"{model.assign(X).errors.mean():.3f}")


def test_the_canvas_puts_each_point_where_plotly_would(user):
    user.go("Projection")
    with user.redrawn():
        user.page.get_by_role("checkbox", name="Arrows").uncheck()
    covered = user.page.locator(MAIN_PLOT).evaluate(
        """(plot, places) => {
            const { xaxis, yaxis } = plot._fullLayout;
            const pen = plot.parentElement.querySelector("canvas").getContext("2d");
            const inkAt = ([x, y]) => pen.getImageData(BLEED + xaxis.l2p(x), BLEED + yaxis.l2p(y), 1, 1).data;
            return places.map((place) => Math.min(...inkAt(place)));
        }""",
        list(user.points().values()),
    )
    assert len(covered) == 300 and max(covered) < 130


def test_zoom_survives_an_update_and_a_reload_until_it_is_reset(user):
    def x_range():
        return user.page.locator(MAIN_PLOT).evaluate("(plot) => plot.layout.xaxis.range")

    user.go("Projection")
    whole = x_range()
    with user.redrawn():
        user.page.locator('[data-title="Zoom in"]').click()
    zoomed = x_range()
    assert np.ptp(zoomed) < np.ptp(whole)
    user.type_value("beta", 5)
    user.open("/projection")
    assert x_range() == zoomed
    expect(user.page.locator(f"{MAIN} .frame-note")).to_contain_text("beyond the frame")
    user.page.locator(f"{MAIN_PLOT} .nsewdrag").dblclick()
    expect(user.page.locator(f"{MAIN} .frame-note")).to_be_hidden()
    user.settle()
    assert np.ptp(x_range()) > 1.5 * np.ptp(zoomed)


@pytest.mark.parametrize("page", ["Projection", "Map"])
def test_training_plays_pauses_and_scrubs(user, page):
    user.go(page)
    final, caption = painted(user), user.page.locator(".caption")
    user.button("Play training").click()
    expect(caption).to_contain_text("Step")
    with user.redrawn():
        user.button("Pause training").click()
    paused = caption.inner_text()
    assert painted(user) != final
    scrubber = user.page.get_by_label("Moment of training")
    with user.redrawn():
        scrubber.press("ArrowRight")
    assert caption.inner_text() != paused
    with user.redrawn():
        scrubber.press("End")
    assert painted(user) == final


def test_hover_shows_the_original_row(user, blobs_csv):
    user.go("Projection")
    x, y = user.page.locator(MAIN_PLOT).evaluate(
        "({ _fullLayout: { xaxis, yaxis } }, [x, y]) => [xaxis.l2p(x), yaxis.l2p(y)]", user.points()[7]
    )
    area = user.box(f"{MAIN_PLOT} .nsewdrag")
    user.page.mouse.move(area["x"] + x, area["y"] + y)
    card = user.page.locator(".hover-card")
    number = int(card.locator("strong").inner_text().split()[1])
    assert np.allclose(user.points()[number], user.points()[7], atol=0.05)
    expect(card).to_contain_text(str(pd.read_csv(blobs_csv)["measure 2"][number - 1]))


def test_a_cube_brings_its_own_third_output_and_turns_when_dragged(user):
    user.go("Projection")
    user.type_value("sphere", 4)
    user.type_value("sphere", 3)
    flat = user.points()
    user.page.get_by_label("3-D", exact=True).click()
    expect(user.page.locator('[data-param="sphere"] input')).to_have_value("4")
    user.settle()
    before = user.points()
    user.lasso([(0.4, 0.5), (0.6, 0.5)])
    assert user.points() != before and user.text("selection").inner_text() == ""
    user.page.get_by_label("Pair", exact=True).click()
    expect(user.page.locator('[data-param="sphere"] input')).to_have_value("3")
    user.settle()
    assert user.points() == flat


@pytest.mark.parametrize(
    ("name", "typed", "shown"),
    [("alpha", "999", "20"), ("alpha", "2,5", "2.5"), ("alpha", "4.267", "4.27"), ("learning_rate", "50", "1")],
)
def test_a_typed_value_ends_up_the_same_in_its_box_and_in_the_picture(user, name, typed, shown):
    user.go("Projection")
    box = user.page.locator(f'[data-param="{name}"] input')
    box.clear()
    box.press_sequentially(typed)
    box.press("Enter")
    expect(box).to_have_value(shown)
    expect(user.page.locator(".stage .title input")).to_have_attribute("placeholder", re.compile(f"= {shown}[,)]"))


def test_a_control_that_does_nothing_is_disabled_with_the_reason(user):
    user.go("Projection")
    user.type_value("sphere", 2)
    expect(user.page.locator('[data-param="alpha"] input')).to_be_disabled()
    expect(user.page.locator('[data-param="alpha"]')).to_contain_text("Sphere more")


def test_a_slow_method_shows_progress_and_can_be_cancelled(user):
    user.go("Map")
    user.choose("Method", "WeVoS-SOM")
    user.page.wait_for_selector('[data-param="n_members"]', state="attached")
    user.page.get_by_text("More settings").click()
    for name, value in {"rows": 50, "columns": 50, "n_members": 20, "n_steps": 1_000_000}.items():
        user.page.locator(f'[data-param="{name}"] input').fill(str(value))
    user.page.wait_for_timeout(500)
    user.button("Cancel").click()
    expect(user.text("waiting")).to_contain_text("cancelled")
    user.choose("Method", "SOM")
    user.page.wait_for_selector('[data-param="n_members"]', state="detached")
    user.type_value("n_steps", 1000)
    assert len(user.points()) == 300


def test_an_experiment_sets_data_and_sliders_and_says_what_to_look_for(new_user):
    user, experiment = new_user(), EXPERIMENTS["pie_slices"]
    user.page.get_by_text("The thesis's experiments").click()
    with user.new_page_shown():
        user.page.get_by_text(experiment.title).click()
    expect(user.page.locator(".stage > .advice")).to_contain_text(experiment.description)
    expect(user.page.locator('[data-param="columns"] input')).to_have_value(str(experiment.map[1]["columns"]))
