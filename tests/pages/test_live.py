import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.spatial import ConvexHull

from benchmarks.generated import blobs
from core import BHL
from core.families import METHODS
from pages.scenes.map import UNIT_VIEWS
from tests.support import blobs_bytes, drawn_rows, unpacked

EVERY_FIGURE = dict.fromkeys(["main", "rule", "weights", "convergence", "units", "planes"], 1.0)


def finished(visitor, *arguments, **more):
    reply = visitor.live(*arguments, **more).json()
    if "job" in reply:
        assert visitor.wait_for(reply["job"])["state"] == "done"
        reply = visitor.live(*arguments, **more).json()
    assert "figures" in reply, reply
    return reply


def test_the_picture_is_cores_own_whatever_was_shown_before(visitor):
    visitor.picture(values={"alpha": 9}, moving=True)
    picture = visitor.picture(values={"alpha": 5})
    X = blobs(300, 6, n_classes=3).iloc[:, :-1]
    expected = BHL(alpha=5, random_state=0).fit(X).transform(X)
    np.testing.assert_allclose([picture[row + 1] for row in range(300)], expected, atol=1e-5)


@pytest.mark.parametrize(("family", "key"), [(family, key) for family in METHODS for key in METHODS[family]])
def test_every_method_gives_figures_that_plotly_accepts(visitor, family, key):
    reply = finished(visitor, family, key, {"n_steps": 1000}, figures=EVERY_FIGURE)
    assert len(drawn_rows(reply["figures"]["main"])) == 300
    for figure in reply["figures"].values():
        go.Figure(figure)
    if METHODS[family][key].has_frames:
        animation = visitor.live(family, key, {"n_steps": 1000}, animate=True).json()["animation"]
        assert animation["frames"][0]["data"] != animation["frames"][-1]["data"]
        assert drawn_rows(animation) == drawn_rows(reply["figures"]["main"])
    else:
        assert "player" in reply["disabled"]


@pytest.mark.parametrize("colour", ["none", "groups", "unit", "error", "column:measure 1", "column:gone"])
@pytest.mark.parametrize(("layout", "outputs"), [("pair", 1), ("matrix", 4), ("3d", 3), ("3d", 2)])
def test_every_layout_and_colouring_draws_all_rows(visitor, colour, layout, outputs):
    values = {"n_components": outputs, "sphere": outputs + 1}
    picture = visitor.picture(values=values, colour=colour, display={"layout": layout, "up": 5, "regions": "knn"})
    assert len(picture) == 300 and np.isfinite(list(picture.values())).all()


@pytest.mark.parametrize("view", [*UNIT_VIEWS, "column:measure 2"])
@pytest.mark.parametrize(("rows", "columns", "topology"), [(5, 4, "hexagonal"), (1, 1, "rectangular"), (1, 7, "ring")])
def test_every_unit_view_draws_on_every_lattice(visitor, view, rows, columns, topology):
    values = {"rows": rows, "columns": columns, "topology": topology}
    reply = finished(visitor, "map", values=values, display={"units": view}, figures=EVERY_FIGURE)
    assert len(go.Figure(reply["figures"]["units"]).data[-1].text) == rows * columns


@pytest.mark.parametrize(
    "values", [{"rows": 10**5}, {"n_steps": 10**12}, {"rows": 2.5}, {"alpha": "3"}, {"winner": "x"}, {"alpha": None}]
)
def test_forged_parameters_are_refused(visitor, values):
    reply = visitor.live("map", values=values)
    assert reply.status_code == 400 and "must be" in reply.json()["error"]


def test_a_collapsed_result_is_called_that(visitor):
    reply = finished(visitor, "map", "som", {"rows": 2, "columns": 2, "radius": 25, "final_radius": 5})
    assert reply["texts"]["warning"].startswith("Collapsed")
    assert reply["figures"]["main"]["layout"]["annotations"][0]["text"] == "Collapsed"


@pytest.mark.parametrize(
    ("form", "step"), [("%Y-%m-%d", "D"), ("%Y-%m-%d %H:%M", "min"), ("%d/%m/%Y", "D"), ("%m/%d/%Y", "D")]
)
def test_colouring_by_dates_runs_from_the_earliest_to_the_latest(visitor, form, step):
    days = pd.date_range("2025-11-02", periods=300, freq=step).strftime(form)
    visitor.upload(blobs(300, 3).assign(date=days).to_csv(index=False).encode())
    traces = finished(visitor, colour="column:date")["figures"]["main"]["data"]
    steps = unpacked(traces[0]["marker"]["color"])[np.argsort(unpacked(traces[0]["customdata"]))]
    assert len(steps) == 300 and len(set(steps)) > 20 and (np.diff(steps) >= 0).all()


