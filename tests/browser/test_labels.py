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


PLACED_NAMES = """([tips, area]) => {
    const angles = tips.map(([x, y]) => Math.atan2(y - 0.5, x - 0.5));
    const towards = angles.map((angle) => [Math.cos(angle), -Math.sin(angle), 60]);
    const layer = { kind: "labels", texts: tips.map((_, n) => `ENSG0000123456${n}`), towards };
    const placed = [placedAt(layer, { x: tips.map(([x]) => x), y: tips.map(([, y]) => y) })];
    const [leaders, ...labels] = withRemarks({}, placed, surveyOf([], [], 1, 1), [], area).layers;
    return {
        leaders: Array.from(leaders.spots.x, (x, n) => [x, leaders.spots.y[n]]).filter((_, n) => n % 3 < 2),
        labels: labels.map(({ layer: { texts: [text] }, spots: { x, y } }) =>
            [+text.at(-1), x[0], y[0], textWidth(text)]),
    };
}"""


def test_a_name_lies_nearest_to_its_own_arrow_or_has_a_line_to_it(new_user):
    page, side = new_user().page, 360
    for rng in map(np.random.default_rng, range(20)):
        tips = rng.uniform(0.55, 0.85, (7, 2))
        found = page.evaluate(PLACED_NAMES, [tips.tolist(), {"width": side, "height": side}])
        leaders = np.reshape(found["leaders"], (-1, 2, 2))
        assert len(found["labels"]) >= 5
        for arrow, x, y, width in found["labels"]:

            def gaps(points, middle=(x, y), half=(width / 2 + 1, 7)):
                return np.hypot(*(side * np.abs(points - middle) - half).clip(0).T)

            own = leaders[np.isclose(leaders[:, 0], tips[arrow]).all(axis=1)]
            assert gaps(own[0, 1]) < 0.01 if len(own) else gaps(tips)[arrow] <= min(gaps(tips).min() + 0.51, 9)
            assert all(gaps(np.linspace(*line, 50)).min() > 0 for line in leaders if (line != own).any() and len(own))
