"""Times that are written as numbers: whole dates, and the parts of one spread over several columns."""

import numpy as np
import pandas as pd

from core.tables.dates import DAY
from core.tables.frames import is_numeric
from core.tables.names import CLOCK_WORDS, DATE_WORDS, vocabulary, words_of

SAMPLE_ROWS = 10_000
LIMITS = {"year": 2200, "month": 12, "day": 366, "hour": 24, "minute": 60, "second": 60, "week": 53, "weekday": 7}
NAMES = {
    "year": "year, yr, yyyy, año, ano, jahr, année, annee, anno",
    "month": "month, mnth, mes, mês, monat, mois, mese, month year",
    "day": "day, doy, jday, day year, day month, julian day, día, dia, jour",
    "hour": "hour, hr, hour day, stunde, hora, heure",
    "minute": "minute",
    "second": "second",
    "week": "week, week year, weekofyear",
    "weekday": "weekday, day week, dayofweek, dow, wday, quarter, qtr",
}
PARTS = {name: part for part, names in NAMES.items() for name in names.split(", ")}
FOLLOWING = {
    "year": {"month": vocabulary("mm mo mon m mn"), "day": vocabulary("jd dy ddd")},
    "month": {"day": vocabulary("dd da dy d tag")},
    "day": {"hour": vocabulary("hh h")},
    "hour": {"minute": vocabulary("mm mn mi min m")},
    "minute": {"second": vocabulary("ss sec s")},
}
"""Short names mean a part only straight after the larger part: "mm" is also millimetres."""
FILLERS = vocabulary("of the nu no nr num number begin start end obs sample sampling local utc gmt lst calendar")
SERIAL_OF_1970 = {(10_000, 80_000): 25_569, (690_000, 770_000): 719_529, (2_400_000, 2_500_000): 2_440_587.5}
"""By their range: the day numbers of spreadsheets, of MATLAB and of astronomers."""
MJD_OF_1970 = 40_587


def calendar_parts(frame: pd.DataFrame) -> dict[str, str]:
    """The columns that hold a part of a date or a time of day, and that part, which may also be "hhmm"."""
    parts: dict[str, str] = {}
    previous = ""
    names = frame.columns.tolist()
    for name, following in zip(names, [*names[1:], ""], strict=True):
        words = words_of(name)
        key = " ".join(word for word in words if word not in FILLERS)
        guesses = [PARTS.get(key), *(part for part, short in FOLLOWING.get(previous, {}).items() if key in short)]
        if key in ("yy", "y") and following.lower() in FOLLOWING["year"]["month"]:
            guesses.append("year")
        if not CLOCK_WORDS.isdisjoint(words) and len(words) <= 2:
            guesses.append("hhmm")
        if not words and len(names) < 200:
            guesses += _unnamed_parts(frame, name, following, previous)
        previous = next((part for part in guesses if part and _can_be(part, frame[name])), "")
        if previous:
            parts[name] = previous
    return parts


def _unnamed_parts(frame: pd.DataFrame, name: str, following: str, previous: str) -> list[str]:
    """Rising years, then months, then days, as files without a header often begin."""
    if previous in ("year", "month"):
        values = _sample(frame[name])
        cycles = len(values) > 1 and np.mean(np.isin(np.diff(values), (0, 1))) > 0.8
        return list(FOLLOWING[previous]) if cycles else []
    years = _sample(frame[name]) if following and frame.columns.get_loc(name) < 4 else np.empty(0)
    rising = len(years) > 5 and years[0] >= 1800 and years[-1] <= 2100 and np.isin(np.diff(years), (0, 1)).all()
    return ["year"] if rising and _can_be("day", frame[following]) else []


def _sample(column: pd.Series) -> np.ndarray:
    values = column.iloc[:SAMPLE_ROWS].to_numpy(np.float64) if is_numeric(column) else np.empty(0)
    return values[values > -99]  # without gaps and codes for them


def _can_be(part: str, column: pd.Series) -> bool:
    """The range tells an hour from a heart rate, and a second from a duration."""
    values = _sample(column)
    if not len(values) or values.min() < 0 or (values != np.floor(values)).any():
        return False
    if part != "hhmm":
        return bool(column.max() <= LIMITS[part])
    in_step = len(np.unique(values // 100)) > 3 and np.mean(np.diff(values) >= 0) > 0.7
    regular = len(np.unique(np.diff(values) % 2400 % 40)) <= max(2, len(values) // 10)
    return bool(column.max() <= 2400 and (values % 100 < 60).all() and in_step and regular)


def seconds_of_parts(parts: dict[str, np.ndarray]) -> np.ndarray:
    """From "year" and any of "month" and "day". Without a month, the day counts from New Year."""
    year = parts["year"]
    year = np.where(year < 100, 1950 + (year - 50) % 100, year)
    months = (year - 1970) * 12 + parts.get("month", 1) - 1
    known = np.abs(months) < 1e5
    first = np.where(known, months, 0).astype("datetime64[M]").astype("datetime64[D]").astype(np.float64)
    return np.where(known, first + parts.get("day", 1) - 1, np.nan) * DAY


def seconds_of_day(parts: dict[str, np.ndarray]) -> np.ndarray | None:
    if "hhmm" in parts:
        return parts["hhmm"] // 100 * 3600 + parts["hhmm"] % 100 * 60
    return parts["hour"] * 3600 + parts.get("minute", 0) * 60 + parts.get("second", 0) if "hour" in parts else None


def dated_numbers(values: np.ndarray, name: str) -> tuple[np.ndarray, str] | None:
    """Seconds since 1970 and how they were written, if these numbers can be whole dates."""
    known = values[~np.isnan(values)]
    if not len(known):
        return None
    low, high, words = known.min(), known.max(), words_of(name)
    named, whole = not DATE_WORDS.isdisjoint(words), bool((known == np.floor(known)).all())
    for digits in (6, 8, 10, 12, 14)[not named :]:
        if whole and low / 10 ** (digits - 4) >= 1800 and high / 10 ** (digits - 4) < 2101:
            seconds = _compact_dates(values, digits)
            if np.isfinite(seconds).sum() == len(known):
                return seconds, "Dates written as numbers"
    for unit in (1, 1e3, 1e6, 1e9):
        if 8e8 * unit < low and high < 2.5e9 * unit:
            return values / unit, "Timestamps"
    if "mjd" in words and 0 < low <= high < 1e5:
        return (values - MJD_OF_1970) * DAY, "Dates written as day numbers"
    recent = low > 36_526 and high < 50_000 and not whole and "(" not in name and "[" not in name
    for (first, last), origin in SERIAL_OF_1970.items():
        if first < low and high < last and (named or recent or words in (("day",), ("jd",))):
            return np.round((values - origin) * DAY, 2), "Dates written as day numbers"
    return None


def _compact_dates(values: np.ndarray, digits: int) -> np.ndarray:
    """202403, 20240331 and so on to 20240331235959; NaN where a part is out of range."""
    parts, valid = {"year": values // 10 ** (digits - 4)}, np.ones(len(values), bool)
    for k, part in enumerate(("month", "day", "hour", "minute", "second")[: digits // 2 - 2]):
        parts[part] = values // 10 ** (digits - 6 - 2 * k) % 100
        valid &= (parts[part] >= (k < 2)) & (parts[part] <= min(LIMITS[part], 31 if part == "day" else 59))
    clock = seconds_of_day(parts)
    return np.where(valid, seconds_of_parts(parts) + (0 if clock is None else clock), np.nan)
