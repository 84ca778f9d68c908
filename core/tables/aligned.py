"""Matching a line to a table's columns when it has more or fewer cells than the data."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise

from core.tables.blocks import Body
from core.tables.lines import WORD, Row, padded

TOKEN = re.compile(r"\S+")
WIDE_GAP = r"\s{2,}|\t"
GAPS_BETWEEN_CELLS = (WIDE_GAP, r"\s+(?![(\[])")


def by_wide_gaps(rows: list[Row]) -> list[Row]:
    """Rows that were split at every space, split at wide gaps instead if that makes more of them equally long."""

    def alike(rows: list[Row]) -> int:
        lengths = Counter(len(row.cells) for row in rows if len(row.cells) > 1 and row.has_values)
        return max(lengths.values(), default=0)

    wide = [row.with_cells(re.split(WIDE_GAP, row.text.strip())) for row in rows]
    return wide if alike(wide) > 1.1 * alike(rows) and not any('"' in row.text for row in rows) else rows


class Aligner:
    def __init__(self, body: Body, separator: str) -> None:
        self.body, self.spaced, self._tabbed = body, separator == " ", separator == "\t"

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        """Where each column lies in the line, if spaces line the columns up."""
        rows = [[token.span() for token in TOKEN.finditer(row.text.expandtabs())] for row in self.body.rows]
        columns = zip(*(row for row in rows if len(row) == self.body.width), strict=True)
        spans = [(min(start for start, _ in column), max(end for _, end in column)) for column in columns]
        apart = all(left[1] <= right[0] for left, right in pairwise(spans))
        return spans if apart and any("  " in row.text for row in self.body.rows) else []

    def split(self, cells: list[str], text: str) -> list[str] | None:
        """One cell for each column, where wide gaps or doubled tabs show which they are."""
        ways = [cells]
        if self._tabbed and len(cells) > self.body.width:
            ways.append([cell for cell in cells if cell.strip()])
        if self.spaced and len(cells) > self.body.width:
            ways += [re.split(gap, text.strip()) for gap in GAPS_BETWEEN_CELLS]
        return next((way for way in ways if len(way) == self.body.width), None)

    def placed(self, text: str) -> list[str] | None:
        """Each word under the column that it stands nearest to."""
        if not self.spaced or not self._spans or "  " not in text:
            return None
        cells = [""] * self.body.width
        for token in TOKEN.finditer(text.expandtabs()):
            overlaps = [min(end, token.end()) - max(start, token.start()) for start, end in self._spans]
            j = overlaps.index(max(overlaps))
            cells[j] = f"{cells[j]} {token[0]}".strip()
        return cells

    def as_data(self, row: Row) -> tuple[list[str], bool]:
        """The cells of a row below the header, and whether a remark at its end was cut off."""
        body, width = self.body, self.body.width
        surplus = [cell for cell in row.cells[width:] if cell.strip()]
        if surplus and body.kinds[-1] != WORD and surplus[0].strip()[0] not in "+-.0123456789":
            start = row.with_cells([cell.strip() for cell in row.cells[:width]])
            if start.cells[-1] and body.matches(start) and body.tally(start)[0] > 1:
                return start.cells, True
        for cells in self.split(row.cells, row.text), self.placed(row.text) if len(row.cells) > 1 else None:
            if cells and (not self.spaced or body.matches(row.with_cells(padded(cells, width)))):
                return cells, False
        return row.cells, False
