import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

from core.analysis.sweep import SWEEP_MEASURES, higher_is_better, sweep
from core.analysis.tuning import tune_map
from core.errors import InputError
from core.flaws import Flaw
from core.maps import MAPS, train_map
from core.projections import PROJECTIONS
from core.projections.measures import separation
from core.training_set import TrainingSet

pytestmark = pytest.mark.filterwarnings("error")
X, LABELS = load_iris(return_X_y=True)
SMALL = {"rows": 5, "columns": 4, "n_steps": 1000}


def test_a_cell_is_the_view_that_its_setting_opens():
    values = {"n_steps": 20_000, "random_state": 0}
    found = sweep("projection", "bhl", values, X, LABELS)
    model = PROJECTIONS["bhl"].build(**values, alpha=found.alphas[1], beta=found.betas[4])
    assert found.scores["separation"][4, 1] == separation(model.fit_transform(X), LABELS)
    assert list(found.scores) == list(SWEEP_MEASURES["projection"])
    assert all(map(higher_is_better, found.scores))


def test_a_map_sweep_without_labels_has_every_other_measure():
    scores = sweep("map", "beta_sim", SMALL | {"learning_rate": 0.05}, X, None).scores
    assert not any(map(higher_is_better, scores))
    assert np.isnan(scores.pop("classification_error")).all()
    assert all(np.nanstd(grid) > 0 for grid in scores.values())


def test_collapsed_cells_are_blank():
    line = np.outer(np.arange(40.0), [1, 2, 3, 4])
    assert np.isnan(sweep("projection", "bhl", {"n_steps": 1000}, line, None).scores["trustworthiness"]).all()


def test_a_collapsed_map_is_never_recommended():
    stiff = {"rows": 2, "columns": 2, "n_steps": 1000, "final_radius": 5.0}
    assert train_map("som", stiff, TrainingSet(X)).warning
    given, *others = tune_map("som", stiff, X)
    assert not given.on_front
    assert max(trial.quantization_error for trial in others) < given.quantization_error


@pytest.mark.parametrize(("key", "values"), [("pca", {}), ("bhl", {"sphere": 2})])
def test_a_sweep_that_could_show_nothing_is_refused(key, values):
    with pytest.raises(InputError, match="α and β"):
        sweep("projection", key, values, X, None)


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


def test_a_map_that_is_only_worse_than_untrained_is_measured_and_not_called_collapsed():
    found = sweep("map", "beta_sim", {"n_steps": 3000, "learning_rate": 0.1}, load_wine().data, None)
    flaws = np.array(found.flaws, object)
    assert (flaws == Flaw.WORSE_THAN_UNTRAINED).any()
    np.testing.assert_array_equal(np.isnan(found.scores["distortion"]), flaws == Flaw.COLLAPSED)
