"""Weighted voting superposition: several maps, each trained on a resample, fused into one."""

from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

import numpy as np

from core.errors import InputError
from core.estimator import Count, Seed, seed_of
from core.influence import Rule
from core.maps.base import Learned, Map
from core.maps.estimators import BetaSIM
from core.maps.kernels import REACH
from core.maps.lattice import Lattice
from core.maps.single import SingleMap, frame_steps
from core.maps.tiles import Tiles
from core.progress import Progress, in_parallel, unwatched
from core.training_set import TrainingSet

ORDERING_SHARE = 0.1
"""The share of a single map's steps that orders the members' common start."""

MEMBER_RATE = 0.025
"""Members learn at half the single map's rate, or at most at this: faster ones drift apart."""

# Both in units of the single map's final radius.
MEMBER_RADIUS = 1.5
FUSION_RADIUS = 0.85

VOTERS_PER_UNIT = 30
TURNS = 4


def votes(hits: np.ndarray, error_sums: np.ndarray) -> np.ndarray:
    """Members × units: a member's share of the rows won at a position, times its share of the quality."""
    quality = hits / np.maximum(error_sums, 1e-12)
    return hits / np.maximum(hits.sum(axis=0), 1) * quality / np.maximum(quality.sum(axis=0), 1e-300)


def fuse(lattice: Lattice, members: np.ndarray, member_votes: np.ndarray, radius: float) -> np.ndarray:
    """From the members' mean, w_k += V(p, m) · h(p, k) · (w(p, m) − w_k) for each member m and position p."""
    fused = Tiles(lattice, members.mean(axis=0))
    for weights, rates in zip(members, member_votes, strict=True):
        fused.spread(weights, rates, radius, REACH, attract=True)
    return fused.weights


class _Member:
    """One member's training, taken in turns so that five members keep two cores equally busy."""

    def __init__(
        self,
        single: SingleMap,
        training: TrainingSet,
        start: np.ndarray,
        rule: Rule | None,
        steps: list[int],
        seed: int,
    ) -> None:
        rng = np.random.default_rng(seed)
        n_rows = len(training.standard)
        resample = rng.integers(n_rows, size=min(n_rows, single.n_steps))
        self.stops = sorted({*steps, *np.linspace(0, single.n_steps, TURNS + 1)[1:].astype(int).tolist()})
        self._stretches = zip(
            self.stops, single.stretches(training, resample, start, rule, self.stops, rng), strict=True
        )
        self._single, self._steps, self._lock = single, steps, Lock()
        self._data, self._voters = training.standard, resample[: VOTERS_PER_UNIT * len(start)]
        self.frames: list[np.ndarray] = []

    def take_turn(self) -> None:
        with self._lock:
            stop, tiles = next(self._stretches)
            if stop in self._steps:
                self.frames.append(tiles.weights)
            if stop == self.stops[-1]:
                won = tiles.assign(self._data[self._voters], self._single.winner)
                self.hits = np.bincount(won.units, minlength=self._single.lattice.n_units)
                self.error_sums = np.bincount(won.units, won.errors, minlength=len(self.hits))


@dataclass(eq=False, repr=False)
class WeVoS(Map):
    """Several copies of a map, each trained on a resample, fused by weighted voting.

    Units can only be fused if they mean the same in every member, so all members go on from one map that
    is already ordered.

    Parameters
    ----------
    estimator : SingleMap or None, default=None
        The map to copy. None stands for `BetaSIM()`.
    n_members : int, default=5
        How many copies vote.
    random_state : int, RandomState, Generator or None, default=0
        Replaces the estimator's own.
    learning_rate, n_steps, scale : default=None
        Each replaces the estimator's own, where it is given.

    Attributes
    ----------
    {attributes}
    members_ : ndarray of shape (n_members, n_units, n_columns)
        The members' weights, in X's units.
    """

    estimator: SingleMap | None = None
    n_members: Count = 5
    random_state: Seed = 0
    learning_rate: float | None = None
    n_steps: int | None = None
    scale: str | None = None

    @property
    def single(self) -> SingleMap:
        if not isinstance(self.estimator, SingleMap | None):
            raise InputError("WeVoS needs a single map to copy, such as BetaSIM() or SOM().")
        own: dict[str, Any] = {"learning_rate": self.learning_rate, "n_steps": self.n_steps, "scale": self.scale}
        return replace(self.estimator or BetaSIM(), **{name: value for name, value in own.items() if value is not None})

    def check_parameters(self) -> None:
        super().check_parameters()
        self.single.check_parameters()

    def learn(self, training: TrainingSet, n_frames: int = 1, progress: Progress = unwatched) -> Learned:
        single = self.single
        first_seed, *seeds = np.random.default_rng(seed_of(self.random_state)).integers(2**63, size=self.n_members + 1)
        handover = MEMBER_RADIUS * single.final_radius
        n_ordering = max(1, int(ORDERING_SHARE * single.n_steps))
        ordering = replace(single, n_steps=n_ordering, final_radius=handover, random_state=first_seed)
        ordered = ordering.learn(training, max(1, n_frames // 2))

        steps = [step for step in frame_steps(single.n_steps, max(1, n_frames // 2)) if step > 0]
        refining = replace(single, radius=handover, learning_rate=min(single.learning_rate / 2, MEMBER_RATE))
        members = [_Member(refining, training, ordered.weights, ordered.rule, steps, seed) for seed in seeds]
        in_parallel(_Member.take_turn, members * len(members[0].stops), progress)

        weights = np.array([member.frames[-1] for member in members])
        member_votes = votes(np.array([m.hits for m in members]), np.array([m.error_sums for m in members]))
        fused = fuse(single.lattice, weights, member_votes, FUSION_RADIUS * single.last_radius)
        means = [np.mean(frames, axis=0) for frames in zip(*(m.frames[:-1] for m in members), strict=True)]
        all_steps = [*ordered.steps, *(n_ordering + step for step in steps)]
        return Learned([*ordered.frames, *means, fused], all_steps, ordered.rule, weights)
