"""What is known about each column of a table."""

from dataclasses import dataclass

ROLES = ("feature", "label", "identifier", "time", "ignored")
CHOSEN = "Your choice"
COLOUR_ONLY = "a colour only"
"""How the reason ends for a column that is set aside although it holds numbers that vary."""


@dataclass(frozen=True)
class Column:
    name: str
    role: str
    reason: str
    numeric: bool
    unit: str
    gaps: int
    distinct: int
    histogram: tuple[int, ...]  # equal bins for numbers, the commonest values for text
    skewed: bool
    suspect_code: float | None  # a value that looks like a code for "missing"
    codes: tuple[float, ...] = ()  # the codes for "missing" that are beyond doubt
    variants: tuple[tuple[str, ...], ...] = ()  # classes that differ only in case or spacing, the commonest first
    date_order: str = ""  # the user's answer on the order of day and month
