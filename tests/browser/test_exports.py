import io
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from benchmarks.driver import APP, MAIN_PLOT
from benchmarks.generated import blobs

LABELS = ["Ωμέγα", "Жук", '<a href="x">link</a>', "%{x}", "=1+1"]
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def labelled(new_user, tmp_path):
    frame = blobs(5000, 5).rename(columns={"measure 1": "</script><b>a.b"})
    frame["kind"] = np.array(LABELS)[frame["kind"].str[-1].astype(int) - 1]
    frame.to_csv(tmp_path / "labelled.csv", index=False)
    user = new_user()
    user.upload(tmp_path / "labelled.csv")
    expect(user.page.locator(".rows")).to_contain_text(str(frame.iloc[0, 0]))
    user.go("Projection")
    return user, frame


def names_in(texts):
    """A legend's entries without their counts."""
    return sorted(re.sub(r" \([\d,]+\)$", "", text) for text in texts)


def figure_file(user, kind):
    return user.download(user.page.locator(f'[data-export="{kind}"]'))


def choose_for_figures(user, *options):
    user.page.get_by_text("Export", exact=True).click()
    for option in options:
        user.page.get_by_text(option, exact=True).click()
    user.page.keyboard.press("Escape")


def points_in(svg):
    layer = next(group for group in svg.iter(f"{SVG}g") if "scatterlayer" in group.get("class", ""))
    return [
        path
        for path in layer.iter(f"{SVG}path")
        if "point" in path.get("class", "").split() and "opacity: 0;" not in path.get("style")
    ]


def test_figures_are_vectors_with_every_point_and_literal_labels(labelled):
    user, _ = labelled
    assert names_in(user.page.locator(f"{MAIN_PLOT} .legendtext").all_text_contents()) == sorted(LABELS)
    expect(user.page.locator(f"{MAIN_PLOT} .legend a")).to_have_count(0)
    choose_for_figures(user, "Two columns", "600 dpi")
    with user.redrawn():
        user.page.locator(".stage .title input").fill("Σ <i>title</i>")

    svg = ElementTree.parse(figure_file(user, "svg")).getroot()
    texts = {"".join(text.itertext()) for text in svg.iter(f"{SVG}text")}
    assert len(points_in(svg)) == 5000 and not list(svg.iter(f"{SVG}image")) and svg.get("width") == "183mm"
    assert {*LABELS, "Σ <i>title</i>"} <= set(names_in(texts))

    page = PdfReader(figure_file(user, "pdf")).pages[0]
    assert not page.images and float(page.mediabox.width) == pytest.approx(183 / 25.4 * 72, abs=0.1)
    assert (
        len(re.findall(rb"\sf\s", page.get_contents().get_data())) + len(page["/Resources"].get("/XObject", ())) >= 5000
    )
    assert all(label in page.extract_text() for label in LABELS)

    with Image.open(figure_file(user, "png")) as image:
        assert image.width == round(183 / 25.4 * 600) and round(image.info["dpi"][0]) == 600


def test_a_file_leaves_out_hidden_classes_and_a_companion_downloads_too(labelled):
    user, frame = labelled
    with user.redrawn():
        user.page.locator(f"{MAIN_PLOT} .legend .traces", has_text="Жук").locator(".legendtoggle").click()
    assert len(points_in(ElementTree.parse(figure_file(user, "svg")))) == (frame["kind"] != "Жук").sum()
    user.page.get_by_label("Download “Weights (Hinton map)”").click()
    pdf = user.download(user.page.locator('details[open] [data-save="pdf"]'))
    assert "</script><b>a.b" in PdfReader(pdf).pages[0].extract_text()


def test_past_the_limit_only_the_point_layer_is_a_sharp_bitmap(new_user, tmp_path):
    blobs(30_000, 4).to_csv(tmp_path / "many.csv", index=False)
    user = new_user()
    user.upload(tmp_path / "many.csv")
    user.go("Projection")
    page = PdfReader(figure_file(user, "pdf")).pages[0]
    assert [image.image.width > 2500 for image in page.images] == [True] and "Component 1" in page.extract_text()


def test_tables_align_with_the_upload_and_the_script_recomputes_them(labelled, tmp_path):
    user, frame = labelled
    user.type_value("alpha", 4.5)
    table, points = pd.read_csv(figure_file(user, "csv")), user.points()
    coordinates = table[["Component 1", "Component 2"]]
    pd.testing.assert_frame_equal(table.iloc[:, :5], frame.iloc[:, :5])
    assert (table["kind"].str.lstrip("'\t") == frame["kind"]).all()
    np.testing.assert_allclose(coordinates, [points[row + 1] for row in range(5000)], atol=1e-5)

    command = [sys.executable, "-c", user.export("Python script").read_text("utf-8"), tmp_path / "labelled.csv"]
    printed = pd.read_csv(io.BytesIO(subprocess.run(command, capture_output=True, check=True, cwd=APP.parent).stdout))
    np.testing.assert_allclose(printed[coordinates.columns], coordinates, atol=1e-9)
    assert (printed["Map unit"] == table["Map unit"]).all()

    workbook = openpyxl.load_workbook(user.export("All as Excel"))
    cells = list(workbook["Rows"].iter_rows(min_row=2))
    assert workbook.sheetnames == ["Rows", "Weights", "Codebook"]
    assert [(row[5].value, row[5].data_type) for row in cells] == [(label, "s") for label in frame["kind"]]
    assert [row[1].value for row in cells] == frame["measure 2"].tolist()
    assert len(pd.read_csv(user.export("Codebook"))) == 100 and len(pd.read_csv(user.export("Weights"))) == 5


def group_the_left(user, name):
    user.lasso([(0.01, 0.01), (0.5, 0.01), (0.5, 0.99), (0.01, 0.99)])
    user.page.get_by_label("Group name").fill(name)
    with user.redrawn():
        user.page.keyboard.press("Enter")


def test_the_report_works_offline_and_shows_users_text_as_text(labelled):
    user, _ = labelled
    group_the_left(user, "<img src=x> Левые")
    with user.redrawn():
        user.choose("Colour by", "kind")
    report = user.export("Report (HTML)")
    user.context.set_offline(True)
    page = user.page
    page.goto(report.as_uri())
    expect(page.locator("h3")).to_have_text("<img src=x> Левые")
    expect(page.locator('[data-figure="main"]').first.locator(".legendtext")).to_have_count(5)
    assert names_in(page.locator('[data-figure="main"]').first.locator(".legendtext").all_text_contents()) == sorted(
        LABELS
    )
    for words in ("α = 3", "seed = 0", "Quintián", "Betascope 0", "</script><b>a.b"):
        expect(page.locator("#methods")).to_contain_text(words)
    page.get_by_label("Play training").first.click()
    expect(page.locator(".caption").first).to_contain_text("Step")
    expect(page.locator("img")).to_have_count(0)


def test_a_saved_project_opens_identically_in_a_fresh_browser(user, new_user):
    user.go("Projection")
    user.type_value("beta", 7)
    group_the_left(user, "Left")
    fresh = new_user()
    fresh.upload(user.export("Save project file"))
    fresh.go("Projection")
    assert fresh.points() == user.points()
    assert figure_file(fresh, "csv").read_bytes() == figure_file(user, "csv").read_bytes()

    first_tab, user.page = user.page, user.context.new_page()
    first_tab.close()
    user.open("/projection")
    assert user.points() == fresh.points()
    expect(user.page.locator(MAIN_PLOT)).to_contain_text("Left")
