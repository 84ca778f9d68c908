"""Finding tables among a file's lines: blocks of rows that agree in width and in the types of their cells."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby
from statistics import median

from core.tables.lines import GAP, JUDGED, MOMENT, NUMERAL, WORD, Row, judged, trimmed

MOST_BODIES = 4
TYPICAL_ROWS = 100
LOOK_AHEAD = 5
PURE = 0.9
CLASHES = {(NUMERAL, WORD), (MOMENT, WORD), (NUMERAL, MOMENT)}


class Body:
    """What the rows of one table look like, to tell other lines from them."""

    def __init__(self, rows: list[Row]) -> None:
        distinct = list({tuple(judged(row.cells)): row for row in rows}.values())
        self.rows = distinct[:: 1 + len(distinct) // TYPICAL_ROWS]
        self.width = len(rows[0].cells)
        self.extent = max(row.extent for row in rows)
        self.used = sum(map(any, zip(*(row.cells for row in self.rows), strict=True)))
        self.filled = median(row.filled for row in self.rows)
        counts = [Counter(filter(GAP.__ne__, column)) for column in zip(*(row.shape for row in self.rows), strict=True)]
        self.kinds = "".join(max((NUMERAL, MOMENT, WORD), key=c.__getitem__) if c else GAP for c in counts)
        self._pure = [count[kind] >= PURE * count.total() for count, kind in zip(counts, self.kinds, strict=True)]
        self._tallies: dict[str, tuple[int, list[int]]] = {}

    def columns_of(self, kind: str) -> list[int]:
        return [j for j, own in zip(JUDGED, self.kinds, strict=False) if own == kind]

    @cached_property
    def n_value_columns(self) -> int:
        return self.kinds.count(NUMERAL) + self.kinds.count(MOMENT)

    @cached_property
    def _patterns(self) -> dict[int, Counter[str]]:
        """The words of each column. A column of numbers may have some too, such as "more"."""
        return {
            j: Counter(_pattern(row.cells[j]) for row in self.rows if row.shape[k] not in (GAP, NUMERAL))
            for k, j in enumerate(JUDGED[: len(self.kinds)])
        }

    @cached_property
    def has_free_text(self) -> bool:
        """Whether some column holds names of no common pattern, so that any word may turn up in it."""
        return any(2 * len(self._patterns[j]) > self._patterns[j].total() for j in self.columns_of(WORD))

    def tally(self, row: Row) -> tuple[int, int]:
        """In the columns of numbers and dates: how many of the row's cells are such, and how many are strange there."""
        if row.shape not in self._tallies:
            pairs = list(zip(self.kinds, row.shape, strict=False))
            self._tallies[row.shape] = (
                pairs.count((NUMERAL, NUMERAL)) + pairs.count((MOMENT, MOMENT)),
                [JUDGED[k] for k, pair in enumerate(pairs) if pair in CLASHES],
            )
        agreeing, places = self._tallies[row.shape]
        return agreeing, sum(self._patterns[j][_pattern(row.cells[j])] < 2 for j in places)

    def fits(self, row: Row) -> bool:
        return self.extent <= len(row.cells) and row.extent <= self.width

    def is_familiar(self, row: Row) -> bool:
        """Whether the row has a class, or an ID of a pattern, that the data has in that column."""
        return any(self._patterns[j][_pattern(row.cells[j])] > 1 for j in self.columns_of(WORD) if j < len(row.cells))

    def holds(self, row: Row) -> bool:
        """Whether the row can be one of the data, though it may have stray cells or the wrong length."""
        if (row.is_comment and not self.rows[0].is_comment) or (row.is_setting and not self.rows[0].is_setting):
            return False
        if not self.n_value_columns:
            return self.fits(row) and 2 * row.filled > self.filled
        agreeing, clashing = self.tally(row)
        if not self.fits(row):
            return agreeing > 0 and not clashing
        # Names such as x1, x2, x3 do not make a row of data of the header.
        has_few_words = clashing <= 1 or (agreeing > 0 and (clashing < 3 or len(set(row.cells)) < row.filled))
        return agreeing > clashing or (has_few_words and self.is_familiar(row))

    def differences(self, row: Row) -> list[int]:
        """The columns of one type in which the row has another."""
        cells = zip(JUDGED, self.kinds, row.shape, self._pure, strict=False)
        return [j for j, kind, own, pure in cells if pure and GAP not in (kind, own) and kind != own]

    def matches(self, row: Row) -> bool:
        """Whether the row is just like the data."""
        return self.fits(row) and not self.differences(row) and (row.has_values or not self.n_value_columns)

    def is_foreign(self, row: Row) -> bool:
        """Whether the row differs from the data by more than a stray cell."""
        differences = self.differences(row)
        is_summary = differences[:1] == [0] and not any(map(str.isdigit, row.cells[0]))
        return not self.fits(row) or is_summary or 2 * len(differences) > len(row.shape)

    def starts_with_key(self, row: Row) -> bool:
        """Whether the row has a word of its own where the data starts with a value, as a setting has."""
        return self.kinds[0] != WORD == row.shape[0] and self._patterns[0][_pattern(row.cells[0])] < 2

    def is_heading(self, row: Row) -> bool:
        """Whether the row has different words over most of the columns."""
        agreeing, clashing = self.tally(row)
        is_varied = 2 * len(set(row.cells) - {""}) > row.filled
        return clashing > agreeing and is_varied and row.filled >= max(min(2, self.used), 0.6 * self.used)


