import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from core.monitor import Monitor
from core.monitor.chance import tally
from core.monitor.tables import findings, table_scores, time_order


def noise(seed, n_rows, memory=0.0):
    return lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=(n_rows, 6)), axis=0)


@pytest.mark.parametrize("clean", [True, False])
@pytest.mark.parametrize("ordered", [True, False])
def test_noise_is_seldom_beyond_chance(ordered, clean):
    alarmed = 0
    for seed in range(20):
        X = noise(seed, 1200, 0.5 * ordered)
        monitor = Monitor(ordered=ordered, clean=clean).fit(X[:600])
        scores = monitor.unusualness(X[600:]) if clean else monitor.reference_unusualness_
        alarmed += tally(monitor, scores, 0.01).beyond_chance
    assert alarmed <= 1


def test_one_far_row_or_a_few_too_many_are_beyond_chance():
    X = noise(0, 3000)
    monitor = Monitor().fit(X[:2000])
    assert tally(monitor, monitor.unusualness(1.25 * X[2000:]), 0.01).too_many
    X[-1, 0] = 12
    found = tally(monitor, monitor.unusualness(X[2000:]), 0.01)
    assert (found.judged, found.far, found.too_many) == (1000, 1, False)


def test_a_far_row_does_not_hide_behind_the_limit_that_it_sets():
    rng = np.random.default_rng(0)
    X = noise(0, 3000) * rng.lognormal(0, 1.5, (3000, 1)).clip(max=10)  # so varied that the fence is far away
    X[-1, 0] = 120
    monitor = Monitor(clean=False).fit(X)
    assert tally(monitor, monitor.reference_unusualness_, 0.01).far == 1


def test_findings_name_each_rows_verdict_episode_and_columns():
    cells = pd.DataFrame(noise(0, 700), columns=list("abcdef"))
    cells.loc[500:519, "b"] += 9
    cells.loc[650:659, ["e", "f"]] += [12, 9]
    cells.loc[450] = np.nan
    reference = np.arange(700) < 400
    monitor = Monitor(ordered=True).fit(cells[reference])
    found = findings(monitor, cells, table_scores(monitor, cells, reference), monitor.limit(0.0001), reference)
    assert found["Unusual"][[0, 420, 510]].tolist() == ["reference", "no", "yes"] and found.loc[450].isna().all()
    assert found["Episode"][[510, 655]].tolist() == [1, 2] and found["Episode"][[0, 499, 640]].isna().all()
    assert found["Leading columns"][[510, 655]].tolist() == ["b", "e; f"]


def test_a_row_without_a_time_stays_with_the_row_before_it():
    assert time_order(np.array([np.nan, 5, np.nan, 1, 3])).tolist() == [3, 4, 0, 1, 2]
