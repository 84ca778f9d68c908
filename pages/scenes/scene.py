"""What a live page is made of: declared figures, a scene that draws them from the project, controls and changes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Generic, Self, TypeVar

import numpy as np
import pandas as pd
from pydantic import Field

from core.project.project import Project
from core.project.table_state import Model
from pages.figures.theme import Figure
from pages.scenes.controls import Control
from pages.scenes.gestures import Gesture

Drawn = TypeVar("Drawn", contravariant=True)
Pixels = tuple[Annotated[float, Field(ge=0, le=20_000)], Annotated[float, Field(ge=0, le=20_000)]]
ON_A_PAGE = (980.0, 560.0)


@dataclass(frozen=True)
class Declared(Generic[Drawn]):
    """A figure, declared once. Its card, its menus, its place in the report and its tests follow from this.

    `selects` gives the ids of the rows that a gesture on it means, and `numbers` the table behind it. `tab` is the
    side panel that holds it, and `room` its share of that. `paper` is its height over its width in a printed size.
    """

    key: str
    title: str | Callable[[Drawn], str]
    draw: Callable[[Drawn], Figure]
    selects: Callable[[Drawn, Gesture], np.ndarray] | None = None
    numbers: Callable[[Drawn], pd.DataFrame] | None = None
    tab: str = ""
    room: float = 1
    paper: float | None = None


class Moment(Model):
    """A frame of the training of the run whose figure is that `picture`."""

    picture: str | None
    frame: Annotated[int, Field(ge=0)]


@dataclass(frozen=True)
class Viewing:
    """How a scene is looked at. The model is the same in every case."""

    moving: bool = False  # a large table is then drawn from a sample
    thumbnail_rows: int | None = None  # the size of that sample, for a picture that stands still
    watch: bool = False  # frames of training are wanted even where they are costly
    moment: Moment | None = None
    sizes: dict[str, Pixels] = field(default_factory=dict)  # of the figures that are wanted, by key


class Scene:
    """A project as one page shows it. `jobs` are at work on something that it lacks."""

    jobs: Sequence[str] = ()

    def __init__(self, project: Project, page: str, viewing: Viewing) -> None:
        self.project = project
        self.page = page
        self.viewing = viewing
        self.arrangement = project.state.arrangement(page)

    def figures(self) -> Sequence[Declared[Self]]:
        """The first has the large place, until another changes places with it."""
        return ()

    def picture(self, key: str) -> str:
        """Stands for where the rows lie in a figure. A gesture holds only for the picture that it was made on."""
        raise NotImplementedError

    def texts(self) -> dict[str, str]:
        """The words for the page's [data-text] elements, by name."""
        return {}

    def controls(self) -> list[Control]:
        """Those that depend on what is drawn, besides the page's own."""
        return []

    def keep(self) -> None:
        """Put into the project's state what should be stored of the scene, now that it is at rest."""

    def declared(self, key: str) -> Declared[Self] | None:
        return next((each for each in self.figures() if each.key == key), None)

    def in_slot(self, slot: str) -> Declared[Self] | None:
        """A page has a slot named "main", and one named by the key of each other figure."""
        first = next(iter(self.figures()), None)
        large = self.declared(self.arrangement.large) or first
        return large if slot == "main" else first if large and slot == large.key else self.declared(slot)

    def title(self, declared: Declared[Self]) -> str:
        return declared.title if isinstance(declared.title, str) else declared.title(self)

    def figure(self, declared: Declared[Self]) -> Figure:
        drawn: Figure = declared.draw(self) | {"paper": declared.paper}
        if declared.selects and drawn["layers"]:
            drawn["picture"] = self.picture(declared.key)
            drawn.setdefault("axes", str([drawn["layout"][axis]["range"] for axis in ("xaxis", "yaxis")]))
        return drawn


class Waiting(Scene):
    """Stands in for a scene until it can be drawn."""

    def __init__(self, project: Project, page: str, text: str, *jobs: str) -> None:
        super().__init__(project, page, Viewing())
        self.text, self.jobs = text, jobs

    def texts(self) -> dict[str, str]:
        return {"waiting": self.text}


def _no_values(project: Project) -> dict[str, object]:
    return {}


@dataclass(frozen=True)
class LivePage:
    """`change` makes the change that a control's name and a value stand for, where no page shares it.

    `values` are any that the figures need and no control shows, and `tabs` the side panels' labels by key.
    """

    name: str
    scene: Callable[[Project, Viewing], Scene]
    controls: Callable[[Project], list[Control]]
    change: Callable[[Project, str, object], None]
    values: Callable[[Project], dict[str, object]] = _no_values
    tabs: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        LIVE_PAGES[self.name] = self


LIVE_PAGES: dict[str, LivePage] = {}
