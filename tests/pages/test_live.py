import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.spatial import KDTree

from benchmarks.generated import blobs
from core import BHL
from core.families import METHODS
from core.project.preparing import set_role, set_treatment
from core.project.project import Project
from core.project.settings import pin
from pages.figures.theme import RAMP
from pages.figures.units import EMPTY
from pages.scenes import map as map_scene
from pages.scenes import projection as projection_scene
from pages.scenes.points import MOST_DRAWN
from tests.support import blobs_bytes, drawn_rows, places, point_layers, unpacked

DECLARED = {"projection": projection_scene.FIGURES, "map": map_scene.FIGURES}
EVERYWHERE = [[-99, -99], [99, -99], [99, 99], [-99, 99]]


def finished(visitor, family="projection", *arguments, **more):
    """The reply once any training is done, with every declared figure by its key."""
    slots = ["main", *(each.key for each in DECLARED[family][1:])]
    while (reply := unpacked(visitor.live(family, *arguments, slots=slots, **more)))["jobs"]:
        assert visitor.wait_for(reply["jobs"][0])["state"] == "done"
    return reply | {slot["key"]: slot["figure"] for slot in reply["slots"].values()}


def gesture(reply, figure="projection", **shape):
    panel = {"matrix": [[1, 0], [0, 1], [0, 0]], "box": {"x": [-90, 90], "y": [-90, 90]}}
    return {"figure": figure, "picture": reply[figure]["picture"], "panels": [panel], **shape}


def n_selected(reply):
    return int(reply["texts"]["selection"].split()[0].replace(",", ""))


def styles_of(figure):
    """The style of each row of the figure, in the table's order."""
    looks = point_layers(figure)[0]["looks"]
    return [looks["styles"][index] for index in looks["style"]]


def fills_of(figure):
    return {layer["fill"] for layer in figure["layers"]} - {None, EMPTY}


def upload(visitor, frame):
    assert visitor.upload(frame.to_csv(index=False).encode())["state"] == "done"


def test_the_picture_is_cores_own_whatever_was_shown_before(visitor):
    visitor.picture(values={"alpha": 9}, moving=True)
    picture = visitor.picture(values={"alpha": 5, "sphere": 3})
    X = blobs(300, 6, n_classes=3).iloc[:, :-1]
    expected = BHL(alpha=5, sphere=3, random_state=0).fit(X).transform(X)
    np.testing.assert_allclose([picture[row + 1] for row in range(300)], expected, atol=1e-5)


@pytest.mark.parametrize("sphere", [0, 3])
def test_a_wide_tables_picture_is_cores_own_too(visitor, sphere):
    upload(visitor, frame := blobs(120, 90))
    picture = visitor.picture(values={"sphere": sphere, "n_steps": 2000})
    expected = BHL(sphere=sphere, n_steps=2000, random_state=0).fit_transform(frame.iloc[:, :-1])
    np.testing.assert_allclose(list(picture.values()), expected, atol=1e-4)


def test_rows_go_to_the_browser_once_and_a_further_picture_is_small(visitor):
    upload(visitor, blobs(20_000, 12))
    first = visitor.live(values={"sphere": 4}, moving=True)
    held = re.findall(r'"part":"(\w+)"', first.text)
    further = visitor.live(values={"sphere": 4, "alpha": 7}, moving=True, parts=held)
    assert len(first.content) > 400_000 and len(further.content) < 5000


def test_nothing_is_stored_while_the_hand_moves(visitor):
    visitor.ask("projection", {"param.alpha": 9}, moving=True)
    assert unpacked(visitor.ask("projection"))["values"]["param.alpha"] == 3