@dataclass(eq=False)
class Block:
    body: Body
    above: list[Row]  # the lines since the block before
    rows: list[Row] = field(default_factory=list)
    headings: list[Row] = field(default_factory=list)  # those repeated, or extended, among the rows

    @cached_property
    def whole_rows(self) -> list[Row]:
        return list(filter(self.body.fits, self.rows))

    @cached_property
    def has_heading(self) -> bool:
        return any(map(self.body.is_heading, self.above[-LOOK_AHEAD:]))


def find_blocks(rows: list[Row], header: Row | None = None) -> list[tuple[float, Block]]:
    """The blocks in the order of the file, each with a size by which the largest is the likeliest table."""
    blocks: list[Block] = []
    left = [row for row in rows if not row.is_comment] or rows
    for _ in range(MOST_BODIES):
        if not left:
            break
        alike = _largest_family(left, header)
        body = Body(alike)
        if blocks and not body.n_value_columns:
            break
        found = _split([header, *rows] if header else rows, body, set(left), set(alike))
        taken = {
            row
            for block in found
            if block.whole_rows
            for row in (block.rows if block.has_heading else block.whole_rows)
        }
        left = sorted(set(left) - taken - set(alike), key=lambda row: row.line)
        blocks += found
    blocks = sorted((block for block in blocks if block.whole_rows), key=lambda block: block.whole_rows[0].line)
    return [(_size(block, is_last=block is blocks[-1]), block) for block in blocks]


def _weights(rows: list[Row]) -> dict[Row, float]:
    """Words count for little, and a line that is repeated counts once."""
    distinct = {row.text or tuple(row.cells): row for row in rows}.values()
    return {row: _weight(row.shape) * len(row.cells) for row in distinct}


@lru_cache(maxsize=1024)
def _weight(shape: str) -> float:
    values = shape.count(NUMERAL) + shape.count(MOMENT)
    return (values + shape.count(WORD) * (0.1 if values else 0.02)) / len(shape)


def _largest_family(rows: list[Row], header: Row | None) -> list[Row]:
    """The rows of the weightiest shape, those that mostly agree with it, and their neighbours that partly do."""
    totals: dict[tuple[int, str], float] = {}
    for row, weight in _weights(rows).items():
        key = len(row.cells), row.shape
        totals[key] = totals.get(key, 0) + weight
    width, shape = max(reversed(totals), key=totals.__getitem__)

    def agrees(other: str) -> bool:
        pairs = [(a, b) for a, b in zip(shape, other, strict=True) if GAP not in (a, b) and {a, b} != {WORD}]
        same = sum(a == b for a, b in pairs)
        return other == shape or same > 2 * (len(pairs) - same) or not (pairs or set(shape + other) - {WORD, GAP})

    kindred = {other for own_width, other in totals if own_width == width and agrees(other)}
    akin = {other for own_width, other in totals if own_width == width and _shares_a_value(shape, other)} | kindred
    family: list[Row] = []
    previous = [header] if header else []
    for is_akin, group in groupby(rows, lambda row: len(row.cells) == width and row.shape in akin):
        run = list(group)
        if is_akin and any(row.shape in kindred for row in run):
            # A word before the numbers marks a setting or a summary, unless it has data or names on both sides.
            firsts = Counter(row.cells[0] for row in run)
            plain = [
                k
                for k, row in enumerate(run)
                if row.shape in kindred or row.shape[0] != WORD or firsts[row.cells[0]] > 1
            ]
            is_named = bool(previous) and previous[-1].filled >= run[plain[0]].filled > 2
            family += run[0 if is_named else plain[0] : plain[-1] + 1]
        previous = run
    return family


