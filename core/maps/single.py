"""The parameters and the course of training that all single maps share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, ClassVar, Self

import numpy as np

from core.estimator import Count, Limit, Scale, Seed, seed_of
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

Rate = Annotated[float, Limit(0, 1)]
Start = Annotated[str, Limit(named=tuple(STARTS))]

_PARAMETERS = """
shape : tuple of two ints, default=(10, 10)
    The lattice's rows and columns.
topology : {"rectangular", "hexagonal", "chain", "ring"}, default="rectangular"
    How units are joined. A chain or ring strings all rows × columns units together.
n_steps : int, default=20_000
    How many rows are shown to the map.
learning_rate : float
    The first η, which falls linearly to 0. Each kind of map has its own default.
radius : float or None, default=None
    The first σ of the neighbourhood h. None suits it to the lattice.
final_radius : float, default=1
    The last σ. Lower fits the rows more closely, and higher orders the map better.
winner : {"distance", "activation"}, default="distance"
    Whether the nearest unit wins a row, or that with the largest w · x.
init : {"principal", "random"}
    Whether the map starts flat on the principal plane, as all but `CompetitiveLearning` do by default.
scale : {"columns", "common"}, default="columns"
    Whether each column is standardised alone, or all share one divisor.
random_state : int, RandomState, Generator or None, default=0
    Sets the order of the rows, and a random start.
"""


def frame_steps(n_steps: int, n_frames: int) -> list[int]:
    """Steps that end on `n_steps` and crowd towards 0, where a map moves most."""
    if n_frames == 1:
        return [n_steps]
    return np.unique(np.round(n_steps * np.linspace(0, 1, n_frames) ** 2)).astype(int).tolist()


@dataclass(eq=False, repr=False)
class SingleMap(Map):
    """A row x moves its winning unit c, and every other unit k by the share h(c, k) = exp(−gap² / 2σ²)."""

    shape: tuple[int, int] = (10, 10)
    topology: str = "rectangular"
    n_steps: Count = 20_000
    learning_rate: Rate = 0.5
    radius: Annotated[float | None, Limit(0, 10_000, named=(None,))] = None
    final_radius: Annotated[float, Limit(0, 10_000)] = 1.0
    winner: Annotated[str, Limit(named=tuple(WINNERS))] = "distance"
    init: Start = "principal"
    scale: Scale = "columns"
    random_state: Seed = 0

    shared_docs: ClassVar[Mapping[str, str]] = {**Map.shared_docs, "parameters": _PARAMETERS}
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
        rng = np.random.default_rng(seed_of(self.random_state))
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