@pytest.mark.parametrize(("family", "key"), [(family, key) for family in METHODS for key in METHODS[family]])
def test_every_method_gives_every_declared_figure_and_its_numbers(visitor, family, key):
    reply = finished(visitor, family, key, {"n_steps": 1000}, watch=True)
    rows = reply["slots"]["main"]["figure"]
    assert len(drawn_rows(rows)) == 300
    for declared in DECLARED[family]:
        go.Figure(reply[declared.key]["data"], reply[declared.key]["layout"])
        numbers = visitor.post(
            "/api/live/numbers", json={"project": visitor.project, "page": family, "figure": declared.key}
        )
        assert numbers.ok == bool(declared.numbers)
    assert bool(rows["steps"]) == METHODS[family][key].has_frames == (not reply["texts"]["player"])
    for layer in rows["layers"]:
        if frames := layer.get("frames"):
            assert not np.allclose(places(layer | frames[0]), places(layer), equal_nan=True)
            np.testing.assert_allclose(places(layer | frames[-1]), places(layer), atol=1e-5)


@pytest.mark.parametrize("colour", ["none", "groups", "unit", "error", "column:measure 1", "column:gone"])
@pytest.mark.parametrize(("layout", "outputs", "shown"), [("pair", 1, 2), ("matrix", 4, 4), ("3d", 3, 3), ("3d", 2, 3)])
def test_every_layout_and_colouring_draws_all_rows(visitor, colour, layout, outputs, shown):
    changes = {"colour": colour, "display.layout": layout, "display.up": 5, "display.regions": "knn"}
    picture = np.array(
        list(visitor.picture(values={"n_components": outputs, "sphere": outputs + 1}, changes=changes).values())
    )
    assert picture.shape == (300, shown) and np.isfinite(picture).all()


def test_a_cube_borrows_its_third_output_under_any_method_and_gives_it_back(visitor):
    flat = unpacked(visitor.ask("projection", {"param.sphere": 3}))
    for changes in ({"display.layout": "3d"}, {"method": "pca"}, {"method": "bhl"}):
        reply = unpacked(visitor.ask("projection", changes))
        assert reply["values"]["param.n_components"] == 3 and reply["slots"]["main"]["figure"]["cube"]
    back = unpacked(visitor.ask("projection", {"display.layout": "pair"}))
    assert back["values"] == flat["values"]
    assert drawn_rows(back["slots"]["main"]["figure"]) == drawn_rows(flat["slots"]["main"]["figure"])


def test_two_axes_never_show_one_output(visitor):
    values = unpacked(visitor.ask("projection", {"display.up": 0}))["values"]
    assert (values["display.across"], values["display.up"]) == (1, 0)


def test_a_pin_keeps_the_pair_that_was_shown(visitor, server):
    shown = visitor.picture(values={"n_components": 3, "sphere": 4}, changes={"display.across": 2})
    with Project.editing(server.files_of(visitor.project)) as project:
        pin(project, "projection")
    visitor.picture(values={"alpha": 9}, changes={"display.across": 0})
    assert drawn_rows(unpacked(visitor.ask("compare"))["slots"]["main"]["figure"]) == shown


@pytest.mark.parametrize("family", DECLARED)
def test_any_companion_changes_places_with_the_large_figure(visitor, family):
    first, *companions = (each.key for each in DECLARED[family])
    for key in companions:
        slots = finished(visitor, family, changes={"large": key})["slots"]
        assert (slots["main"]["key"], slots[key]["key"]) == (key, first)


@pytest.mark.parametrize("figure", [each.key for each in map_scene.FIGURES if each.selects])
def test_a_selection_in_any_figure_shows_in_all(visitor, figure):
    reply = finished(visitor, "map")
    (left, right), middle = reply[figure]["layout"]["xaxis"]["range"], 0.4
    outline = [
        [x, y] for x, y in zip([-89, *[left + middle * (right - left)] * 2, -89], [-89, -89, 89, 89], strict=True)
    ]
    reply = finished(visitor, "map", gesture=gesture(reply, figure, outline=outline))
    bright = [style["strength"] > 1 for style in styles_of(reply["grid"])]
    assert sum(bright) == n_selected(reply) > 0
    assert bright == [style["strength"] > 1 for style in styles_of(finished(visitor)["projection"])]
    assert all(len(reply[key]["layers"][-1]["columns"][0]) for key in ("units", "planes"))


