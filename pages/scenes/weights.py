"""What a linear view's weights say: which columns or bands lead, and which number the view follows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.analysis.following import following
from core.project.project import Project
from core.project.state import COLUMN
from core.projections import LinearRun, ProjectionRun
from core.tables import Preparation
from core.tables.bands import band_of_each, leading_names
from pages.figures.colouring import Style
from pages.figures.curves import curves_figure
from pages.figures.learning import hinton_figure
from pages.figures.theme import PALETTE, Figure

WORTH_A_BAND = 0.5  # R²


def weights_figure(preparation: Preparation, run: LinearRun, outputs: Sequence[int]) -> Figure:
    """Curves over the wavelength for the `outputs` that are shown, where the rows are spectra."""
    if not (spectrum := preparation.spectrum):
        return hinton_figure(run.weights, preparation.brief_names)
    shown = [pd.Series(run.weights[output], preparation.columns) for output in outputs]
    styles = [Style(run.axis_names[output], PALETTE[n % len(PALETTE)]) for n, output in enumerate(outputs)]
    return curves_figure(spectrum, list(zip(styles, shown, strict=True)), "Weight", band_of_each(spectrum, shown[:3]))


def weights_title(preparation: Preparation) -> str:
    if not preparation.spectrum:
        return "Weights (Hinton map)"
    others = len(preparation.columns) - len(preparation.spectrum.channels)
    return "Weights over the spectrum" + (f" ({others:,} more in its numbers)" if others else "")


def strongest(preparation: Preparation, weights: np.ndarray) -> str:
    """The leading column or band of each output."""
    leading = (leading_names(preparation.spectrum, pd.Series(row, preparation.columns), 1) for row in weights)
    return ", ".join(dict.fromkeys(name for names in leading for name in names))


def following_text(project: Project, run: ProjectionRun, outputs: list[int], view: np.ndarray, ids: np.ndarray) -> str:
    """For a colour that is a number and no feature. `view` holds the shown `outputs` of the table's rows `ids`."""
    name, preparation = project.state.colour.removeprefix(COLUMN), project.dataset.preparation
    if name == project.state.colour or name in project.state.recipe.features or name not in project.frame:
        return ""
    column = next((each for each in project.state.columns if each.name == name), None)
    if not column or not column.numeric or column.role == "identifier" or (column.role == "label" and project.labels):
        return ""
    if not (found := following(view, project.cells[name].to_numpy()[ids].astype(float))):
        return ""
    verb = "follows" if found.r_squared >= WORTH_A_BAND else "follows little of"
    text = f"The view {verb} {name} with R² = {max(found.r_squared, 0):.2f} (linear, cross-validated)"
    if preparation.spectrum and isinstance(run, LinearRun) and found.r_squared >= WORTH_A_BAND:
        names = leading_names(
            preparation.spectrum, pd.Series(found.slopes @ run.weights[outputs], preparation.columns), 2
        )
        text += f", most through {' and '.join(names)}"
    return f"{text}."
