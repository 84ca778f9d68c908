import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.driver import MAIN, MAIN_PLOT

LEFT_HALF = [(0.005, 0.005), (0.5, 0.005), (0.5, 0.995), (0.005, 0.995)]


def save_group(user, name):
    user.page.get_by_label("Group name").fill(name)
    with user.redrawn():
        user.button("Save group").click()


def test_from_upload_through_views_group_explanation_and_drill_down_to_new_rows(user, blobs_csv, tmp_path):
    page = user.page
    user.go("Projection")
    user.button("Find views").click()
    expect(page.locator(".thumbnail canvas")).to_have_count(6)
    expect(page.locator(".thumbnail").first).to_contain_text("Real gap")
    page.locator(".thumbnail").nth(1).click()
    expect(page.locator(".thumbnail").nth(1)).to_contain_class("open")
    user.settle()

    middle = sum(page.locator(MAIN_PLOT).evaluate("(plot) => plot.layout.xaxis.range")) / 2
    clearly_left = {row for row, (x, _) in user.points().items() if x < middle - 0.05}
    clearly_right = {row for row, (x, _) in user.points().items() if x > middle + 0.05}
    user.lasso(LEFT_HALF)
    save_group(user, "Left")
    table = pd.read_csv(user.download(page.locator('[data-export="csv"]')))
    members = set(table.index[table["Group"] == "Left"] + 1)
    assert clearly_left <= members and not members & clearly_right

    page.get_by_label("Classes", exact=True).click()
    expect(page.locator("#separability")).to_contain_text("Your groups are not scored here")
    user.button("Test this view").click()
    expect(page.locator("#separability tbody tr")).to_have_count(7)
    with user.redrawn():
        user.choose("Draw the decision regions of", "k nearest neighbours")
    assert page.locator(MAIN).evaluate("(element) => pictureIn(element).figure.layers[0].fill")

    user.go("Groups")
    expect(user.text("rule")).to_contain_text("measure")
    expect(page.locator("#explanation")).to_contain_text("confirms nothing")
    page.locator('.rows .ag-header-cell[col-id="c0"]').click()
    least = table.loc[table["Group"] == "Left", "measure 1"].min()
    expect(page.locator('.rows [row-index="0"] [col-id="c0"]')).to_have_text(str(least))
    with user.new_page_shown():
        user.button("Drill down").click()
    assert set(user.points()) == members
    with user.new_page_shown():
        page.get_by_role("link", name="All rows").click()
    assert len(user.points()) == 300

    new = pd.read_csv(blobs_csv).iloc[:20, ::-1]
    new.drop(columns="measure 4").to_csv(tmp_path / "lacking.csv", index=False)
    new.loc[0, "measure 1"] += 40
    new.to_csv(tmp_path / "new.csv", index=False)
    page.get_by_label("New rows", exact=True).click()
    page.locator("input[type=file]").set_input_files(tmp_path / "lacking.csv")
    expect(page.locator(".question")).to_contain_text("measure 4")
    user.go("Projection")
    user.upload(tmp_path / "new.csv")
    expect(page.locator("#new-rows")).to_contain_text("1 of 20 new rows is unusual")
    placed = pd.read_csv(user.download(user.button("Download CSV")))
    assert (placed["Group"].fillna("") == table["Group"][:20].fillna(""))[1:].all()


def test_a_map_unit_shows_its_rows_and_the_selection_follows_to_the_projection(user):
    user.go("Map")
    user.type_value("rows", 1)
    user.type_value("columns", 3)
    area = user.box('[data-figure="units"]')
    user.page.mouse.move(area["x"] + area["width"] / 6, area["y"] + area["height"] / 2)
    with user.redrawn():
        user.page.mouse.click(area["x"] + area["width"] / 6, area["y"] + area["height"] / 2)
    table = pd.read_csv(user.download(user.page.locator('[data-export="csv"]')))
    rows = table.index[table["Map unit"] == 1] + 1
    expect(user.page.locator('.drawer [row-index="0"] [col-id="row"]')).to_have_text(str(rows[0]))
    user.go("Projection")
    expect(user.text("selection")).to_have_text(f"{len(rows)} rows selected")


