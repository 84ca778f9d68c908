"""Where a table's names, units and data are, worked out from a sample of its file's lines."""

from dataclasses import dataclass, field, replace
from itertools import takewhile

from core.errors import InputError
from core.tables.aligned import Aligner
from core.tables.blocks import Block, Body, find_blocks, repeats
from core.tables.header import annotates, find_header, over_columns
from core.tables.limits import check_shape
from core.tables.lines import MOMENT, NUMERAL, WORD, Row, judged, padded, trimmed
from core.tables.naming import bare_unit, completed_names, row_of_units, side_of_unnamed
from core.tables.table import AmbiguousTable, ReadOptions
from core.text import counted, quoted

CLOSE = 0.7
"""A second table of this share of the largest's size, or more, is asked about."""


@dataclass(eq=False)
class Layout:
    aligner: Aligner
    first_line: int  # data begins here
    head: list[Row]  # every line above the data, and the headings that come again further down
    names: list[str]
    header: Row | None = None
    units: list[str] = field(default_factory=list)
    name_lines: list[int] = field(default_factory=list)
    unit_line: int = 0
    shift: int = 0  # how many columns at the left a short header has no names for
    below_header: list[Row] = field(default_factory=list)  # units, types and classes, over their columns
    notes: list[str] = field(default_factory=list)

    @property
    def body(self) -> Body:
        return self.aligner.body

    @property
    def header_line(self) -> int:
        return self.header.line if self.header else 0


def find_layout(rows: list[Row], options: ReadOptions) -> Layout:
    """The layout of the largest table among `rows`, or of the one that the options point at."""
    if not rows:
        raise InputError("The file is empty. Save the table again and choose the new file.")
    for line in options.header_row, options.units_row:
        if line and all(row.line != line for row in rows):
            raise InputError(f"Line {line} is empty, or the file ends before it. Choose another.")
    start = max(options.first_row or 0, (options.header_row or 0) + 1)
    offered = [row for row in rows if start <= row.line <= (options.last_row or row.line)]
    sized = find_blocks(offered, next((row for row in rows if row.line == options.header_row), None))
    if not sized:
        raise InputError("The table has no rows of data. It needs one for each sample.")
    if options.first_row or options.header_row:
        tables = (block for _, block in sized if len(block.whole_rows) > 1 and block.body.n_value_columns)
        return _lay_out(rows, next(tables, max(sized, key=lambda each: each[0])[1]), options)
    most, largest = max(sized, key=lambda each: each[0])
    rivals = [block for size, block in sized if size >= CLOSE * most and len(block.rows) > 2 and block.has_heading]
    if options.header_row is None and largest in rivals and len(rivals) > 1:
        _ask_which([_lay_out(rows, block, replace(options, unnamed="last")) for block in rivals], options)
    return _lay_out(rows, largest, options)


def _ask_which(tables: list[Layout], options: ReadOptions) -> None:
    choices = {
        layout.header_line: f"The one from line {layout.header_line}: {quoted(', '.join(filter(None, layout.names)))}"
        for layout in tables[:6]
        if layout.header
    }
    if len(choices) > 1:
        raise AmbiguousTable(
            "The file holds several tables of about the same size. Which one do you want?",
            [(label, replace(options, header_row=line)) for line, label in choices.items()],
        )


def _lay_out(rows: list[Row], block: Block, options: ReadOptions) -> Layout:
    body = block.body
    check_shape(0, body.extent)
    aligner = Aligner(body, options.separator or "")
    data = _from_first_full_row(block)
    above = [row for row in rows if row.line < (options.first_row or data[0].line)]
    header: Row | None
    if options.header_row:
        header = next(row for row in rows if row.line == options.header_row)
        header = over_columns(header, aligner) or header
    else:
        # Short rows may lie between the header and the first full one.
        passed = {row for row in block.rows if row.cells[0] and not body.starts_with_key(row)}
        header = find_header([row for row in above if row not in passed], data, aligner)
        if header and _gives_dimensions(header, len(data), body):
            header = None
        if header and any(header.line == row.line for row in block.headings):  # columns were added further down
            header = next((row for row in block.above[::-1] if repeats(header, [row])), header)
    if options.first_row and not options.header_row and header is data[0]:
        header = None
    if not header or options.header_row == 0:
        line = options.first_row or (header.line if header and not header.text.startswith("#") else data[0].line)
        width = max(row.extent for row in block.rows) if options.unnamed else body.width
        return Layout(
            aligner, line, [row for row in rows if row.line < line], [f"Column {j + 1}" for j in range(width)]
        )

    below = [row for row in rows if row.line > header.line]
    line = options.first_row or next(
        (row.line for row in below if row.line > (options.units_row or 0) and (row in data or _is_data(row, block))),
        below[-1].line + 1 if below else header.line + 1,
    )
    layout = Layout(aligner, line, [row for row in rows if row.line < line] + block.headings, [], header)
    layout.below_header = list(filter(None, (over_columns(row, aligner) for row in below if row.line < line)))
    _name_columns(layout, header, block, options)
    if options.turned:
        layout.name_lines += [row.line for row in layout.below_header if row.filled > 1]
    return layout


