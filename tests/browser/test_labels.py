import numpy as np
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader
from scipy.spatial import ConvexHull
from scipy.stats import chi2

from benchmarks.driver import MAIN

PAINTED_NAMES = """(element) => {
    const { figure, shown, stamped, area } = pictureIn(element);
    return withRemarks(figure, shown, stamped.survey, [], area).layers.flatMap(({ layer }) => layer.texts ?? []);
}"""


def test_outlines_agree_with_scipy(new_user):
    page = new_user().page
    for seed in range(5):
        rng = np.random.default_rng(seed)
        points = (rng.normal(size=(200, 2)) @ rng.normal(size=(2, 2))).round(3)
        given = dict(zip("xy", points.T.tolist(), strict=True))
        paths = page.evaluate("(points) => [hullAround(points), ellipseAround(points)]", given)
        hull, ellipse = (np.column_stack([path["x"], path["y"]]) for path in paths)
        assert set(map(tuple, hull)) == set(map(tuple, points[ConvexHull(points).vertices]))
        offsets = ellipse - points.mean(axis=0)
        squares = (offsets @ np.linalg.inv(np.cov(points.T)) * offsets).sum(axis=1)
        np.testing.assert_allclose(squares, chi2.ppf(0.95, 2))


def test_labels_reach_the_previewed_file_and_the_report(user):
    page = user.page
    user.go("Projection")
    page.get_by_text("Labels", exact=True).click()
    with user.redrawn():
        page.get_by_text("Ellipses").click()
    for label, text in {"Also name these rows": "107, 211", "Title of Component 1": "Warmth"}.items():
        with user.redrawn():
            page.get_by_label(label).fill(text)
    assert page.locator(MAIN).evaluate(PAINTED_NAMES) == ["107", "211"]
    page.keyboard.press("Escape")

    page.locator(".stage").get_by_text("Preview").click()
    page.locator("dialog").get_by_text("One column").click()
    expect(page.locator("dialog .hint")).to_contain_text("7 pt text")
    stated = page.locator("dialog .hint").inner_text().split()
    path = user.download(user.button("Save PDF"))
    sheet = PdfReader(path).pages[0]
    assert np.array(sheet.mediabox[2:], float) * 25.4 / 72 == pytest.approx([89, int(stated[2])], abs=0.6)
    assert all(words in sheet.extract_text() for words in ("107", "211", "Warmth (", "Ellipses"))
    assert "-blobs-Beta-Hebbian-Learning" in path.name and path.name.endswith("-89mm.pdf")

    page.goto(user.export("Report (HTML)").as_uri())
    expect(page.locator(MAIN).first).to_contain_text("Warmth")
    page.wait_for_function("pictureIn(document.querySelector('[data-figure]')).stamped")
    assert page.locator(MAIN).first.evaluate(PAINTED_NAMES) == ["107", "211"]
