"""The parameters and the course of training that all single maps share."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np

from core.errors import InputError
from core.influence import Rule
from core.maps import kernels
from core.maps.base import Learned, Map
from core.maps.lattice import Lattice, lattice_of
from core.maps.starts import principal_start, random_rows, shuffled_rows
from core.maps.tiles import SMALLEST_RADIUS, Tiles
from core.progress import Progress, unwatched
from core.training_set import TrainingSet

WINNERS = {"distance": "Nearest unit", "activation": "Largest activation"}
STARTS = {"principal": "Flat on the principal plane", "random": "Random"}

# The first radius, as a share of the longer side, for a map that starts in order and one that has to find it.
NARROW_START, WIDE_START = 0.2, 0.5

PROGRESS_REPORTS = 20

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
class SingleMap(Map):
    """A row x moves its winning unit c, and every other unit k by the share h(c, k) = exp(−gap² / 2σ²).

    `shape` is (rows, columns), and `topology` "rectangular", "hexagonal", "chain" or "ring".
    Each of the `n_steps` steps shows one row. Meanwhile η falls from `learning_rate` to 0, and the σ of h
    from `radius` (None suits it to the lattice) to `final_radius`. `winner` is "distance" or "activation",
    `init` "principal" or "random", and `scale` "columns" or "common".
    """

    shape: tuple[int, int] = (10, 10)
    topology: str = "rectangular"
    n_steps: int = 20_000
    learning_rate: float = 0.5
    radius: float | None = None
    final_radius: float = 1.0
    winner: str = "distance"
    init: str = "principal"
    scale: str = "columns"
    random_state: Any = 0

    update: ClassVar[int] = kernels.TOWARDS_ROW
    random_spread: ClassVar[float] = 0.01
    """A random start is a small knot: a SIM grows out of a tangle, but never undoes a large one."""

    @property
    def single(self) -> Self:
        return self

    @property
    def lattice(self) -> Lattice:
        return lattice_of(self.shape, self.topology)

    @property
    def first_rate(self) -> float:
        return self.learning_rate

    @property
    def last_radius(self) -> float:
        return float(self.radii(np.ones(1))[0])

    def learn(self, training: TrainingSet, n_frames: int = 1, progress: Progress = unwatched) -> Learned:
        self.check_parameters()
        rng = np.random.default_rng(self.random_state)
        rule = self.rule(training)
        steps = frame_steps(self.n_steps, n_frames)
        reports = [] if progress is unwatched else frame_steps(self.n_steps, PROGRESS_REPORTS)
        stops = sorted({*steps, *reports})
        pool, start, frames = np.arange(len(training.standard)), self.start(training, rng), []
        for stop, tiles in zip(stops, self.stretches(training, pool, start, rule, stops, rng), strict=True):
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
            automatic = name == "radius" and value is None
            if not (automatic or (isinstance(value, Real) and low <= float(value) <= high)):
                raise InputError(f"{name} must be a number from {low} to {high:,}, not {value!r}.")

    def start(self, training: TrainingSet, rng: np.random.Generator) -> np.ndarray:
        if self.init == "random":
            return self.random_spread * random_rows(training, self.lattice, rng)
        return principal_start(training, self.lattice)

    def rule(self, training: TrainingSet) -> Rule | None:
        """The influence function that residuals pass through, in the maps that have one."""
        return None

    def unit_distance(self, training: TrainingSet) -> float:
        """The distance wanted between neighbours, in the maps that want one."""
        return 0.0

    def radii(self, done: np.ndarray) -> np.ndarray:
        """σ when these shares of the training are done."""
        last = max(self.final_radius, SMALLEST_RADIUS)
        share = NARROW_START if (self.init, self.winner) == ("principal", "distance") else WIDE_START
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
        schedule = (rows, np.float32(self.first_rate) * (1 - done), self.radii(done))
        table = _NO_TABLE if rule is None else rule.table
        how = (self.winner == "activation", self.update, table, self.unit_distance(training))
        for begin, end in pairwise([0, *stops]):
            stretch = (series[begin:end] for series in schedule)
            kernels.learn_online(tiles.packed, tiles.places, training.standard, *stretch, *how)
            yield tiles
