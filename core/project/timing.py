"""The times of a project's rows, parsed once."""

from dataclasses import replace

from core.errors import InputError
from core.project.files import ProjectFiles
from core.project.memory import derived
from core.project.project import Project, stored_frame
from core.project.table_state import Blob
from core.tables.dates import ORDERS
from core.tables.recipe import Codes, mended
from core.tables.times import Times, times_of


def row_times(project: Project, column: str | None = None, *, new_rows: bool = False) -> Times | None:
    """When each row of the table, or each new row, was taken; None if nothing says so.

    All columns with the role "time" are used together, unless one `column` is named.
    """
    state = project.state
    names = [column] if column else [each.name for each in state.columns if each.role == "time"]
    orders = {each.name: each.date_order for each in state.columns if each.date_order}
    frame, blob = project.frame, state.table
    if new_rows:
        frame, blob = project.new_frame, str(state.new_rows and state.new_rows.table)
        if (own := row_times(project, column)) and not own.ambiguous:
            names, orders = list(own.columns), orders | ({own.columns[0]: own.order} if own.order else {})
    names = [name for name in names if name in frame.columns]
    if not names:
        return None
    codes = {name: code for name, code in state.recipe.missing_codes.items() if name in names}
    times = _times(project.files, blob, codes, names, orders)
    if times and times.ambiguous and column and not new_rows:
        whole = row_times(project)  # the time of day in another column may have settled it
        if whole and whole.columns[0] == column and not whole.ambiguous:
            return _times(project.files, blob, codes, names, {column: whole.order})
    return times


@derived(keep=8)
def _times(
    files: ProjectFiles, table: Blob, codes: dict[str, Codes], names: list[str], orders: dict[str, str]
) -> Times | None:
    return times_of(mended(stored_frame(files, table), codes), names, orders)


def open_questions(project: Project) -> list[Times]:
    """The time columns whose order of day and month is only a guess."""
    texts = [column.name for column in project.state.columns if column.role == "time" and not column.numeric]
    return [times for name in texts if (times := row_times(project, name)) and times.ambiguous]


def set_date_order(project: Project, name: str, order: str) -> None:
    """An empty `order` takes the answer back."""
    if order and order not in ORDERS:
        raise InputError(f"The order of a date is one of: {', '.join(ORDERS)}.")
    columns = project.state.columns
    project.state.columns = [replace(each, date_order=order) if each.name == name else each for each in columns]
