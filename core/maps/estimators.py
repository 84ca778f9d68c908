"""The single maps. They differ in how a row moves the winner's neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np

from core import influence
from core.errors import InputError
from core.influence import TABLE_SIZES, WORKING_SPREAD, Influence, Rule
from core.maps import kernels
from core.maps.base import Learned, Map
from core.maps.lattice import Lattice, lattice_of
from core.maps.starts import principal_start, random_start, shuffled_rows
from core.maps.tiles import SMALLEST_RADIUS, Tiles, neighbourhood_sums
from core.progress import Progress, unwatched
from core.sampling import sample_rows
from core.training_set import TrainingSet

WINNERS = {"distance": "Nearest unit", "activation": "Largest activation"}
STARTS = {"principal": "Flat on the principal plane", "random": "On random rows"}

PROGRESS_REPORTS = 20
GAIN_CELLS = 8000
FEWEST_EPOCHS = 20
MOST_EPOCHS = 200

_NO_TABLE = np.zeros(0, np.float32)
_LIMITS = {
    "learning_rate": (0, 1),
    "radius": (0, 10_000),
    "final_radius": (0, 10_000),
    "alpha": (1, 100),
    "beta": (1, 100),
    "p": (0.1, 20),
    "spacing": (0.01, 100),
}


def frame_steps(n_steps: int, n_frames: int) -> list[int]:
    """Steps that end on `n_steps` and crowd towards 0, where a map moves most."""
    if n_frames == 1:
        return [n_steps]
    return np.unique(np.round(n_steps * np.linspace(0, 1, n_frames) ** 2)).astype(int).tolist()


@dataclass(eq=False, repr=False)
class SOM(Map):
    """Kohonen's self-organising map: Δw_k = η · h(c, k) · (x − w_k), for the winning unit c.

    `shape` is (rows, columns), and `topology` "rectangular", "hexagonal", "chain" or "ring".
    Each of the `n_steps` steps shows one row. Meanwhile η falls from `learning_rate` to 0, and the σ of h
    from `radius` (None suits it to the lattice) to `final_radius`. `winner` is "distance" or "activation",
    `init` "principal" or "random", and `scale` "columns" or "common".
    """

    shape: tuple[int, int] = (10, 10)
    topology: str = "rectangular"
    n_steps: int = 20_000
    learning_rate: float = 0.3
    radius: float | None = None
    final_radius: float = 1.0
    winner: str = "distance"
    init: str = "principal"
    scale: str = "columns"
    random_state: Any = 0

    update: ClassVar[int] = kernels.TOWARDS_ROW
    radius_share: ClassVar[float] = 0.25
    """The first radius from a principal start, as a share of the longer side."""

    @property
    def _single(self) -> Self:
        return self

    @property
    def lattice(self) -> Lattice:
        return lattice_of(self.shape, self.topology)

    def learn(self, training: TrainingSet, n_frames: int = 1, progress: Progress = unwatched) -> Learned:
        self.check_parameters()
        rng = np.random.default_rng(self.random_state)
        rule = self.rule(training)
        steps = frame_steps(self.n_steps, n_frames)
        reports = [] if progress is unwatched else frame_steps(self.n_steps, PROGRESS_REPORTS)
        stops = sorted({*steps, *reports})
        pool = np.arange(len(training.standard))
        frames = []
        for stop, tiles in zip(
            stops, self.stretches(training, pool, self.start(training, rng), rule, stops, rng), strict=True
        ):
            if stop in steps:
                frames.append(tiles.weights)
            progress(stop / self.n_steps)
        return Learned(frames, steps, rule)

    def check_parameters(self) -> None:
        if not isinstance(self.n_steps, Integral) or self.n_steps < 1:
            raise InputError(f"n_steps must be a whole number of 1 or more, not {self.n_steps!r}.")
        for name, options in (("winner", WINNERS), ("init", STARTS)):
            if getattr(self, name) not in options:
                raise InputError(f"{name} must be one of: {', '.join(options)}.")
        for name, (low, high) in _LIMITS.items():
            value = getattr(self, name, low)
            if not (isinstance(value, Real) and low <= float(value) <= high) and (name, value) != (
                "radius",
                None,
            ):
                raise InputError(f"{name} must be a number from {low} to {high:,}, not {value!r}.")

    def start(self, training: TrainingSet, rng: np.random.Generator) -> np.ndarray:
        if self.init == "random":
            return random_start(training, self.lattice, rng)
        return principal_start(training, self.lattice)

    def rule(self, training: TrainingSet) -> Rule | None:
        """The influence function that residuals pass through, in the maps that have one."""
        return None

    def unit_distance(self, training: TrainingSet) -> float:
        """The distance wanted between neighbours, in the maps that want one."""
        return 0.0

    def radii(self, done: np.ndarray) -> np.ndarray:
        """σ when these shares of the training are done."""
        share = 0.5 if self.init == "random" else self.radius_share
        last = max(self.final_radius, SMALLEST_RADIUS)
        first = max(share * self.lattice.side if self.radius is None else self.radius, last)
        return np.float32(last) * np.exp(np.float32(np.log(first / last)) * (1 - done))

    def stretches(
        self,
        training: TrainingSet,
        pool: np.ndarray,
        start: np.ndarray,
        rule: Rule | None,
        stops: list[int],
        rng: np.random.Generator,
    ) -> Iterator[Tiles]:
        """Train from `start` on the training rows in `pool`, pausing at each step in `stops`."""
        tiles = Tiles(self.lattice, start)
        rows = pool[shuffled_rows(len(pool), self.n_steps, rng)]
        done = np.arange(self.n_steps, dtype=np.float32) / np.float32(self.n_steps)
        schedule = (rows, np.float32(self.learning_rate) * (1 - done), self.radii(done))
        table = _NO_TABLE if rule is None else rule.table
        how = (self.winner == "activation", self.update, table, self.unit_distance(training))
        for begin, end in pairwise([0, *stops]):
            stretch = (series[begin:end] for series in schedule)
            kernels.learn_online(tiles.packed, tiles.places, training.standard, *stretch, *how)
            yield tiles


@dataclass(eq=False, repr=False)
class CompetitiveLearning(SOM):
    """A SOM without a neighbourhood: only the winner moves, so the radii have no effect."""

    init: str = "random"

    def radii(self, done: np.ndarray) -> np.ndarray:
        return np.full_like(done, SMALLEST_RADIUS)


@dataclass(eq=False, repr=False)
class BatchSOM(SOM):
    """Every epoch sets each unit to the h-weighted mean of the rows, so `learning_rate` has no effect.

    `n_steps` counts the rows shown. Where that is too few for 20 epochs of all rows, each takes a sample.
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
                rows = training.standard[
                    pool if size == len(pool) else pool[shuffled_rows(len(pool), size, rng)]
                ]
                units = tiles.assign(rows, self.winner).units
                hits = np.bincount(units, minlength=lattice.n_units)
                totals = np.column_stack([kernels.sums_by_unit(rows, units, lattice.n_units), hits])
                totals = neighbourhood_sums(lattice, totals, radius, kernels.REACH)
                sums, counts = totals[:, :-1], totals[:, -1:]
                tiles = Tiles(lattice, np.divide(sums, counts, out=tiles.weights, where=counts > 0))
            yield tiles


