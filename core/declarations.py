"""A method is declared once. Sliders, validation, cache keys and the methods text derive from it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from core.errors import InputError
from core.scaling import SCALES
from core.training_set import TrainingSet

Value = bool | int | float | str
Values = dict[str, Value]


@dataclass(frozen=True)
class Number:
    """A numeric parameter. It is a whole number when its `step` is an `int`."""

    name: str
    label: str
    help: str
    default: float
    low: float
    high: float
    step: float = 1
    log: bool = False
    prominent: bool = False
    zero_means: str = ""

    def text(self, value: Value) -> str:
        return self.zero_means if self.zero_means and not value else f"{value:,.10g}"

    def checked(self, value: object) -> Value:
        whole = isinstance(self.step, int)
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float)
            or not self.low <= value <= self.high
            or (whole and value != int(value))
        ):
            kind = "a whole number" if whole else "a number"
            raise InputError(f"{self.label} must be {kind} from {self.low:,} to {self.high:,}.")
        return int(value) if whole else float(value)


@dataclass(frozen=True)
class Choice:
    """A parameter with a few named values; `options` maps each to its label."""

    name: str
    label: str
    help: str
    default: str
    options: Mapping[str, str]
    prominent: bool = False

    def text(self, value: Value) -> str:
        return self.options[str(value)].lower()

    def checked(self, value: object) -> Value:
        if not isinstance(value, str) or value not in self.options:
            raise InputError(f"{self.label} must be one of: {', '.join(self.options)}.")
        return value


Parameter = Number | Choice


def all_apply(values: Values) -> dict[str, str]:
    return {}


@dataclass(frozen=True)
class Method:
    """`build` turns the parameters' values, as keywords, into an unfitted estimator.

    `inapplicable` names the parameters that do nothing under the given values, each with the reason.
    `suited` gives the defaults that depend on the table, told which names were given.
    A map is `ordered` if units that are neighbours on its
    lattice learn to be alike; without that, lines between them mean nothing.
    """

    key: str
    label: str
    summary: str
    build: Callable[..., Any]
    parameters: tuple[Parameter, ...]
    citation: str
    linear: bool = False
    has_frames: bool = True
    slow: bool = False
    ordered: bool = True
    inapplicable: Callable[[Values], dict[str, str]] = all_apply
    suited: Callable[[TrainingSet, Values, Collection[str]], Values] | None = None

    def checked(self, values: Mapping[str, object]) -> Values:
        """This method's parameters from `values`, with defaults for those absent; others are dropped."""
        return {p.name: p.checked(values.get(p.name, p.default)) for p in self.parameters}

    def strictly_checked(self, values: Mapping[str, object]) -> Values:
        """As `checked`, for values that a program gave for this very method: a name that it lacks is a mistake."""
        names = [parameter.name for parameter in self.parameters]
        if unknown := [name for name in values if name not in names]:
            raise InputError(f"{self.label} has no parameter {unknown[0]!r}. It has: {', '.join(names)}.")
        return self.checked(values)

    def values_for(self, training: TrainingSet, given: Mapping[str, object]) -> Values:
        """The `given` values, and for the others those that suit these rows."""
        values = self.strictly_checked({"scale": training.scale, **given})
        training.require_scale(values["scale"])
        return values | self.suited(training, values, given.keys()) if self.suited else values


def method_named(methods: Mapping[str, Method], key: object) -> Method:
    if not isinstance(key, str) or key not in methods:
        raise InputError(f"The method must be one of: {', '.join(methods)}.")
    return methods[key]


THESIS = (
    "H. Quintián, Beta Hebbian Learning: definition and analysis of a new family of learning rules "
    "for exploratory projection pursuit, PhD thesis, University of Salamanca, 2017"
)

ALPHA = Number(
    "alpha", "α", "Raise it to let rows that fit badly steer the picture.", 3.0, 1.1, 20, 0.1, prominent=True
)
BETA = Number("beta", "β", "Raise it to let rows that fit well steer the picture.", 4.0, 1.1, 20, 0.1, prominent=True)
EXPONENT = Number(
    "p", "p", "Above 2, far-off rows pull harder; below 2, they pull less.", 1.5, 0.5, 10, 0.1, prominent=True
)
SCALE = Choice(
    "scale",
    "Scaling",
    "Give every column the same weight, or keep their relative sizes, as spectra and pixels need.",
    "columns",
    SCALES,
)
SEED = Number("random_state", "Seed", "The same seed always gives the same picture.", 0, 0, 9999)
