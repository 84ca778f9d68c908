"""The part of a project's state that says how figures of rows are labelled, on every page."""

from typing import Annotated, Literal

from pydantic import Field

from core.project.table_state import Model, Name

MOST_NAMES = 200

Colour = Annotated[str, Field(pattern=r"^#[0-9a-f]{6}$")]
NamedRows = Annotated[list[Annotated[int, Field(ge=0, lt=2**31)]], Field(max_length=MOST_NAMES)]


class Labelling(Model):
    """Rows take their names from the column `names_from`, or else are numbered. `typed` lists names to show.

    `legend_titles` and `class_colours` go by the choice of what to colour by, and the latter then by a class's name
    or a group's id. `value_name` is what the values of spectra are, such as absorbance.
    """

    names_from: Name | None = None
    named: list[Literal["selected", "outlying", "all"]] = []
    typed: Annotated[str, Field(max_length=5000)] = ""
    outlines: Literal["none", "ellipse", "hull"] = "none"
    shares: bool = True
    value_name: Name = ""
    legend_titles: dict[str, Name] = {}
    class_colours: dict[str, dict[str, Colour]] = {}
