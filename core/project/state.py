"""Everything about a project but its bulk, as stored in project.json. docs/project-file.md describes it."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from core.declarations import Method, Values, method_named
from core.families import METHODS, Family
from core.project.group_state import GroupState
from core.project.labelling import Labelling, NamedRows
from core.project.migrations import upgraded
from core.project.monitor_state import Monitoring
from core.project.table_state import Blob, Model, Name, TableState

FORMAT_VERSION = 3
COLUMN = "column:"
"""What precedes a column's name where a choice may be a column or something else."""

Output = Annotated[int, Field(ge=0)]
Range = tuple[FiniteFloat, FiniteFloat]


class Scope(Model):
    """The rows and columns that a method sees."""

    table: Blob
    preparation: Blob
    subset: Blob | None = None


class Setting(Model):
    """A method with a value for each of its parameters."""

    family: Family
    method: str
    values: Values

    @model_validator(mode="before")
    @classmethod
    def _as_declared_now(cls, fields: Any) -> Any:
        """A stored setting gains the parameters that its method has gained since, and loses those it has lost."""
        if not isinstance(fields, dict) or not isinstance(values := fields.get("values"), dict):
            return fields
        method = method_named(METHODS["map" if fields.get("family") == "map" else "projection"], fields.get("method"))
        return fields | {"values": {p.name: values.get(p.name, p.default) for p in method.parameters}}

    @classmethod
    def checked(cls, family: Family, method: object, values: dict[str, object] | Values) -> Self:
        declared = method_named(METHODS[family], method)
        return cls(family=family, method=declared.key, values=declared.checked(values))

    @property
    def declared(self) -> Method:
        return method_named(METHODS[self.family], self.method)

    @property
    def scale(self) -> str:
        return str(self.values["scale"])

    def with_outputs(self, count: int) -> Self:
        """A rule that had a sphered component more than there are outputs, as α and β need, keeps one."""
        more = self.values | {"n_components": count}
        if self.declared.inapplicable(more) and not self.declared.inapplicable(self.values):
            more["sphere"] = count + 1
        return self.checked(self.family, self.method, more)


class Display(Model):
    """How a run is drawn. `axis_titles` are those typed in place of the axes' own names."""

    layout: Literal["pair", "matrix", "3d"] = "pair"
    across: Output = 0
    up: Output = 1
    depth: Output = 2
    turn: FiniteFloat = 30
    tilt: FiniteFloat = 20
    backdrop: Literal["principal", "projection"] = "principal"
    units: str = "classes"
    regions: Name = ""
    first_plane: Output = 0
    arrows: bool = False
    axis_titles: Annotated[dict[str, Name], Field(max_length=500)] = {}

    def axes(self, n_outputs: int) -> list[int]:
        """The outputs across, up and in depth: all different, and the first unused where one is not there."""
        wanted = [self.across, self.up, self.depth][:n_outputs]
        spare = (output for output in range(n_outputs) if output not in wanted)
        return [each if each < n_outputs and each not in wanted[:n] else next(spare) for n, each in enumerate(wanted)]

    def outputs(self, n_outputs: int) -> list[int]:
        """The outputs that the layout shows."""
        if self.layout == "matrix":
            return list(range(n_outputs))
        return self.axes(n_outputs)[: 3 if self.layout == "3d" else 2]


class StoredRun(Model):
    """A run with a `by_hand` caption was not trained with its `setting`, but stands in for that while it is chosen."""

    setting: Setting
    scope: Scope
    record: Blob
    by_hand: Name = ""


