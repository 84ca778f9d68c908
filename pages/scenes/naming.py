"""Which rows a figure names, and what it calls them and its axes."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from core.project.cloud import Cloud
from core.project.dataset import Dataset
from core.project.files import ProjectFiles
from core.project.labelling import MOST_NAMES
from core.project.memory import derived
from core.project.project import Project, stored_classes
from core.project.table_state import Blob
from core.project.written import as_written
from core.projections.shares import variance_shares
from core.sampling import sample_rows
from core.tables import Recipe
from core.text import cell_text
from pages.figures.colouring import Colouring
from pages.figures.theme import Figure

MOST_OUTLYING = 10
OUTLYING_DISTANCE = 2.72  # 2.5% of a normal distribution in the plane lies further out
FEWEST_IN_CLASS = 8
LONGEST_NAME = 60
JUDGED_ROWS = 20_000
OVERLAP = 0.01


def names_column(project: Project) -> str | None:
    """The user's choice or, before there is one, the column that identifies rows. None stands for their numbers."""
    chosen, columns = project.state.labelling.names_from, project.state.columns
    return next((c.name for c in columns if (c.role == "identifier" if chosen is None else c.name == chosen)), None)


def picked_rows(project: Project) -> np.ndarray:
    """The rows that are kept named, then the selected ones if they are to be named."""
    state, selected = project.state, project.selected
    ids = np.flatnonzero([] if selected is None or "selected" not in state.labelling.named else selected)
    return np.array([*state.named_rows, *ids[sample_rows(len(ids), MOST_NAMES)]], int)


def row_names(project: Project, ids: np.ndarray, outlying: Callable[[], np.ndarray] | None) -> list[tuple[int, str]]:
    """The ids to name among `ids`, which ascend, and their names. Those that are most wanted come first."""
    state = project.state
    if not (state.labelling.named or state.labelling.typed or state.named_rows):
        return []
    column = names_column(project)
    wanted = [_typed_rows(project, column)[0], picked_rows(project)]
    if outlying and "outlying" in state.labelling.named:
        wanted.append(ids[outlying()])
    if "all" in state.labelling.named:
        wanted.append(ids[sample_rows(len(ids), MOST_NAMES)])
    rows = pd.unique(np.concatenate(wanted))
    rows = rows[ids[np.searchsorted(ids, rows).clip(max=len(ids) - 1)] == rows][:MOST_NAMES]
    named = zip(rows.tolist(), _names(project, column, rows), strict=True)
    return [(row, " ".join(name.split())[:LONGEST_NAME]) for row, name in named if name.strip()]


def row_title(project: Project, row: int) -> str:
    """Such as "row 17 (S017)", for an id."""
    is_new, [name] = row >= project.state.n_rows, _names(project, names_column(project), np.array([row]))
    number, name = row + 1 - is_new * project.state.n_rows, " ".join(name.split())[:LONGEST_NAME]
    is_telling = name not in ("", str(number), f"new {number}")
    return f"{'new ' * is_new}row {number:,}" + f" ({name})" * is_telling


def remarks_on(project: Project, cloud: Cloud, places: np.ndarray, colouring: Colouring, moving: bool) -> Figure:
    """What assets/remarks.js draws about the rows. Outlying ones are looked for only at rest."""
    classes, shape = colouring.classes, project.state.labelling.outlines

    def outlying() -> np.ndarray:
        return outlying_rows(places, colouring.indexes if classes else np.zeros(len(places), int), cloud.far_out)

    outlined = classes and shape != "none" and places.shape[1] > 1
    names = row_names(project, cloud.ids, None if moving else outlying)
    return {"names": names} | ({"outlines": {"shape": shape, "classes": classes}} if outlined else {})


