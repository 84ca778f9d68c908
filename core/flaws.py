"""What can be wrong with a trained model."""

from dataclasses import dataclass
from enum import StrEnum


class Flaw(StrEnum):
    """Its value is the short word that is stamped on a figure. The gravest comes first."""

    COLLAPSED = "Collapsed"
    WORSE_THAN_UNTRAINED = "Worse than untrained"


@dataclass(frozen=True)
class Diagnosis:
    """A flaw, or none, and the `reason`: what happened and what to do about it."""

    flaw: Flaw | None = None
    reason: str = ""

    @property
    def warning(self) -> str:
        return f"{self.flaw}: {self.reason}" if self.flaw else ""


SOUND = Diagnosis()


def collapsed(reason: str) -> Diagnosis:
    return Diagnosis(Flaw.COLLAPSED, reason)
