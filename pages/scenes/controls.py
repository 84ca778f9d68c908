"""The controls of a live page, described for assets/controls.js to draw. A control's name is that of its change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from core.declarations import Choice, Parameter
from core.project.state import Setting


@dataclass(frozen=True)
class Scale:
    """With an `origin`, equal lengths of the slider are equal ratios of the distance from it."""

    low: float
    high: float
    step: float
    origin: float | None = None


@dataclass(frozen=True)
class Control:
    """It goes into the page's element for its `place`. With a `reason` it is disabled, and says that."""

    kind: Literal["slider", "choice", "switch", "ticks"]
    name: str
    label: str
    value: object
    place: str
    options: Mapping[str, str] | Mapping[int, str] = field(default_factory=dict)
    scale: Scale | None = None
    help: str = ""
    reason: str = ""

    def described(self) -> dict[str, object]:
        """All but its value, which may change without the control being built anew."""
        return {**vars(self), "value": None, "options": list(self.options.items())}


def parameter_controls(setting: Setting, limits: Mapping[str, tuple[float, float]]) -> list[Control]:
    """`limits` narrow some sliders to the values that make sense now."""
    reasons = setting.declared.inapplicable(setting.values)

    def control(parameter: Parameter) -> Control:
        name, value, place = parameter.name, setting.values[parameter.name], "main" if parameter.prominent else "more"
        said = {"help": parameter.help, "reason": reasons.get(name, "")}
        if isinstance(parameter, Choice):
            return Control("choice", f"param.{name}", parameter.label, value, place, parameter.options, None, **said)
        low, high = limits.get(name, (parameter.low, parameter.high))
        low, high = max(low, parameter.low), max(min(high, parameter.high), float(value))
        scale = Scale(low, high, parameter.step, 0 if parameter.log else None)
        return Control("slider", f"param.{name}", parameter.label, value, place, {}, scale, **said)

    return [control(parameter) for parameter in setting.declared.parameters]