def test_groups_are_found_nested_edited_and_brought_back(user):
    page = user.page
    user.go("Map")
    with user.new_page_shown():
        user.button("Find groups").click()
    expect(page.locator("#finding")).to_contain_text("3 real groups. These rows fall into groups with a real gap")
    expect(page.locator(MAIN)).to_have_attribute("aria-label", "The view chosen to part the groups")
    user.go("Groups")
    names = page.locator(".tree strong")
    expect(names).to_have_text(["Group 1", "Group 2", "Group 3"])
    assert list(pd.read_csv(user.download(page.locator('[data-export="csv"]')))["Group"]) == names.all_inner_texts()
    names.first.click()
    with user.new_page_shown():
        user.button("Drill down").click()
    user.go("Groups")
    user.button("Find groups").click()
    user.button("Cut into slices").click()
    expect(names).to_have_text(["Group 1", "Slice 1.1", "Slice 1.2", "Group 2", "Group 3"])

    places = [user.button(name).bounding_box() for name in ("Merge", "Delete", "Undo")]
    names.last.click()
    expect(page.locator("h1")).to_have_text("Group 3")
    page.get_by_label("Name", exact=True).fill("Third")
    user.button("Rename").click()
    expect(page.locator("h1")).to_have_text("Third")
    user.choose("Merge into", "Group 1")
    for button, expected in [
        ("Merge", ["Group 1", "Slice 1.1", "Slice 1.2", "Group 2"]),
        ("Delete", ["Group 2"]),
    ]:
        user.button(button).dblclick(delay=120)
        expect(names).to_have_text(expected)
    user.button("Undo").click()
    expect(names).to_have_count(4)
    user.button("Redo").click()
    expect(names).to_have_text(["Group 2"])
    assert places == [user.button(name).bounding_box() for name in ("Merge", "Delete", "Undo")]
    expect(page.locator(".toast.alert")).to_have_count(0)


def test_noise_gets_no_groups_but_slices_on_request_and_rows_are_selected_by_value(new_user, tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 8))).add_prefix("measure ")
    noise.to_csv(tmp_path / "noise.csv", index=False)
    user = new_user()
    page = user.page
    user.upload(tmp_path / "noise.csv")
    user.go("Map")
    page.get_by_label("Other ways to find groups").click()
    user.button("Groups on this map only").click()
    expect(page.locator("#finding")).to_contain_text("nothing stands out from noise")
    user.button("Cut into slices").click()
    expect(page.locator(MAIN_PLOT)).to_contain_text("Slice 2")

    page.get_by_text("By value", exact=True).click()
    page.get_by_label("From", exact=True).fill("0.5")
    user.button("Select").click()
    expect(user.text("selection")).to_have_text(f"{(noise['measure 0'] >= 0.5).sum()} rows selected")


def test_tuning_offers_settings_that_move_the_sliders(user):
    user.go("Map")
    user.button("Tune").click()
    choice = user.page.locator("#trials .tile:not(.open)").first
    text = choice.inner_text()
    choice.click()
    expect(user.page.locator("#trials .tile.open")).to_have_text(text, use_inner_text=True)
    assert f"α = {user.page.locator('[data-param=alpha] input').input_value()}," in text


def test_compare_shows_pins_and_cross_validates(user):
    page = user.page
    user.go("Map")
    user.button("Pin").click()
    expect(page.locator(".toast")).to_contain_text("Pinned")
    user.go("Compare")
    page.get_by_text("Isomap (slow)").click()
    expect(page.locator("#side-by-side canvas")).to_have_count(5)
    expect(page.get_by_text("Trustworthiness 0.")).to_have_count(4)
    with user.new_page_shown():
        user.button("Unpin").click()
    expect(page.locator("#side-by-side canvas")).to_have_count(4)

    with user.new_page_shown():
        page.get_by_role("link", name="Cross-validation").click()
    page.get_by_text("3", exact=True).click()
    user.button("Cross-validate").click()
    expect(page.locator("#validation tbody tr")).to_have_count(4)
    assert r"$\pm$" in user.download(user.button("LaTeX")).read_text()
    assert list(pd.read_csv(user.download(user.button("CSV"))))[:3] == ["Method", "CE", "CE p"]
    user.button("Vary the number of training rows").click()
    expect(page.locator("#validation .js-plotly-plot")).to_have_count(6)
