"""One group set against other rows."""

import numpy as np

from core.analysis.explain import Difference, explain
from core.errors import InputError
from core.project.dataset import mask_of
from core.project.group_state import Group
from core.project.grouping import group_named
from core.project.project import Project
from core.text import counted
from pages.figures.colouring import Style, class_style
from pages.figures.groups import distribution_figure, effects_figure, make_up_figure
from pages.figures.theme import GREY, Figure, notice
from pages.scenes.colours import by_label

REST, DRILLED, GROUP = "rest", "drilled", "group:"
MOST_EFFECTS = 12


def _rest_of_drill_down(project: Project, group: Group) -> np.ndarray:
    if not project.state.subset:
        return np.empty(0, int)
    rows = project.files.rows
    return np.setdiff1d(rows(project.state.subset), rows(group.rows), assume_unique=True)


def rivals(project: Project, group: Group) -> dict[str, str]:
    """What the group can be compared with."""
    state = project.state
    options = {REST: "All other rows"}
    if len(_rest_of_drill_down(project, group)):
        options[DRILLED] = f"The rest of {state.step_names()[-1]}"
    return options | {GROUP + other.name: other.name for other in state.groups if other.name != group.name}


def default_rival(project: Project, group: Group) -> str:
    """A group found inside a drill-down is compared with the rest of that."""
    subset, rows = project.state.subset, project.files.rows
    within = subset and np.isin(rows(group.rows), rows(subset), kind="table").all()
    return DRILLED if within and DRILLED in rivals(project, group) else REST


class GroupScene:
    def __init__(self, project: Project, group: Group, rival: str) -> None:
        state, names = project.state, rivals(project, group)
        if rival not in names:
            raise InputError("Those rows are not there to compare with any more.")
        self.project, self.rows = project, project.files.rows(group.rows)
        self.style, self.rival_style = class_style(group.name, group.style), Style(names[rival], GREY)
        if rival.startswith(GROUP):
            other = group_named(state, rival.removeprefix(GROUP))
            self.others, self.rival_style = (
                project.files.rows(other.rows),
                class_style(other.name, other.style),
            )
        elif rival == DRILLED:
            self.others = _rest_of_drill_down(project, group)
        else:
            self.others = np.flatnonzero(~mask_of(self.rows, state.n_rows))
        recipe = state.recipe
        self.explanation = explain(project.cells, recipe.features, self.rows, self.others, recipe.categorical)

    def size(self) -> str:
        share = len(self.rows) / self.project.state.n_rows
        own = f"{counted(len(self.rows), 'row')} ({share:.1%} of the table)"
        return f"{own}, compared with {len(self.others):,} ({self.rival_style.name})."

    def rule_quality(self) -> str:
        rule = self.explanation.rule
        if not rule:
            return "No short rule picks out this group: it has too few rows, or no few columns describe it."
        return (
            f"On held-out rows ({rule.n_held_out:,} of them the group's), "
            f"{rule.precision:.0%} of those that meet the rule are in the group (precision), "
            f"and the rule finds {rule.recall:.0%} of the group (recall)."
        )

    def effects(self) -> Figure:
        return effects_figure(self.explanation.differences[:MOST_EFFECTS], self.style.colour)

    def distribution(self, difference: Difference) -> Figure:
        return distribution_figure(difference, self.style, self.rival_style)

    def make_up(self) -> Figure:
        if not (classes := by_label(self.project)):
            return notice("Choose a label with classes on the Data page<br>to see the group's make-up.")
        return make_up_figure(classes.of(self.rows).counts(), classes.styles)
