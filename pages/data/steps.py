"""The steps for spectra and for wide tables of counts, shown only where the table calls for them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from dash import dcc, html

from core.errors import InputError
from core.project import preprocessing
from core.project.project import Project
from core.sampling import sample_rows
from core.tables.spectra import AXES, Spectrum
from core.tables.steps import USUAL_WINDOW
from pages.figures.colouring import Style
from pages.figures.curves import bundles_figure
from pages.figures.theme import ACCENT, Figure, noted
from pages.scenes.captions import value_title
from pages.scenes.colours import by_label
from pages.scenes.labelling import change_labelling
from pages.widgets.cards import figure_card
from pages.widgets.controls import dropdown, field, switch

DRAWN_ROWS, DRAWN_POINTS, MOST_NAMED = 60, 120_000, 6
WINDOWS = (5, 7, USUAL_WINDOW, 15, 21, 31, 51)
KEPT = (50, 100, 200, 500, 1000, 2000, 5000, 10_000)
QUANTITIES = ("Absorbance", "Transmittance", "Reflectance", "log(1/R)", "Intensity", "Counts")
HELP = {
    "range": "Leave out noisy ends.",
    "snv": "Removes each spectrum's offset and overall size.",
    "derivative": "The 1st removes an offset. The 2nd also removes a slope, and parts overlapping bands.",
    "window": "A wider window removes more noise, and blurs narrow bands.",
    "wavelength_unit": "For figures and the names of bands.",
    "value_name": "For the axes of figures.",
    "row_totals": "For counts: rows then differ in their make-up, not in how much was counted.",
    "most_variable": "Columns that hardly vary add noise. They are ranked after any logarithms.",
}


def steps_section(project: Project) -> list[Any]:
    recipe, spectrum = project.state.recipe, preprocessing.whole_spectrum(project)
    fields = _spectrum_fields(project, spectrum) if spectrum or recipe.needs_spectrum else []
    if recipe.row_totals or (not spectrum and preprocessing.holds_counts(project)):
        fields.append(_choice("Row totals", "row_totals", {0: "As they are", 1: "Make equal"}, recipe.row_totals))
    if recipe.most_variable or (not spectrum and preprocessing.has_many_columns(project)):
        counts = sorted({count for count in KEPT if count < len(recipe.features)} | {0, recipe.most_variable})
        options = {count: f"The {count:,} most variable" if count else "All" for count in counts}
        fields.append(_choice("Columns to keep", "most_variable", options, recipe.most_variable))
    if not fields:
        return []
    curves = [html.Div(_curve_cards(project, spectrum), className="cards")] if spectrum else []
    return [html.H2("Spectra" if spectrum else "Many columns"), html.Div(fields, className="steps"), *curves]


def _choice(label: str, name: str, options: Mapping[Any, str], value: int | str) -> html.Div:
    control = switch if len(options) <= 3 else dropdown
    return _field(label, name, control({"step": name}, options, value if isinstance(value, str) else int(value)))


def _field(label: str, name: str, control: Any) -> html.Div:
    labelled = field(label, control)
    labelled.title = HELP[name]  # type: ignore[attr-defined]
    return labelled


def _spectrum_fields(project: Project, spectrum: Spectrum | None) -> list[html.Div]:
    recipe = project.state.recipe
    ends = [
        dcc.Input(
            id={"step": name}, value=f"{end:g}" if recipe.wavelengths else "", placeholder=f"{edge:g}", debounce=True
        )
        for name, edge, end in zip(("from", "to"), _ends(spectrum), recipe.wavelengths or (0, 0), strict=True)
    ]
    longest = len(spectrum.channels) if spectrum else 0
    sizes = sorted({size for size in WINDOWS if size <= longest} | {recipe.filter_window})
    windows = {0: "None"} if not recipe.derivative else {}
    windows |= {size: f"{size} channels" for size in sizes if size}
    units = {"": "Not stated"} | {unit: unit for unit in AXES}
    values = {"": "Not stated"} | {name: name for name in QUANTITIES}
    return [
        _field("Range", "range", html.Div([ends[0], "to", ends[1]], className="row range")),
        _choice("Unit", "wavelength_unit", units, spectrum.unit if spectrum else ""),
        _choice("Values are", "value_name", values, project.state.labelling.value_name),
        _choice("Scatter correction", "snv", {0: "None", 1: "SNV"}, recipe.snv),
        _choice("Derivative", "derivative", {0: "None", 1: "1st", 2: "2nd"}, recipe.derivative),
        _choice("Smoothing", "window", windows, recipe.filter_window),
    ]


def _ends(spectrum: Spectrum | None) -> list[float]:
    return sorted(spectrum.wavelengths[[0, -1]].tolist()) if spectrum else [0, 0]


def _curve_cards(project: Project, whole: Spectrum) -> list[html.Section]:
    if not project.state.preparation:
        return []
    dataset, labels = project.dataset, by_label(project)
    ids = dataset.ids[sample_rows(len(dataset.ids), max(3, min(DRAWN_ROWS, DRAWN_POINTS // len(whole.channels))))]
    preparation, rows = dataset.preparation, project.cells.iloc[ids]
    styles, codes = (
        (labels.styles, labels.of(ids).indexes) if labels else ([Style("", ACCENT)], np.zeros(len(ids), int))
    )
    named = len(np.unique(codes)) <= MOST_NAMED

    def curves(spectrum: Spectrum, after: bool) -> Figure:
        frame = preparation.preprocessed(rows) if after else rows
        values = frame[list(spectrum.channels)].to_numpy(float)
        bundles = [(Style(styles[k].name * named, styles[k].colour), values[codes == k]) for k in np.unique(codes)]
        drawn = bundles_figure(spectrum, bundles, value_title(project, as_read=not after))
        return noted(drawn, f"A sample of {len(ids)} of the {len(dataset.ids):,} rows" * (len(ids) < len(dataset.ids)))

    some = f" ({len(ids)} of {len(dataset.ids):,} rows)" if len(ids) < len(dataset.ids) else ""
    cards = [figure_card("spectra-before", f"Spectra as read{some}", curves(whole, False), kind="short")]
    if preparation.spectrum:
        after = curves(preparation.spectrum, True)
        cards.append(figure_card("spectra-after", f"Spectra as analysed{some}", after, kind="short"))
    return cards


def _range(project: Project, typed: list[str | None]) -> tuple[float, ...] | None:
    ends = _ends(preprocessing.whole_spectrum(project))
    try:
        chosen = [float(text.replace(",", ".")) if text else end for text, end in zip(typed, ends, strict=True)]
    except ValueError:
        chosen = [np.nan]
    if not np.isfinite(chosen).all():
        raise InputError(f"The range takes two numbers, such as {ends[0]:g} to {ends[1]:g}.")
    return None if sorted(chosen) == ends else tuple(chosen)  # as typed, since the other end may be next


def take_step(project: Project, name: str, values: Mapping[str, Any]) -> None:
    """`values` are those of all the section's controls, of which the one called `name` has changed."""
    if name in ("from", "to"):
        preprocessing.set_steps(project, wavelengths=_range(project, [values["from"], values["to"]]))
    elif name == "value_name":
        change_labelling(project, name, values[name])
    else:
        preprocessing.set_steps(project, **{name: values[name]})
