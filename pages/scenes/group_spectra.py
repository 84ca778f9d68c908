"""A group of spectra set against others: curves over the wavelength, and bands in place of single channels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from core.analysis.differences import Kind
from core.analysis.explain import Difference
from core.project.classes import Classes
from core.project.explaining import effects_of, explanation_of, other_columns
from core.project.project import Project
from core.sampling import sample_rows
from core.tables.bands import Band, leading_bands
from core.tables.spectra import Spectrum
from pages.figures.colouring import Style
from pages.figures.curves import curves_figure
from pages.figures.theme import INK, Figure
from pages.scenes.captions import value_title
from pages.scenes.group import GroupScene, Subject
from pages.scenes.scene import Declared, Viewing

MOST_BANDS, MOST_AVERAGED = 4, 5_000
TELLING_SPREAD = 0.6


class SpectraScene(GroupScene):
    def __init__(self, project: Project, viewing: Viewing, subject: Subject, rival: str, spectrum: Spectrum) -> None:
        super().__init__(project, viewing, subject, rival)
        self.spectrum = spectrum

    @cached_property
    def curve(self) -> pd.Series:
        """Each channel's effect in level, so that its sign always means lower or higher."""
        codes = np.full(self.project.state.n_rows, -1)
        codes[self.others.rows], codes[self.subject.rows] = 1, 0
        effects = effects_of(self.project, np.flatnonzero(codes >= 0), Classes(codes, ("in", "out")), self.defining)
        return effects.iloc[0].reindex(self.spectrum.channels)

    @cached_property
    def spread(self) -> pd.Series:
        """The effect in spread, in the channels where that says more: a class may lie between two others."""
        effects = self.explanation.effects if self.explanation else pd.DataFrame(columns=["Column", "Effect", "Kind"])
        in_spread = effects[effects["Kind"] == Kind.SPREAD.value].set_index("Column")["Effect"]
        in_spread = in_spread.reindex(self.spectrum.channels)
        return in_spread.where(in_spread.abs() > TELLING_SPREAD)

    @cached_property
    def bands(self) -> list[Band]:
        return leading_bands(self.spectrum, self.spread.fillna(self.curve), MOST_BANDS)

    @cached_property
    def differences(self) -> list[Difference]:
        """A band is described by its peak."""
        names, channels = {band.column: band.name for band in self.bands}, set(self.spectrum.channels)
        features = [*names, *(name for name in self.project.dataset.preparation.features if name not in channels)]
        told = explanation_of(self.project, self.subject.rows, self.others.rows, self.defining, features)
        return [
            replace(each, column=names[each.column], summary=f"At {each.column}. {each.summary}")
            if each.column in names
            else each
            for each in told.differences
        ]

    def source(self, difference: Difference) -> str:
        return next((band.column for band in self.bands if band.name == difference.column), difference.column)

    def axis_title(self, difference: Difference) -> str:
        if (column := self.source(difference)) not in self.spectrum.channels:
            return super().axis_title(difference)
        return f"{value_title(self.project)} at {self.spectrum.name_of(column)}"

    @property
    def n_columns(self) -> int:
        beside = len(self.project.dataset.preparation.features) - len(self.spectrum.channels)
        return len(self.bands) + beside + len(other_columns(self.project, self.defining))

    @cached_property
    def means(self) -> list[pd.Series]:
        cells, channels = self.project.preprocessed, list(self.spectrum.channels)
        sides = [side.rows[sample_rows(len(side.rows), MOST_AVERAGED)] for side in (self.subject, self.others)]
        return [cells.iloc[rows][channels].mean() for rows in sides]

    def figures(self) -> Sequence[Declared[Self]]:
        bars, *rest = super().figures()
        curve: Declared[Self] = Declared(f"curve-{self.tag}", bars.title, _curve, None, _curve_numbers, paper=0.5)
        means: Declared[Self] = Declared(f"means-{self.tag}", "Mean spectra", _means, None, _mean_numbers, paper=0.5)
        return [curve, means, replace(bars, title="Leading bands and other columns"), *rest]


def _curve(scene: SpectraScene) -> Figure:
    has_spread = any(pd.notna(scene.spread[band.column]) for band in scene.bands)
    curves = [(replace(scene.subject.style, name="In level" * has_spread), scene.curve)]
    curves += [(Style("In spread (−: between the others)", INK), scene.spread)] * has_spread
    figure = curves_figure(scene.spectrum, curves, "Effect (±1: no overlap)", scene.bands)
    figure["layout"]["yaxis"]["tickvals"] = [-1, -0.5, 0, 0.5, 1]
    return figure


def _curve_numbers(scene: SpectraScene) -> pd.DataFrame:
    return pd.DataFrame({"Effect": scene.curve, "Effect in spread": scene.spread}).reset_index(names="Column")


def _means(scene: SpectraScene) -> Figure:
    curves = list(zip((scene.subject.style, scene.others.style), scene.means, strict=True))
    return curves_figure(scene.spectrum, curves, value_title(scene.project))


def _mean_numbers(scene: SpectraScene) -> pd.DataFrame:
    names = [f"Mean of {side.style.name}" for side in (scene.subject, scene.others)]
    return pd.concat(scene.means, axis=1, keys=names).reset_index(names="Column")


def by_band(spectrum: Spectrum, effects: pd.DataFrame) -> pd.DataFrame:
    """Groups × columns, with the groups' leading bands in place of the channels. The groups take turns to name one."""
    found = [leading_bands(spectrum, row[~row.index.duplicated()], MOST_BANDS) for _, row in effects.iterrows()]
    bands: list[Band] = []
    for band in (own[turn] for turn in range(MOST_BANDS) for own in found if turn < len(own)):
        if not any(band.column in earlier.columns for earlier in bands):
            bands.append(band)
    peaks = effects[[band.column for band in bands]].set_axis([band.name for band in bands], axis=1)
    return pd.concat([peaks, effects.drop(columns=list(spectrum.channels), errors="ignore")], axis=1)


def group_scene(project: Project, viewing: Viewing, subject: Subject, rival: str = "") -> GroupScene:
    plain, spectrum = GroupScene(project, viewing, subject, rival), project.dataset.preparation.spectrum
    return SpectraScene(project, viewing, subject, rival, spectrum) if spectrum and len(plain.others.rows) else plain