@pytest.mark.parametrize("view", [*map_scene.UNIT_VIEWS, "column:measure 2"])
@pytest.mark.parametrize(("rows", "columns", "topology"), [(5, 4, "hexagonal"), (1, 1, "rectangular"), (1, 7, "ring")])
def test_every_unit_view_draws_on_every_lattice(visitor, view, rows, columns, topology):
    values = {"rows": rows, "columns": columns, "topology": topology}
    reply = finished(visitor, "map", values=values, changes={"display.units": view})
    assert len(reply["units"]["data"][-1]["text"]) == rows * columns


@pytest.mark.parametrize("view", ["classes", "pies"])
def test_units_follow_a_colour_bar(visitor, view):
    units = finished(visitor, "map", changes={"display.units": view, "colour": "column:measure 1"})["units"]
    assert len(fills_of(units)) > 8 and fills_of(units) <= set(RAMP)


def test_one_far_out_row_does_not_flatten_the_mean_errors(visitor):
    frame = blobs(600, 6, n_classes=3)
    frame.iloc[0, :6] *= 1000
    upload(visitor, frame)
    units = finished(visitor, "map", changes={"display.units": "error"})["units"]
    assert len(fills_of(units)) > 10 and units["data"][0]["marker"]["colorbar"]["ticktext"][-1].startswith("≥")


def test_every_column_has_its_plane_on_one_of_the_sheets(visitor):
    upload(visitor, frame := blobs(200, 40).iloc[:, :-1] * 1e5)
    control = next(each for each in finished(visitor, "map")["controls"] if each["name"] == "display.first_plane")
    sheets = [finished(visitor, "map", changes={control["name"]: first})["planes"] for first, _ in control["options"]]
    captions = [note["text"].split("<br>") for sheet in sheets for note in sheet["layout"]["annotations"]]
    assert sorted(name for name, _ in captions) == sorted(frame.columns)
    assert not any("e+" in span for _, span in captions)


@pytest.mark.parametrize(
    "values", [{"rows": 10**5}, {"n_steps": 10**12}, {"rows": 2.5}, {"alpha": "3"}, {"winner": "x"}, {"alpha": None}]
)
def test_forged_parameters_are_refused(visitor, values):
    reply = visitor.live("map", values=values)
    assert reply.status_code == 400 and "must be" in reply.json()["error"]


def test_a_collapsed_result_is_called_that(visitor):
    reply = finished(visitor, "map", "som", {"rows": 2, "columns": 2, "radius": 25, "final_radius": 5})
    assert reply["texts"]["warning"].startswith("Collapsed")
    assert reply["grid"]["layout"]["annotations"][0]["text"] == "Collapsed"


@pytest.mark.parametrize(
    ("form", "step"),
    [("%Y-%m-%d", "D"), ("%Y-%m-%d %H:%M", "min"), ("%d/%m/%Y", "D"), ("%m/%d/%Y", "D"), ("%d/%m/%Y %H:%M", "10min")],
)
def test_colouring_by_dates_runs_from_the_earliest_to_the_latest(visitor, form, step):
    upload(visitor, blobs(300, 3).assign(date=pd.date_range("2025-11-02", periods=300, freq=step).strftime(form)))
    styles = styles_of(finished(visitor, changes={"colour": "column:date"})["projection"])
    steps = [RAMP.index(style["colour"]) for style in styles]
    assert len(set(steps)) > 20 and steps == sorted(steps)


def test_a_far_out_row_is_drawn_where_it_is_outside_the_frame_and_counted(visitor):
    frame = blobs(300, 6, n_classes=3)
    frame.iloc[0, :6] *= 1000
    upload(visitor, frame)
    reply = finished(visitor)
    figure = reply["projection"]
    assert max(map(abs, figure["layout"]["xaxis"]["range"])) < 6 and max(map(abs, drawn_rows(figure)[1])) > 100
    assert "1 row far out" in reply["texts"]["rows_used"] and "Far out" in styles_of(figure)[0]["names"]


def test_a_logged_column_says_so_on_its_axis(visitor, server):
    upload(visitor, blobs(300, 2).assign(**{"measure 1": np.random.default_rng(0).lognormal(5, 3, 300)}))
    with Project.editing(server.files_of(visitor.project)) as project:
        set_treatment(project, ["measure 1"], "logged")
    assert finished(visitor, "map")["grid"]["layout"]["xaxis"]["title"]["text"] == "log(measure 1)"


