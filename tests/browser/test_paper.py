"""Every figure at every size. With PAPER_FOLDER set, the PDFs are kept there to be looked at."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pages.site  # noqa: F401 (which declares every live page)
from benchmarks.driver import User
from core.project import grouping, settings
from core.project.project import Project
from core.project.state import Display
from pages.figures.comparison import box_figure, learning_curve_figure
from pages.figures.layers import to_json
from pages.scenes.scene import LIVE_PAGES
from pages.services.conversion import convert

TITLE = "Dissolved CO₂ and its companions in every one of the catchments that were sampled in both of the wet seasons"
KINDS = [f"Wetland with mixed woodland margins, subtype {letter * 3}" for letter in "WMABCDEFGHIJKL"]


def demanding_table(names):
    rng = np.random.default_rng(0)
    kinds = np.arange(280) % len(KINDS)
    values = 4 * rng.normal(size=(len(KINDS), len(names)))[kinds] + rng.normal(size=(len(kinds), len(names)))
    return kinds, values


def measurements():
    names = [f"MEAN DISSOLVED CO₂ AT THE DOWNSTREAM WEIR NUMBER {n} (µmol per litre)" for n in range(20)]
    kinds, values = demanding_table(names)
    values[-8:] += 9
    return described(pd.DataFrame(values * np.logspace(-5, 7, len(names)), columns=names), kinds)


def spectra():
    wavelengths = np.arange(900, 1100, 2)
    kinds, heights = demanding_table(range(8))
    peaks = np.exp(-(((wavelengths - np.linspace(915, 1085, 8)[:, None]) / 9) ** 2))
    return described(pd.DataFrame(30 + heights @ peaks, columns=wavelengths), kinds)


def described(frame, kinds):
    frame.insert(0, "Sample", [f"Sample {row:03} from the upper catchment" for row in frame.index])
    return frame.assign(**{"Kind of site, as it was recorded in the field notebook": np.array(KINDS)[kinds]})


class Author(User):
    def start(self, server, path):
        self.open()
        self.upload(path)
        self.page.evaluate(f"() => {{ {Path(__file__).with_name('paper.js').read_text('utf-8')} }}")
        self.files = server.files_of(self.page.evaluate("betascope.project()"))
        with Project.editing(self.files) as project:
            project.state.labelling.named, project.state.labelling.outlines = ["outlying", "all"], "ellipse"
            for code, name in enumerate(KINDS[:9]):
                grouping.select(project, np.arange(code, project.state.n_rows, len(KINDS)))
                grouping.name_selection(project, name)
            project.state.colour = f"column:{project.state.label}"

    def change_to(self, page, changes):
        ask = {"project": self.files.id, "page": page, "changes": changes, "slots": {}}
        self.page.evaluate("(ask) => betascope.ask('live', { method: 'POST', body: JSON.stringify(ask) })", ask)
        with self.new_page_shown():
            self.page.evaluate("(path) => betascope.visit(path)", f"/{page}")

    def keys(self):
        """A page has a slot, in sight or not, for each figure that it declares."""
        return self.page.evaluate("currentLivePage().slots.map(({ dataset }) => dataset.figure)")

    def check(self, name, **wanted):
        sheets = self.page.evaluate("(wanted) => laidOut(wanted)", wanted)
        for sheet in sheets if (folder := os.environ.get("PAPER_FOLDER")) else ():
            pdf = convert(sheet["markup"].encode(), "pdf", sheet["mm"], 300)
            Path(folder, f"{name} {sheet['name']}.pdf").write_bytes(pdf)
        assert self.complaints == []
        assert min(len(sheet["texts"]) for sheet in sheets) > 0
        assert {sheet["name"]: sheet["faults"][:3] for sheet in sheets if sheet["faults"]} == {}
        return sheets


@pytest.fixture(scope="module")
def author_of(browser, server, tmp_path_factory):
    authors = {}

    def author(table):
        if table not in authors:
            table().to_csv(path := tmp_path_factory.mktemp("paper") / "table.csv", index=False)
            authors[table] = Author(browser, server.url)
            authors[table].start(server, path)
        return authors[table]

    yield author
    for each in authors.values():
        each.context.close()


@pytest.mark.parametrize("page", sorted(LIVE_PAGES))
def test_every_declared_figure_is_legible_at_every_size(author_of, page):
    author = author_of(measurements)
    author.change_to(page, {})
    for sheet in author.check(page, keys=author.keys(), title=TITLE):
        assert TITLE in " ".join(sheet["texts"])


@pytest.mark.parametrize("page", ["projection", "groups", "monitor"])
def test_the_curves_of_spectra_are_legible(author_of, page):
    author = author_of(spectra)
    author.change_to(page, {})
    author.check(f"spectra {page}", keys=author.keys(), curvesOnly=True)


@pytest.mark.parametrize("table", [measurements, spectra])
def test_the_figures_of_one_group_are_legible(author_of, table):
    author = author_of(table)
    author.change_to("groups", {"explained": f"group:{Project(author.files).state.groups[0].id}"})
    author.check(f"group of {table.__name__}", keys=author.keys()[:3])
    with Project.editing(author.files) as project:
        project.state.explained = ""


@pytest.mark.parametrize(
    ("page", "changes", "key"),
    [
        ("projection", {"display.layout": "matrix"}, "main"),
        ("projection", {"display.layout": "3d"}, "main"),
        ("map", {"display.units": "u_matrix"}, "units"),
    ],
)
def test_other_ways_to_draw_are_legible(author_of, page, changes, key):
    author = author_of(measurements)
    author.change_to(page, changes)
    author.check(next(iter(changes.values())), keys=[key])
    with Project.editing(author.files) as project:
        project.state.page(page).display = Display()


def test_pins_and_projections_are_lettered_panels_with_one_legend(author_of):
    author = author_of(measurements)
    author.change_to("map", {})
    with Project.editing(author.files) as project:
        settings.pin(project, "map")
    author.change_to("compare", {})
    for sheet in author.check("compare", keys=author.keys(), together=True):
        assert [text for text in sheet["texts"] if text in set("abcde")] == list("abcd")
        assert " ".join(sheet["texts"]).count("WWW") == 1


def test_compared_maps_are_legible(author_of):
    index = pd.MultiIndex.from_product([KINDS, range(3), [50, 500, 5000]], names=["method", "fold", "n_rows"])
    folds = pd.DataFrame({"MQE": np.random.default_rng(0).random(len(index))}, index).reset_index()
    drawn = [
        {"key": draw.__name__, "figure": draw(folds, "MQE", TITLE)} for draw in (box_figure, learning_curve_figure)
    ]
    author = author_of(measurements)
    author.change_to("compare", {})
    author.check("validation", figures=list(map(to_json, drawn)))
