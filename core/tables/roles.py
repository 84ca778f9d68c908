"""Guessing what each column is for, from its name and its values."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from core.tables.calendar import calendar_parts, dated_numbers
from core.tables.columns import COLOUR_ONLY, Column
from core.tables.names import (
    AMOUNT_WORDS,
    CLOCK_WORDS,
    CODE_WORDS,
    DATE_WORDS,
    DURATION_WORDS,
    END_WORDS,
    ID_WORDS,
    KIND_WORDS,
    LABEL_WORDS,
    MEASURE_WORDS,
    MOMENT_WORDS,
    NUMBER_WORDS,
    PORT_WORDS,
    RECORD_WORDS,
    words_of,
)
from core.tables.outsiders import find_outsiders
from core.tables.profiles import Profile, profiles_of
from core.tables.spelling import ADDRESS, DATE, GAPS_IN_NUMBERS, MONTH_NAMES

MOST_CLASSES = 100
SAMPLE_ROWS = 10_000
MONTHS = re.compile("|".join(MONTH_NAMES), re.IGNORECASE)
BEFORE_A_SCORE = "Categories after the measurements"

Verdict = tuple[str, str]
"""A role and the reason for it. The role "category" stands for a column that might be the label."""


@dataclass(frozen=True)
class _Candidate:
    position: int
    name: str
    frame: pd.DataFrame
    facts: Profile
    words: tuple[str, ...]  # of the name, without a unit in brackets; empty when the file gave no name

    @property
    def values(self) -> pd.Series:
        return self.frame.iloc[:, self.position]

    def ends_in(self, words: frozenset[str]) -> bool:
        return bool(self.words) and self.words[-1] in words

    def mentions(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)

    @property
    def repeats(self) -> bool:
        """Whether its values are few enough to be classes."""
        facts = self.facts
        most = max(3, facts.count / (4 if facts.numeric else 2))
        return facts.distinct <= min(MOST_CLASSES, most, facts.count - 1) and (facts.whole or not facts.numeric)


def describe_columns(frame: pd.DataFrame, units: dict[str, str], label: str | None) -> tuple[Column, ...]:
    named = enumerate(zip(frame.columns.tolist(), profiles_of(frame), strict=True))
    candidates = [_Candidate(j, name, frame, facts, words_of(name)) for j, (name, facts) in named]
    parts = calendar_parts(frame)
    verdicts = [_verdict(candidate, candidates, parts) for candidate in candidates]
    if label is None:
        chosen = _guess_label(candidates, [role for role, _ in verdicts])
    else:
        chosen = (frame.columns.get_loc(label), "Given as the label")
    if chosen:
        verdicts[chosen[0]] = ("label", chosen[1])
    features = {each.name: each.facts for each in candidates if verdicts[each.position][0] == "feature"}
    outsiders = find_outsiders(frame, features)
    if chosen and chosen[1] == BEFORE_A_SCORE:
        outsiders[candidates[-1].name] = f"A score after the classes: {COLOUR_ONLY}"
    for name, reason in outsiders.items():
        verdicts[frame.columns.get_loc(name)] = ("ignored", reason)
    n_rows = len(frame)
    return tuple(
        Column(
            candidate.name,
            "ignored" if role == "category" else role,
            reason,
            candidate.facts.numeric,
            units.get(candidate.name, ""),
            n_rows - candidate.facts.count,
            candidate.facts.distinct,
            candidate.facts.histogram,
            candidate.facts.skewed,
            candidate.facts.suspect_code,
            candidate.facts.codes if role != "label" else (),  # there it may be a class
            candidate.facts.variants if role in ("label", "category") else (),
        )
        for candidate, (role, reason) in zip(candidates, verdicts, strict=True)
    )


def _verdict(column: _Candidate, columns: list[_Candidate], parts: dict[str, str]) -> Verdict:
    facts = column.facts
    if facts.count == 0:
        return "ignored", "Empty"
    if column.name in parts:
        return "time", "A part of a date or a time of day"
    if facts.distinct == 1:
        if column.ends_in(LABEL_WORDS):
            return "category", "A single class"
        if not facts.numeric and DATE.fullmatch(str(column.values.dropna().iloc[0])[:60]):
            return "time", "Dates or times"
        return "ignored", "The same value in every row"
    if not facts.numeric:
        return _text_verdict(column)
    if reason := _why_time(column):
        return "time", reason
    if facts.count < len(column.frame) / 10:
        return "ignored", "More than 90% gaps"
    if _is_named_category(column):
        return "category", f"Numbers that stand for {facts.distinct} categories"
    if facts.whole and (reason := _why_named_identifier(column) or _why_identifier(column, columns)):
        return "identifier", reason
    return "feature", "Numbers that vary"


def _is_named_category(column: _Candidate) -> bool:
    named = column.ends_in(LABEL_WORDS | KIND_WORDS | CODE_WORDS) and not column.mentions(AMOUNT_WORDS)
    return column.repeats and (named or _is_class_id(column))


def _is_class_id(column: _Candidate) -> bool:
    """Named like "class_id" or "cluster no"."""
    words = column.words
    return len(words) == 2 and words[0] in LABEL_WORDS | KIND_WORDS and words[1] in ("id", "no", "number", "index")


def _text_verdict(column: _Candidate) -> Verdict:
    if is_datetime64_any_dtype(column.values):
        return "time", "Dates or times"
    sample = [cell[:60] for cell in column.values.dropna().iloc[:100] if cell not in GAPS_IN_NUMBERS]

    def mostly(pattern: re.Pattern[str]) -> bool:
        return sum(bool(pattern.fullmatch(cell)) for cell in sample) > 0.8 * len(sample)

    named_label = column.ends_in(LABEL_WORDS)
    if not named_label and (mostly(DATE) or mostly(MONTHS) or column.mentions(DATE_WORDS)):
        return "time", "Dates or times"
    if mostly(ADDRESS):
        return "identifier", "Network addresses"
    if column.ends_in(ID_WORDS) and not _is_class_id(column):
        return "identifier", "Named like an identifier"
    named_kind = column.ends_in(KIND_WORDS) and column.facts.distinct < column.facts.count
    if column.repeats or named_label or named_kind:
        return (
            "category",
            f"{column.facts.distinct:,} categories: make it a feature to use them",
        )
    if column.facts.distinct > column.facts.count / 2:
        return "identifier", "Text that differs in most rows"
    return "ignored", f"Text with {column.facts.distinct:,} different values"


def _why_time(column: _Candidate) -> str | None:
    facts = column.facts
    if column.ends_in(DATE_WORDS) or (column.mentions(DATE_WORDS) and column.words[0] in DATE_WORDS):
        return "Named like a date"
    if facts.whole and column.words[-1:] in (("year",), ("yr",)) and 1800 <= facts.low <= facts.high <= 2200:
        return "Years"
    if reason := _why_dated(column):
        return reason
    # A capital T is more often a temperature. X_Value is LabVIEW's name for time.
    clock = column.mentions(CLOCK_WORDS | DURATION_WORDS) and not re.match(r"T(?![a-zA-Z])", column.name)
    named = (clock and len(column.words) <= 3 and not column.mentions(AMOUNT_WORDS)) or column.words == ("x", "value")
    steps = _steps(column) if named else np.empty(0)
    if len(steps) > 3 and facts.distinct > 2 and np.mean(steps >= 0) >= 0.97:
        return "Named like a time, and rising from row to row"
    return None


def _why_dated(column: _Candidate) -> str | None:
    """Numbers in the range of dates are taken for dates only with a further sign."""
    facts = column.facts
    if facts.low < 10_000 or column.ends_in(ID_WORDS | NUMBER_WORDS) or column.mentions(MEASURE_WORDS):
        return None
    dated = dated_numbers(_sample(column), column.name)
    if not dated:
        return None
    if column.mentions(DATE_WORDS | MOMENT_WORDS) or dated[1] == "Dates written as numbers":
        return dated[1]
    if dated[1] == "Timestamps":
        return dated[1] if _rises(column) or (not column.words and facts.high < 1.02 * facts.low) else None
    return dated[1] if _rises(column) and column.position < 3 else None


def _sample(column: _Candidate) -> np.ndarray:
    values = column.values.iloc[:SAMPLE_ROWS].to_numpy(np.float64)
    return values[(values >= column.facts.low) & (values <= column.facts.high)]  # without gaps and codes


def _steps(column: _Candidate) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.diff(_sample(column))


def _rises(column: _Candidate) -> bool:
    steps = _steps(column)
    return len(steps) > 0 and bool((steps >= 0).all())


def _why_named_identifier(column: _Candidate) -> str | None:
    facts, words = column.facts, set(column.words)
    only_a_port = words & PORT_WORDS and words <= PORT_WORDS | NUMBER_WORDS | END_WORDS
    if column.ends_in(PORT_WORDS) or only_a_port or column.words[-2:] in (("orig", "p"), ("resp", "p")):
        return "Port numbers are names, not amounts"
    signs = (
        column.ends_in(ID_WORDS | {"code"}) or column.words[:1] in (("id",), ("uid",)),
        words & RECORD_WORDS and words <= RECORD_WORDS | NUMBER_WORDS,
        # "No" and "number" may also name a gas or a count.
        words and words <= NUMBER_WORDS and facts.distinct == facts.count and _rises(column),
        # "townid" and "docno", but not "acid".
        column.name.lower().endswith(("id", "no")) and facts.distinct >= 10 and _rises(column),
        len(words) > 1 and column.ends_in(NUMBER_WORDS) and facts.distinct > 0.9 * facts.count >= 18,
    )
    return "Named like an identifier" if any(signs) else None


def _why_identifier(column: _Candidate, columns: list[_Candidate]) -> str | None:
    facts = column.facts
    unique = facts.distinct == facts.count
    if not MEASURE_WORDS.isdisjoint(re.findall(r"[a-z]+", column.name.lower())) or facts.low < 0:
        return None
    first = column.position == 0
    if first and unique and column.name.startswith("Unnamed"):
        return "Row names"
    if unique and facts.count >= (5 if first else 10):
        spread = (facts.high - facts.low + 1) / facts.count
        round_start = 100 <= facts.low < 1000 and facts.low % 10 == 0  # as a sweep of wavelengths has
        if spread == 1 and not round_start and (first or facts.low <= 1 or _rises(column)):
            return "Row numbers"
        if first and 1 < spread < 2 and facts.count >= 20 and not round_start and _rises(column):
            return "Row numbers, with some left out"
        if first and not round_start and (steps := _steps(column)).size and steps.min() > 0:
            long_and_close = facts.low >= 10_000 and facts.high < 1.1 * facts.low and facts.count >= 10
            if steps.min() == steps.max() or long_and_close:
                return "Running numbers, one for each row"
    if first and not column.words and facts.distinct > 0.8 * facts.count >= 16:
        largest = max((other.facts.median for other in columns[1:]), default=np.inf)
        if facts.median >= max(10_000, 20 * largest):
            return "Long numbers that differ in most rows"
    return None


def _guess_label(columns: list[_Candidate], roles: list[str]) -> tuple[int, str] | None:
    categories = [column for column, role in zip(columns, roles, strict=True) if role == "category"]
    features = [column for column, role in zip(columns, roles, strict=True) if role == "feature"]
    for words in (LABEL_WORDS, KIND_WORDS):
        if named := [column for column in categories if column.mentions(words)]:
            best = max(named, key=lambda column: (len(column.words) == 1, column.position))
            return best.position, "Named like a class"
    texts = [column for column in categories if not column.facts.numeric]
    if texts and texts[-1] is columns[-1] and (len(texts) == 1 or texts[-1].facts.commonest < 0.9):
        return texts[-1].position, "Categories in the last column"
    ends = [column for column in features[-1:] if column is columns[-1]]
    ends += [column for column in features[:1] if not texts and (not column.words or _rises(column))]
    if coded := [column for column in ends if _looks_coded(column, features)]:
        # Two or three values are no score, and beside several text columns they are the likelier classes.
        like_a_score = coded[0].facts.distinct > 3 or len(texts) == 1
        if like_a_score and texts and texts[-1].position == coded[0].position - 1 and texts[-1].facts.commonest < 0.99:
            return texts[-1].position, BEFORE_A_SCORE
        if not texts or coded[0].facts.distinct <= 3:
            return coded[0].position, "A few whole numbers beside the measurements, like classes"
    if texts and roles[-3:] == ["feature", "category", "feature"] and not columns[-2].words and columns[-1].repeats:
        return texts[-1].position, BEFORE_A_SCORE
    if texts:
        best = min(
            texts,
            key=lambda column: (column.facts.distinct > 12, column.facts.commonest > 0.9, column.position),
        )
        return best.position, "Text with a few categories"
    return None


def _looks_coded(column: _Candidate, features: list[_Candidate]) -> bool:
    """Whether a column of numbers is unlike the other features in the way that classes are."""
    facts = column.facts
    others = [other.facts.distinct for other in features if other is not column]
    if not column.repeats or len(others) < 2 or facts.commonest > 0.99 or facts.distinct > 30:
        return False
    dense = facts.high - facts.low < facts.distinct or facts.distinct == 2
    if not column.words:
        fewer = 1.3 * facts.distinct < float(np.quantile(others, 0.75))
        return fewer and (dense or facts.high - facts.low < 1.5 * facts.distinct)
    plain_name = not column.mentions(AMOUNT_WORDS | MEASURE_WORDS) and not column.words[-1].isdigit()
    return plain_name and dense and facts.distinct <= min(10, facts.count / 10, float(np.median(others)) / 3)
