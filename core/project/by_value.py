"""Selecting the rows in use by their values: some classes, a range of numbers, or a stretch of time."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.errors import InputError
from core.project.group_state import Origin
from core.project.grouping import select
from core.project.project import MOST_CODED_CLASSES, MOST_NAMED_CLASSES, Project
from core.project.timing import row_times
from core.tables import Column
from core.tables.times import Times
from core.text import either_text, quoted

MOST_LISTED_NUMBERS = 8
ISO_DATE = r"\d{4}(-\d\d?(-\d\d?([ T]\d\d?:\d\d(:\d\d)?)?)?)?"
YEARLESS_DATE = r"\d\d? [A-Za-z]{3,9}( \d\d?:\d\d(:\d\d)?)?"


def _column(project: Project, name: str) -> Column:
    for column in project.state.columns:
        if column.name == name:
            return column
    raise InputError("Choose a column first.")


def axis_of(project: Project, name: str) -> Times | None:
    """A column's times or numbers; None if it holds classes."""
    column = _column(project, name)
    if column.role == "time":
        whole = row_times(project)  # a date together with its time of day
        if times := whole if whole and whole.columns[0] == name else row_times(project, name):
            return times
    coded = column.role == "label" or name in project.state.recipe.categorical
    if not column.numeric or column.distinct <= (MOST_CODED_CLASSES if coded else MOST_LISTED_NUMBERS):
        return None
    return Times(project.cells[name].to_numpy(float, na_value=np.nan), "number", (name,))


def offered_classes(project: Project, name: str) -> list[str]:
    """Those of the rows in use: the commonest, where there are very many."""
    classes = project.classes(name)
    counts = np.bincount(classes.codes[project.dataset.ids] + 1, minlength=len(classes.names) + 1)[1:]
    codes = np.sort(np.argsort(-counts, kind="stable")[:MOST_NAMED_CLASSES])
    return [classes.names[code] for code in codes if counts[code]]


def select_classes(project: Project, name: str, wanted: Sequence[str]) -> None:
    if not wanted:
        raise InputError("Choose at least one value.")
    classes, chosen = project.classes(_column(project, name).name), set(wanted)
    codes = [code for code, each in enumerate(classes.names) if each in chosen]
    _select(project, np.isin(classes.codes, codes), f"{name} = {either_text(wanted)}", [name])


def select_range(project: Project, name: str, first: str, last: str) -> None:
    """Both ends count, as does the whole of a day or minute that is named. An empty end is open."""
    axis, first, last = axis_of(project, name), first.strip(), last.strip()
    if not axis:
        raise InputError(f"{quoted(name)} holds no numbers or times.")
    if not (first or last):
        raise InputError("Fill in at least one end of the range.")
    low, high = _span(axis, first)[0] if first else -np.inf, _span(axis, last)[1] if last else np.inf
    above, below = axis.numbers >= low, axis.numbers <= high
    overnight = axis.kind == "clock" and low > high
    words = " ".join([name, *(["from", first] if first else []), *(["to" if first else "up to", last] if last else [])])
    _select(project, above | below if overnight else above & below, words, axis.columns)


def _span(axis: Times, text: str) -> tuple[float, float]:
    """The first and the last value that a text stands for."""
    example = axis.text(float(np.nanmax(axis.numbers, initial=-np.inf))) or "2.5"
    try:
        if axis.kind == "number":
            return (float(text.replace("−", "-")),) * 2
        if axis.kind == "clock" and (clock := re.fullmatch(r"(\d+):([0-5]\d)(?::([0-5]\d))?", text)):
            start = 3600 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3] or 0)
            return start, start + (1 if clock[3] else 60) - 1e-6
        # Only forms in which the day cannot be taken for the month.
        if axis.kind == "date" and re.fullmatch(YEARLESS_DATE if axis.yearless else ISO_DATE, text):
            year = pd.Timestamp(np.nanmin(axis.numbers), unit="s").year
            period = pd.Period(re.sub("[A-Za-z]+", rf"\g<0> {year}", text) if axis.yearless else text)
            return period.start_time.timestamp(), (period + 1).start_time.timestamp() - 1e-6
    except ValueError:
        pass
    form = "with a decimal point and no thousands separator" if axis.kind == "number" else f"like {example}"
    raise InputError(f"{quoted(text)} cannot be read. Write it {form}.")


def _select(project: Project, chosen: np.ndarray, words: str, columns: Sequence[str]) -> None:
    ids = project.dataset.ids
    if not chosen[ids].any():
        raise InputError(f"No row in use has {words}.")
    select(project, ids[chosen[ids]], Origin(way="value", detail=words[:100], columns=list(columns)))
