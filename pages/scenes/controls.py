"""The controls of a live page, described for assets/controls.js to draw. A control's name is that of its change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from core.analysis.pad import TICKS
from core.declarations import Choice, Parameter
from core.project.memory import fingerprint
from core.project.state import Setting


@dataclass(frozen=True)
class Scale:
    """With an `origin`, equal lengths of the slider are equal ratios of the distance from it.

    Its values then have so many significant `digits`.
    """

    low: float
    high: float
    step: float
    origin: float | None = None
    digits: int = 2


PAD_AXES = ("alpha", "beta")
PAD_SCALE = Scale(TICKS[0], TICKS[-1], 0.01, origin=0, digits=3)


@dataclass(frozen=True)
class Control:
    """It goes into the page's element for its `place`. With a `reason` it is disabled, and says that.

    One that `follows` other controls shows their values. It is built anew when its `source` changes.
    """

    kind: Literal["slider", "choice", "switch", "ticks", "pad", "text", "colour", "button"]
    name: str
    label: str
    value: object
    place: str
    options: Mapping[str, str] | Mapping[int, str] | Mapping[float, str] | Mapping[int | str, str] = field(
        default_factory=dict
    )
    scale: Scale | None = None
    help: str = ""
    reason: str = ""
    follows: tuple[str, ...] = ()
    source: str = ""

    def described(self) -> dict[str, object]:
        """All but its value, which may change without the control being built anew."""
        return {**vars(self), "value": None, "options": list(self.options.items())}


def parameter_controls(
    setting: Setting, limits: Mapping[str, tuple[float, float]], look: object = None
) -> list[Control]:
    """`limits` narrow some sliders to the values that make sense now. `look` is all else that the pad's chart shows."""
    reasons = setting.declared.inapplicable(setting.values)

    def control(parameter: Parameter) -> Control:
        name, value, place = parameter.name, setting.values[parameter.name], "main" if parameter.prominent else "more"
        said = parameter.help, reasons.get(name, "")
        if isinstance(parameter, Choice):
            return Control("choice", f"param.{name}", parameter.label, value, place, parameter.options, None, *said)
        low, high = limits.get(name, (parameter.low, parameter.high))
        low, high = max(low, parameter.low), max(min(high, parameter.high), float(value))
        scale = PAD_SCALE if name in PAD_AXES else Scale(low, high, parameter.step, 0 if parameter.log else None)
        return Control("slider", f"param.{name}", parameter.label, value, place, {}, scale, *said)

    controls = []
    for parameter in setting.declared.parameters:
        controls.append(control(parameter))
        if parameter.name == PAD_AXES[-1]:
            controls.append(_pad(setting, reasons.get(parameter.name, ""), look))
    return controls


def _pad(setting: Setting, reason: str, look: object) -> Control:
    others = {name: value for name, value in setting.values.items() if name not in PAD_AXES}
    return Control(
        "pad",
        "pad",
        "α × β pad",
        None,
        "main",
        dict.fromkeys(TICKS, ""),
        PAD_SCALE,
        "Drag the puck, or use the arrow keys, to move α and β together.",
        reason,
        follows=tuple(f"param.{name}" for name in PAD_AXES),
        source=fingerprint(setting.method, others, look),
    )
