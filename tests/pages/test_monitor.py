import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.monitor_chart import spiky_series
from core.monitor import Monitor, generated_plant
from core.monitor.plant import BEARING, FOULING
from core.project.monitoring import take_selection_as_reference
from core.project.preparing import set_role
from core.project.project import Project
from core.tables.times import Times
from pages.figures.monitor_timeline import extremes, highest_in_cells
from pages.figures.ticks import place_ticks
from pages.scenes.monitor_texts import duration_text
from tests.support import drawn_rows, places, point_layers, unpacked

FIRST_DAY = {"reference": "stretch", "first": 1, "last": 1440}


def csv_of(frame):
    return frame.to_csv(index=False).encode()


def shown(visitor, changes=None, page="monitor", **more):
    slots = ("main", "tracks", "blame", "caught")
    while (reply := unpacked(visitor.ask(page, changes, slots, **more)))["jobs"]:
        assert visitor.wait_for(reply["jobs"][0])["state"] == "done"
    controls = {control["name"]: control for control in reply.get("controls", [])}
    return reply | {name: slot["figure"] for name, slot in reply["slots"].items()} | {"controls": controls}


def marked_unusual(figure):
    layer = point_layers(figure)[0]
    unusual = np.array(["Unusual" in style["names"] for style in layer["looks"]["styles"]])
    return set(layer["ids"][unusual[layer["looks"]["style"]]].tolist())


def numbers(visitor, figure):
    asked = {"project": visitor.project, "page": "monitor", "figure": figure}
    return pd.read_csv(io.BytesIO(visitor.post("/api/live/numbers", json=asked).content))


def add_new_rows(visitor, frame):
    asked = {"name": "new.csv", "purpose": "new-rows", "project": visitor.project, "page": "/monitor"}
    assert (
        visitor.wait_for(visitor.post("/api/upload", params=asked, data=csv_of(frame)).json()["job"])["state"] == "done"
    )


def test_the_plants_faults_are_episodes_at_their_times_with_their_columns(visitor):
    plant = generated_plant()
    visitor.upload(csv_of(plant[::-1]))  # newest first, as many loggers write
    reply = shown(visitor, FIRST_DAY)
    readings = plant.drop(columns=["time", "state"])
    expected = Monitor(ordered=True).fit(readings[:1440]).predict(readings) < 0
    assert marked_unusual(reply["main"]) == {2879 - row for row in np.flatnonzero(expected) if row >= 1440}
    (first, fouling), (second, bearing) = sorted(reply["controls"]["episode"]["options"][:2])
    assert 0 <= first - FOULING.start < 60 and fouling.startswith("2025-03-04 04:") and "Outlet temperature" in fouling
    assert 0 <= second - BEARING.start < 30 and "Vibration" in bearing
    reply = shown(visitor, {"episode": second})
    assert reply["values"]["episode"] == second
    assert reply["tracks"]["layout"]["annotations"][0]["text"].startswith("Vibration (mm/s): on average 2.")
    blame = numbers(visitor, "blame")
    assert blame["Column"][0] == "Vibration (mm/s)" and blame["Share"].sum() == pytest.approx(1)
    caught = numbers(visitor, "caught").set_index("Class")
    assert caught["Rows"].to_dict() == plant["state"][1440:].value_counts().to_dict()
    assert caught["Unusual"]["worn bearing"] == expected[BEARING].sum()


def test_the_limit_follows_a_held_slider_and_nothing_is_stored(visitor):
    before = marked_unusual(shown(visitor)["main"])
    held = marked_unusual(shown(visitor, {"param.false_alarms": 10}, moving=True)["main"])
    assert before < held and 20 <= len(held) <= 40
    assert shown(visitor)["values"]["param.false_alarms"] == 1
    for wrong in ({"param.false_alarms": 0}, {"param.false_alarms": "many"}, {"reference": "class:x"}, {"first": None}):
        assert visitor.ask("monitor", wrong).status_code == 400


def test_a_brushed_stretch_becomes_the_reference(visitor, server):
    panel = {"matrix": [[1, 0], [0, 1], [0, 0]], "box": {"x": [-1, 2], "y": [-9, 9]}}
    outline = [[-0.1, -9], [0.5, -9], [0.5, 9], [-0.1, 9]]
    picture = shown(visitor)["main"]["picture"]
    shown(visitor, gesture={"figure": "scores", "picture": picture, "panels": [panel], "outline": outline})
    with Project.editing(server.files_of(visitor.project)) as project:
        take_selection_as_reference(project)
    reply = shown(visitor)
    assert (reply["values"]["first"], reply["values"]["last"]) == (1, 150)
    assert "No rows are left" in shown(visitor, {"last": 300})["texts"]["verdict"]


def test_a_second_file_is_watched_against_the_table_with_one_verdict_on_every_page(visitor):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=["height", "width", "depth"])
    visitor.upload(csv_of(table))
    add_new_rows(visitor, pd.DataFrame({"depth": [0, 0, 0], "width": [0.1, 9, None], "height": [0, 0, None]}))
    reply = shown(visitor)
    assert reply["texts"]["verdict"] == "1 of 2 new rows is unusual."
    assert "new row 2, because of width" in reply["texts"]["detail"]
    assert "1 row with too few values" in reply["texts"]["rows_used"]
    assert marked_unusual(reply["main"]) == {201}
    for page in ("projection", "map"):
        assert marked_unusual(shown(visitor, {"colour": "score"}, page)["main"]) == {201}


