import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu

from core.analysis.effects import numeric_effects
from core.analysis.explain import _split, explain
from core.analysis.overview import classes_by_group, effects_by_group
from core.errors import InputError
from core.examples import EXAMPLES
from core.text import number_text, rounded_text, roundest_between

pytestmark = pytest.mark.filterwarnings("error")


def explained(frame, member, **options):
    return explain(frame, list(frame), np.flatnonzero(member), np.flatnonzero(~member), **options)


def noise(n_rows, columns="abc"):
    return pd.DataFrame(np.random.default_rng(1).normal(size=(n_rows, len(columns))), columns=list(columns))


def passing(frame, text):
    return frame.eval(text.replace("≤", "<=")).to_numpy()


def test_setosa_is_told_by_its_petals():
    iris = EXAMPLES["iris"].make()
    found = explained(iris, iris.pop("species") == "setosa")
    assert found.differences[0].effect == -1
    assert found.differences[0].summary == "Lower: the median is 1.5 in the group, against 4.9."
    assert re.fullmatch(r"petal \w+ \(cm\) ≤ \d(\.\d)?", found.rule.text)
    assert (found.rule.precision, found.rule.recall) == (1, 1)


def test_the_effect_is_cliffs_delta_whatever_the_tails():
    member = np.arange(400) < 100
    x = (noise(400)["a"] + member).round(1)
    expected = 2 * mannwhitneyu(x[member], x[~member]).statistic / (100 * 300) - 1
    for difference in explained(pd.DataFrame({"x": x, "heavy": np.exp(20 * x)}), member).differences:
        assert difference.effect == pytest.approx(expected)


def test_one_fact_has_one_effect_as_number_text_code_or_gap():
    member = np.arange(200) < 100
    fact = np.where(member, np.arange(200) % 10 < 8, np.arange(200) % 10 < 1)
    frame = pd.DataFrame(
        {"number": fact * 1, "text": np.where(fact, "yes", "no"), "flag": fact, "code": fact * 7}
    ).assign(gap=np.where(fact, np.nan, 1))
    found = {each.column: each for each in explained(frame, member, categorical=["code"]).differences}
    assert [each.effect for each in found.values()] == pytest.approx([0.7] * 5)
    assert found["code"].summary == "Is 7 in 80% of the group, against 10% of the others."
    assert found["gap"].summary == "Missing in 80% of the group, against 10% of the others."


def test_a_group_in_the_middle_is_seen_and_gets_a_range():
    frame = noise(3000)
    found = explained(frame, frame["b"].between(-0.5, 0.5))
    assert (found.differences[0].column, found.differences[0].direction) == ("b", "less spread out")
    assert found.rule.text == "-0.5 < b ≤ 0.5"


def test_names_and_nearly_empty_columns_do_not_outrank_a_real_difference():
    member = np.arange(300) < 30
    frame = pd.DataFrame({"name": [f"row {i}" for i in range(300)], "sparse": np.nan})
    frame.loc[[0, 299], "sparse"] = [1, 2]
    frame["real"] = noise(300)["a"] + member
    assert explained(frame, member).differences[0].column == "real"


def test_a_wild_value_does_not_squash_the_histogram():
    frame = noise(1000, "a")
    frame.loc[0, "a"] = 1e12
    (difference,) = explained(frame, frame.index < 500).differences
    assert max(difference.bins) < 6
    assert difference.inside.sum() == pytest.approx(1)


def test_scores_are_those_of_the_printed_rule_on_held_out_rows():
    frame = noise(900)
    member = (frame["a"] + frame["b"] + frame["c"] / 2 > 1).to_numpy()
    frame.loc[::7, "a"] = np.nan
    rule = explained(frame, member).rule
    passed = passing(frame, rule.text)
    recall, false_share = (passed[_split(np.flatnonzero(side))[1]].mean() for side in (member, ~member))
    hits = recall * member.sum()
    assert rule.recall == pytest.approx(recall)
    assert rule.precision == pytest.approx(hits / (hits + false_share * (~member).sum()))


def test_precision_is_right_for_a_rare_group_in_a_large_table():
    frame = noise(300_000)
    member = ((frame["a"] > 2) & (frame["b"] <= -1.5) & (frame.index % 2 == 0)).to_numpy()
    rule = explained(frame, member).rule
    assert rule.precision == pytest.approx(member[passing(frame, rule.text)].mean(), abs=0.05)
    assert rule.precision == pytest.approx(0.5, abs=0.06)
    assert rule.recall > 0.9


def test_many_noise_columns_give_no_convincing_rule():
    rule = explained(noise(120, [f"c{i}" for i in range(500)]), np.arange(120) < 30).rule
    assert rule is None or rule.precision < 0.55


