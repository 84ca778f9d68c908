import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.datasets import load_wine

from core.analysis.pad import SAME_PICTURE_DEGREES, TICKS, map_pad, projection_pad
from core.errors import InputError
from core.flaws import Flaw
from core.maps import train_map
from core.projections import train_projection
from core.training_set import TrainingSet

WINE = load_wine().data
TRAINING = TrainingSet(WINE)


@pytest.mark.parametrize(("n_components", "outputs"), [(2, (0, 1)), (3, (0, 2)), (1, (0, 1))])
def test_every_cell_shows_the_picture_of_its_region_or_collapses(n_components, outputs):
    values = {"sphere": 4, "n_steps": 10_000, "n_components": n_components}
    pad, shown = projection_pad("bhl", values, TRAINING, outputs), list(outputs[:n_components])
    sizes = [region.size for region in pad.regions]
    assert sizes == np.bincount(pad.cells[pad.cells >= 0]).tolist() == sorted(sizes, reverse=True)
    assert len(sizes) > 1 and sizes[0] > 5
    for (up, across), region in np.ndenumerate(pad.cells):
        run = train_projection("bhl", values | {"alpha": TICKS[across], "beta": TICKS[up]}, TRAINING)
        assert (region == -1) == (run.flaw is Flaw.COLLAPSED)
        if region >= 0:
            views = (each.project(WINE)[:, shown] for each in (run, pad.regions[region].run))
            assert np.degrees(subspace_angles(*views).max()) < SAME_PICTURE_DEGREES + 0.01


def test_a_table_without_a_plane_has_no_regions():
    pad = projection_pad("bhl", {"n_steps": 1000}, TrainingSet(np.outer(np.arange(40.0), [1, 2, 3])))
    assert pad.regions == [] and (pad.cells == -1).all()


def test_a_maps_cell_has_the_errors_of_its_setting():
    values = {"rows": 5, "columns": 4, "n_steps": 2000, "learning_rate": 0.05}
    pad = map_pad("beta_sim", values, TRAINING)
    run = train_map("beta_sim", values | {"alpha": TICKS[5], "beta": TICKS[2]}, TRAINING)
    measured = run.measure(WINE)
    assert pad.cost[2, 5] == pytest.approx(measured.quantization_error * (1 + measured.topographic_error))
    assert pad.flaws[2][5] is run.flaw


def test_a_pad_that_could_show_nothing_is_refused():
    for pad, key, values in ((map_pad, "som", {}), (projection_pad, "bhl", {"sphere": 2})):
        with pytest.raises(InputError, match="α and β"):
            pad(key, values, TRAINING)