def _shares_a_value(shape: str, other: str) -> bool:
    return any(a == b and a in (NUMERAL, MOMENT) for a, b in zip(shape, other, strict=True))


def _split(rows: list[Row], body: Body, free: set[Row], alike: set[Row]) -> list[Block]:
    blocks: list[Block] = []
    between: list[Row] = []
    keys: set[str] = set()  # how the lines above the block start, since a preamble may come again
    for i, row in enumerate(rows):
        is_echo = row.cells[0] in keys and body.tally(row)[1] > 0
        if row not in free or is_echo or not (body.holds(row) or (row in alike and not body.is_heading(row))):
            between.append(row)
            continue
        if not blocks or ((between or row.after_blank) and _parts(blocks[-1], between, rows[i : i + LOOK_AHEAD])):
            blocks.append(Block(body, between))
            keys = {earlier.cells[0] for earlier in rows[:i] if earlier.shape[0] == WORD != body.kinds[0]}
        else:
            blocks[-1].headings += (
                line for line in between if body.is_heading(line) and repeats(line, blocks[-1].above)
            )
        blocks[-1].rows.append(row)
        between = []
    return blocks


def _parts(block: Block, between: list[Row], after: list[Row]) -> bool:
    body = block.body
    if not block.has_heading and not any(repeats(row, block.above) for row in between):
        # Settings above a table can look like a few rows of it.
        if between and len(block.rows) < 3 and not all(row.is_comment for row in between):
            return True
        if any(map(body.is_heading, between)) and (len(block.rows) < 30 or body.n_value_columns > 1):
            return True
    return begins_another(body, block.above, between, after)


def begins_another(body: Body, head: list[Row], between: list[Row], after: list[Row]) -> bool:
    """Whether the rows `after` a blank line, or after the lines `between`, are no longer those under `head`."""
    headings = [row for row in between if body.is_heading(row)]
    if any(repeats(row, head) for row in headings):
        return False
    set_apart = any(row.after_blank or 2 * row.filled <= body.filled for row in [*between, *after[:1]])
    if set_apart and 2 * sum(map(body.is_foreign, after)) >= len(after):
        return True
    return any(
        not row.is_comment
        and not body.is_familiar(row)
        and (set_apart or (body.n_value_columns > 1 and not body.tally(row)[0] and not body.has_free_text))
        for row in headings
    )


def repeats(row: Row, head: list[Row]) -> bool:
    """Whether a line says again what one of `head` says, perhaps with further columns or another time."""
    cells = judged(trimmed(row.cells))
    for earlier in head:
        pairs = list(zip(cells, judged(trimmed(earlier.cells)), row.shape, strict=False))
        same = [own == other for own, other, kind in pairs if kind == WORD]
        if all(same) and 2 * len(same) >= len(pairs) >= max(1, min(2, len(cells))) and earlier.shape[0] == row.shape[0]:
            return True
    return False


def _size(block: Block, is_last: bool) -> float:
    size = sum(_weights(block.whole_rows).values())
    keys = {row.cells[0] for row in block.rows}
    are_settings = block.body.kinds[0] == WORD and block.body.filled <= 2 and len(block.rows) == len(keys) < 150
    return size * (0.05 if are_settings and not is_last else 2 if block.has_heading else 1)


def _pattern(cell: str) -> str:
    """The same for "S1" and "S27"."""
    return re.sub(r"\d+", "0", cell)