def _names(project: Project, column: str | None, rows: np.ndarray) -> list[str]:
    is_new = rows >= project.state.n_rows
    positions = rows - is_new * project.state.n_rows
    names = [f"{'new ' * new}{position + 1}" for new, position in zip(is_new.tolist(), positions, strict=True)]
    for new in set(is_new.tolist()) if column else ():
        if column in (frame := as_written(project, new_rows=new)):
            places = np.flatnonzero(is_new == new)
            for place, cell in zip(places, frame[str(column)].iloc[positions[places]], strict=True):
                names[place] = "" if pd.isna(cell) else cell_text(cell)
    return names


def unknown_names(project: Project) -> list[str]:
    """Those that were typed, and that no row has."""
    return _typed_rows(project, names_column(project))[1]


def _typed_rows(project: Project, column: str | None) -> tuple[np.ndarray, list[str]]:
    """The rows, and the names that none has."""
    state, typed = project.state, project.state.labelling.typed.strip()
    names = list(dict.fromkeys(filter(None, map(str.strip, re.split(r"[,;\t\n]", typed)))))
    if column and names:
        rows, unknown = _rows_called(project.files, state.table, state.recipe, column, typed, names)
        if not state.new_rows or column not in project.new_frame:
            return rows, unknown
        new, unknown_there = _rows_called(project.files, state.new_rows.table, state.recipe, column, typed, names)
        return np.r_[rows, state.n_rows + new], [name for name in unknown if name in unknown_there]
    numbers = {name: int(name) for name in names if re.fullmatch(r"[0-9]{1,9}", name) and 0 < int(name) <= state.n_rows}
    return np.array([*numbers.values()], int) - 1, [name for name in names if name not in numbers]


@derived()
def _rows_called(
    files: ProjectFiles, table: Blob, recipe: Recipe, column: str, whole: str, names: list[str]
) -> tuple[np.ndarray, list[str]]:
    """The `whole` text is tried too, since one name may hold a comma."""
    classes = stored_classes(files, table, recipe, column)
    known = pd.Index(classes.names).str.casefold()
    called = known.isin([name.casefold() for name in (whole, *names)])
    found = set(known[called])
    unknown = [name for name in names if found.isdisjoint([name.casefold(), whole.casefold()])]
    return np.flatnonzero(np.isin(classes.codes, np.flatnonzero(called))), unknown


def outlying_rows(places: np.ndarray, classes: np.ndarray, far_out: np.ndarray) -> np.ndarray:
    """The positions of the far-out rows, then of those that lie furthest from their class, by Mahalanobis distance.

    A class too small to have a shape is judged against all rows.
    """
    distances = _distances(places, places[~far_out | far_out.all()])
    for code in np.flatnonzero(np.bincount(classes[~far_out]) >= FEWEST_IN_CLASS):
        own = classes == code
        distances[own] = _distances(places[own], places[own & ~far_out])
    beyond = np.flatnonzero(far_out | (distances > OUTLYING_DISTANCE))
    return beyond[np.lexsort([-distances[beyond], ~far_out[beyond]])[:MOST_OUTLYING]]


def _distances(places: np.ndarray, usual: np.ndarray) -> np.ndarray:
    usual = usual[:: 1 + len(usual) // JUDGED_ROWS]
    spread = usual.std(axis=0)
    centre, spread = usual.mean(axis=0), np.where(spread > 0, spread, 1)
    standard, offsets = (usual - centre) / spread, (places - centre) / spread
    precision = np.linalg.pinv(standard.T @ standard / len(usual), hermitian=True)
    return np.sqrt(np.abs(np.einsum("ij,ij->i", offsets @ precision, offsets)))


@derived(keep=8)
def share_notes(dataset: Dataset, scale: str, weights: np.ndarray, brief: bool) -> list[str]:
    """What each axis says of its share. Where the shares do not add up to what the axes show together, it says so."""
    shares, together = variance_shares(dataset.training(scale), weights)
    alone = "alone " * bool(abs(shares.sum() - together) > OVERLAP)
    numbers = ["< 0.1%" if share < 0.0005 else f"{share:.1%}" for share in shares]
    return [f"({alone}{number}{'' if brief else ' of the variance'})" for number in numbers]
