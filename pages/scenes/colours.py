"""What the rows can be coloured by."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from core.project.classes import Classes
from core.project.project import Project
from core.project.state import COLUMN, State
from pages.figures.colouring import MOST_CLASSES, Colouring, by_class, by_rank, by_value, plain

MOST_NUMERIC_CLASSES = 8


def colour_options(state: State) -> dict[str, str]:
    columns = sorted(state.columns, key=lambda column: column.role != "label")
    fixed = {"none": "One colour", "groups": "Your groups", "unit": "Map unit", "error": "Each row's error"}
    return fixed | {COLUMN + column.name: column.name for column in columns}


def by_group(project: Project) -> Colouring:
    styles = [group.style for group in project.state.groups]
    return by_class(project.groups, "Group", styles, unclassed="(in no group)")


def _by_time(moments: Classes, title: str) -> Colouring:
    """From the earliest to the latest, if the texts are dates or times that all read one way."""
    readings = []
    with warnings.catch_warnings(action="ignore"):  # pandas warns when only one order of day and month fits
        forms = {guess_datetime_format(moments.names[-1], dayfirst) for dayfirst in (False, True)}
    for form in filter(None, forms):
        if re.match("%Y.?%d", form):
            continue  # nobody writes year, day, month
        with suppress(ValueError):
            readings.append(np.argsort(pd.to_datetime(moments.names, format=form, utc=True)))
    if len(readings) != 1:
        return by_class(moments, title)
    order = readings[0]
    ranks = np.append(np.argsort(order), np.nan)[moments.codes]
    return by_rank(ranks, title, lambda rank: moments.names[order[int(rank)]])


def by_column(project: Project, name: str) -> Colouring:
    """The colouring of all of the table's rows by a column."""
    state = project.state
    column = next((column for column in state.columns if column.name == name), None)
    if column is None:
        return plain(state.n_rows)
    coded = column.role == "label" or name in state.recipe.categorical or column.distinct <= MOST_NUMERIC_CLASSES
    continuous = column.numeric and (not coded or column.distinct > MOST_CLASSES)

    timed = column.role == "time" and column.distinct > MOST_CLASSES

    def build() -> Colouring:
        if continuous:
            spread = by_rank if column.skewed or name in state.recipe.logged else by_value
            return spread(project.cells[name].to_numpy(float, na_value=np.nan), name)
        classes = project.classes(name)
        return _by_time(classes, name) if timed else by_class(classes, name)

    key = (state.table, name, continuous, timed, name in state.recipe.logged, state.recipe.missing_codes.get(name))
    return project.remember("colouring", key, build, lambda colouring: colouring.codes.nbytes)


def by_label(project: Project) -> Colouring | None:
    """The colouring by the label, if there is one and it has classes rather than a colour bar."""
    label = project.state.label
    colouring = None if label is None else by_column(project, label)
    return None if not colouring or colouring.span else colouring
