"""One group, or one class of the label, set against other rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from core.analysis.explain import Difference, Explanation, GroupRule
from core.errors import InputError
from core.groups import Evidence
from core.project.dataset import mask_of
from core.project.explaining import explanation_of, other_columns
from core.project.group_state import Group, Origin, with_subgroups
from core.project.judging import evidence_of_groups, evidence_of_rows
from core.project.memory import fingerprint
from core.project.project import Project
from core.text import counted, percent_text, quoted
from pages.figures.colouring import Style
from pages.figures.groups import distribution_figure, effects_figure, make_up_figure, marked
from pages.figures.theme import GREY, Figure, notice
from pages.scenes.captions import in_a_sentence, rows_used
from pages.scenes.colours import by_label, group_style
from pages.scenes.run import selection_text
from pages.scenes.scene import Declared, Scene, Viewing

NAME = "groups"
REST, PARENT, DRILLED, GROUP, CLASS = "rest", "parent", "drilled", "group:", "class:"
MOST_EFFECTS, COLUMNS_DRAWN = 12, 6


@dataclass(frozen=True)
class Subject:
    """Rows to explain, or to compare with. Those of a class have no `group`."""

    key: str
    style: Style
    rows: np.ndarray
    origin: Origin
    group: Group | None = None


def class_keys(project: Project) -> dict[str, str]:
    """The label's classes among the rows in use."""
    labels, codes = project.labels, project.label_codes
    names = [labels.names[code] for code in np.unique(codes[codes >= 0])] if labels and codes is not None else []
    return {CLASS + name: name for name in names}


def subject_of(project: Project, key: str) -> Subject | None:
    for group in project.state.groups:
        if key == GROUP + group.id:
            return Subject(key, group_style(project.state, group), project.files.rows(group.rows), group.origin, group)
    if not key.startswith(CLASS) or not (labels := project.labels) or key not in class_keys(project):
        return None
    name, label, colouring = key.removeprefix(CLASS), str(project.state.label), by_label(project)
    rows = project.dataset.ids[project.label_codes == labels.names.index(name)]
    colour = colouring.styles[colouring.codes[rows[0]]].colour if colouring else GREY
    return Subject(
        key, Style(name, colour), rows, Origin(way="value", detail=f"{label} = {name}"[:100], columns=[label])
    )


def rivals(project: Project, subject: Subject) -> dict[str, str]:
    """What it can be compared with, the most fitting first."""
    state, group, options = project.state, subject.group, {}
    if not group:
        return {REST: "All other classes"} | {k: name for k, name in class_keys(project).items() if k != subject.key}
    *enclosing, _ = state.lineage(group.id)
    if enclosing and enclosing[-1].rows != group.rows:
        options[PARENT] = f"The rest of {enclosing[-1].name}"
    in_a_selection = state.subset and all(each.rows != state.subset for each in (*enclosing, group))
    if in_a_selection and np.isin(subject.rows, project.files.rows(str(state.subset)), kind="table").all():
        options[DRILLED] = f"The rest of {state.step_names()[-1]}"
    kin = with_subgroups(state.groups, [group.id]) | {each.id for each in enclosing}
    return options | {REST: "All other rows"} | {GROUP + g.id: g.name for g in state.groups if g.id not in kin}


