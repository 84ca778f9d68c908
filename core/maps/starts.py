"""Where a map's units stand before training, in standardised units."""

import numpy as np

from core.maps.lattice import Lattice
from core.training_set import TrainingSet


def principal_start(training: TrainingSet, lattice: Lattice) -> np.ndarray:
    """The lattice laid flat on the principal plane with the data's spread, longer side on the first axis."""
    centred = lattice.positions - lattice.positions.mean(axis=0)
    extent = centred.std(axis=0)
    sheet = centred / np.maximum(extent, 1e-6)
    if extent[1] > extent[0] + 1e-6:
        sheet = sheet[:, ::-1]
    plane = training.principal(2)
    return (sheet[:, : len(plane.axes)] * np.sqrt(plane.variances)) @ plane.axes


def random_rows(training: TrainingSet, lattice: Lattice, rng: np.random.Generator) -> np.ndarray:
    """Every unit on a random row."""
    return training.standard[shuffled_rows(len(training.standard), lattice.n_units, rng)]


def shuffled_rows(n_rows: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` positions at random, in which no row comes again before all have come."""
    if count <= n_rows:
        return rng.choice(n_rows, count, replace=False)
    passes = np.tile(np.arange(n_rows), (-(-count // n_rows), 1))
    return rng.permuted(passes, axis=1, out=passes).ravel()[:count]
