"""What every projection and map shares as a scikit-learn estimator.

An estimator is a dataclass. Each field is a parameter, and its annotation carries the `Limit` that `fit` checks.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from typing import Annotated, ClassVar, Self, get_type_hints

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from core.errors import InputError
from core.progress import Progress, unwatched
from core.scaling import SCALES
from core.threads import one_blas_thread
from core.training_set import TrainingSet


@dataclass(frozen=True)
class Limit:
    """The values that a parameter may take: numbers from `low` to `high` if `low` is given, and those `named`."""

    low: float | None = None
    high: float = np.inf
    whole: bool = False
    named: Collection[str | None] = ()

    def allows(self, value: object) -> bool:
        if isinstance(value, str | None):
            return value in self.named
        if self.low is None or not isinstance(value, Real) or (self.whole and not isinstance(value, Integral)):
            return False
        return self.low <= float(value) <= self.high and float(value) < np.inf

    def __str__(self) -> str:
        choices = [repr(name) for name in self.named]
        if self.low is not None:
            span = f"from {self.low:g} to {self.high:,g}" if self.high < np.inf else f"of {self.low:g} or more"
            choices.insert(0, f"a {'whole ' * self.whole}number {span}")
        return " or ".join(choices)


Count = Annotated[int, Limit(1, whole=True)]
Scale = Annotated[str, Limit(named=tuple(SCALES))]
BetaShape = Annotated[float, Limit(1, 100)]
Exponent = Annotated[float, Limit(0.1, 20)]
Seed = int | np.random.RandomState | np.random.Generator | None


@cache
def limits_of(kind: type) -> dict[str, Limit]:
    hints = get_type_hints(kind, include_extras=True)
    return {name: limit for name, hint in hints.items() for limit in getattr(hint, "__metadata__", ())}


def seed_of(random_state: Seed) -> int:
    """A whole-number seed from anything that may be given as a `random_state`."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31 - 1))
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


class Estimator(BaseEstimator, ABC):
    """It standardises its input, and learns from the rows that are not far out."""

    fewest_rows: ClassVar[int] = 1
    shared_docs: ClassVar[Mapping[str, str]] = {}
    """Passages that a family's docstrings share, each written there as its name in braces."""

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        for name, passage in cls.shared_docs.items():
            cls.__doc__ = cls.__doc__ and inspect.cleandoc(cls.__doc__).replace(f"{{{name}}}", passage.strip())

    @property
    def training_scale(self) -> str:
        return self.scale

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn from `X`, an array or DataFrame of shape (n_rows, n_columns) without gaps. `y` is ignored."""
        self.check_parameters()
        rows = validate_data(self, X, dtype=np.float64, order="C", ensure_min_samples=self.fewest_rows)
        return self.fit_prepared(TrainingSet(rows, self.training_scale))

    @one_blas_thread()
    def fit_prepared(self, training: TrainingSet, progress: Progress = unwatched) -> Self:
        """Learn from rows that were prepared once for many fits."""
        self.check_parameters()
        training.require_scale(self.training_scale)
        self.n_features_in_, self.scaling_ = training.n_columns, training.scaling
        self._fit(training, progress)
        return self

    def check_parameters(self) -> None:
        for name, limit in limits_of(type(self)).items():
            if not limit.allows(value := getattr(self, name)):
                raise InputError(f"{name} must be {limit}, not {value!r}.")

    @abstractmethod
    def _fit(self, training: TrainingSet, progress: Progress) -> None: ...

    def _new_rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, order="C", reset=False)
