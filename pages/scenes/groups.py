"""The scene of the Groups page: all groups at a glance, or else the one that is explained."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from core.analysis.overview import classes_by_group
from core.errors import InputError
from core.families import Run
from core.groups import Verdict
from core.project.classes import Classes
from core.project.explaining import effects_of, other_columns
from core.project.judging import evidence_of_groups
from core.project.project import Project
from core.project.state import Display
from pages.figures.groups import NO_FEATURE, counts_heat_map, effects_heat_map, marked
from pages.figures.theme import Figure, notice
from pages.scenes.captions import rows_used
from pages.scenes.controls import Control
from pages.scenes.gestures import Gesture
from pages.scenes.group import NAME, GroupScene, class_keys, how_made, subject_of
from pages.scenes.group_spectra import by_band, group_scene
from pages.scenes.run import RunScene, other_run, selection_text
from pages.scenes.runs import scene_of
from pages.scenes.scene import Declared, LivePage, Scene, Viewing

VERDICTS = {Verdict.REAL: "real gap", Verdict.SLICE: "slice, no gap", Verdict.TOO_FEW: "too few to tell"}
VIEW_VERDICTS = {Verdict.REAL: "Real gap", Verdict.SLICE: "No real gap", Verdict.TOO_FEW: "Too few to tell"}
MOST_COLUMNS, MOST_OTHERS, MOST_CLASSES = 14, 4, 24
TELLING = 0.5


class Overview(Scene):
    """It sets the innermost groups against each other or, while there are no groups, the label's classes."""

    def __init__(self, project: Project, viewing: Viewing) -> None:
        super().__init__(project, NAME, viewing)

    @cached_property
    def rows(self) -> np.ndarray:
        """Those of the drill-down, if it holds more than one group."""
        project = self.project
        ids = project.dataset.ids
        return ids if not project.state.groups or np.ptp(project.groups.codes[ids]) else np.arange(project.state.n_rows)

    @cached_property
    def compared(self) -> Classes | None:
        state = self.project.state
        classes = self.project.groups if state.groups else self.project.labels
        if not classes:
            return None
        counts = np.bincount(classes.codes[self.rows] + 1, minlength=len(classes.names) + 1)[1:]
        names, kept = classes.names, np.flatnonzero(counts)
        if state.groups:
            names = tuple(f"Rest of {each.name}" if state.subgroups(each.id) else each.name for each in state.groups)
        else:
            kept = np.sort(kept[np.argsort(-counts[kept], kind="stable")[:MOST_CLASSES]])
        renumbered = np.full(len(names) + 1, -1, np.int32)
        renumbered[kept] = np.arange(len(kept))
        codes = renumbered[classes.codes]
        return Classes(codes, tuple(names[code] for code in kept)) if np.ptp(codes[self.rows]) else None

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Groups × every column, with those marked that are no features."""
        project = self.project
        if not self.compared:
            return pd.DataFrame()
        defining = [name for group in project.state.groups for name in group.origin.columns]
        others, features = set(other_columns(project, defining)), set(project.state.recipe.features)
        levels = tuple(f"{name} = " for name in others)
        return effects_of(project, self.rows, self.compared, defining).rename(
            columns=lambda name: marked(name, name in features or not (name in others or name.startswith(levels)))
        )

    @cached_property
    def leading_effects(self) -> pd.DataFrame:
        """The columns that are drawn. Independent evidence comes first, wherever it tells a group apart."""
        spectrum = self.project.dataset.preparation.spectrum
        effects = by_band(spectrum, self.effects) if spectrum and self.compared else self.effects
        others = np.flatnonzero([name.startswith(NO_FEATURE) for name in effects.columns])
        telling = [others[row.argmax()] for row in effects.iloc[:, others].to_numpy() if row.max(initial=0) >= TELLING]
        first = list(dict.fromkeys(telling))[:MOST_OTHERS]
        return effects.iloc[:, list(dict.fromkeys([*first, *range(effects.shape[1])[:MOST_COLUMNS]]))[:MOST_COLUMNS]]

    @cached_property
    def counts(self) -> pd.DataFrame:
        groups, labels, rows = self.compared, self.project.labels, self.rows
        if not (groups and labels):
            return pd.DataFrame()
        counts = classes_by_group(groups.codes[rows], groups.names, labels.codes[rows], labels.names)
        return counts.loc[:, counts.any().to_numpy()]

    @cached_property
    def projection(self) -> RunScene[Run] | None:
        """The Projection page's picture, in the groups' colours."""
        state = self.project.state
        if not (run := other_run(self.project, "projection")):
            return None
        coloured = Project(self.project.files, state.model_copy(update={"colour": "subgroups"} if state.groups else {}))
        display = Display(across=state.projection.display.across, up=state.projection.display.up)
        scene = scene_of(coloured, state.projection.setting, run, display=display)
        scene.key, scene.arrangement = "picture", self.arrangement
        return scene

    def figures(self) -> Sequence[Declared[Self]]:
        state = self.project.state
        figures: list[Declared[Self]] = [Declared("picture", _caption, _picture, _rows_at, paper=0.8)]
        if self.compared:
            title = "What sets each group apart" if state.groups else "What sets each class apart"
            figures.insert(0, Declared("overview", title, _effects, None, lambda s: _table(s.effects), paper=0.6))
        if self.compared and state.groups and self.project.labels:
            title = f"Groups by {state.label}"
            figures.append(Declared("by-label", title, _counts, None, lambda s: _table(s.counts), "label", paper=0.5))
        return figures

    def picture(self, key: str) -> str:
        return self.projection.picture(key) if self.projection else ""

    def texts(self) -> dict[str, str]:
        key = "Each against all the other rows. ±1 means no overlap."
        if any(name.startswith(NO_FEATURE) for name in self.leading_effects.columns):
            key += f" {NO_FEATURE} is not a feature" + (
                ", so it is independent evidence." if self.project.state.groups else "."
            )
        return {"selection": selection_text(self.project), "rows_used": rows_used(self.project), "overview": key}


def evidence_table(project: Project) -> pd.DataFrame:
    """A line for each group, in tree order."""
    state, evidence = project.state, evidence_of_groups(project)
    lines = [
        (
            " › ".join(each.name for each in state.lineage(group.id)),
            f"{len(project.files.rows(group.rows)):,}",
            how_made(group.origin),
            evidence[group.id].sentence,
        )
        for group in state.groups
    ]
    return pd.DataFrame(lines, columns=["Group", "Rows", "How it was made", "Evidence"])


def _table(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.reset_index(allow_duplicates=True)


def _caption(scene: Overview) -> str:
    return scene.projection.summary() if scene.projection else "Projection"


def _picture(scene: Overview) -> Figure:
    return scene.projection.rows_figure() if scene.projection else notice("Open the Projection page to train this.")


def _rows_at(scene: Overview, gesture: Gesture) -> np.ndarray:
    return scene.projection.rows_at(gesture) if scene.projection else np.empty(0, int)


def _effects(scene: Overview) -> Figure:
    return effects_heat_map(scene.leading_effects)


def _counts(scene: Overview) -> Figure:
    counts = scene.counts
    commonest = np.sort(np.argsort(-counts.sum().to_numpy(), kind="stable")[:MOST_CLASSES])
    shown = counts.iloc[:, commonest]
    if rest := counts.shape[1] - len(commonest):
        shown = shown.assign(**{f"({rest:,} others)": counts.sum(axis=1) - shown.sum(axis=1)})
    return counts_heat_map(shown)


def scene_of_groups(project: Project, viewing: Viewing) -> GroupScene | Overview:
    subject = subject_of(project, project.state.explained)
    return group_scene(project, viewing, subject, project.state.rival) if subject else Overview(project, viewing)


def _controls(project: Project) -> list[Control]:
    scene, controls = scene_of_groups(project, Viewing()), []
    if classes := class_keys(project):
        chosen = project.state.explained if project.state.explained in classes else ""
        label = "Explain a class of the label"
        controls.append(Control("choice", "explained", label, chosen, "classes", {"": "Choose…"} | classes))
    if isinstance(scene, GroupScene):
        controls.append(Control("choice", "rival", "Compare with", scene.rival, "rival", scene.rivals))
    return controls


def explain(project: Project, key: str) -> None:
    """An empty `key` stands for the overview."""
    project.state.explained, project.state.rival = key, ""


def _change(project: Project, name: str, value: object) -> None:
    if name == "explained":
        explain(project, str(value)[:2000])
    elif name == "rival":
        project.state.rival = str(value)[:2000]
    else:
        raise InputError("This page has no such control.")


PAGE = LivePage(NAME, scene_of_groups, _controls, _change)