class Page(Model):
    """`earlier` keeps each other method's values, and `earlier_titles` those typed for its axes, to go back to.

    While it is `automatic`, the sphered components and steps are chosen anew whenever the columns change.
    `set_aside` are the views made by hand at other depths of the drill-down.
    """

    chosen: Setting
    automatic: bool = False
    earlier: dict[str, Values] = {}
    earlier_titles: dict[str, dict[str, Name]] = {}
    display: Display = Display()
    run: StoredRun | None = None
    set_aside: list[StoredRun] = []

    def runs(self) -> list[StoredRun]:
        return [run for run in (self.run, *self.set_aside) if run]

    @property
    def setting(self) -> Setting:
        """What is trained. A matrix or a cube borrows a third output, so a pair finds the chosen view as it was."""
        borrows = self.display.layout != "pair" and int(self.chosen.values.get("n_components", 3)) < 3
        return self.chosen.with_outputs(3) if borrows else self.chosen

    @setting.setter
    def setting(self, setting: Setting) -> None:
        if self.chosen.method != setting.method:
            self.earlier[self.chosen.method] = self.chosen.values
            if setting.family == "projection":  # a map's axes are not its method's
                self.earlier_titles[self.chosen.method] = self.display.axis_titles
                titles = self.earlier_titles.pop(setting.method, {})
                self.display = self.display.model_copy(update={"axis_titles": titles})
        self.chosen, self.automatic = setting, False
        if self.run and self.run.by_hand:
            self.run = None


class Pin(Model):
    """A map that was drawn over the projection keeps that page as it was, as its `backdrop`.

    Its `colour` counts only beside a pin of the same run in another colouring. Otherwise all pins are coloured alike.
    """

    id: Name
    run: StoredRun
    display: Display = Display()
    backdrop: Page | None = None
    colour: str = ""


class Zoom(Model):
    """The visible ranges, which hold only while the figure's axes are those that `axes` names."""

    axes: Name
    x: Range
    y: Range


class Arrangement(Model):
    """How a page shows its figures, by their keys. `large` is the one that has changed places with the first."""

    large: Name = ""
    tab: Name = ""
    hidden: list[str] = []
    titles: dict[Name, Name] = {}
    zooms: dict[Name, Zoom] = {}


def _first_page(family: Family) -> Page:
    display = Display(arrows=family == "projection")
    return Page(chosen=Setting.checked(family, next(iter(METHODS[family])), {}), display=display)


class State(TableState, GroupState):
    """`losses` name what was found damaged, until the user has read them."""

    format_version: Literal[3] = 3
    colour: str = "none"
    labelling: Labelling = Labelling()
    named_rows: NamedRows = []
    projection: Page = Field(default_factory=lambda: _first_page("projection"))
    map: Page = Field(default_factory=lambda: _first_page("map"))
    monitor: Monitoring = Monitoring()
    pins: list[Pin] = []
    compared: list[Name] = ["bhl", "pca", "fastica"]
    arrangements: dict[Name, Arrangement] = {}
    losses: list[str] = []

    @model_validator(mode="before")
    @classmethod
    def _in_this_format(cls, fields: Any) -> Any:
        return upgraded(fields) if isinstance(fields, dict) else fields

    @model_validator(mode="after")
    def _pages_hold_their_own_family(self) -> Self:
        for family in METHODS:
            if self.page(family).chosen.family != family:
                raise ValueError(f"the {family} page holds a method of another family")
        return self

    def page(self, family: Family) -> Page:
        return self.projection if family == "projection" else self.map

    def arrangement(self, page: str) -> Arrangement:
        return self.arrangements.get(page) or Arrangement()

    def without_rows(self) -> Self:
        """A copy with nothing that refers to rows by their position."""
        return self.model_validate(
            self.model_dump(exclude={*GroupState.model_fields, "pins", "new_rows", "monitor", "named_rows"})
        )

    def pages(self) -> list[Page]:
        return [self.projection, self.map, *(pin.backdrop for pin in self.pins if pin.backdrop)]

    def runs(self) -> list[StoredRun]:
        return [*(run for page in self.pages() for run in page.runs()), *(pin.run for pin in self.pins)]

    def row_sets(self) -> set[Blob]:
        return super().row_sets() | {run.scope.subset for run in self.runs() if run.scope.subset}

    def blobs(self) -> set[Blob]:
        of_runs = {blob for run in self.runs() for blob in (run.record, run.scope.table, run.scope.preparation)}
        selected = {self.new_selection.rows} if self.new_selection else set()
        return super().blobs() | of_runs | selected | self.row_sets()
