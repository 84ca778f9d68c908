"""How far a job is, how long it will still take, and whether anyone waits for it."""

import time
from pathlib import Path

from pydantic import BaseModel

from core.project.atomic import changed_at

TELLING_SECONDS = 2
"""Less work than this says too little about the rest."""

LONGEST_LOOK_SECONDS = 1.0


class Pace(BaseModel):
    """Work that `began` at one time had its `share` done when it last `reported`."""

    waiting: bool = False
    share: float = 0
    began: float = 0
    reported: float = 0

    def seconds_left(self) -> float | None:
        """At the rate so far. None if that is not known yet, or has proved wrong."""
        spent = self.reported - self.began
        if spent < TELLING_SECONDS or self.share <= 0:
            return None
        left = spent * (1 - self.share) / self.share - (time.time() - self.reported)
        return left if left > 0 else None

    def summary(self) -> dict[str, float | None]:
        return {"waiting": self.waiting, "share": self.share, "seconds_left": self.seconds_left()}


class Interest:
    """Watches a file that is touched whenever a page asks about a job."""

    def __init__(self, path: Path) -> None:
        self._path, self._touched = path, changed_at(path)
        self._looked, self._idle = time.monotonic(), 0.0

    def seconds_without(self) -> float:
        """A long gap between looks hardly counts: the machine was asleep, and the page with it."""
        now, touched = time.monotonic(), changed_at(self._path)
        gap = min(now - self._looked, LONGEST_LOOK_SECONDS)
        self._idle = self._idle + gap if touched == self._touched else 0
        self._looked, self._touched = now, touched
        return self._idle