@dataclass(eq=False, repr=False)
class ViSOM(SOM):
    """The visualisation-induced SOM, whose units keep distances in proportion to those on the lattice.

    Δw_k = η · h(c, k) · [(x − w_c) + (w_c − w_k) · min(1, d_ck / (λ · Δ_ck) − 1)], with d the distance in
    the data and Δ that on the lattice. The longer side spans `spacing` deviations of the first principal axis.
    """

    learning_rate: float = 0.1
    spacing: float = 4.0

    update: ClassVar[int] = kernels.EVENLY_SPACED

    def unit_distance(self, training: TrainingSet) -> float:
        length = self.lattice.n_units / 2 if self.topology == "ring" else self.lattice.side
        return self.spacing * float(np.sqrt(training.principal(1).variances[0])) / length


@dataclass(eq=False, repr=False)
class SIM(SOM):
    """The scale-invariant map: Δw_k = η · h(c, k) · g(x − w_c), here with g(e) = e.

    All neighbours share the winner's residual. The parameters are those of `SOM`.
    """

    learning_rate: float = 0.05

    update: ClassVar[int] = kernels.SHARED_RESIDUAL

    @property
    def influence(self) -> Influence:
        return influence.hebbian

    def rule(self, training: TrainingSet) -> Rule:
        standard = training.standard
        sample = standard[sample_rows(len(standard), max(50, GAIN_CELLS // training.n_columns))]
        rule = influence.tabulate(self.influence, WORKING_SPREAD * sample)
        # A step longer than both the residual and a standard deviation would throw the map off the data.
        longest = np.maximum(TABLE_SIZES, WORKING_SPREAD) / max(self.learning_rate, 1e-9)
        return Rule(np.minimum(rule.table, longest).astype(np.float32), rule.gain)


@dataclass(eq=False, repr=False)
class MLHLSIM(SIM):
    """A `SIM` with the maximum-likelihood rule g(e) = sign(e) · |e|^(p−1)."""

    p: float = 1.5

    update: ClassVar[int] = kernels.SHARED_INFLUENCE

    @property
    def influence(self) -> Influence:
        return partial(influence.maximum_likelihood, p=self.p)


@dataclass(eq=False, repr=False)
class BetaSIM(SIM):
    """A `SIM` with the Beta rule: g is sign(e) times the absolute slope of the Beta(α, β) density at |e|."""

    alpha: float = 3.0
    beta: float = 4.0

    update: ClassVar[int] = kernels.SHARED_INFLUENCE

    @property
    def influence(self) -> Influence:
        return partial(influence.beta, alpha=self.alpha, beta=self.beta)
