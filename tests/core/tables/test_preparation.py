import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.tables import Preparation, Recipe, mended

nan = np.nan
FRAME = pd.DataFrame(
    {
        "a": [1.0, nan, 3.0, 10.0, nan],
        "b": [4, -999, 6, 8, -999],
        "colour": ["red", "blue", None, "red", None],
    }
)
CODES = {"b": -999.0}


def test_gaps_are_filled_with_medians_and_text_is_one_hot():
    preparation = Preparation.fit(FRAME, Recipe(("a", "b", "colour"), missing_codes=CODES))
    prepared = preparation.transform(FRAME)
    assert preparation.columns == ("a", "b", "colour = blue", "colour = red", "colour = (missing)")
    assert prepared.matrix.tolist() == [[1, 4, 0, 1, 0], [3, 6, 1, 0, 0], [3, 6, 0, 0, 1], [10, 8, 0, 1, 0]]
    assert prepared.matrix.flags.c_contiguous
    assert (prepared.filled, prepared.left_out["no value in any feature"].tolist()) == (3, [4])
    assert all(part in preparation.describe() for part in ("-999 in b", "median", "colour (3 levels)"))


def test_rows_with_gaps_can_be_left_out():
    prepared = Preparation.fit(FRAME, Recipe(("a", "colour"), gaps="drop")).transform(FRAME)
    assert (prepared.rows.tolist(), prepared.filled) == ([0, 3], 0)
    assert prepared.left_out["a gap in a feature"].tolist() == [1, 2, 4]


def test_new_rows_in_another_order_and_of_other_types():
    old = pd.DataFrame({"x": [1.0, 2.0, 6.0], "gear": [3, 4, 4], "site": ["01", "02", "x"]})
    preparation = Preparation.fit(old, Recipe(("x", "gear", "site"), categorical=("gear",)))
    new = pd.DataFrame({"site": [2, 9], "gear": ["4.0", "5"], "x": ["7.5", "oops"], "more": 0})
    assert preparation.transform(new).matrix.tolist() == [[7.5, 0, 1, 0, 1, 0], [2, 0, 0, 0, 0, 0]]
    with pytest.raises(InputError, match="“gear”"):
        preparation.transform(new.drop(columns="gear"))
    with pytest.raises(InputError, match="“x” should hold numbers"):
        preparation.transform(new.assign(x=["one", "two"]))


def test_rows_tell_what_was_filled_and_never_seen():
    old = pd.DataFrame({"x": np.arange(60.0), "y": 1.0, "word": ["a"] * 30 + [f"w{k}" for k in range(30)]})
    preparation = Preparation.fit(old, Recipe(("x", "y", "word"), logged=("x",)))
    new = pd.DataFrame({"x": [1, nan, nan, 2], "y": [1, 1, nan, 1], "word": ["a", "w29", "new", None]})
    prepared = preparation.transform(new)
    assert prepared.filled_features.tolist() == [0, 1, 2, 1]
    assert prepared.unseen.tolist() == prepared.too_empty.tolist() == [False, False, True, False]
    assert preparation.axis_names[:3] == ("log(x)", "y", "word = a")


def test_rare_categories_are_pooled():
    frame = pd.DataFrame({"word": ["common"] * 50 + [f"w{k}" for k in range(500)]})
    preparation = Preparation.fit(frame, Recipe(("word",)))
    sums = dict(zip(preparation.columns, preparation.transform(frame).matrix.sum(axis=0), strict=True))
    assert (len(sums), sums["word = common"], sums["word = (other)"]) == (20, 50, 482)


def test_logarithm_of_counts_is_log1p_in_any_unit():
    counts = np.array([0, 1, 1, 10, 5000])
    frame = pd.DataFrame({"n": counts, "thousands": counts / 1000})
    matrix = Preparation.fit(frame, Recipe(("n", "thousands"), logged=("n", "thousands"))).transform(frame).matrix
    np.testing.assert_allclose(matrix.T, [np.log1p(counts)] * 2)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=20, unique=True))
def test_logarithm_is_finite_and_undone(values):
    frame = pd.DataFrame({"kind": "k", "x": values})
    preparation = Preparation.fit(frame, Recipe(("kind", "x"), logged=("x",)))
    restored = preparation.in_user_units(preparation.transform(frame).matrix)
    np.testing.assert_allclose(restored[:, 1], values, rtol=1e-9, atol=1e-12 * np.abs(values).max())


@pytest.mark.parametrize(
    ("frame", "recipe", "message"),
    [
        (FRAME, Recipe(()), "No column"),
        (FRAME, Recipe(("z",)), "“z”"),
        (pd.DataFrame({"a": [1, 1], "b": [nan, nan]}), Recipe(("a", "b")), "same in every row"),
        (FRAME[1:], Recipe(("a", "colour"), gaps="drop"), "Fewer than two rows"),
    ],
)
def test_nothing_usable(frame, recipe, message):
    with pytest.raises(InputError, match=message):
        Preparation.fit(frame, recipe)


def test_the_matrix_is_the_only_copy():
    frame = pd.DataFrame(np.random.default_rng(0).random((200_000, 30))).add_prefix("x")
    tracemalloc.start()
    matrix = Preparation.fit(frame, Recipe(tuple(frame))).transform(frame).matrix
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(matrix, frame)
    assert peak < 1.25 * matrix.nbytes


def test_mended_leaves_the_original_alone():
    result = mended(FRAME, CODES)
    assert (result["b"].isna().sum(), FRAME["b"].min()) == (2, -999)
    assert np.shares_memory(result["a"].to_numpy(), FRAME["a"].to_numpy())
