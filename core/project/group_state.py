"""The part of a project's state that names sets of rows: the selection, the groups and the drill-down."""

from typing import Annotated

from pydantic import Field

from core.project.table_state import Blob, Model, Name


class Group(Model):
    """`id` is its own for good, and `style` picks its colour and shape. `drawn_in` is the run that it was made in."""

    id: Name
    name: Name
    rows: Blob
    style: Annotated[int, Field(ge=0)]
    drawn_in: Blob | None = None


class Step(Model):
    """One step of a drill-down. While its `group` lasts, it goes by that group's name."""

    name: Name
    rows: Blob
    group: Name | None = None


class NewSelection(Model):
    """The selected `rows` of a second file. It lapses when the new rows are no longer that `table`."""

    table: Blob
    rows: Blob


class GroupState(Model):
    """The first `depth` steps of the `trail` are taken; the others are kept for going forward again."""

    selection: Blob | None = None
    new_selection: NewSelection | None = None
    groups: list[Group] = []
    earlier_groups: list[list[Group]] = []
    undone_groups: list[list[Group]] = []
    trail: list[Step] = []
    depth: Annotated[int, Field(ge=0)] = 0

    @property
    def steps(self) -> list[Step]:
        return self.trail[: self.depth]

    @property
    def subset(self) -> Blob | None:
        return self.steps[-1].rows if self.steps else None

    def step_names(self) -> list[str]:
        names = {group.id: group.name for group in self.groups}
        return [names.get(step.group or "", step.name) for step in self.steps]

    def row_sets(self) -> set[Blob]:
        """The stored sets of the table's rows."""
        history = [self.groups, *self.earlier_groups, *self.undone_groups]
        named = {group.rows for groups in history for group in groups} | {step.rows for step in self.trail}
        return named | set(filter(None, [self.selection]))
