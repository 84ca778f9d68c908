"""A stored table together with its cells as the user wrote them."""

import pandas as pd

from core.project.files import ProjectFiles
from core.project.project import Project
from core.project.table_state import Blob


def put_written(files: ProjectFiles, written: pd.DataFrame) -> Blob | None:
    return None if written.empty else files.put_frame(written)


def written_cells(project: Project, *, new_rows: bool = False) -> pd.DataFrame:
    """As `Table.written`."""
    source, frame = (project.state.new_rows, project.new_frame) if new_rows else (project.state, project.frame)
    written = project.files.frame(source.written) if source and source.written else pd.DataFrame()
    return written.reindex(frame.index)


def as_written(project: Project, *, new_rows: bool = False) -> pd.DataFrame:
    """The table with "<0.3" where the methods see 0.3. Such a column holds both numbers and text."""
    frame = (project.new_frame if new_rows else project.frame).copy(deep=False)
    for name, texts in written_cells(project, new_rows=new_rows).items():
        if name in frame.columns:
            cells = frame[name] if frame[name].dtype == "str" else frame[name].astype(object)
            frame[name] = cells.mask(texts.notna(), texts)
    return frame


def with_changes(
    frame: pd.DataFrame, written: pd.DataFrame, changed: dict[str, pd.Series]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The frame with the `changed` columns, and `written` with every cell that they replace."""
    frame, written = frame.copy(deep=False), written.reindex(frame.index)
    for name, column in changed.items():
        replaced = frame[name][frame[name].notna() & (column != frame[name])]
        texts = replaced.astype("str")
        texts = (texts if replaced.dtype == "str" else texts.str.removesuffix(".0")).reindex(frame.index)
        frame[name], written[name] = column, written[name].fillna(texts) if name in written else texts
    return frame, written
