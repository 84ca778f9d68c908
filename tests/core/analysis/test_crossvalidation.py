import numpy as np
import pandas as pd
import pytest

from core.analysis.crossvalidation import cross_validate, learning_curve
from core.analysis.folds import assign_folds
from core.errors import InputError
from core.examples import EXAMPLES
from core.maps import SOM
from core.tables import Recipe

pytestmark = pytest.mark.filterwarnings("error")
SMALL = {"rows": 5, "columns": 5, "n_steps": 2000}
TWO = {"SOM": ("som", SMALL), "Beta": ("beta_sim", SMALL)}


@pytest.fixture
def iris():
    frame = EXAMPLES["iris"].make()
    labels = pd.factorize(frame.pop("species"))[0]
    return frame, Recipe(tuple(frame)), labels


def test_a_fold_agrees_with_doing_it_directly(iris):
    frame, _, labels = iris
    folds = cross_validate(*iris, TWO, n_folds=3)
    assert list(folds) == ["method", "fold", "CE", "MQE", "TE"]
    assert len(folds) == 6

    X, test = frame.to_numpy(), assign_folds(labels, 3) == 0
    som = SOM(shape=(5, 5), n_steps=2000).fit(X[~test])
    distances = np.linalg.norm((X[test, None] - som.weights_) / X[~test].std(axis=0), axis=2)
    first, second = som.positions_[distances.argsort(axis=1)[:, :2].T]
    majority = pd.crosstab(som.predict(X[~test]), labels[~test]).idxmax(axis=1)
    guesses = majority.to_numpy()[distances[:, majority.index].argmin(axis=1)]
    expected = [
        np.mean(guesses != labels[test]),
        distances.min(axis=1).mean(),
        np.mean(np.abs(first - second).max(axis=1) > 1),
    ]
    assert list(folds.loc[0, ["CE", "MQE", "TE"]]) == pytest.approx(expected, abs=1e-4)


def test_held_out_rows_reach_neither_gap_filling_nor_tuning(iris):
    frame, recipe, labels = iris
    frame.iloc[::4, 0] = np.nan
    test = assign_folds(labels, 2) == 0

    def training_matrices(frame):
        seen = set()

        def tune(contenders, X):
            seen.add(X.tobytes())
            return contenders

        cross_validate(frame, recipe, labels, TWO, n_folds=2, tune=tune)
        return seen

    assert len(training_matrices(frame) & training_matrices(frame.add(3 * test, axis=0))) == 1


def test_subjects_stop_repeated_rows_from_flattering_a_map():
    rng = np.random.default_rng(0)
    subjects = np.arange(400) // 10
    frame = pd.DataFrame(rng.normal(size=(40, 5))[subjects], columns=list("abcde"))
    arguments = frame, Recipe(tuple(frame)), subjects % 2, {"SOM": ("som", {"final_radius": 0.3})}, 4
    assert cross_validate(*arguments)["CE"].mean() < 0.1
    assert cross_validate(*arguments, subjects=subjects)["CE"].mean() > 0.3


def test_rare_classes_rare_levels_dropped_rows_and_a_wild_row(iris):
    frame, _, labels = iris
    labels[:5] = [3, 3, 4, -1, -1]
    frame.iloc[10:20, 0] = np.nan
    frame.iloc[30] *= 1000
    frame["site"] = ["rare"] + ["north", "south"] * 74 + ["north"]
    folds = cross_validate(frame, Recipe(tuple(frame), gaps="drop"), labels, TWO)
    assert folds.attrs["n_rows"] == 140
    assert folds["CE"].mean() < 0.3
    assert folds["MQE"].max() < 2


def test_errors_share_one_unit_and_ce_needs_labels(iris):
    frame, recipe, _ = iris
    one_unit = {"rows": 1, "columns": 1, "learning_rate": 0.01}
    contenders = {scale: ("som", one_unit | {"scale": scale}) for scale in ("columns", "common")}
    folds = cross_validate(frame * [1, 1, 1, 1000], recipe, None, contenders, n_folds=2)
    assert folds["CE"].isna().all()
    assert folds["MQE"][0] == pytest.approx(folds["MQE"][1], rel=1e-3)


def test_more_training_rows_lower_the_errors(iris):
    shares = []
    curve = learning_curve(*iris, TWO, n_folds=3, progress=shares.append)
    assert list(curve) == ["method", "fold", "n_rows", "CE", "MQE", "TE"]
    means = curve.groupby("n_rows")["MQE"].mean()
    assert (means.index[0], means.index[-1], shares[-1]) == (10, 100, 1)
    assert means[100] < means[10]


@pytest.mark.parametrize("contenders", [{}, {"x": ("absent", {})}, {"x": ("som", {"rows": 0})}])
def test_bad_contenders_are_refused(iris, contenders):
    with pytest.raises(InputError):
        cross_validate(*iris, contenders)
