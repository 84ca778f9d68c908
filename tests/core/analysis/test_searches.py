import numpy as np
import pytest
from sklearn.datasets import load_iris

from core.analysis.tuning import tune_map
from core.maps import MAPS, train_map
from core.training_set import TrainingSet

pytestmark = pytest.mark.filterwarnings("error")
X = load_iris().data
SMALL = {"rows": 5, "columns": 4, "n_steps": 1000}


def test_a_collapsed_map_is_never_recommended():
    stiff = {"rows": 2, "columns": 2, "n_steps": 1000, "final_radius": 5.0}
    assert train_map("som", stiff, TrainingSet(X)).warning
    given, *others = tune_map("som", stiff, X)
    assert not given.on_front
    assert max(trial.quantization_error for trial in others) < given.quantization_error


@pytest.mark.parametrize("key", ["beta_sim", "wevos_mlhl_sim", "visom", "batch_som", "competitive"])
def test_trials_start_with_the_given_values_and_lie_on_slider_steps(key):
    shares = []
    trials = tune_map(key, SMALL, X, shares.append, n_trials=10)
    assert trials[0].values == MAPS[key].checked(SMALL)
    assert shares == sorted(shares)
    assert len({str(trial.values) for trial in trials}) == len(trials) > 2
    for trial in trials:
        assert MAPS[key].checked(trial.values) == trial.values
        for slider in MAPS[key].parameters:
            if hasattr(slider, "step"):
                steps = (trial.values[slider.name] - slider.low) / slider.step
                assert steps == pytest.approx(round(steps))


def test_the_front_holds_the_unbeaten_trials_and_improves_on_a_poor_start():
    poor, *trials = tune_map("som", SMALL | {"final_radius": 2.0}, X)
    errors = {(trial.quantization_error, trial.topographic_error) for trial in [poor, *trials]}
    for trial in trials:
        own = trial.quantization_error, trial.topographic_error
        assert trial.on_front == (not any(mqe <= own[0] and te <= own[1] for mqe, te in errors - {own}))
    assert min(errors)[0] < 0.7 * poor.quantization_error


def test_tuning_measures_rows_that_the_map_has_not_seen():
    noise = np.random.default_rng(0).normal(size=(20, 30))
    # A hundred units could sit on all twenty rows, and so have no error on them.
    assert min(trial.quantization_error for trial in tune_map("som", {"n_steps": 2000}, noise, n_trials=8)) > 4
