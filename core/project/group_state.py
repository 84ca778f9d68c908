"""The part of a project's state that names sets of rows: the selection, the groups and the drill-down."""

from collections.abc import Collection, Sequence
from typing import Annotated, Literal

from pydantic import Field

from core.project.table_state import Blob, Model, Name


class Origin(Model):
    """How rows were picked. `detail` names the picture or the values, and `columns` all whose values had a say."""

    way: Literal["hand", "value", "search", "picture", "merging"] = "hand"
    detail: Name = ""
    columns: list[Name] = []

    def shaped_by(self, *others: "Origin") -> "Origin":
        """For rows that are also within, or clear of, those of the `others`."""
        return self.model_copy(update={"columns": sorted({name for each in (self, *others) for name in each.columns})})


class Group(Model):
    """`id` is its own for good, and `style` picks its colour and shape.

    Its rows are among those of its `parent`, and it shares none with that parent's other subgroups. It is `suggested`
    until the user names or merges it.
    """

    id: Name
    name: Name
    rows: Blob
    style: Annotated[int, Field(ge=0)]
    parent: Name | None = None
    origin: Origin = Origin()
    suggested: bool = False


def with_subgroups(groups: Sequence[Group], ids: Collection[str]) -> set[str]:
    """The `ids`, and those of all groups inside them."""
    found = set(ids)
    for group in groups:
        if group.parent in found:
            found.add(group.id)
    return found


def without(groups: Sequence[Group], ids: Collection[str]) -> list[Group]:
    """A group's subgroups go with it."""
    gone = with_subgroups(groups, ids)
    return [group for group in groups if group.id not in gone]


def in_tree_order(groups: Sequence[Group], parent: str | None = None) -> list[Group]:
    """Each group followed by its subgroups."""
    return [each for group in groups if group.parent == parent for each in (group, *in_tree_order(groups, group.id))]


Source = Literal["search", "projection", "map"]


class Finding(Model):
    """What the last search for groups came to, on the rows and columns that `scope` stands for."""

    source: Source
    scope: Name
    count: Annotated[int, Field(ge=1)]
    is_real: bool
    text: str


class Step(Model):
    """One step of a drill-down. While its `group` lasts, it goes by that group's name."""

    name: Name
    rows: Blob
    group: Name | None = None
    origin: Origin = Origin()


class NewSelection(Model):
    """The selected `rows` of a second file. It lapses when the new rows are no longer that `table`."""

    table: Blob
    rows: Blob


class GroupState(Model):
    """The `groups` are in tree order. The Groups page sets what is `explained` against its `rival`.

    The first `depth` steps of the `trail` are taken; the others are kept for going forward again.
    """

    selection: Blob | None = None
    selection_origin: Origin = Origin()
    new_selection: NewSelection | None = None
    groups: list[Group] = []
    earlier_groups: list[list[Group]] = []
    undone_groups: list[list[Group]] = []
    finding: Finding | None = None
    explained: str = ""
    rival: str = ""
    trail: list[Step] = []
    depth: Annotated[int, Field(ge=0)] = 0

    @property
    def steps(self) -> list[Step]:
        return self.trail[: self.depth]

    @property
    def subset(self) -> Blob | None:
        return self.steps[-1].rows if self.steps else None

    def subgroups(self, parent: str | None) -> list[Group]:
        return [group for group in self.groups if group.parent == parent]

    def lineage(self, group_id: str | None) -> list[Group]:
        """The groups from the outermost down to this one."""
        group = next((group for group in self.groups if group.id == group_id), None)
        return [*self.lineage(group.parent), group] if group else []

    def step_names(self) -> list[str]:
        names = {group.id: group.name for group in self.groups}
        return [names.get(step.group or "", step.name) for step in self.steps]

    def row_sets(self) -> set[Blob]:
        """The stored sets of the table's rows."""
        history = [self.groups, *self.earlier_groups, *self.undone_groups]
        named = {group.rows for groups in history for group in groups} | {step.rows for step in self.trail}
        return named | set(filter(None, [self.selection]))
