"""Edits to a page's method, its trained run and the pinned runs."""

from core.declarations import method_named
from core.errors import InputError
from core.families import METHODS, Family, Run
from core.project.project import Project
from core.project.state import Setting, State, StoredRun

MOST_PINS = 12


def adopt(state: State, setting: Setting) -> None:
    page = state.page(setting.family)
    if page.setting.method != setting.method:
        page.earlier[page.setting.method] = page.setting.values
    page.setting = setting


def setting_for(state: State, family: Family, key: object) -> Setting:
    """The page's setting under another method.

    Parameters that mean the same in both methods keep their values; the others are as they were left.
    """
    page = state.page(family)
    old, new = METHODS[family][page.setting.method], method_named(METHODS[family], key)
    shared = {p.name: page.setting.values[p.name] for p in new.parameters if p in old.parameters}
    return Setting.checked(family, key, page.earlier.get(new.key, {}) | shared)


def keep_run(project: Project, setting: Setting, run: Run) -> None:
    """Store the trained weights, so that this picture comes back whatever becomes of the algorithm."""
    project.state.page(setting.family).run = project.stored(setting) or StoredRun(
        setting=setting, scope=project.scope, record=project.files.put_record(run)
    )


def current_run(project: Project, family: Family) -> StoredRun:
    stored = project.stored(project.state.page(family).setting)
    if not stored:
        raise InputError(f"The {family} is not trained yet. Wait for its picture, then try again.")
    return stored


def pin(project: Project, family: Family) -> None:
    state, run = project.state, current_run(project, family)
    if run in state.pins:
        return
    if len(state.pins) >= MOST_PINS:
        raise InputError(f"At most {MOST_PINS} runs can be pinned. Unpin one on the Compare page first.")
    state.pins.append(run)