def test_rules_speak_of_levels_gaps_whole_numbers_and_large_close_values():
    rng = np.random.default_rng(0)
    frame = noise(2000, "a").assign(
        colour=rng.choice(["red", "blue", "green", "grey", "pink"], 2000),
        count=rng.integers(0, 9, 2000),
        stamp=1_700_000_000 + rng.random(2000),
    )
    frame.loc[::5, "a"] = np.nan
    assert explained(frame, frame["a"].isna()).rule.text == "a is missing"
    assert explained(frame, frame["count"] >= 3).rule.text == "count > 2"
    assert explained(frame, frame["stamp"] > 1_700_000_000.5).rule.text == "stamp > 1700000000.5"
    two = explained(frame, frame["colour"].isin(["red", "blue"])).rule.text
    assert two in ("colour is red or blue", "colour is blue or red")


def test_an_empty_side_is_refused_and_shared_rows_count_as_inside():
    rows = np.arange(10)
    with pytest.raises(InputError, match="no rows"):
        explain(noise(10), ["a"], rows[:0], rows)
    with pytest.raises(InputError, match="No rows are left"):
        explain(noise(10), ["a"], rows, rows[:5])


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(
        st.tuples(st.floats(-1e30, 1e30) | st.sampled_from([np.nan, np.inf]), st.sampled_from(["x", "y", None])),
        min_size=14,
        max_size=40,
    ),
    st.integers(1, 13),
)
def test_any_table_is_explained(rows, n_inside):
    frame = pd.DataFrame(rows, columns=["number", "text"])
    frame = frame.assign(category=frame["text"].astype("category"), nullable=frame["number"].astype("Float64"))
    differences = explained(frame, frame.index < n_inside).differences
    sizes = [abs(each.effect) for each in differences]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] <= 1 + 1e-9
    for each in differences:
        assert len(each.bins) == len(each.inside) == len(each.outside)
        assert "nan" not in each.summary


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e20, 1e20), min_size=2, max_size=2, unique=True).map(sorted))
def test_a_threshold_stays_in_its_interval_when_printed(ends):
    assert ends[0] <= float(number_text(roundest_between(*ends))) < ends[1]


def test_numbers_have_no_more_digits_than_needed():
    assert [roundest_between(*ends) for ends in [(2.01, 2.89), (870, 1240), (0.01234, 0.01251)]] == [
        2.5,
        1000,
        0.0124,
    ]
    assert [rounded_text(1013.2537, detail) for detail in (500, 0.4)] == ["1013", "1013.25"]


def test_amounts_that_span_decades_get_logarithmic_bins():
    frame = pd.DataFrame({"bytes": 10 ** np.random.default_rng(0).uniform(0, 6, 4000)})
    (difference,) = explained(frame, frame.index % 2 == 0).differences
    assert difference.logarithmic and difference.inside.max() < 0.1
    assert np.ptp(np.diff(np.log(difference.bins))) < 1e-9


def test_other_columns_are_marked_and_have_a_rule_of_their_own():
    frame = noise(600)
    member = (frame["a"] > 0).to_numpy()
    frame["flag"] = np.where(member, "S0", "SF")
    frame["when"] = pd.Timestamp("2020-01-01", tz="UTC") + pd.to_timedelta(np.arange(600) + 300 * member, "D")
    found = explain(frame, list("abc"), np.flatnonzero(member), np.flatnonzero(~member), others=["flag", "when", "a"])
    assert [(each.column, each.is_feature) for each in found.differences[:3]] == [
        ("flag", False),
        ("a", True),
        ("when", False),
    ]
    assert found.differences[2].direction == "later"
    assert list(found.effects["Column"]) == [each.column for each in found.differences]
    assert found.rule.text == "a > 0"
    assert found.independent_rule.text in ("flag is S0", "flag is not SF")


def test_no_rule_barely_beats_the_base_rate():
    frame = noise(20_000)
    member = np.random.default_rng(1).random(20_000) < np.where(frame["a"] > 1, 0.04, 0.005)
    assert explained(frame, member).rule is None


@settings(derandomize=True, deadline=None)
@given(*[st.lists(st.integers(0, 6), min_size=1, max_size=12)] * 2)
def test_deltas_equal_their_definitions_with_ties(a, b):
    a, b = np.array(a, float), np.array(b, float)

    def from_middle(values):
        return np.abs(sum(np.sign(values[:, None] - side).mean(axis=1) for side in (a, b))).round(9)

    found = numeric_effects(a[None], b[None])
    assert found.level[0] == pytest.approx(np.sign(a[:, None] - b).mean())
    assert found.spread[0] == pytest.approx(np.sign(from_middle(a)[:, None] - from_middle(b)).mean())


def test_the_overview_has_signed_effects_and_counts():
    frame = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "kind": list("aabbbb")})
    codes, names = np.array([0, 0, 1, 1, 1, -1]), ["low", "high", "empty"]
    effects = effects_by_group(frame, ["x", "kind"], codes, names)
    assert effects.loc["low"].to_dict() == {"x": -1, "kind = a": 1, "kind = b": -1}
    assert effects.loc["high", "x"] == pytest.approx(1 / 3)
    assert effects.loc["empty"].isna().all()
    counts = classes_by_group(codes, names, np.array([0, 1, 1, 1, 1, 0]), ["p", "q"])
    assert counts.to_numpy().tolist() == [[1, 1], [0, 3], [0, 0], [1, 0]]
