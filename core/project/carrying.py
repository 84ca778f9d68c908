"""Carrying a user's choices about columns over to another reading of the same file."""

from collections.abc import Sequence
from dataclasses import replace

from core.tables import Column, Recipe
from core.tables.columns import CHOSEN


def counterparts(old: Sequence[Column], new: Sequence[Column], same_sheet: bool) -> dict[str, str]:
    """Each old column's name in the new reading. Another header line or encoding changes names, but not places."""
    names = {column.name for column in new}
    found = {column.name: column.name for column in old if column.name in names}
    if not same_sheet:
        return found
    by_values = {_fingerprint(column): column.name for column in new if column.distinct > 2}
    for place, column in enumerate(old):
        name = new[place].name if len(old) == len(new) else by_values.get(_fingerprint(column))
        if name and column.name not in found and name not in found.values():
            found[column.name] = name
    return found


def _fingerprint(column: Column) -> tuple[int, tuple[int, ...]]:
    return column.distinct, column.histogram


def carried_columns(old: Sequence[Column], new: Sequence[Column], names: dict[str, str]) -> list[Column]:
    earlier = {names[column.name]: column for column in old if column.name in names}
    label_chosen = any(column.role == "label" and column.reason == CHOSEN for column in earlier.values())

    def carried(column: Column) -> Column:
        before = earlier.get(column.name, column)
        if before.reason == CHOSEN:
            column = replace(column, role=before.role, reason=CHOSEN)
        elif column.role == "label" and label_chosen:
            column = replace(column, role="ignored", reason=CHOSEN)
        return replace(column, date_order=before.date_order)

    return list(map(carried, new))


def carried_recipe(recipe: Recipe, old: Sequence[Column], new: Sequence[Column], names: dict[str, str]) -> Recipe:
    """A logarithm outlasts a reading in which its column is text. Codes are found afresh, but for the user's own."""
    fresh = Recipe.suggested(new)
    codes = {}
    for column in old:
        if column.name in names:
            used, found = set(recipe.codes_of(column.name)), set(column.codes)
            codes[names[column.name]] = set(fresh.codes_of(names[column.name])) - (found - used) | (used - found)
    return replace(
        fresh.with_codes(codes),
        logged=tuple(names[name] for name in recipe.logged if name in names),
        categorical=tuple(names[name] for name in recipe.categorical if name in names),
        one_log_unit=recipe.one_log_unit,
        gaps=recipe.gaps,
        **(recipe.steps if len(names) > len(old) / 2 else {}),
        spellings={names[name]: kept for name, kept in recipe.spellings.items() if name in names},
    )