def _from_first_full_row(block: Block) -> list[Row]:
    """Without the lines at the top that only pass for data: counts, dimensions, settings, and units with numbers."""
    body, rows = block.body, block.whole_rows
    n_settings = len(list(takewhile(body.starts_with_key, rows)))
    for i, row in list(enumerate(rows[:-1]))[n_settings * (n_settings > 1) :]:
        cells = zip(judged(row.cells), row.shape, body.kinds, strict=False)
        words = [cell for cell, own, kind in cells if own == WORD and kind in (NUMERAL, MOMENT)]
        are_units = words and all(map(annotates, words)) and block.has_heading
        if 2 * row.filled >= body.filled and not are_units and not _gives_dimensions(row, len(rows) - i - 1, body):
            return rows[i:]
    return rows


def _gives_dimensions(row: Row, n_rows: int, body: Body) -> bool:
    return row.cells[0] == str(n_rows) and row.cells[1:2] in ([str(body.width)], [str(body.width - 1)]) and n_rows > 9


def _is_data(row: Row, block: Block) -> bool:
    """For a line between the header and the first full row."""
    agreeing, clashing = block.body.tally(row)
    if row.is_comment or row.is_setting or (row.filled < 2 and not block.body.fits(row)):
        return False
    if any(annotates(cell) for cell, kind in zip(judged(row.cells), row.shape, strict=False) if kind == WORD):
        return agreeing > clashing == 0
    if not block.body.fits(row):
        return agreeing > clashing
    return agreeing > 0 or (clashing < min(2, block.body.used - 1 or 1) and row.shape[0] == WORD == block.body.kinds[0])


def _name_columns(layout: Layout, header: Row, block: Block, options: ReadOptions) -> None:
    body = block.body
    grown = [row for row in block.headings if repeats(row, [header]) and row.extent > header.extent]
    cells = max(grown, key=lambda row: row.extent).cells if grown else header.cells
    earlier = [row for row in layout.head if row.line == header.line - 1 and not row.is_comment and not row.is_setting]
    upper = over_columns(earlier[0], layout.aligner) if earlier else None
    placed = [row for row in layout.below_header if not layout.aligner.spaced or len(row.cells) >= len(cells)]
    unit_row = row_of_units(placed, upper, options)

    names, layout.name_lines = trimmed(cells), [header.line]
    for other in filter(None, [upper, *layout.below_header[:1]]):
        completed = completed_names(names, other, is_above=other is upper)
        if len(set(completed) - {""}) > len(set(names) - {""}) and other is not unit_row:
            names = completed
            layout.name_lines.append(other.line)

    shift, width = 0, max(len(names), min(body.width, len(cells)))
    if len(cells) < body.extent:
        side = options.unnamed or side_of_unnamed(header, block, options)
        if side:
            shift, width = (body.extent - len(cells)) * (side == "first"), body.extent
            layout.notes.append(
                f"Line {header.line} has {counted(len(cells), 'name')} for {width:,} columns. "
                f"The {side} {'column is' if width - len(cells) == 1 else 'columns are'} taken to have none."
            )
    if options.unnamed == "last":
        width = max(width, *(row.extent for row in block.rows))
    check_shape(0, width)
    layout.names, layout.shift = padded([""] * shift + names, width), shift
    if shift == 1 and body.kinds[:2] == 2 * MOMENT:
        layout.names[:2] = names[0], f"{names[0]} (time)"
    if unit_row:
        units = [""] * shift * (len(unit_row.cells) < width) + unit_row.cells
        layout.unit_line = unit_row.line
        layout.units = list(map(bare_unit, padded(units, width)))
