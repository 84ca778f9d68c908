"""Whether a project's groups are real, and which new rows join them. A subgroup is judged among its parent's rows."""

import numpy as np

from core.analysis.assign import assign_groups
from core.errors import InputError
from core.groups import Evidence, GapTest, Verdict
from core.project.dataset import Dataset
from core.project.files import ProjectFiles
from core.project.group_state import Group
from core.project.memory import derived, fingerprint
from core.project.project import Project, stored_frame
from core.project.table_state import Blob
from core.tables import Preparation, Recipe

UNTESTABLE = Evidence(
    Verdict.TOO_FEW, 1.0, "The rows around this group vary too little to tell whether a gap parts it."
)


def scale_of(project: Project) -> str:
    """Groups are found and judged at one scale, whichever page asks."""
    return project.state.projection.setting.scale


@derived(keep=4)
def gap_test(dataset: Dataset, scale: str) -> GapTest:
    return GapTest(dataset.matrix, dataset.training(scale))


def evidence_of_groups(project: Project) -> dict[str, Evidence]:
    """By each group's id."""
    found: dict[str, Evidence] = {}
    for parent, groups in _families(project):
        try:
            dataset = _rows_of(project, parent)
            evidence = _judged(project.files, dataset, scale_of(project), [group.rows for group in groups])
        except InputError:
            evidence = [UNTESTABLE] * len(groups)
        found |= {group.id: each for group, each in zip(groups, evidence, strict=True)}
    return found


def evidence_of_rows(project: Project, rows: np.ndarray) -> Evidence:
    """For any of the table's rows, among those in use."""
    return _judged_alone(project.dataset, scale_of(project), rows)


def groups_of_new_rows(project: Project) -> np.ndarray:
    """For each new row, the code of the innermost group within whose reach it lies, or −1.

    That does not depend on a drill-down, or on any picture.
    """
    frame, ids = project.new_frame, [group.id for group in project.state.groups]
    codes = np.full(len(frame), -1)
    for parent, groups in _families(project):
        offered = np.flatnonzero(codes == (ids.index(parent.id) if parent else -1))
        try:
            dataset = _rows_of(project, parent)
            new = dataset.preparation.transform(frame.iloc[offered])
        except InputError:  # no new row came this far, or the parent's rows are all alike
            continue
        standardise = dataset.training(scale_of(project)).scaling.standardise
        known = _codes(project.files, dataset, [group.rows for group in groups])
        joined = assign_groups(standardise(dataset.matrix), known, standardise(new.matrix))
        joins = (joined >= 0) & ~new.too_empty
        codes[offered[new.rows[joins]]] = np.array([ids.index(group.id) for group in groups])[joined[joins]]
    return codes


def _families(project: Project) -> list[tuple[Group | None, list[Group]]]:
    state = project.state
    return [(each, groups) for each in (None, *state.groups) if (groups := state.subgroups(each.id if each else None))]


def _rows_of(project: Project, parent: Group | None) -> Dataset:
    """A group's rows, or the whole table's, prepared as a drill-down into them would be."""
    state, subset = project.state, parent.rows if parent else None
    if subset == project.scope.subset:
        return project.dataset
    return _prepared_alone(project.files, state.table, state.recipe, subset)


@derived(keep=30)
def _prepared_alone(files: ProjectFiles, table: Blob, recipe: Recipe, subset: Blob | None) -> Dataset:
    frame, rows = stored_frame(files, table), files.rows(subset) if subset else None
    preparation = Preparation.fit(frame if rows is None else frame.iloc[rows], recipe)
    return Dataset(files.folder, fingerprint(table, recipe, subset), frame, preparation, rows)


def _codes(files: ProjectFiles, dataset: Dataset, row_sets: list[Blob]) -> np.ndarray:
    codes = np.full(len(dataset.ids), -1)
    for code, blob in enumerate(row_sets):
        codes[np.isin(dataset.ids, files.rows(blob), kind="table")] = code
    return codes


@derived(keep=30)
def _judged(files: ProjectFiles, dataset: Dataset, scale: str, row_sets: list[Blob]) -> list[Evidence]:
    return gap_test(dataset, scale).of_groups(_codes(files, dataset, row_sets), len(row_sets))


@derived(keep=4)
def _judged_alone(dataset: Dataset, scale: str, rows: np.ndarray) -> Evidence:
    return gap_test(dataset, scale).of_group(np.isin(dataset.ids, rows, kind="table"))
