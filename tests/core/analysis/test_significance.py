from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from core.analysis.significance import as_latex, corrected_t_test, holm, summary_table
from core.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


def test_the_statistic_is_the_paired_one_shrunk_for_overlap():
    a, b = np.random.default_rng(0).normal([[0], [1]], size=(2, 10))
    t = stats.ttest_rel(a, b).statistic * np.sqrt(9 / 19)
    assert corrected_t_test(a - b) == pytest.approx(2 * stats.t.sf(abs(t), 9))


def test_false_alarms_stay_at_their_level_where_the_plain_test_doubles_them():
    covariance = np.full((10, 10), 0.1) + 0.9 * np.eye(10)
    differences = np.random.default_rng(0).multivariate_normal(np.zeros(10), covariance, 4000)
    assert np.mean([corrected_t_test(each) < 0.05 for each in differences]) == pytest.approx(0.05, abs=0.01)
    assert np.mean(stats.ttest_1samp(differences, 0, axis=1).pvalue < 0.05) > 0.1


def test_equal_differences_fall_back_on_the_sign_test():
    assert corrected_t_test(np.zeros(5)) == 1
    assert corrected_t_test(np.full(5, 0.1)) == stats.binomtest(5, 5).pvalue


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_holm_is_the_closure_of_bonferroni(raw):
    subsets = [subset for size in range(len(raw)) for subset in combinations(range(len(raw)), size + 1)]
    closed = [
        max(min(1, len(subset) * min(raw[j] for j in subset)) for subset in subsets if i in subset)
        for i in range(len(raw))
    ]
    assert holm(np.array([*raw, np.nan])) == pytest.approx([*closed, np.nan], nan_ok=True)


def test_the_table_pairs_by_fold_and_drops_an_empty_measure():
    base = np.array([1.0, 2, 3, 4])
    errors = {"worse": base + np.array([0.5, 0.501, 0.499, 0.5]), "reference": base, "alike": base}
    folds = pd.concat(
        pd.DataFrame({"method": name, "fold": range(4), "CE": np.nan, "MQE": mqe, "TE": 0.0}).sample(
            frac=1, random_state=len(name)
        )
        for name, mqe in errors.items()
    )
    table = summary_table(folds, "reference")
    assert list(table) == ["Method", "MQE", "MQE p", "TE", "TE p"]
    assert list(table["Method"]) == list(errors)
    assert list(table["MQE p"]) == ["< 0.001", "–", "1.000"]
    assert table["MQE"][1] == "2.500 ± 1.291"
    assert list(summary_table(folds[folds["method"] == "alike"], "alike")["TE p"]) == ["–"]
    with pytest.raises(InputError, match="one of the compared"):
        summary_table(folds, "absent")


def test_latex_keeps_names_as_text():
    latex = as_latex(pd.DataFrame({"Method": [r"\input{x} 5% α_1 & b"], "CE": ["1 ± 2"], "p": ["< 0.001"]}))
    assert r"\textbackslash{}input\{x\} 5\% $\alpha$\_1 \& b & 1 $\pm$ 2 & $<$ 0.001 \\" in latex
    assert r"\begin{tabular}{lrr}" in latex


def test_latex_states_settings_beneath_the_table():
    latex = as_latex(pd.DataFrame({"Method": ["SIM"], "CE": ["1"], "Settings": ["α = 3"]}))
    assert r"SIM & 1 \\" in latex and r"\multicolumn{2}{p{0.95\linewidth}}{SIM: $\alpha$ = 3.}" in latex
