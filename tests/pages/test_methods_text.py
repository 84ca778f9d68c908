from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from core.maps import train_map
from core.project.dataset import Dataset
from core.projections import PROJECTIONS, LinearRun, train_projection
from core.scaling import SCALES
from core.tables import Preparation, Recipe
from pages.exports.methods_text import methods_paragraph

NOISE = np.random.default_rng(0).normal(size=(300, 3))
DIGITS = load_digits().data


def paragraph(X, *trainers):
    frame = pd.DataFrame(X).add_prefix("c")
    dataset = Dataset(None, "", frame, Preparation.fit(frame, Recipe(tuple(frame))), None)
    project = SimpleNamespace(state=SimpleNamespace(n_rows=len(X)), dataset=dataset)
    return methods_paragraph(project, [(None, train(dataset)) for train in trainers])


def view(key="pca", scale="columns", **values):
    return lambda dataset: train_projection(key, values, dataset.training(scale))


def grid(scale="columns", **values):
    return lambda dataset: train_map("som", {"n_steps": 1000} | values, dataset.training(scale))


@pytest.mark.parametrize("trainer", [view, grid])
@pytest.mark.parametrize("scale", SCALES)
def test_scaling_and_far_out_rows_are_those_of_the_run(trainer, scale):
    text = paragraph(DIGITS, trainer(scale=scale))
    own = scale == "columns"
    assert ("2 far-out rows" in text, "far-out" in text, "only centred" in text) == (own, own, own)
    assert ("one common scale" in text) != own


def test_each_run_states_its_own_scale():
    projection, mapped = paragraph(DIGITS, view(), grid("common")).split("For the map, the columns")
    assert "For the projection" in projection and "2 far-out rows" in projection
    assert "common scale" in mapped and "far-out" not in mapped


def test_indicators_are_mentioned_only_where_there_are_any():
    assert "only centred" not in paragraph(NOISE, view())
    assert "1 column of 0 and 1 was only centred" in paragraph(np.column_stack([NOISE, NOISE[:, 0] > 0]), view())
    assert "divided" not in paragraph(1.0 * (NOISE > 0), view())


def test_samples_are_those_that_each_run_learned_from(monkeypatch):
    assert "random" not in paragraph(NOISE, view(), grid())
    monkeypatch.setattr("core.training_set.MOST_ROWS", 200)
    monkeypatch.setattr(PROJECTIONS["isomap"].build, "most_rows", 50)
    text = paragraph(NOISE, view("isomap"), grid())
    assert "50 groups of like rows among 200 random ones" in text and "random sample of 200 rows" in text


def test_what_had_no_effect_is_left_out_and_a_flaw_is_not():
    assert "α =" in paragraph(NOISE, view("bhl", sphere=3)) and "α =" not in paragraph(NOISE, view("bhl", sphere=2))
    assert "judged collapsed" in paragraph(NOISE, grid(rows=2, columns=2, final_radius=5))
    assert "no learning rule trained" in paragraph(
        NOISE, lambda dataset: LinearRun.by_hand(dataset.training(), np.eye(3))
    )
