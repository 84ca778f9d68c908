import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from core.analysis.following import following


def test_the_score_is_that_of_leaving_each_row_out():
    rng = np.random.default_rng(0)
    view = rng.normal(size=(25, 2))
    values = view @ [3, -1] + rng.normal(5, 1, 25)
    found = following(np.r_[view, [[0, 0]]], np.r_[values, np.nan])
    predicted = cross_val_predict(LinearRegression(), view, values, cv=LeaveOneOut())
    assert found.r_squared == pytest.approx(r2_score(values, predicted))
    assert found.slopes == pytest.approx(LinearRegression().fit(view, values).coef_)
    assert following(view, np.ones(25)) is None
