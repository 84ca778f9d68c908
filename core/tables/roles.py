"""Guessing what each column is for, from its name and its values."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from core.tables.columns import Column
from core.tables.frames import for_columns
from core.tables.profiles import Profile, profile
from core.tables.spelling import ADDRESS, DATE, GAPS_IN_NUMBERS

MOST_CLASSES = 100


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LABEL_WORDS = _words("class classes label labels target clase classe klasse etiqueta класс")
KIND_WORDS = _words(
    "species diagnosis outcome category cat variety cultivar group cluster type digit attack fault "
    "especie tipo grupo gruppe"
)
CODE_WORDS = _words("protocol proto code status state site station region batch condition treatment mode flags")
ID_WORDS = _words("id uid uuid guid identifier zip zipcode postcode phone ip mac isbn")
RECORD_WORDS = _words(
    "subject patient participant specimen user customer serial rownames index idx row record sample case obs "
    "observation key run trial replicate scan instant"
)
NUMBER_WORDS = _words("no nr num number #")
PORT_WORDS = _words("port sport dport srcport dstport dsport")
DATE_WORDS = _words("date datetime timestamp fecha datum")
CLOCK_WORDS = _words("time t ts epoch elapsed zeit tiempo temps seconds secs millis")
MOMENT_WORDS = CLOCK_WORDS | _words("start end first last seen created updated stime ltime at")
AMOUNT_WORDS = _words("count counts n num number total age score size length amount of per")
MEASURE_WORDS = _words(
    "wavelength wavenumber lambda wl nm frequency freq hz depth distance height altitude position "
    "angle theta temperature temp pressure voltage energy mass dose age speed load mm cm km deg"
)
CALENDAR = {
    **dict.fromkeys(("year", "yr", "año", "jahr"), 2200),
    **dict.fromkeys(("month", "mnth", "mes", "monat"), 12),
    **dict.fromkeys(("day", "doy", "day of year", "day of month"), 366),
    **dict.fromkeys(("weekday", "day of week", "quarter"), 7),
    **dict.fromkeys(("hour", "hr", "hour of day"), 24),
    **dict.fromkeys(("week", "minute", "second"), 60),
}
MONTHS = re.compile(
    r"(?i)(jan|febr?)(uary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|(sept?|nov|dec)(ember)?|oct(ober)?"
)

Verdict = tuple[str, str]
"""A role and the reason for it. The role "category" stands for a column that might be the label."""


@dataclass(frozen=True)
class _Candidate:
    position: int
    name: str
    values: pd.Series
    facts: Profile
    words: tuple[str, ...]  # of the name, without a unit in brackets; empty when the file gave no name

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
    named = list(frame.items())
    profiles = for_columns(profile, [values for _, values in named], len(frame))
    candidates = [_Candidate(j, name, values, profiles[j], _words_of(name)) for j, (name, values) in enumerate(named)]
    verdicts = [_verdict(candidate, candidates) for candidate in candidates]
    if label is None:
        chosen = _guess_label(candidates, [role for role, _ in verdicts])
    else:
        chosen = (frame.columns.get_loc(label), "Given as the label")
    if chosen:
        verdicts[chosen[0]] = ("label", chosen[1])
    return tuple(
        Column(
            candidate.name,
            "ignored" if role == "category" else role,
            reason,
            candidate.facts.numeric,
            units.get(candidate.name, ""),
            len(frame) - candidate.facts.count,
            candidate.facts.distinct,
            candidate.facts.histogram,
            candidate.facts.skewed,
            candidate.facts.suspect_code,
        )
        for candidate, (role, reason) in zip(candidates, verdicts, strict=True)
    )


def _words_of(name: str) -> tuple[str, ...]:
    if re.fullmatch(r"(Column|Unnamed:) \d+|\d+", name):
        return ()
    bare = re.sub(r"(?<=.)[(\[].*", "", name)
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).lower())) or (name,)


def _verdict(column: _Candidate, columns: list[_Candidate]) -> Verdict:
    facts = column.facts
    if facts.count == 0:
        return "ignored", "Empty"
    if facts.distinct == 1:
        if column.ends_in(LABEL_WORDS):
            return "category", "A single class"
        return "ignored", "The same value in every row"
    if not facts.numeric:
        return _text_verdict(column)
    if reason := _why_time(column):
        return "time", reason
    if facts.count < len(column.values) / 10:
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
    name = " ".join(column.words)
    # "HR" may be a heart rate, and "second" a duration: the range tells.
    if facts.whole and facts.low >= 0 and facts.high <= CALENDAR.get(name, -1):
        return "A part of a date or a time of day"
    if facts.whole and column.ends_in(_words("year")) and 1800 <= facts.low <= facts.high <= 2200:
        return "Years"
    since_1970 = any(8e8 * unit < facts.low and facts.high < 2.5e9 * unit for unit in (1, 1e3, 1e6, 1e9))
    if since_1970 and (column.mentions(MOMENT_WORDS) or _rises(column)) and not column.ends_in(ID_WORDS):
        return "Timestamps"
    # A capital T is more often a temperature.
    clock = column.mentions(CLOCK_WORDS) and len(column.words) <= 2 and not re.match(r"T(?![a-zA-Z])", column.name)
    if clock and facts.count > 4 and _rises(column, share=0.97):
        return "Named like a time, and rising from row to row"
    if facts.whole and 19000101 <= facts.low <= facts.high <= 21001231:
        days = pd.to_datetime(
            column.values.dropna().iloc[:100].astype(int).astype(str), format="%Y%m%d", errors="coerce"
        )
        return "Dates written as numbers" if days.notna().all() else None
    return None


def _steps(column: _Candidate) -> np.ndarray:
    values = column.values.iloc[:10_000].to_numpy(np.float64)
    with np.errstate(over="ignore"):
        return np.diff(values[~np.isnan(values)])


def _rises(column: _Candidate, share: float = 1.0) -> bool:
    steps = _steps(column)
    return len(steps) > 0 and bool(np.mean(steps >= 0) >= share)


def _why_named_identifier(column: _Candidate) -> str | None:
    facts, words = column.facts, set(column.words)
    if column.ends_in(PORT_WORDS) or (words & PORT_WORDS and column.ends_in(NUMBER_WORDS)):
        return "Port numbers are names, not amounts"
    signs = (
        column.ends_in(ID_WORDS | {"code"}) or column.words[:1] in (("id",), ("uid",)),
        words & RECORD_WORDS and words <= RECORD_WORDS | NUMBER_WORDS,
        # "No" and "number" may also name a gas or a count.
        words and words <= NUMBER_WORDS and facts.distinct == facts.count and _rises(column),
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
        return coded[0].position, "A few whole numbers beside the measurements, like classes"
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