def test_a_large_table_keeps_its_rare_rows_and_zoom_reveals_the_rest(visitor):
    frame = blobs(2 * MOST_DRAWN, 4, n_classes=3)
    frame.iloc[:40, :4] += np.random.default_rng(0).normal(0, 5, (40, 4))
    upload(visitor, frame)
    reply, X = finished(visitor, values={"sphere": 3}), frame.iloc[:, :-1]
    figure, view = reply["projection"], BHL(sphere=3, random_state=0).fit_transform(X)
    drawn = np.array(list(drawn_rows(figure).values()))
    pixel = np.ptp([figure["layout"][axis]["range"] for axis in ("xaxis", "yaxis")], axis=1) / 700
    assert KDTree(drawn / pixel).query(view / pixel)[0].max() < 3 and len(drawn) < len(frame)

    x, y = view.T
    zoom = {"axes": figure["axes"], "x": [x[99] - 0.1, x[99] + 0.1], "y": [y[99] - 0.1, y[99] + 0.1]}
    zoomed = finished(visitor, values={"sphere": 3}, changes={"zoom.projection": zoom})["projection"]
    assert set(drawn_rows(zoomed)) >= set(np.flatnonzero((abs(x - x[99]) < 0.099) & (abs(y - y[99]) < 0.099)) + 1)

    triangle = gesture(reply, outline=[[-9, -9], [9, 9], [9, -9]])
    selected = n_selected(finished(visitor, values={"sphere": 3}, gesture=triangle))
    assert selected == pytest.approx((x > y).sum(), abs=int((abs(x - y) < 0.02).sum()) + 40)


def test_a_lasso_leaves_out_hidden_classes(visitor):
    reply = finished(visitor, changes={"hidden": ["kind 1"]}, gesture=gesture(finished(visitor), outline=EVERYWHERE))
    assert n_selected(reply) == (blobs(300, 6, n_classes=3)["kind"] != "kind 1").sum()


def test_a_lasso_on_a_picture_that_is_out_of_date_selects_nothing(visitor):
    reply = finished(visitor, values={"alpha": 9}, gesture=gesture(finished(visitor), outline=EVERYWHERE))
    assert reply["texts"]["selection"] == "" and "had changed" in reply["alert"]


def test_colouring_by_unit_never_trains_a_slow_map_under_a_slider(visitor):
    heavy = {"rows": 50, "columns": 50, "n_steps": 10**6, "n_members": 20}
    visitor.post(f"/api/jobs/{visitor.live('map', 'wevos_som', heavy).json()['jobs'][0]}/cancel")
    assert "not trained yet" in finished(visitor, changes={"colour": "unit"})["texts"]["note"]


@pytest.mark.parametrize("n_classes", [1, 50, 200])
def test_any_number_of_classes_gets_styles_that_differ(visitor, n_classes):
    upload(visitor, blobs(1000, 4).assign(kind=[f"class {row % n_classes}" for row in range(1000)]))
    styles = styles_of(finished(visitor, changes={"colour": "column:kind"})["projection"])
    assert len({(style["colour"], style["symbol"]) for style in styles}) == min(n_classes, 60)


def test_classes_to_tell_apart_are_the_labels_own_however_many(visitor, server):
    upload(visitor, blobs(1000, 4).assign(kind=[f"class {row % 100}" for row in range(1000)]))
    with Project.editing(server.files_of(visitor.project)) as project:
        set_role(project, ["kind"], "label")
    assert np.bincount(projection_scene.target(project)[0].codes).tolist() == [10] * 100


@pytest.mark.parametrize("family", ["projection", "map"])
@pytest.mark.parametrize(("n_rows", "n_columns"), [(3, 2), (40, 1), (8, 30)])
def test_tiny_and_wide_tables_draw(visitor, family, n_rows, n_columns):
    assert visitor.upload(blobs_bytes(n_rows, n_columns))["state"] == "done"
    assert len(drawn_rows(finished(visitor, family)["slots"]["main"]["figure"])) == n_rows
