import re

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from core.errors import InputError
from core.examples import EXAMPLES
from core.project import grouping, preprocessing
from core.project.importing import add_new_rows
from core.project.memory import fingerprint
from core.project.project import Project
from core.project.settings import pin
from core.tables import Preparation, Recipe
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


def legend(figure):
    return [trace["name"] for trace in figure["data"] if trace.get("name")]


def pinned(server, visitor):
    with Project.editing(server.files_of(visitor.project)) as project:
        pin(project, "projection")
        return [f"pin-{each.id}" for each in project.state.pins]


def compared(visitor, keys):
    return unpacked(visitor.ask("compare", {"compared": []}, slots=["main", *keys[1:]]))["slots"].values()


def test_a_name_that_no_row_has_is_pointed_out(visitor, samples):
    controls = unpacked(visitor.ask("projection", {"labels.typed": "<s7>, Nobody"}))["controls"]
    assert [each["help"] for each in controls if each["name"] == "labels.typed"] == ["No row is called “Nobody”."]


def test_a_typed_axis_title_stays_with_its_method(visitor, samples):
    def across(changes):
        return drawn(visitor, changes)["layout"]["xaxis"]["title"]["text"]

    assert across({"axis_title.Component 1": "Size", "labels.shares": []}) == "Size"
    assert across({"method": "mlhl"}) == "Component 1"
    assert across({"method": "bhl"}) == "Size"


def test_the_legend_counts_each_row_once_beside_new_rows(server, visitor, samples, tmp_path):
    new = samples[:6].assign(a=[*samples["a"][:5], 50], kind=["oak", "fir", None, None, None, None])
    new.to_csv(path := tmp_path / "new.csv", index=False)
    add_new_rows(server.files_of(visitor.project), path, "new.csv")
    assert legend(drawn(visitor)) == ["ash (30)", "elm (30)", "oak (30)", "fir", "New rows (5)", "Unusual new rows (1)"]
    assert drawn(visitor, {"labels.names_from": "kind", "labels.typed": "fir"})["names"] == [[91, "fir"]]


def test_a_picture_pinned_in_two_colourings_keeps_both(server, visitor, samples):
    drawn(visitor)
    pinned(server, visitor)
    with pytest.raises(InputError, match="already"):
        pinned(server, visitor)
    drawn(visitor, {"colour": "column:a"})
    by_kind, by_value = compared(visitor, pinned(server, visitor))
    assert by_kind["title"].endswith(", by kind") and "oak (30)" in legend(by_kind["figure"])
    assert "by a" in by_value["title"] and not legend(by_value["figure"])


@pytest.fixture
def take_steps(server, visitor):
    visitor.upload(EXAMPLES["spectra"].make().to_csv(index=False).encode())

    def take(**steps):
        with Project.editing(server.files_of(visitor.project)) as project:
            preprocessing.set_steps(project, **steps)

    return take


def test_pins_say_how_their_preprocessing_differs_and_not_what_they_share(server, visitor, take_steps):
    for steps in ({"snv": True}, {"derivative": 1}):
        take_steps(**steps)
        drawn(visitor, {"method": "pca"})
        keys = pinned(server, visitor)
    slots = compared(visitor, keys)
    assert [slot["title"] for slot in slots] == ["Pinned: PCA", "Pinned: PCA, 1st derivative, 11-channel window"]
    assert all(slot["figure"]["notes"] == ["Throughout, scaling = one common scale"] for slot in slots)


def test_numbers_that_steps_have_changed_say_so(server, visitor, take_steps):
    take_steps(snv=True, derivative=2)
    with Project.editing(server.files_of(visitor.project)) as project:
        project.state.explained = "class:rapeseed"
    column = f"column-0-{fingerprint('class:rapeseed')[:8]}"
    name, reply = "2nd derivative of SNV", unpacked(visitor.ask("groups", slots=[column]))
    assert reply["texts"]["rule"].endswith(f" ({name})") and reply["texts"]["column.0"].startswith(name)
    assert re.fullmatch(rf"{name} at \d+ nm", reply["slots"][column]["figure"]["layout"]["xaxis"]["title"]["text"])
    planes = unpacked(visitor.ask("map", {"tab": "planes"}, slots=["planes"]))["slots"]["planes"]
    assert planes["figure"]["notes"] == [f"Values: {name}"]


def test_the_monitor_names_its_most_unusual_rows(visitor, samples):
    samples.loc[41, "b"] = 40
    visitor.upload(samples.to_csv(index=False).encode())
    assert drawn(visitor, {"labels.named": ["outlying"]}, page="monitor")["names"][0] == [41, "<S41>"]


def test_steps_are_not_claimed_for_a_feature_beside_the_spectra():
    frame = EXAMPLES["spectra"].make().drop(columns="oil").assign(temperature=np.arange(90.0))
    name_of = Preparation.fit(frame, Recipe(tuple(frame), snv=True)).value_name_of
    named = [name_of(each) for each in (["1100 nm"], ["temperature"], ["1100 nm", "temperature"])]
    assert named == ["SNV", "", "SNV for the spectra"]
