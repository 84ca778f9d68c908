"""The files that a user can take away, other than single figures."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from core.analysis.significance import as_latex
from core.progress import Progress
from core.project import results
from core.project.archive import SUFFIX, save_project
from core.project.script import recomputing_script
from core.project.workspace import Workspace
from core.tables import write_csv, write_xlsx
from pages.exports.report import report_html
from pages.scenes import stored_scene


@dataclass(frozen=True)
class Download:
    """`write` gets the workspace, the path to write, the user's choice (if it offers one), and a `Progress`."""

    label: str
    ending: str
    write: Callable[[Workspace, Path, Any, Progress], object]


def _annotated(workspace: Workspace) -> pd.DataFrame:
    state = workspace.state
    return results.annotated_table(workspace, workspace.run(state.projection.setting), workspace.run(state.map.setting))


def _weights(workspace: Workspace) -> pd.DataFrame:
    return results.weights_table(workspace.dataset, workspace.run(workspace.state.projection.setting))


def _codebook(workspace: Workspace) -> pd.DataFrame:
    return results.codebook_table(workspace.dataset, workspace.run(workspace.state.map.setting))


def _csv_of(table: Callable[[Workspace], pd.DataFrame]) -> Callable[[Workspace, Path, Any, Progress], None]:
    return lambda workspace, path, _, progress: write_csv(table(workspace), path, progress)


def _workbook(workspace: Workspace, path: Path, _: object, progress: Progress) -> None:
    sheets = {"Rows": _annotated(workspace), "Weights": _weights(workspace), "Codebook": _codebook(workspace)}
    write_xlsx(sheets, path, progress)


def _new_rows(workspace: Workspace, path: Path, family: Any, progress: Progress) -> None:
    scene = stored_scene(workspace, family)
    write_csv(results.annotated_new_rows(workspace, scene.run, scene.outputs), path, progress)


def _report(workspace: Workspace, path: Path, sections: list[str], progress: Progress) -> None:
    path.write_text(report_html(workspace, sections, progress), "utf-8")


def _script(workspace: Workspace, path: Path, _: object, progress: Progress) -> None:
    path.write_text(recomputing_script(workspace), "utf-8")


def _project(workspace: Workspace, path: Path, _: object, progress: Progress) -> None:
    save_project(workspace.project, path, progress)


def _table(workspace: Workspace, path: Path, table: pd.DataFrame, progress: Progress) -> None:
    write_csv(table, path, progress)


def _latex(workspace: Workspace, path: Path, table: pd.DataFrame, progress: Progress) -> None:
    path.write_text(as_latex(table), "utf-8")


DOWNLOADS = {
    "csv": Download("table", "-annotated.csv", _csv_of(_annotated)),
    "xlsx": Download("workbook", "-annotated.xlsx", _workbook),
    "weights": Download("weights", "-weights.csv", _csv_of(_weights)),
    "codebook": Download("codebook", "-codebook.csv", _csv_of(_codebook)),
    "new-rows": Download("table", "-new-rows.csv", _new_rows),
    "comparison": Download("table", "-comparison.csv", _table),
    "latex": Download("table", "-comparison.tex", _latex),
    "report": Download("report", "-report.html", _report),
    "script": Download("script", "-recompute.py", _script),
    "project": Download("project file", SUFFIX, _project),
}


def make_file(workspace: Workspace, kind: str, path: Path, choice: object, progress: Progress) -> str:
    """Write the download to `path`, and return the name to offer it under."""
    DOWNLOADS[kind].write(workspace, path, choice, progress)
    stem = re.sub(r"\W+", "-", re.sub(r"\.[A-Za-z]{2,8}$", "", workspace.state.name)).strip("-")
    return (stem[:80] or "table") + DOWNLOADS[kind].ending
