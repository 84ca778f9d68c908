"""The times of a project's rows, parsed once."""

from dataclasses import replace

from core.errors import InputError
from core.project.project import Project
from core.tables.dates import ORDERS
from core.tables.times import Times, times_of


def row_times(project: Project, column: str | None = None, *, new_rows: bool = False) -> Times | None:
    """When each row of the table, or each new row, was taken; None if nothing says so.

    All columns with the role "time" are used together, unless one `column` is named.
    """
    state = project.state
    names = [column] if column else [each.name for each in state.columns if each.role == "time"]
    orders = {each.name: each.date_order for each in state.columns if each.date_order}
    frame, blob = project.cells, state.table
    if new_rows:
        frame, blob = project.new_frame, str(state.new_rows and state.new_rows.table)
        if (own := row_times(project, column)) and not own.ambiguous:
            names, orders = list(own.columns), orders | {own.columns[0]: own.order}
    names = [name for name in names if name in frame.columns]
    if not names:
        return None
    slot = f"times of {'new rows' if new_rows else 'rows'} in {column or ''}"
    key = (blob, str(names), str(orders), str(state.recipe.missing_codes))
    times = project.remember(slot, key, lambda: times_of(frame, names, orders), lambda _: 8 * len(frame))
    if times and times.ambiguous and column and not new_rows:
        whole = row_times(project)  # the time of day in another column may have settled it
        if whole and whole.columns[0] == column and not whole.ambiguous:
            return project.remember(
                f"settled {slot}", key, lambda: times_of(frame, names, {column: whole.order}), lambda _: 8 * len(frame)
            )
    return times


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
