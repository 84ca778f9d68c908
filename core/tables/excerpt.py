"""Those of a file's own lines that show how it was read."""

from itertools import groupby

import numpy as np

from core.tables.layout import Layout
from core.tables.lines import Row
from core.tables.table import Line

MOST_CELLS = 12
MOST_CHARACTERS = 120
MOST_LINES = 400
DATA_LINES = (8, 3)  # shown at the start and at the end of a stretch


def excerpt_of(rows: list[Row], layout: Layout | None = None, data: np.ndarray | None = None) -> tuple[Line, ...]:
    """Long stretches of data are cut short. Without `data`, every line from the layout's first counts as such."""
    by_line = {row.line: row for row in reversed(rows)}
    if layout:
        by_line |= {
            row.line: row for row in filter(None, [layout.header, *layout.below_header]) if layout.aligner.spaced
        }
    numbers = sorted(by_line)
    is_data = (
        np.isin(numbers, data, kind="table")
        if data is not None
        else [bool(layout and n >= layout.first_line) for n in numbers]
    )
    shown = []
    for held, group in groupby(zip(numbers, map(bool, is_data), strict=True), lambda each: each[1]):
        stretch = [by_line[number] for number, _ in group]
        start, end = DATA_LINES if held and data is not None else (MOST_LINES // 2, 30)
        kept = stretch if len(stretch) <= start + end + 2 else stretch[:start] + stretch[-end:]
        shown += [_line(row, layout, held) for row in kept]
    return tuple(shown if len(shown) <= MOST_LINES else shown[: MOST_LINES - 40] + shown[-40:])


def _line(row: Row, layout: Layout | None, is_data: bool) -> Line:
    cells = [" ".join(cell.split())[:MOST_CHARACTERS] for cell in row.cells[: min(row.extent, MOST_CELLS)]]
    cells += ["…"] * (row.extent > MOST_CELLS)
    if not layout:
        return Line(row.line, tuple(cells), "")
    if row.line in layout.name_lines or row.line == layout.unit_line:
        # A short header stands over the columns that it was given to.
        shift = [""] * layout.shift * (len(row.cells) < len(layout.names))
        return Line(row.line, (*shift, *cells), "names" if row.line in layout.name_lines else "units")
    if layout.aligner.spaced and not is_data and row.text:
        cells = [" ".join(row.text.split())[:MOST_CHARACTERS]]
    return Line(row.line, tuple(cells), "data" if is_data else "ignored")
