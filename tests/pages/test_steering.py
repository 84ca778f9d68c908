import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from benchmarks.generated import blobs
from core.project.drilling import drill_down, go_to_depth
from core.project.group_state import Step
from core.project.project import Project
from core.project.settings import pin
from tests.support import drawn_rows, unpacked

TABLE = blobs(300, 6, n_classes=3).iloc[:, :-1]
STANDARD = ((TABLE - TABLE.mean()) / TABLE.std(ddof=0)).to_numpy()
WEIGHTS = [[0.6, 0, 0.8, 0, 0, 0], [0, 0.5, 0.5, 0.5, 0, -0.5]]


def after(visitor, **changes):
    return unpacked(visitor.ask("projection", {name.replace("_", ".", 1): value for name, value in changes.items()}))


def figure_of(reply):
    return reply["slots"]["main"]["figure"]


def rows_of(reply):
    return np.array(list(drawn_rows(figure_of(reply)).values()))


def test_the_arrows_are_the_weights_that_place_the_rows(visitor):
    reply = after(visitor)
    arrows = figure_of(reply)["arrows"]
    assert arrows["names"] == list(TABLE)
    along_arrows = STANDARD @ np.transpose(arrows["weights"])
    np.testing.assert_allclose(along_arrows / along_arrows.std(0), rows_of(reply) / rows_of(reply).std(0), atol=1e-3)
    assert "arrows" not in figure_of(after(visitor, hand_arrows=[]))


def test_a_view_by_hand_is_stored_and_back_finds_the_trained_one_as_it_was(visitor):
    after(visitor, param_n_components=4)
    trained = after(visitor, display_across=3, display_up=0)
    after(visitor, hand_weights=WEIGHTS)
    reply = after(visitor)
    np.testing.assert_allclose(rows_of(reply), STANDARD @ np.transpose(WEIGHTS), atol=1e-4)
    assert reply["slots"]["main"]["title"] == f"View by hand, without {TABLE.columns[4]}"
    back = after(visitor, hand_back=True)
    np.testing.assert_allclose(rows_of(back), rows_of(trained))
    assert back["controls"] == trained["controls"]


def test_compare_shows_the_method_itself_while_a_view_by_hand_stands_in_for_it(visitor):
    trained = after(visitor)
    after(visitor, hand_weights=WEIGHTS)
    np.testing.assert_allclose(rows_of(unpacked(visitor.ask("compare"))), rows_of(trained))
    assert "by hand" in after(visitor)["slots"]["main"]["title"]


def test_a_pinned_view_by_hand_outlasts_the_way_back(visitor, server):
    after(visitor)
    after(visitor, hand_weights=WEIGHTS)
    with Project.editing(server.files_of(visitor.project)) as project:
        pin(project, "projection")
    assert "by hand" not in after(visitor, hand_back=True)["slots"]["main"]["title"]
    np.testing.assert_allclose(project.load(project.state.pins[0].run).weights, WEIGHTS)


@pytest.mark.parametrize("method", ["bhl", "lle"])
def test_any_two_columns_can_be_the_axes(visitor, method):
    while jobs := after(visitor, method=method)["jobs"]:
        visitor.wait_for(jobs[0])
    after(visitor, display_across="column:4")
    reply = after(visitor, display_up="column:2")
    np.testing.assert_allclose(rows_of(reply), STANDARD[:, [4, 2]], atol=1e-4)
    assert figure_of(reply)["layout"]["xaxis"]["title"]["text"].startswith(TABLE.columns[4])
    assert reply["values"]["display.up"] == "column:2"
    np.testing.assert_allclose(rows_of(after(visitor, display_up="column:4")), STANDARD[:, [2, 4]], atol=1e-4)


def test_a_dropped_column_no_longer_moves_any_row(visitor):
    after(visitor)
    weights = np.linalg.lstsq(STANDARD, rows_of(after(visitor, hand_drop=3)))[0]
    assert np.abs(weights[3]).max() < 1e-4 < np.abs(np.delete(weights, 3, axis=0)).max(axis=1).min()


