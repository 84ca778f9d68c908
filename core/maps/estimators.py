"""The single maps. They differ in how a row moves the winner's neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Annotated, ClassVar

import numpy as np

from core import influence
from core.estimator import BetaShape, Exponent, Limit
from core.influence import TABLE_SIZES, WORKING_SPREAD, Influence, Rule
from core.maps import kernels
from core.maps.single import Rate, SingleMap, Start
from core.maps.starts import shuffled_rows
from core.maps.tiles import SMALLEST_RADIUS, Tiles, neighbourhood_sums
from core.training_set import TrainingSet

ACTIVATION_RATE = 0.2
"""Scales a SIM's learning rate under the activation winner, where a unit jolted inwards stops winning."""

GAIN_CELLS = 8000
FEWEST_EPOCHS = 20
MOST_EPOCHS = 200


class SOM(SingleMap):
    """Kohonen's self-organising map: Δw_k = η · h(c, k) · (x − w_k), for the winner c.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    {attributes}
    """


@dataclass(eq=False, repr=False)
class CompetitiveLearning(SingleMap):
    """A SOM without a neighbourhood: only the winner moves, so the radii have no effect.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    {attributes}
    """

    init: Start = "random"

    random_spread: ClassVar[float] = 1.0  # a unit that starts away from the rows would never win

    def radii(self, done: np.ndarray) -> np.ndarray:
        return np.full_like(done, SMALLEST_RADIUS)


@dataclass(eq=False, repr=False)
class BatchSOM(SingleMap):
    """Every epoch sets each unit to the h-weighted mean of the rows, so `learning_rate` has no effect.

    Where `n_steps` is too few for 20 epochs of all rows, each takes a sample.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    {attributes}
    """

    def stretches(
        self,
        training: TrainingSet,
        pool: np.ndarray,
        start: np.ndarray,
        rule: Rule | None,
        stops: list[int],
        rng: np.random.Generator,
    ) -> Iterator[Tiles]:
        lattice = self.lattice
        tiles = Tiles(lattice, start)
        n_epochs = min(max(self.n_steps // len(pool), FEWEST_EPOCHS), MOST_EPOCHS, self.n_steps)
        size = min(len(pool), self.n_steps // n_epochs)
        radii = self.radii(np.linspace(1, 0, n_epochs)[::-1])
        for begin, end in pairwise(stop * n_epochs // self.n_steps for stop in [0, *stops]):
            for radius in radii[begin:end]:
                rows = training.standard[pool if size == len(pool) else pool[shuffled_rows(len(pool), size, rng)]]
                units = tiles.assign(rows, self.winner).units
                hits = np.bincount(units, minlength=lattice.n_units)
                totals = np.column_stack([kernels.sums_by_unit(rows, units, lattice.n_units), hits])
                totals = neighbourhood_sums(lattice, totals, radius, kernels.REACH)
                sums, counts = totals[:, :-1], totals[:, -1:]
                tiles = Tiles(lattice, np.divide(sums, counts, out=tiles.weights, where=counts > 0))
            yield tiles


@dataclass(eq=False, repr=False)
class ViSOM(SingleMap):
    """The visualisation-induced SOM, whose units keep distances in proportion to those on the lattice.

    Δw_k = η · h(c, k) · [(x − w_c) + (w_c − w_k) · min(1, d_ck / (λ · Δ_ck) − 1)], with d the distance in
    the data and Δ that on the lattice.

    Parameters
    ----------
    spacing : float, default=4
        Sets λ, so that the longer side is this many standard deviations of the first principal component long.
    {parameters}

    Attributes
    ----------
    {attributes}
    """

    learning_rate: Rate = 0.1
    spacing: Annotated[float, Limit(0.01, 100)] = 4.0

    update: ClassVar[int] = kernels.EVENLY_SPACED

    def unit_distance(self, training: TrainingSet) -> float:
        return self.spacing * float(np.sqrt(training.principal(1).variances[0])) / self.lattice.side


@dataclass(eq=False, repr=False)
class SIM(SingleMap):
    """The scale-invariant map: Δw_k = η · h(c, k) · g(x − w_c), here with g(e) = e.

    All neighbours share the residual of the winner c.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    {attributes}
    """

    learning_rate: Rate = 0.012

    update: ClassVar[int] = kernels.SHARED_RESIDUAL

    @property
    def first_rate(self) -> float:
        return self.learning_rate * (ACTIVATION_RATE if self.winner == "activation" else 1)

    @property
    def influence(self) -> Influence:
        return influence.hebbian

    def rule(self, training: TrainingSet) -> Rule:
        sample = training.sample(max(50, GAIN_CELLS // training.n_columns))
        rule = influence.tabulate(self.influence, WORKING_SPREAD * sample)
        # A step longer than both the residual and a standard deviation would throw the map off the data.
        longest = np.maximum(TABLE_SIZES, WORKING_SPREAD) / max(self.first_rate, 1e-9)
        return Rule(np.minimum(rule.table, longest).astype(np.float32), rule.gain)


@dataclass(eq=False, repr=False)
class MLHLSIM(SIM):
    """A `SIM` with the maximum-likelihood rule g(e) = sign(e) · |e|^(p−1).

    Parameters
    ----------
    p : float, default=1.5
        Above 2, rows that fit badly pull harder; below 2, they pull less.
    {parameters}

    Attributes
    ----------
    {attributes}
    """

    p: Exponent = 1.5

    update: ClassVar[int] = kernels.SHARED_INFLUENCE

    @property
    def influence(self) -> Influence:
        return partial(influence.maximum_likelihood, p=self.p)


@dataclass(eq=False, repr=False)
class BetaSIM(SIM):
    """A `SIM` with the Beta rule: g is sign(e) times the absolute slope of the Beta(α, β) density at |e|.

    Parameters
    ----------
    alpha : float, default=3
        The Beta rule's α. Raising it gives weight to large residuals.
    beta : float, default=4
        The Beta rule's β. Raising it gives weight to small residuals.
    {parameters}

    Attributes
    ----------
    {attributes}
    """

    alpha: BetaShape = 3.0
    beta: BetaShape = 4.0

    update: ClassVar[int] = kernels.SHARED_INFLUENCE

    @property
    def influence(self) -> Influence:
        return partial(influence.beta, alpha=self.alpha, beta=self.beta)
