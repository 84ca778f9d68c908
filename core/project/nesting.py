"""Which groups lie inside which, and which of them a drill-down shows."""

import numpy as np
import pandas as pd

from core.project.classes import Classes
from core.project.files import ProjectFiles
from core.project.group_state import Group
from core.project.memory import derived
from core.project.project import Project
from core.project.table_state import Blob


def enclosing_group(project: Project, subset: Blob | None) -> Group | None:
    """The innermost group that holds all rows of a drill-down."""
    groups = project.state.groups
    holding = _holding(project.files, [group.rows for group in groups], subset) if subset else []
    return groups[holding[-1]] if holding else None


@derived(keep=4)
def _holding(files: ProjectFiles, row_sets: list[Blob], subset: Blob) -> list[int]:
    rows = files.rows(subset)
    return [index for index, blob in enumerate(row_sets) if np.isin(rows, files.rows(blob), kind="table").all()]


def groups_at(project: Project, subset: Blob | None) -> list[Group]:
    """The groups to tell apart in a drill-down: those right inside it, after any that enclose it."""
    enclosing = enclosing_group(project, subset)
    parent = enclosing.id if enclosing else None
    return [*project.state.lineage(parent), *project.state.subgroups(parent)]


def classes_of_groups(project: Project, groups: list[Group]) -> Classes:
    """Each row's innermost among some of the groups, which are in tree order."""
    return Project(project.files, project.state.model_copy(update={"groups": groups})).groups


def group_columns(project: Project, codes: np.ndarray) -> dict[str, pd.Categorical]:
    """For a table of results: each row's innermost group and, where groups nest, the way down to it."""
    state = project.state
    columns = {"Group": project.groups.names_of(codes)}
    if any(group.parent for group in state.groups):
        paths = [" › ".join(each.name for each in state.lineage(group.id)) for group in state.groups]
        columns["Group path"] = pd.Categorical(paths).take(codes, allow_fill=True)
    return columns
