"""Where a table's names, units and data are, worked out from its first rows."""

from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from core.errors import InputError
from core.tables.header import find_header, is_units
from core.tables.limits import check_shape
from core.tables.lines import Body, Row, padded, trimmed
from core.tables.spelling import DATE, Kind, kind_of

MOST_UNIT_ROWS = 2


@dataclass(frozen=True)
class Layout:
    header_line: int  # 0 without a header
    first_line: int  # data begins here
    names: list[str]
    units: list[str]
    header: list[str]  # as the file has it
    skipped: list[int]  # title and comment lines
    unit_lines: list[int]


def find_layout(rows: list[Row], header_row: int | None, spaced: bool = False) -> Layout:
    """The layout of a table, from its first rows that are not empty. `spaced`: spaces part the cells."""
    if not rows:
        raise InputError("The file is empty. Save the table again and choose the new file.")
    body = Body(rows)
    lines = [row.line for row in rows]
    if header_row is None:
        at = find_header(rows, body, spaced)
    elif header_row in lines:
        at = lines.index(header_row)
    elif header_row:
        raise InputError(f"Line {header_row} is empty or too far down to hold the column names. Choose another.")
    else:
        at = None
    if at is None:
        n_titles = len(list(takewhile(lambda row: _is_title(row, body), rows[:-1])))
        names = [f"Column {j + 1}" for j in range(body.width)]
        return Layout(0, lines[n_titles], names, [""] * body.width, [], lines[:n_titles], [])

    header = rows[at]
    below = list(takewhile(lambda row: is_units(row, body), rows[at + 1 : at + 1 + MOST_UNIT_ROWS]))
    names = trimmed(header.uncommented().cells)
    if at:
        names = _with_group_names(names, rows[at - 1])
    shift = [""] if _lacks_row_names(header, body) else []
    # Values beyond the header's last field are faults to report, not columns without a name.
    overflows = any(any(row.cells[len(shift + header.cells) :]) for row in body.rows)
    width = max(len(shift + names), min(body.width, len(shift + header.cells)) if overflows else body.width)
    check_shape(0, width)
    units = shift + below[0].uncommented().cells if below else []
    return Layout(
        header.line,
        lines[at + len(below)] + 1,
        padded(shift + names, width),
        [unit.strip("()[]-:") for unit in padded(units, width)],
        padded(header.cells, width),
        lines[:at],
        [row.line for row in below],
    )


def _is_title(row: Row, body: Body) -> bool:
    misshapen = not body.is_full(row) or len(row.cells) != body.width
    return row.is_comment or (misshapen and not body.is_data(row) and row.kinds != {Kind.GAP})


def _lacks_row_names(header: Row, body: Body) -> bool:
    """R's write.table gives no name to the column of row names."""
    firsts = [row.cells[0] for row in body.rows]
    return (
        len(header.cells) == body.width - 1
        and bool(header.cells[0])
        and all(row.cells[-1] for row in body.rows)
        and len(set(firsts)) == len(firsts)
        and all(cell.isdigit() or kind_of(cell) is Kind.WORD or DATE.fullmatch(cell) for cell in firsts)
    )


def _with_group_names(names: list[str], above: Row) -> list[str]:
    """Completes empty and repeated names from a row of merged cells above them."""
    if not any(above.cells[1:]) or len(above.cells) < len(names) or above.is_comment or above.is_setting:
        return names
    counts, group, completed = Counter(names), "", []
    for name, upper in zip(names, above.cells, strict=False):
        group = upper or group
        completed.append(f"{group} {name}".strip() if name and counts[name] > 1 else name or upper)
    return completed
