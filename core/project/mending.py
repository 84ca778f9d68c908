"""Edits to what cells mean: codes for "missing", and classes that are spelt in several ways."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from core.errors import InputError
from core.project.preparing import refit
from core.project.project import Project
from core.project.written import put_written, with_changes, written_cells
from core.tables.profiles import recounted
from core.tables.recipe import Code, coded
from core.tables.variants import respelt
from core.text import cell_text, quoted


def code_from(text: str) -> Code:
    """What the user typed, as a number if it is one."""
    number = pd.to_numeric(text.strip().replace("−", "-").replace(",", "."), errors="coerce")
    return float(number) if abs(number) < float("inf") else text.strip()


def add_code(project: Project, names: Collection[str], code: Code) -> None:
    """Make `code` a gap in those of the columns that hold it."""
    holding = [name for name in names if coded(project.frame[name], (code,)).any()]
    if not holding:
        raise InputError(f"No value in these columns is {quoted(cell_text(code))}.")
    recipe = project.state.recipe
    project.state.recipe = recipe.with_codes({name: (*recipe.codes_of(name), code) for name in holding})
    refit(project)


def remove_code(project: Project, code: Code) -> None:
    recipe = project.state.recipe
    project.state.recipe = recipe.with_codes(
        {name: set(recipe.codes_of(name)) - {code} for name in recipe.missing_codes}
    )
    refit(project)


def codes_in_use(project: Project) -> dict[Code, dict[str, int]]:
    """For each code that counts as a gap, how often it stands in each column."""
    recipe, counts = project.state.recipe, dict[Code, dict[str, int]]()
    for name in (column.name for column in project.state.columns):
        for code in recipe.codes_of(name):
            if count := int(coded(project.frame[name], (code,)).sum()):
                counts.setdefault(code, {})[name] = count
    return counts


def suspected_codes(project: Project) -> dict[Code, list[str]]:
    """For each number that looks like a code, the columns in which it counts as a value."""
    suspects: dict[Code, list[str]] = {}
    for column in project.state.columns:
        found = column.codes or (() if column.suspect_code is None else (column.suspect_code,))
        for code in found:
            if code not in project.state.recipe.codes_of(column.name):
                suspects.setdefault(code, []).append(column.name)
    return suspects


def merge_variants(project: Project, name: str, merge: bool) -> None:
    """Give each set of a column's variants its commonest spelling, or part them again."""
    state, frame, written = project.state, project.frame, written_cells(project)
    column = next(column for column in state.columns if column.name == name)
    spellings = {other: kept for other, kept in state.recipe.spellings.items() if other != name}
    if merge:
        spellings[name] = tuple(variants[0] for variants in column.variants)
        frame, written = with_changes(frame, written, {name: respelt(frame[name], spellings[name])})
    elif name in written:
        merged = written[name].notna() & frame[name].notna()
        frame = frame.copy(deep=False)
        frame[name], written[name] = frame[name].mask(merged, written[name]), written[name].mask(merged)
    state.recipe = replace(state.recipe, spellings=spellings)
    state.table, state.written = project.files.put_frame(frame), put_written(project.files, written)
    state.columns = [recounted(each, frame[name]) if each is column else each for each in state.columns]
    refit(project)
