import pytest
from playwright.sync_api import expect

from benchmarks.driver import MAIN
from benchmarks.generated import blobs

ROWS_ON_THEIR_WAY = """(element) => {
    window.way = [];
    element.addEventListener("betascope:painted", () => {
        way.push(String(pointsAmong(pictureIn(element).shown)[0].spots.x.slice(0, 20).map((x) => Math.round(20 * x))));
    });
}"""


def projected(new_user, tmp_path, frame, **more):
    frame.to_csv(tmp_path / "table.csv", index=False)
    user = new_user(**more)
    user.upload(tmp_path / "table.csv")
    user.go("Projection")
    return user


@pytest.mark.parametrize("glide", [True, False])
def test_a_row_glides_through_a_jump_unless_motion_is_reduced(new_user, tmp_path, glide):
    user = projected(new_user, tmp_path, blobs(300, 6, n_classes=3), glide=glide)
    user.page.locator(MAIN).evaluate(ROWS_ON_THEIR_WAY)
    with user.redrawn():
        user.choose("Across", "Component 2")
    way = user.page.evaluate("way")
    assert len(set(way)) > 3 if glide else len(set(way)) == 1


def test_a_row_beyond_the_frame_is_counted_and_zooming_out_shows_it_where_it_is(new_user, tmp_path):
    frame = blobs(300, 6, n_classes=3)
    frame.iloc[0, :6] *= 300
    user = projected(new_user, tmp_path, frame)
    note, far = user.page.locator(f"{MAIN} .frame-note"), user.points()[1]
    expect(note).to_contain_text("1 row lies beyond the frame")
    assert "beyond the frame" in user.download(user.page.locator('[data-export="svg"]')).read_text("utf-8")
    with user.redrawn():
        note.click()
    expect(note).to_have_text("Reset the zoom")
    assert user.points()[1] == pytest.approx(far) and max(map(abs, far)) > 30


def test_identical_rows_say_how_many_lie_there(new_user, tmp_path):
    frame = blobs(30, 3, n_classes=3).iloc[[0] * 60 + list(range(1, 30))].assign(kind=["u"] * 50 + ["v"] * 39)
    user = projected(new_user, tmp_path, frame)
    place = user.page.locator(MAIN).evaluate(
        """(element) => {
            const [{ area, shown }, { left, top }] = [pictureIn(element), element.getBoundingClientRect()];
            const { x, y } = pointsAmong(shown)[0].spots;
            return [left + area.left + x[0] * area.width, top + area.top + (1 - y[0]) * area.height];
        }"""
    )
    user.page.mouse.move(*place)
    expect(user.page.locator(".hover-card")).to_contain_text("60 rows lie here (50 u, 10 v)")
    assert "×60" in user.download(user.page.locator('[data-export="svg"]')).read_text("utf-8")


def test_turning_zooming_and_playing_need_no_server(user):
    user.go("Projection")
    with user.redrawn():
        user.page.get_by_label("3-D", exact=True).click()
    user.page.route("**/api/live", lambda _: None)  # never answered
    canvas, area = user.page.locator(f"{MAIN} canvas"), user.box(f"{MAIN} .nsewdrag")
    middle = area["x"] + area["width"] / 2, area["y"] + area["height"] / 2

    def turn():
        user.page.mouse.move(*middle)
        user.page.mouse.down()
        user.page.mouse.move(middle[0] + 80, middle[1])
        user.page.mouse.up()

    for act in (turn, user.page.locator('[data-title="Zoom in"]').first.click, user.button("Play training").click):
        before = canvas.evaluate("(canvas) => canvas.toDataURL()")
        act()
        user.page.wait_for_function(
            "([canvas, before]) => canvas.toDataURL() !== before", arg=[canvas.element_handle(), before]
        )


def test_a_companion_takes_the_large_place_and_the_rows_still_select_in_the_small_one(user):
    user.go("Map")
    with user.redrawn():
        user.page.locator('.card:has([data-figure="units"]) [data-enlarge]').click()
    expect(user.page.locator(".stage .title input")).to_have_attribute("placeholder", "Unit map")
    user.lasso([(0.01, 0.01), (0.5, 0.01), (0.5, 0.99), (0.01, 0.99)], '[data-figure="units"]')
    expect(user.text("selection")).to_contain_text("rows selected")
    assert len(user.points('[data-figure="units"]')) == 300
    assert "Mean error" in user.download(user.page.locator(".stage .numbers")).read_text("utf-8")


def test_a_double_click_on_clear_deletes_no_group(user):
    user.go("Projection")
    for button in ("Save group", "Clear"):
        user.lasso([(0.01, 0.01), (0.5, 0.01), (0.5, 0.99), (0.01, 0.99)])
        with user.redrawn():
            user.button(button).dblclick(delay=150) if button == "Clear" else user.button(button).click()
    user.go("Groups")
    expect(user.page.get_by_text("Group 1").first).to_be_visible()
