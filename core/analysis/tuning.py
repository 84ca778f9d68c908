"""A search for the settings of a map that trade quantization error against topographic error best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.analysis.holdout import Split, search_splits
from core.declarations import Method, Number, Values, method_named
from core.maps import MAPS
from core.progress import Progress, in_parallel, unwatched

TUNED = ("alpha", "beta", "p", "learning_rate", "radius", "final_radius", "spacing")
N_TRIALS = 48
EXPLORING_SHARE = 0.6
SLOWEST_MIDDLE_RATE = 0.05  # the SIM family starts slower, for order, but fits closest at higher rates
NUDGE = 0.12
"""The deviation of a step away from a good trial, as a share of each parameter's range."""


@dataclass(frozen=True)
class Trial:
    """Held-out errors of one setting. It is `on_front` when no other is as good in both and better in one."""

    values: Values
    quantization_error: float
    topographic_error: float
    on_front: bool


def tune_map(
    key: str, values: Values, X: np.ndarray, progress: Progress = unwatched, n_trials: int = N_TRIALS
) -> list[Trial]:
    """The given `values` first, then settings spread over the useful ranges, then some near the best.

    Settings that collapse are left out. The given ones are always reported, but not recommended if they do.
    """
    method = method_named(MAPS, key)
    values = method.strictly_checked(values)
    return tune_on(method, values, search_splits(X, None, str(values["scale"])), n_trials, progress)


def tune_on(
    method: Method, values: Values, splits: Sequence[Split], n_trials: int, progress: Progress = unwatched
) -> list[Trial]:
    """`tune_map` on splits that the caller has made, with checked `values`."""
    space, rng = _Space(method, values), np.random.default_rng(0)
    tried: list[Values] = []

    def attempt(setting: Values) -> Trial:
        runs = [split.train(method.key, setting) for split in splits]
        errors = np.mean([split.errors(run) for split, run in zip(splits, runs, strict=True)], axis=0)
        return Trial(setting, float(errors[0]), float(errors[1]), not any(run.flaw for run in runs))

    def attempt_all(settings: list[Values], report: Progress) -> list[Trial]:
        before = len(tried)
        tried.extend(setting for setting in settings if setting not in tried)
        trials = in_parallel(attempt, tried[before:], report)
        return [trial for trial in trials if trial.on_front or trial.values is values]

    n_exploring = round(EXPLORING_SHARE * n_trials)
    # A Latin hypercube: each parameter's range is covered evenly.
    levels = np.tile((np.arange(n_exploring - 1) + 0.5) / (n_exploring - 1), (len(space.ranges), 1))
    spread = map(space.values_at, rng.permuted(levels, axis=1).T)
    trials = attempt_all([values, *spread], lambda share: progress(EXPLORING_SHARE * share))

    best = [space.place_of(trial.values) for trial in _with_front(trials) if trial.on_front]
    if best:
        starts = rng.permutation(best)[np.arange(n_trials - n_exploring) % len(best)]
        nearby = list(map(space.values_at, rng.normal(starts, NUDGE)))
        trials += attempt_all(nearby, lambda share: progress(1 - (1 - EXPLORING_SHARE) * (1 - share)))
    progress(1.0)
    return _with_front(trials)


class _Space:
    """The searched parameters as a unit cube, logarithmic along each."""

    def __init__(self, method: Method, values: Values) -> None:
        numbers = {each.name: each for each in method.parameters if isinstance(each, Number)}
        rows, columns = int(values["rows"]), int(values["columns"])
        side = rows * columns / 2 if values["topology"] == "ring" else max(rows, columns)
        rate = numbers["learning_rate"].default if "learning_rate" in numbers else 1
        rate = max(rate, SLOWEST_MIDDLE_RATE)
        useful = {
            "alpha": (1.5, 10),
            "beta": (1.5, 10),
            "p": (0.8, 4),
            "learning_rate": (rate / 5, min(1, rate * 5)),
            "radius": (1, max(2, side / 2)),
            "final_radius": (0.4, 2),
            "spacing": (2, 8),
        }
        idle = method.inapplicable(values)
        self._values = values
        self.ranges = {numbers[name]: useful[name] for name in TUNED if name in numbers and name not in idle}
        self._low, self._high = np.log(list(self.ranges.values())).T

    def values_at(self, place: np.ndarray) -> Values:
        raw = np.exp(self._low + np.clip(place, 0, 1) * (self._high - self._low))
        return self._values | {
            number.name: _on_a_step(number, value) for number, value in zip(self.ranges, raw, strict=True)
        }

    def place_of(self, values: Values) -> np.ndarray:
        # A radius of 0 stands for one suited to the grid, which lies about midway.
        raw = [values[number.name] or np.sqrt(np.prod(ends)) for number, ends in self.ranges.items()]
        return (np.log(np.array(raw, float)) - self._low) / (self._high - self._low)


def _on_a_step(number: Number, value: float) -> float:
    steps = round((min(max(value, number.low), number.high) - number.low) / number.step)
    return round(float(number.low + steps * number.step), 10)


def _with_front(trials: list[Trial]) -> list[Trial]:
    """Of the trials marked as candidates, only those that no other candidate beats stay marked."""
    errors = [(trial.quantization_error, trial.topographic_error) for trial in trials]
    rivals = np.array([pair for pair, trial in zip(errors, trials, strict=True) if trial.on_front]).reshape(-1, 2)
    return [
        replace(trial, on_front=False) if ((rivals <= own).all(1) & (rivals < own).any(1)).any() else trial
        for own, trial in zip(errors, trials, strict=True)
    ]