def test_a_wild_row_is_marked_at_the_edge_and_counted(visitor):
    frame = blobs(300, 6, n_classes=3)
    frame.iloc[0, :6] *= 1000
    visitor.upload(frame.to_csv(index=False).encode())
    reply = finished(visitor)
    figure = reply["figures"]["main"]
    assert max(map(abs, figure["layout"]["xaxis"]["range"])) < 6
    assert 1 in drawn_rows(figure) and "1 row far out" in reply["texts"]["rows_used"]
    assert any(trace.get("name", "").startswith("Far out") for trace in figure["data"])


def test_a_large_table_is_density_with_rare_rows_marked_and_zoom_reveals_the_rest(visitor):
    frame = blobs(60_000, 4, n_classes=3)
    visitor.upload(frame.to_csv(index=False).encode())
    figure = finished(visitor)["figures"]["main"]
    rare = set(frame.index[frame["kind"] == "kind 3"] + 1)
    assert figure["layout"]["images"] and rare <= set(drawn_rows(figure))

    X = frame.iloc[:, :-1]
    x, y = np.asarray(BHL(random_state=0).fit(X).transform(X)).T
    zoom = {"axes": figure["layout"]["meta"]["axes"], "x": [x[0] - 0.1, x[0] + 0.1], "y": [y[0] - 0.1, y[0] + 0.1]}
    zoomed = finished(visitor, display={"zoom": zoom})["figures"]["main"]
    assert not zoomed["layout"]["images"]
    assert set(drawn_rows(zoomed)) == set(np.flatnonzero((abs(x - x[0]) <= 0.1) & (abs(y - y[0]) <= 0.1)) + 1)

    triangle = {"outline": [[-9, -9], [9, 9], [9, -9]], "picture": finished(visitor)["picture"]}
    selected = int(finished(visitor, select=triangle)["texts"]["selection"].split()[0].replace(",", ""))
    assert selected == pytest.approx((x > y).sum(), abs=int((abs(x - y) < 0.02).sum()))


def test_a_lasso_leaves_out_hidden_classes(visitor):
    everything = {"outline": [[-99, -99], [99, -99], [99, 99], [-99, 99]], "picture": finished(visitor)["picture"]}
    reply = finished(visitor, display={"hidden": ["kind 1"]}, select=everything)
    assert reply["texts"]["selection"] == f"{(blobs(300, 6, n_classes=3)['kind'] != 'kind 1').sum()} rows selected"


def test_an_embedding_of_a_sample_draws_and_selects_every_row(visitor):
    frame = blobs(5000, 20, n_classes=3)
    visitor.upload(frame.to_csv(index=False).encode())
    reply = finished(visitor, method="cca", values={"n_steps": 1000})
    drawn = drawn_rows(reply["figures"]["main"])
    first = np.array([xy for row, xy in drawn.items() if frame["kind"][row - 1] == "kind 1"])
    hull = first[ConvexHull(first).vertices]
    select = {"outline": (hull + 0.02 * (hull - first.mean(axis=0))).tolist(), "picture": reply["picture"]}
    text = finished(visitor, method="cca", values={"n_steps": 1000}, select=select)["texts"]["selection"]
    selected = int(text.split()[0].replace(",", ""))
    assert len(drawn) == 5000 and selected == pytest.approx((frame["kind"] == "kind 1").sum(), rel=0.02)


def test_a_lasso_on_a_picture_that_is_out_of_date_selects_nothing(visitor):
    select = {"outline": [[-99, -99], [99, -99], [0, 99]], "picture": finished(visitor)["picture"]}
    reply = finished(visitor, values={"alpha": 9}, select=select)
    assert reply["texts"]["selection"] == "" and "had changed" in reply["alert"]


def test_colouring_by_unit_never_trains_a_slow_map_under_a_slider(visitor):
    job = visitor.live("map", "wevos_som", {"rows": 50, "columns": 50, "n_steps": 10**6, "n_members": 20}).json()["job"]
    visitor.post(f"/api/jobs/{job}/cancel")
    assert "not trained yet" in finished(visitor, colour="unit")["texts"]["note"]


@pytest.mark.parametrize("n_classes", [1, 50, 200])
def test_any_number_of_classes_gets_styles_that_differ(visitor, n_classes):
    frame = blobs(1000, 4).assign(kind=[f"class {row % n_classes}" for row in range(1000)])
    visitor.upload(frame.to_csv(index=False).encode())
    traces = finished(visitor, colour="column:kind")["figures"]["main"]["data"]
    styles = {(trace["marker"]["color"], trace["marker"]["symbol"]) for trace in traces if "customdata" in trace}
    assert len(styles) == min(n_classes, 60)


@pytest.mark.parametrize("family", ["projection", "map"])
@pytest.mark.parametrize(("n_rows", "n_columns"), [(3, 2), (40, 1), (8, 30)])
def test_tiny_and_wide_tables_draw(visitor, family, n_rows, n_columns):
    assert visitor.upload(blobs_bytes(n_rows, n_columns))["state"] == "done"
    assert len(drawn_rows(finished(visitor, family, figures=EVERY_FIGURE)["figures"]["main"])) == n_rows
