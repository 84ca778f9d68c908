"""Everything about a project but its bulk, as stored in project.json. docs/exports.md describes it."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from core.declarations import Method, Values, method_named
from core.families import METHODS, Family
from core.project.table_state import Blob, Model, Name, TableState

FORMAT_VERSION = 1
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


class StoredRun(Model):
    setting: Setting
    scope: Scope
    record: Blob


class Zoom(Model):
    """The visible ranges, which hold only while the figure's axes are those that `axes` names."""

    axes: Name
    x: Range
    y: Range


class Display(Model):
    """How a page draws its run."""

    layout: Literal["pair", "matrix", "3d"] = "pair"
    across: Output = 0
    up: Output = 1
    depth: Output = 2
    turn: FiniteFloat = 30
    tilt: FiniteFloat = 20
    backdrop: Literal["principal", "projection"] = "principal"
    units: str = "classes"
    regions: Name = ""
    title: Name = ""
    zoom: Zoom | None = None
    hidden: list[str] = []


class Page(Model):
    """`earlier` keeps each other method's values, so that going back to a method finds them again."""

    setting: Setting
    earlier: dict[str, Values] = {}
    display: Display = Display()
    run: StoredRun | None = None


class Rows(Model):
    name: Name
    rows: Blob


class Group(Rows):
    """`style` picks its colour and shape for good; `drawn_in` is the run in whose picture it was made."""

    style: Annotated[int, Field(ge=0)]
    drawn_in: Blob | None = None


def _first_page(family: Family) -> Page:
    return Page(setting=Setting.checked(family, next(iter(METHODS[family])), {}))


class State(TableState):
    format_version: Literal[1] = 1
    colour: str = "none"
    projection: Page = Field(default_factory=lambda: _first_page("projection"))
    map: Page = Field(default_factory=lambda: _first_page("map"))
    pins: list[StoredRun] = []
    selection: Blob | None = None
    groups: list[Group] = []
    earlier_groups: list[list[Group]] = []
    trail: list[Rows] = []

    @model_validator(mode="after")
    def _pages_hold_their_own_family(self) -> Self:
        for family in METHODS:
            if self.page(family).setting.family != family:
                raise ValueError(f"the {family} page holds a method of another family")
        return self

    def page(self, family: Family) -> Page:
        return self.projection if family == "projection" else self.map

    @property
    def subset(self) -> Blob | None:
        return self.trail[-1].rows if self.trail else None

    def runs(self) -> list[StoredRun]:
        return [run for run in (self.projection.run, self.map.run, *self.pins) if run]

    def row_sets(self) -> set[Blob]:
        named = [*self.trail, *self.groups, *(group for step in self.earlier_groups for group in step)]
        optional = [self.selection, *(run.scope.subset for run in self.runs())]
        return {rows.rows for rows in named} | set(filter(None, optional))

    def blobs(self) -> set[Blob]:
        of_runs = {blob for run in self.runs() for blob in (run.record, run.scope.table, run.scope.preparation)}
        return super().blobs() | of_runs | self.row_sets()