def test_a_path_joins_the_watched_rows_in_time_order(visitor):
    plant = generated_plant().sample(frac=1, random_state=0)
    visitor.upload(csv_of(plant))
    shown(visitor, FIRST_DAY)
    figure = shown(visitor, {"path": ["path"]}, "projection")["main"]
    rows, [path] = drawn_rows(figure), [layer for layer in figure["layers"] if layer["kind"] == "lines"]
    second_day = np.argsort(plant["time"].to_numpy())[1440:]
    np.testing.assert_allclose(places(path), [rows[row + 1] for row in second_day], atol=1e-4)


@pytest.mark.parametrize("in_second_file", [False, True])
def test_ambiguous_dates_are_asked_about(visitor, in_second_file):
    days = [f"{day:02}/{month:02}/2024" for month in range(1, 7) for day in range(1, 7)]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(36, 2)), columns=["flow", "level"])
    ambiguous = table.assign(date=days).sample(frac=1, random_state=0)
    visitor.upload(csv_of(table.assign(date=pd.date_range("2023", periods=36)) if in_second_file else ambiguous))
    if in_second_file:
        add_new_rows(visitor, ambiguous)
    assert {order for order, _ in shown(visitor)["controls"]["date_order"]["options"]} == {"dmy", "mdy"}
    assert "date_order" not in shown(visitor, {"date_order": "mdy"})["controls"]
    assert numbers(visitor, "scores")["date"][1] == "2024-01-02"


def test_a_new_category_is_unusual_and_named(visitor, server):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"flow": rng.normal(size=90), "pump": ["north", "south"] * 45, "state": ["a", "b", "c"] * 30})
    visitor.upload(csv_of(table))
    with Project.editing(server.files_of(visitor.project)) as project:
        set_role(project, ["pump"], "feature")
    add_new_rows(visitor, pd.DataFrame({"flow": [0, 0], "pump": ["north", "east"]}))
    reply = shown(visitor)
    assert marked_unusual(reply["main"]) == {91}
    assert reply["tracks"]["layout"]["annotations"][0]["text"].startswith("pump: “east”, which the reference never has")


def test_a_spectrum_is_blamed_on_a_band(visitor):
    rng, wavelengths = np.random.default_rng(0), np.arange(800, 1000, 2)
    spectra = np.sin(wavelengths / 40) * rng.normal(1, 0.1, (80, 1)) + rng.normal(0, 0.002, (80, 100))
    spectra[7] += 0.5 * np.exp(-(((wavelengths - 930) / 8) ** 2))
    visitor.upload(csv_of(pd.DataFrame(spectra, columns=[f"{each} nm" for each in wavelengths])))
    detail = shown(visitor)["texts"]["detail"]
    assert (named := re.search(r"row 8, because of (\d+)–(\d+) nm", detail)), detail
    assert 915 < int(named[1]) < 930 < int(named[2]) < 945


def test_a_long_series_is_scored_by_a_job_and_no_spike_is_hidden(visitor):
    frame, spikes = spiky_series(150_000, 9)
    visitor.upload(frame.to_parquet(), "long.parquet")
    assert unpacked(visitor.ask("monitor"))["jobs"]
    figure = shown(visitor)["main"]
    assert set(spikes) <= marked_unusual(figure) and len(drawn_rows(figure)) < 30_000
    zoom = {"axes": figure["axes"], "x": [0.5, 0.6], "y": figure["layout"]["yaxis"]["range"]}
    figure = shown(visitor, {"zoom.scores": zoom})["main"]
    assert set(range(75_001, 90_001)) <= set(drawn_rows(figure)) and set(spikes) <= marked_unusual(figure)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(seed=st.integers(0, 1000), count=st.integers(1, 400))
def test_thinning_leaves_no_point_without_a_higher_one_beside_it(seed, count):
    x, y = np.random.default_rng(seed).uniform(size=(2, count))
    kept = highest_in_cells(x, y, (0, 1), (0, 1), (8, 5))
    above = y[kept] - y[:, None]
    assert ((np.abs(x[kept] - x[:, None]) < 1 / 8) & (above >= 0) & (above < 1 / 5)).any(axis=1).all()
    assert {y.argmin(), y.argmax()} <= set(extremes(x, y, (0, 1), 3))


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("2024-02-28T20:00", "2024-02-29T07:00", ["21:00<br>28 Feb 2024", "00:00<br>29 Feb 2024", "03:00", "06:00"]),
        ("2023-12-30T12:00", "2024-01-02T12:00", ["31 Dec<br>2023", "1 Jan<br>2024", "2 Jan"]),
        ("2023-08-15", "2024-05-01", ["Oct<br>2023", "Jan<br>2024", "Apr"]),
        ("1948-03-01", "1983-01-01", ["1950", "1960", "1970", "1980"]),
        ("2024-01-01T00:00:00.05", "2024-01-01T00:00:00.45", ["00:00:00.200<br>1 Jan 2024", "00:00:00.400"]),
    ],
)
def test_ticks_fall_on_round_times(first, last, expected):
    low, high = (pd.Timestamp(each).timestamp() for each in (first, last))
    assert place_ticks(low, high, 3.9, Times(np.array([low, high]), "date", ("time",)))[1] == expected


def test_a_duration_has_its_two_largest_units():
    assert list(map(duration_text, [0.25, 60, 11_940, 172_790])) == ["0.25 s", "1 min", "3 h 19 min", "2 d"]
