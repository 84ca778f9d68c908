"""The steps for spectra and counts: which of them a table calls for, and taking them."""

from dataclasses import replace

from pydantic import TypeAdapter

from core.errors import InputError
from core.project.preparing import MANY_COLUMNS, refit
from core.project.project import Project
from core.tables.spectra import Spectrum, numbered_series
from core.tables.steps import Steps

FEWEST_COUNTED = 20
JUDGED_COLUMNS = 200
_STEPS = TypeAdapter(Steps)


def set_steps(project: Project, **steps: object) -> None:
    """Steps that cannot be taken are refused, unless the columns were unusable before."""
    state, was_usable = project.state, bool(project.state.preparation)
    state.recipe = replace(state.recipe, **vars(_STEPS.validate_python(state.recipe.steps | steps)))
    refit(project)
    if was_usable and not state.preparation:
        raise InputError(state.problem)


def whole_spectrum(project: Project) -> Spectrum | None:
    """With the channels outside the chosen range, too."""
    state = project.state
    curves = project.dataset.preparation.curves if state.preparation else None
    series = numbered_series(state.recipe.features) if curves or state.recipe.needs_spectrum else None
    return series and replace(series, unit=state.recipe.wavelength_unit or series.unit)


def has_many_columns(project: Project) -> bool:
    return len(project.state.recipe.features) > MANY_COLUMNS


def worth_logging(project: Project) -> list[str]:
    """The features that long tails call for logarithms in. Channels, or many counts, take them together or not at all.

    Otherwise some would be on another scale than their like: a false band, or a false choice of the most variable.
    """
    state, coded = project.state, set(project.state.recipe.categorical)
    plain = [each for each in state.columns if each.role == "feature" and each.numeric and each.name not in coded]
    skewed = {each.name for each in plain if each.skewed}
    if spectrum := whole_spectrum(project):
        channels = set(spectrum.channels)
        skewed = skewed | channels if len(skewed & channels) > len(channels) / 4 else skewed - channels
    elif skewed and (state.recipe.row_totals or has_many_columns(project)) and holds_counts(project):
        skewed = {each.name for each in plain}
    skewed -= set(state.recipe.logged)
    return [each.name for each in plain if each.name in skewed]


def holds_counts(project: Project) -> bool:
    """Many amounts of one kind: never negative, and whole numbers or, in a wide table, long-tailed."""
    measured = [column for column in project.state.columns if column.role == "feature" and column.numeric]
    if len(measured) < FEWEST_COUNTED:
        return False
    some = measured[:: 1 + len(measured) // JUDGED_COLUMNS]
    values = project.cells.iloc[:1000][[column.name for column in some]].astype(float).fillna(0).to_numpy()
    counted = (values == values.round()).all() and values.max() > 20
    long_tails = has_many_columns(project) and sum(column.skewed for column in some) > len(some) / 4
    return bool(values.min() >= 0 and (counted or long_tails))
