"""Tables that have their samples in columns."""

import re
from dataclasses import replace

import pyarrow as pa

from core.errors import InputError
from core.tables.header import annotates
from core.tables.layout import Layout
from core.tables.limits import MAX_COLUMNS, check_shape
from core.tables.lines import NUMERAL, WORD, Row, padded
from core.tables.table import AmbiguousTable, ReadOptions
from core.tables.texts import transposed
from core.text import counted, listed, quoted

FEWEST_SAMPLES = 6
VARIABLE = re.compile(
    r"(?i)(gene|probe(.?set)?|id_ref|transcript|protein|peptide|metabolite|compound|analyte|otu|asv|taxon|feature"
    r"|variable|marker|wave.?(length|number)|raman.?shift|m/z)s?([ _.]?(id|name|symbol)s?|[ _]?[(\[].*|[ _]nm)?"
)
SAMPLE = re.compile(r"(?i)(sample|gsm|[sed]rr|patient|subject|specimen)[ _.-]?\d+")
ACCESSION = re.compile(
    r"(ENS[A-Z]*[GTP]\d{11}|[NX][MR]_\d{6,}|AT[1-5]G\d{5})(\.\d+)?|\d+(_[a-z])?_at|cg\d{8}|(ILMN|OTU|ASV)_?\d+"
)
CLASS = re.compile(r"(?i)(label|class|group|condition|treatment|diagnosis|phenotype)(e?s)?")


def ask_if_turned(layout: Layout, options: ReadOptions) -> None:
    """Ask where there is a row of classes, or the header reads like a list of samples."""
    body, (corner, *names) = layout.body, layout.names
    names = list(filter(None, names))
    firsts = [row.cells[0] for row in body.rows]
    if not layout.header or set(body.kinds[1:]) - {NUMERAL, "."} or len(set(firsts)) < len(firsts) or len(names) < 4:
        return
    classes = [row for row in [layout.header, *layout.below_header, body.rows[0]] if _gives_classes(row, layout)]
    numbered = sum(any(map(str.isdigit, name)) for name in names) >= max(FEWEST_SAMPLES, 0.8 * len(names))
    if classes:
        sign = f"line {classes[0].line} ({quoted(classes[0].cells[0])}) gives each column a class"
    elif numbered and all(map(ACCESSION.fullmatch, firsts)):
        sign = f"its rows are named {quoted(firsts[0])} and so on, as genes and probes are"
    elif numbered and (VARIABLE.fullmatch(corner) or (body.kinds[0] == WORD and all(map(SAMPLE.match, names)))):
        sign = f"its columns are named {quoted(names[0])}, {quoted(names[1])} and so on"
    else:
        return
    raise turning_question(sign, len(names), firsts[-1], options)


def turning_question(sign: str, n_columns: int, a_row: str, options: ReadOptions) -> AmbiguousTable:
    return AmbiguousTable(
        f"This table seems to have its samples in columns: {sign}. What should each point in the picture be?",
        [
            (f"A column: turn the table round, for {counted(n_columns, 'sample')}", replace(options, turned=True)),
            (f"A row, such as {quoted(a_row)}: leave it as it is", replace(options, turned=False)),
        ],
    )


def _gives_classes(row: Row, layout: Layout) -> bool:
    name, *cells = row.cells[: row.extent] or [""]
    if not name or not all(cells) or not 2 <= len(set(cells)) <= max(2, len(cells) / 2) or len(cells) < 4:
        return False
    if CLASS.fullmatch(name):
        return True
    is_word_row = row in layout.below_header and layout.body.kinds[0] == WORD and not row.has_values
    return is_word_row and "unit" not in name.lower() and not any(annotates(cell) for cell in cells if len(cell) > 1)


def turn_cells(layout: Layout, columns: list[pa.ChunkedArray]) -> tuple[list[str], list[pa.ChunkedArray], list[str]]:
    """The names, columns and notes of the table turned round. The header and the rows of classes become columns."""
    head = [padded(row.cells, len(columns)) for row in layout.below_header if row.filled > 1]
    if layout.header:
        corner, *names = layout.names
        head.insert(0, [corner if CLASS.fullmatch(corner) else "Sample", *names])
    words = set(layout.body.columns_of(WORD))
    has_names = bool(layout.header) or 0 in words
    unused = (
        {j for j in range(len(columns)) if not any(row[j] for row in head) and not any(columns[j].to_pylist())}
        if layout.header
        else set()
    )
    samples = [j for j in range(has_names, len(columns)) if j not in words | unused]
    joined = [pa.chunked_array([[row[j] for row in head], *columns[j].chunks], pa.string()) for j in [0, *samples]]
    names = joined[0].to_pylist() if has_names else [f"Row {k + 1}" for k in range(len(joined[0]))]
    dropped = [quoted(layout.names[j]) for j in sorted(words - {0})]
    notes = [f"Left out in turning, as they hold text: {listed(dropped, len(dropped))}."] if dropped else []
    return names, turned(joined[1:]), notes


def turned(columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    if not columns:
        raise InputError("The table cannot be turned round, since it has no columns of numbers.")
    n_rows = len(columns[0])
    if n_rows > MAX_COLUMNS:
        raise InputError(
            f"Turned round, the table would have {n_rows:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep the rows that vary most, and try again."
        )
    check_shape(len(columns), n_rows)
    return transposed([chunk for column in columns for chunk in column.chunks], n_rows)