class GroupScene(Scene):
    """The `rival` gives way to the most fitting one where it is not on offer."""

    def __init__(self, project: Project, viewing: Viewing, subject: Subject, rival: str = "") -> None:
        super().__init__(project, NAME, viewing)
        self.subject, self.rivals = subject, rivals(project, subject)
        self.tag = fingerprint(subject.key)[:8]  # in the figures' keys, so that a typed title stays with its subject
        self.rival = rival if rival in self.rivals else next(iter(self.rivals))

    @cached_property
    def others(self) -> Subject:
        project, subject, state = self.project, self.subject, self.project.state
        if named := subject_of(project, self.rival):
            return named
        if not subject.group:
            among = project.dataset.ids[np.asarray(project.label_codes) >= 0]
        elif self.rival == REST:
            among = np.arange(state.n_rows)
        else:
            blob = state.subset if self.rival == DRILLED else state.lineage(subject.group.parent)[-1].rows
            among = project.files.rows(str(blob))
        rows = among[~mask_of(subject.rows, state.n_rows)[among]]
        return Subject(self.rival, Style(self.rivals[self.rival], GREY), rows, Origin())

    @property
    def is_from_features(self) -> bool:
        """Whether the features had a part in picking its rows, so that they cannot confirm it."""
        origin = self.subject.origin
        return origin.way != "value" or bool(set(origin.columns) & set(self.project.state.recipe.features))

    @property
    def defining(self) -> list[str]:
        """The columns by whose values either side was picked, which can be no evidence."""
        return [*self.subject.origin.columns, *self.others.origin.columns]

    @cached_property
    def n_columns(self) -> int:
        """How many there are to describe, which is known before the explanation is."""
        return len(self.project.dataset.preparation.features) + len(other_columns(self.project, self.defining))

    @cached_property
    def explanation(self) -> Explanation | None:
        """None where no rows are left to compare with."""
        if not len(self.others.rows):
            return None
        return explanation_of(self.project, self.subject.rows, self.others.rows, self.defining)

    @cached_property
    def differences(self) -> list[Difference]:
        return self.explanation.differences if self.explanation else []

    @property
    def evidence(self) -> Evidence:
        group = self.subject.group
        return (
            evidence_of_groups(self.project)[group.id] if group else evidence_of_rows(self.project, self.subject.rows)
        )

    def figures(self) -> Sequence[Declared[Self]]:
        tag, project = self.tag, self.project
        figures: list[Declared[Self]] = [
            Declared(f"effects-{tag}", self._of("What sets {} apart"), _effects, None, _effect_numbers, paper=0.7)
        ]
        if self.subject.group and by_label(project):
            title = self._of("{} by ") + str(project.state.label)
            figures.append(Declared(f"make-up-{tag}", title, _make_up, None, _make_up_numbers, paper=0.6))
        for rank in range(min(COLUMNS_DRAWN, self.n_columns)):
            title_of, draw = partial(_column_title, rank), partial(_column, rank)
            numbers = partial(_column_numbers, rank)
            figures.append(Declared(f"column-{rank}-{tag}", title_of, draw, None, numbers, tab="columns", paper=0.6))
        return figures

    def source(self, difference: Difference) -> str:
        """The column whose values it describes."""
        return difference.column

    def value_name(self, difference: Difference) -> str:
        return self.project.dataset.preparation.value_name_of([self.source(difference)])

    def axis_title(self, difference: Difference) -> str:
        name = in_a_sentence(self.value_name(difference))
        return self.source(difference) + f" ({name})" * bool(name)

    def _of(self, title: str) -> str:
        return title.format(self.subject.style.name)

    def texts(self) -> dict[str, str]:
        texts = {"selection": selection_text(self.project), "rows_used": rows_used(self.project)}
        for rank, each in enumerate(self.differences[:COLUMNS_DRAWN]):
            name = self.value_name(each)
            texts[f"column.{rank}"] = f"{name}. " * bool(name) + each.summary
        return texts | {"size": self._size(), "evidence": self.evidence.sentence} | self._rules()

    def _size(self) -> str:
        rows, state, group = self.subject.rows, self.project.state, self.subject.group
        size = f"{counted(len(rows), 'row')} ({percent_text(len(rows) / state.n_rows)} of the table)"
        among = (
            f" The gap is judged within {quoted(state.lineage(group.parent)[-1].name)}."
            if group and group.parent
            else ""
        )
        others = f"{len(self.others.rows):,} ({self.others.style.name})"
        return f"{size}, {how_made(self.subject.origin)}, compared with {others}.{among}"

    def _rules(self) -> dict[str, str]:
        if not self.explanation:
            return {}
        rule, other = self.explanation.rule, self.explanation.independent_rule
        texts = {"rule_note": "No short rule on the features picks out these rows."}
        if rule:
            caveat = " It confirms nothing: these same columns picked the rows."
            name = in_a_sentence(self.project.dataset.preparation.value_name_of(rule.columns))
            texts = {
                "rule": rule.text + f" ({name})" * bool(name),
                "rule_note": _fit(rule) + caveat * self.is_from_features,
            }
        if other:
            standing = ", so this is independent evidence" * self.is_from_features
            note = f"Not a feature{standing}. {_fit(other)}"
            texts |= {"other_rule": marked(other.text, False), "other_rule_note": note}
        return texts


def how_made(origin: Origin) -> str:
    return {
        "hand": "selected by hand",
        "value": f"selected by value ({origin.detail})",
        "search": "found by the search",
        "picture": f"cut from the picture “{origin.detail}”" if origin.detail else "made in a picture",
        "merging": "merged from other groups",
    }[origin.way]


def _fit(rule: GroupRule) -> str:
    recall, precision = percent_text(rule.recall), percent_text(rule.precision)
    return f"It fits {recall} of these rows, and {precision} of all that it fits are among them (held-out rows)."


def _effects(scene: GroupScene) -> Figure:
    if not scene.differences:
        return notice("No rows are left to compare these with.")
    others_are = "Not a feature" + ": independent evidence" * scene.is_from_features
    return effects_figure(scene.differences[:MOST_EFFECTS], scene.subject.style.colour, others_are)


def _effect_numbers(scene: GroupScene) -> pd.DataFrame:
    if not scene.explanation:
        raise InputError("No rows are left to compare these with.")
    effects = scene.explanation.effects
    return effects.assign(Feature=np.where(effects["Feature"], "yes", "no"))


def _make_up(scene: GroupScene) -> Figure:
    classes = by_label(scene.project)
    return make_up_figure(classes.of(scene.subject.rows).counts(), classes.styles) if classes else notice("")


def _make_up_numbers(scene: GroupScene) -> pd.DataFrame:
    classes = scene.project.classes(str(scene.project.state.label))
    counts = pd.Series(classes.names_of(classes.codes[scene.subject.rows])).value_counts(dropna=False)
    return pd.DataFrame({"Class": counts.index, "Rows": counts.array, "Share": counts.array / counts.sum()})


def _column_title(rank: int, scene: GroupScene) -> str:
    return "".join(each.column + " (not a feature)" * (not each.is_feature) for each in scene.differences[rank:][:1])


def _column(rank: int, scene: GroupScene) -> Figure:
    if rank >= len(scene.differences):
        return notice("")
    shown = scene.differences[rank]
    return distribution_figure(shown, scene.axis_title(shown), scene.subject.style, scene.others.style)


def _column_numbers(rank: int, scene: GroupScene) -> pd.DataFrame:
    if rank >= len(scene.differences):
        raise InputError("This figure is empty.")
    shown = scene.differences[rank]
    names = [scene.axis_title(shown), *(f"Share of {each.style.name}" for each in (scene.subject, scene.others))]
    return pd.DataFrame(zip(shown.bins, shown.inside, shown.outside, strict=True), columns=names)
