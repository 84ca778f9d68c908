"""Judging a trained map on a sample of its training rows, in standardised units."""

import numpy as np

from core.flaws import SOUND, Diagnosis, Flaw, collapsed
from core.maps.measures import distortion, quantization_error
from core.maps.single import SingleMap
from core.maps.starts import principal_start
from core.maps.tiles import Assignment, Tiles
from core.training_set import TrainingSet

COLLAPSED_VARIANCE = 0.01
CLEARLY_WORSE = 1.02

COLLAPSED = collapsed("the grid no longer tells the rows apart. Lower the last radius, or add steps.")
WORSE = Diagnosis(Flaw.WORSE_THAN_UNTRAINED, "a flat grid fits the rows better. Go back towards the default settings.")


def diagnose(
    single: SingleMap, training: TrainingSet, weights: np.ndarray, sample: np.ndarray, found: Assignment
) -> Diagnosis:
    """What is wrong with `weights`, under which `sample` was assigned as `found`."""
    lattice = single.lattice
    if lattice.n_units == 1 or training.total_variance == 0:
        return SOUND
    if np.ptp(found.units) == 0 or weights.var(axis=0).sum() < COLLAPSED_VARIANCE * training.total_variance:
        return COLLAPSED
    flat = principal_start(training, lattice)
    before = Tiles(lattice, flat).assign(sample, single.winner)
    if quantization_error(found) <= CLEARLY_WORSE * quantization_error(before):
        return SOUND
    # A wide neighbourhood gives up closeness for order on purpose, which shows as less distortion.
    radius = single.last_radius
    gained_order = distortion(sample, found, lattice, weights, radius) < distortion(
        sample, before, lattice, flat, radius
    )
    return SOUND if gained_order else WORSE