def test_a_spectrum_has_an_arrow_for_each_band_and_drops_it_whole(visitor):
    wavelengths = np.arange(400, 600)
    peaks = np.exp(-(((wavelengths - np.array([[455], [505], [560]])) / 25) ** 2))
    spectra = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (80, 3)) @ peaks, columns=wavelengths)
    visitor.upload(spectra.add_suffix(" nm").to_csv(index=False).encode())
    shown = after(visitor)
    assert shown["slots"]["main"]["title"] == "Beta Hebbian Learning (α = 3, β = 4)"
    assert figure_of(shown)["arrows"]["names"][4:6] == ["440–449 nm", "450–459 nm"]
    assert after(visitor, hand_drop=5)["slots"]["main"]["title"] == "View by hand, without 450–459 nm"


def test_a_turns_plan_holds_the_rows_along_its_directions(visitor):
    after(visitor)
    plan = unpacked(visitor.post("/api/turn", json={"project": visitor.project, "arrow": 2}))
    np.testing.assert_allclose(np.transpose(plan["columns"]), STANDARD @ np.transpose(plan["directions"]), atol=1e-4)


@pytest.mark.parametrize(
    "change",
    [
        {"hand.weights": [[1] * 6, [2] * 6]},
        {"hand.weights": [[0] * 6, [1] * 6]},
        {"hand.weights": [[1, 0], [0, 1, 0]]},
        {"hand.weights": "up"},
        {"hand.drop": 6},
        {"hand.drop": None},
        {"display.up": "column:6"},
    ],
)
def test_a_view_that_cannot_be_is_refused_and_nothing_changes(visitor, change):
    before = after(visitor)
    assert visitor.ask("projection", change).status_code == 400
    assert after(visitor)["settled"] == before["settled"]


def test_the_title_names_only_what_the_user_chose(visitor):
    visitor.upload(load_iris(as_frame=True).data.to_csv(index=False).encode())
    reply = after(visitor, param_alpha=2.5)
    assert reply["slots"]["main"]["title"] == "Beta Hebbian Learning (α = 2.5, β = 4)"
    assert reply["values"]["param.sphere"] != 3
    assert "sphered components = 4" in after(visitor, param_sphere=4)["slots"]["main"]["title"]


def test_a_view_by_hand_is_there_again_after_a_drill_down(visitor, server):
    files, turned = server.files_of(visitor.project), after(visitor, hand_weights=WEIGHTS)
    with Project.editing(files) as project:
        drill_down(project, Step(name="some", rows=files.put_rows(np.arange(100))))
    assert "by hand" not in after(visitor)["slots"]["main"]["title"]
    inner = after(visitor, hand_weights=WEIGHTS[::-1])
    for depth, expected in ((0, turned), (1, inner)):
        with Project.editing(files) as project:
            go_to_depth(project, depth)
        np.testing.assert_allclose(rows_of(after(visitor)), rows_of(expected))


def test_a_map_lies_over_the_view_on_screen_and_stays_there_when_pinned(visitor, server):
    after(visitor, display_across=1)
    turned = rows_of(after(visitor, hand_weights=WEIGHTS))
    np.testing.assert_allclose(rows_of(unpacked(visitor.ask("map", {"display.backdrop": "projection"}))), turned)
    with Project.editing(server.files_of(visitor.project)) as project:
        pin(project, "map")
    after(visitor, param_alpha=7)
    np.testing.assert_allclose(rows_of(unpacked(visitor.ask("compare", {"compared": []}))), turned)


def test_a_pin_keeps_its_own_layout_and_decision_regions(visitor, server):
    def kinds_of_layers():
        [first] = (f"pin-{each.id}" for each in files.read().pins)
        reply = unpacked(visitor.ask("compare", {"compared": []}, slots=[first]))
        return [layer["kind"] for layer in reply["slots"][first]["figure"]["layers"]]

    files = server.files_of(visitor.project)
    for layout, later in (("3d", "pair"), ("pair", "3d")):
        after(visitor, display_regions="svm", display_layout=layout)
        with Project.editing(files) as project:
            project.state.pins = []
            pin(project, "projection")
        as_pinned = kinds_of_layers()
        after(visitor, display_layout=later)
        assert kinds_of_layers() == as_pinned
