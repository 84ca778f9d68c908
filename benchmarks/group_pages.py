"""How often the pages call groups real in tables without any: python -m benchmarks.group_pages

Each table is read from a CSV file into a project, and goes through the functions behind the pages' buttons.
benchmarks/groups.py covers the found views and the lasso.
"""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import groupless
from benchmarks.labelled import print_table
from core.families import Family
from core.project import by_value, drilling, grouping, suggesting
from core.project.group_state import Step
from core.project.importing import import_file
from core.project.judging import evidence_of_groups, gap_test, scale_of
from core.project.project import Project
from core.project.user_folder import UserFolder
from pages.scenes.runs import scene_of

N_SLICES = 3


def in_picture(project: Project, family: Family, n_slices: int | None = None) -> bool:
    setting = project.state.page(family).setting
    scene = scene_of(project, setting, project.run(setting))
    codes = scene.suggested_groups(gap_test(project.dataset, scale_of(project)), n_slices)
    return suggesting.from_picture(project, family, "", codes).is_real


def any_group_is_real(project: Project) -> bool:
    return any(each.is_real for each in evidence_of_groups(project).values())


def called_real(project: Project) -> dict[str, bool]:
    """By path, in an order in which a persistent user might try them."""
    state = project.state
    calls = {"Find groups": suggesting.by_search(project).is_real}
    calls |= {"In the picture": in_picture(project, "projection"), "On the map": in_picture(project, "map")}
    calls["Slices of the picture"] = in_picture(project, "projection", N_SLICES)

    name = state.recipe.features[0]
    if by_value.axis_of(project, name):
        by_value.select_range(project, name, str(project.cells[name].median()), "")
    else:
        answers = by_value.offered_classes(project, name)
        by_value.select_classes(project, name, answers[len(answers) // 2 :])
    grouping.name_selection(project, "")
    calls["By value"] = any_group_is_real(project)
    grouping.undo(state)

    suggesting.take(project, suggesting.by_search(project, N_SLICES))
    calls["Any slice"] = any_group_is_real(project)
    calls["In the slices' view"] = in_picture(project, "projection")
    largest = state.groups[0]
    drilling.drill_down(project, Step(name=largest.name, rows=largest.rows, group=largest.id))
    return calls | {"Within a slice": suggesting.by_search(project).is_real}


def main() -> None:
    calls = defaultdict(list)
    for kind, X in groupless.tables(groupless.TUNING, 2, seed=3):
        with tempfile.TemporaryDirectory() as folder:
            pd.DataFrame(X).add_prefix("measure ").to_csv(path := Path(folder) / "table.csv", index=False)
            files = import_file(UserFolder(Path(folder) / "user", quota=10**9), path, path.name)
            calls[kind].append(called_real(Project(files)))
    calls["**All**"] = [row for rows in calls.values() for row in rows]
    lines = ([kind, len(rows), *np.sum([list(row.values()) for row in rows], axis=0)] for kind, rows in calls.items())
    print_table("Tables without groups that the pages call real", ["Kind", "Tables", *calls["**All**"][0]], lines)


if __name__ == "__main__":
    main()
