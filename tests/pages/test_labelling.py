import re

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from core.project import grouping
from core.project.project import Project
from core.project.settings import pin
from pages.scenes.naming import outlying_rows
from tests.support import places, point_layers, unpacked

RED = "#aa0000"


@pytest.fixture
def samples(visitor):
    values = np.random.default_rng(0).normal(size=(90, 4)) + 6 * np.eye(4)[np.arange(90) % 3]
    frame = pd.DataFrame(values, columns=list("abcd"))
    frame.insert(0, "sample", [f"<S{row}>" for row in range(90)])
    frame["kind"] = np.array(["oak", "ash", "elm"])[np.arange(90) % 3]
    visitor.upload(frame.to_csv(index=False).encode())
    return frame


def drawn(visitor, changes=None, page="projection", **more):
    return unpacked(visitor.ask(page, changes, **more))["slots"]["main"]["figure"]


def select(server, visitor, rows):
    with Project.editing(server.files_of(visitor.project)) as project:
        grouping.select(project, np.array(rows))


def colours(figure):
    return {style["names"][0]: style["colour"] for style in point_layers(figure)[0]["looks"]["styles"]}


def test_typed_selected_and_kept_rows_are_named_from_any_column(server, visitor, samples):
    assert drawn(visitor)["names"] == []
    assert drawn(visitor, {"labels.typed": "<s7>; nobody"})["names"] == [[7, "<S7>"]]
    assert drawn(visitor, {"labels.names_from": "", "labels.typed": "3, 0, 999"})["names"] == [[2, "3"]]
    select(server, visitor, [4, 5])
    changes = {"labels.names_from": "kind", "labels.typed": "", "labels.named": ["selected", "kept"]}
    assert drawn(visitor, changes)["names"] == [[4, "ash"], [5, "elm"]]
    select(server, visitor, [0])
    assert drawn(visitor, page="map")["names"] == [[4, "ash"], [5, "elm"], [0, "oak"]]
    assert drawn(visitor, {"labels.named": []})["names"] == []


def test_a_row_in_the_wrong_class_is_the_most_outlying_after_a_far_out_one():
    classes = np.arange(400) % 2
    places = np.random.default_rng(0).normal(size=(400, 2)) + 10 * classes[:, None]
    places[10], places[20] = (10, 10), (1e9, 0)
    assert outlying_rows(places, classes, np.arange(400) == 20)[:2].tolist() == [20, 10]


def test_axes_state_their_shares_at_rest_and_a_pin_keeps_its_titles(server, visitor, samples):
    figure = drawn(visitor, {"method": "pca", "axis_title.PC 1": "Size <b>"})
    titles = [figure["layout"][axis]["title"]["text"] for axis in ("xaxis", "yaxis")]
    stated = [float(re.search(r"\(([\d.]+)&#37; of the variance", title)[1]) for title in titles]
    expected = PCA(2).fit(scale(samples[list("abcd")])).explained_variance_ratio_
    assert stated == pytest.approx(100 * expected, abs=0.06) and titles[0].startswith("Size &lt;b&gt; ")
    assert drawn(visitor, moving=True)["layout"]["yaxis"]["title"]["text"] == "PC 2"
    with Project.editing(server.files_of(visitor.project)) as project:
        pin(project, "projection")
    plain = drawn(visitor, {"axis_title.PC 1": " ", "labels.shares": []})
    assert plain["layout"]["xaxis"]["title"]["text"] == "PC 1" and plain["axes"] == figure["axes"]
    assert drawn(visitor, page="compare")["layout"]["xaxis"]["title"]["text"] == "Size &lt;b&gt;"


def test_the_frame_holds_every_ellipse(visitor, samples):
    figure = drawn(visitor, {"labels.outlines": "ellipse"})
    by_kind = pd.DataFrame(places(point_layers(figure)[0])).groupby(samples["kind"])
    low, high = np.transpose([figure["layout"][axis]["range"] for axis in ("xaxis", "yaxis")])
    assert figure["outlines"] == {"shape": "ellipse", "classes": ["ash", "elm", "oak"]}
    assert (by_kind.mean() - 2.4477 * by_kind.std() > low).all(axis=None)
    assert (by_kind.mean() + 2.4477 * by_kind.std() < high).all(axis=None)


def test_a_chosen_colour_and_the_legend_title_hold_on_every_page(visitor, samples):
    usual = colours(drawn(visitor, {"labels.legend": "Tree"}))
    drawn(visitor, {"labels.colour.ash": RED})
    for page in ("projection", "map", "compare"):
        figure = drawn(visitor, page=page)
        assert colours(figure) == usual | {"ash": RED} and figure["layout"]["legend"]["title"]["text"] == "Tree"
    assert colours(drawn(visitor, {"labels.usual_colours": True})) == usual


def test_a_group_keeps_its_colour_under_a_new_name(server, visitor, samples):
    select(server, visitor, range(20))
    with Project.editing(files := server.files_of(visitor.project)) as project:
        grouping.name_selection(project, "First")
    drawn(visitor, {"colour": "groups", "labels.colour.First": RED})
    with Project.editing(files) as project:
        project.state.groups[0].name = "Early"
    assert colours(drawn(visitor))["Early"] == RED


@pytest.mark.parametrize(
    "change",
    [{"labels.colour.ash": "red"}, {"labels.colour.fir": RED}, {"labels.named": ["kept"]}, {"labels.outlines": 1}],
)
def test_a_label_that_cannot_be_is_refused(visitor, samples, change):
    assert visitor.ask("projection", change).status_code == 400


def test_a_maps_frame_holds_units_that_are_pushed_beyond_the_rows(visitor, samples):
    figure = unpacked(visitor.live("map", "beta_sim", {"learning_rate": 0.1}))["slots"]["main"]["figure"]
    [units] = [places(layer) for layer in figure["layers"] if layer["kind"] == "dots"]
    rows = places(point_layers(figure)[0])
    low, high = np.transpose([figure["layout"][name]["range"] for name in ("xaxis", "yaxis")])
    assert (np.ptp(units, axis=0) > 1.1 * np.ptp(rows, axis=0)).any()
    assert (low < units).all() and (units < high).all()
