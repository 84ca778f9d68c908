import numpy as np
import pandas as pd
import pytest

from core.analysis.pad import TICKS
from tests.support import drawn_rows, unpacked


def ask_pad(visitor, page="projection", **more):
    return visitor.post("/api/pad", json={"project": visitor.project, "page": page, **more})


def filled(visitor, page="projection"):
    while job := (reply := unpacked(ask_pad(visitor, page))).get("job"):
        assert visitor.wait_for(job)["state"] == "done"
    return reply


def pad_control(reply):
    return next((control for control in unpacked(reply)["controls"] if control["kind"] == "pad"), None)


def test_a_preview_is_the_picture_that_its_setting_gives(visitor):
    visitor.live(values={"sphere": 4})
    pad = filled(visitor)
    assert len(pad["regions"]) > 1
    for region in pad["regions"]:
        assert pad["tints"][TICKS.index(region["beta"])][TICKS.index(region["alpha"])] == region["tint"]
        shown = visitor.picture(values={"sphere": 4, "alpha": region["alpha"], "beta": region["beta"]})
        np.testing.assert_allclose(list(drawn_rows(region["figure"]).values()), list(shown.values()), atol=1e-4)


def test_the_job_is_quiet_and_outlasts_a_move_of_alpha_and_beta(visitor):
    before = pad_control(visitor.live())
    assert ask_pad(visitor).json()["quiet"]
    assert visitor.get("/api/jobs").json() == []
    tints = filled(visitor)["tints"]
    assert pad_control(visitor.live(values={"alpha": 7.25, "beta": 2})) == before
    assert ask_pad(visitor).json()["tints"] == tints
    assert pad_control(visitor.live(values={"learning_rate": 0.02})) != before
    assert "job" in ask_pad(visitor).json()


def test_one_region_says_how_to_get_more(visitor):
    rows = np.random.default_rng(0).normal(size=(300, 2)) @ [[1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]]
    rows += np.random.default_rng(1).normal(0, 0.05, rows.shape)
    visitor.upload(pd.DataFrame(rows).add_prefix("x").to_csv(index=False).encode())
    visitor.live(values={"sphere": 0})
    pad = filled(visitor)
    assert len(pad["regions"]) == 1
    assert "raise Sphered components" in pad["note"]


def test_a_slow_pad_waits_to_be_asked_for(visitor):
    assert visitor.live("map", values={"rows": 20, "columns": 20, "n_steps": 1_000_000}).ok
    assert ask_pad(visitor, "map").json().keys() == {"offer", "note"}
    started = ask_pad(visitor, "map", asked=True).json()
    assert not started["quiet"]
    assert ask_pad(visitor, "map").json()["job"] == started["job"]
    visitor.post(f"/api/jobs/{started['job']}/cancel")
    assert ask_pad(visitor, "map").json()["offer"]


def test_the_best_cell_of_a_map_has_the_darkest_tint(visitor):
    visitor.live("map", values={"rows": 4, "columns": 4, "n_steps": 2000})
    pad = filled(visitor, "map")
    assert pad["tints"][TICKS.index(pad["best"]["beta"])][TICKS.index(pad["best"]["alpha"])] == pad["key"][0][0]


@pytest.mark.parametrize(("method", "values"), [("pca", {}), ("bhl", {"sphere": 2})])
def test_where_alpha_and_beta_do_nothing_the_pad_is_absent_or_disabled(visitor, method, values):
    control = pad_control(visitor.live(method=method, values=values))
    assert control is None if method == "pca" else control["reason"]
