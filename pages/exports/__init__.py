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
from core.project.project import Project
from core.project.script import recomputing_script
from core.tables import write_csv, write_xlsx
from pages.exports.report import report_html


@dataclass(frozen=True)
class Download:
    """`write` gets the project, the path to write, the user's choice (if it offers one), and a `Progress`."""

    label: str
    ending: str
    write: Callable[[Project, Path, Any, Progress], object]


def _annotated(project: Project) -> pd.DataFrame:
    return results.annotated_table(project, project.projection_run(), project.map_run())


def _weights(project: Project) -> pd.DataFrame:
    return results.weights_table(project.dataset, project.projection_run())


def _codebook(project: Project) -> pd.DataFrame:
    return results.codebook_table(project.dataset, project.map_run())


def _csv_of(table: Callable[[Project], pd.DataFrame]) -> Callable[[Project, Path, Any, Progress], None]:
    return lambda project, path, _, progress: write_csv(table(project), path, progress)


def _workbook(project: Project, path: Path, _: object, progress: Progress) -> None:
    sheets = {"Rows": _annotated(project), "Weights": _weights(project), "Codebook": _codebook(project)}
    write_xlsx(sheets, path, progress)


def _new_rows(project: Project, path: Path, family: Any, progress: Progress) -> None:
    run = project.map_run() if family == "map" else project.projection_run()
    write_csv(results.annotated_new_rows(project, run), path, progress)


def _report(project: Project, path: Path, sections: list[str], progress: Progress) -> None:
    path.write_text(report_html(project, sections, progress), "utf-8")


def _script(project: Project, path: Path, _: object, progress: Progress) -> None:
    path.write_text(recomputing_script(project), "utf-8")


def _project(project: Project, path: Path, _: object, progress: Progress) -> None:
    save_project(project.files, path, progress)


def _table(project: Project, path: Path, table: pd.DataFrame, progress: Progress) -> None:
    write_csv(table, path, progress)


def _latex(project: Project, path: Path, table: pd.DataFrame, progress: Progress) -> None:
    path.write_text(as_latex(table, table.attrs["remarks"]), "utf-8")


DOWNLOADS = {
    "csv": Download("table", "-annotated.csv", _csv_of(_annotated)),
    "xlsx": Download("workbook", "-annotated.xlsx", _workbook),
    "weights": Download("weights", "-weights.csv", _csv_of(_weights)),
    "codebook": Download("codebook", "-codebook.csv", _csv_of(_codebook)),
    "new-rows": Download("table", "-new-rows.csv", _new_rows),
    "summary": Download("table", "-cross-validation-summary.csv", _table),
    "latex": Download("table", "-cross-validation-summary.tex", _latex),
    "folds": Download("table", "-cross-validation-folds.csv", _table),
    "curve": Download("table", "-errors-by-training-rows.csv", _table),
    "report": Download("report", "-report.html", _report),
    "script": Download("script", "-recompute.py", _script),
    "project": Download("project file", SUFFIX, _project),
}


def make_file(project: Project, kind: str, path: Path, choice: object, progress: Progress) -> str:
    """Write the download to `path`, and return the name to offer it under."""
    DOWNLOADS[kind].write(project, path, choice, progress)
    stem = re.sub(r"\W+", "-", re.sub(r"\.[A-Za-z]{2,8}$", "", project.state.name)).strip("-")
    return (stem[:80] or "table") + DOWNLOADS[kind].ending
