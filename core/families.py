"""The two families of methods, for code that treats them alike."""

from collections.abc import Mapping
from typing import Literal

from core.declarations import Method, Values, method_named
from core.maps import MAPS, MapRun, estimated_seconds
from core.projections import PROJECTIONS, ProjectionRun
from core.training_set import TrainingSet

Family = Literal["projection", "map"]
Run = ProjectionRun | MapRun

METHODS: dict[Family, Mapping[str, Method]] = {"projection": PROJECTIONS, "map": MAPS}

SLOW_SECONDS = 0.7
SECONDS_PER_WEIGHT_UPDATE = 2e-9


def starting_values(family: Family, key: str, training: TrainingSet, given: Values | None = None) -> Values:
    """The values that a method starts from on this table, but for those `given`. Store them, and they hold still."""
    return method_named(METHODS[family], key).values_for(training, given or {})


def training_seconds(family: Family, key: str, values: Values, shape: tuple[int, int]) -> float:
    """About how long training takes on a table of this shape."""
    if family == "map":
        return estimated_seconds(key, values, shape)
    inputs = min(shape[1], int(values.get("sphere", 0)) or shape[1])
    return int(values.get("n_steps", 0)) * inputs * int(values["n_components"]) * SECONDS_PER_WEIGHT_UPDATE


def is_slow(family: Family, key: str, values: Values, shape: tuple[int, int]) -> bool:
    """Whether training takes too long to wait for under a slider."""
    slow_method = family == "projection" and PROJECTIONS[key].slow
    return slow_method or training_seconds(family, key, values, shape) > SLOW_SECONDS
