"""When each row was taken, from whichever columns say so."""

from calendar import month_abbr
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from core.tables.calendar import calendar_parts, dated_numbers, seconds_of_day, seconds_of_parts
from core.tables.dates import DAY, Dates, read_dates
from core.tables.frames import is_numeric
from core.tables.spelling import MONTH_NAMES


@dataclass(frozen=True, eq=False)
class Times:
    """A number for each row, NaN where it has no time.

    A "date" counts seconds from 1970, a "clock" seconds from midnight, and a "number" is the column's own.
    """

    numbers: np.ndarray
    kind: Literal["date", "clock", "number"]
    columns: tuple[str, ...]
    order: str = ""  # of day, month and year, where a text date does not show it: "dmy", "mdy" or "ymd"
    choices: dict[str, float] = field(default_factory=dict)  # if `order` is a guess: row `example` in each order
    example: int = 0
    yearless: bool = False  # the dates name no year, and are counted in a leap year

    @property
    def ambiguous(self) -> bool:
        return bool(self.choices)

    @property
    def title(self) -> str:
        return ", ".join(self.columns)

    @property
    def datetimes(self) -> np.ndarray:
        """Clock times fall on 1 January 1970 and the days after."""
        return np.round(self.numbers * 1e6).astype("datetime64[us]")

    def text(self, number: float) -> str:
        """One of `numbers`, or a value between them, for a person to read."""
        if not np.isfinite(number):
            return ""
        if self.kind == "number":
            return f"{number:.12g}"
        if self.kind == "clock":
            minutes, seconds = divmod(round(number), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        text = str(np.datetime64(round(number), "s")).replace("T", " ")
        some = self.numbers[:: 1 + len(self.numbers) // 997]
        end = 19 if _has_steps_within(some, 60) else 16 if _has_steps_within(some, DAY) else 10
        return f"{int(text[8:10])} {month_abbr[int(text[5:7])]}{text[10:end]}" if self.yearless else text[:end]


def times_of(frame: pd.DataFrame, names: Sequence[str], orders: Mapping[str, str] | None = None) -> Times | None:
    """The fullest time that the columns `names` give: a date with its time of day, else a clock, else a number.

    `orders` holds the order of day and month for columns where it is known.
    """
    alone = [times for name in names if (times := _of_column(frame[name], name, (orders or {}).get(name, "")))]
    parts, sources = _parts(frame, names)
    dates = [times for times in alone if times.kind == "date"]
    if "year" in parts and parts.keys() & {"month", "day"}:
        used = tuple(sources[part] for part in ("year", "month", "day") if part in parts)
        dates.append(Times(seconds_of_parts(parts), "date", used))
    clocks = [times for times in alone if times.kind == "clock"]
    if (seconds := seconds_of_day(parts)) is not None and (dates or "hhmm" in parts):
        used = tuple(sources[part] for part in ("hhmm", "hour", "minute", "second") if part in parts)
        clocks.append(Times(seconds, "clock", used))
    if dates:
        date = max(dates, key=_fineness)
        if not clocks or _has_steps_within(date.numbers, DAY) or np.nanmax(clocks[0].numbers) > DAY:
            return date
        return _at_time_of_day(frame, date, clocks[0])
    if clocks:
        return replace(clocks[0], numbers=_past_midnight(clocks[0].numbers))
    return max(alone, key=lambda times: np.mean(np.diff(times.numbers) > 0) if len(frame) > 1 else 0, default=None)


def _of_column(column: pd.Series, name: str, order: str) -> Times | None:
    if not column.notna().any():
        return None
    if is_datetime64_any_dtype(column):
        local = column.dt.tz_localize(None) if column.dt.tz is None else _in_first_zone(column)
        return Times(((local - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(1, "s")).to_numpy(), "date", (name,))
    if is_numeric(column):
        values = column.to_numpy(np.float64)
        dated = dated_numbers(values, name)
        return Times(dated[0], "date", (name,)) if dated else Times(values, "number", (name,))
    dates = read_dates(column, order)
    return _from_dates(dates, (name,)) if dates else None


def _in_first_zone(column: pd.Series) -> pd.Series:
    """Summer time would make an hour repeat."""
    return column.dt.tz_convert(None) + column.dropna().iloc[0].utcoffset()


def _from_dates(dates: Dates, names: tuple[str, ...]) -> Times:
    (order, numbers), *others = dates.readings.items()
    times = Times(numbers, "date" if dates.dated else "clock", names, order, yearless=dates.yearless)
    if not others:
        return times
    row = int(np.argmax(np.abs(numbers - others[0][1]) > 0))
    return replace(times, choices={each: float(seconds[row]) for each, seconds in dates.readings.items()}, example=row)


def _at_time_of_day(frame: pd.DataFrame, date: Times, clock: Times) -> Times:
    names, seconds = (*date.columns, *clock.columns), np.nan_to_num(clock.numbers)
    if date.ambiguous and (dates := read_dates(frame[names[0]], clock=seconds)):  # the hours may settle it
        return _from_dates(dates, names)
    return replace(date, numbers=date.numbers + seconds, columns=names)


def _parts(frame: pd.DataFrame, names: Sequence[str]) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """The values of each part of a date, and its column."""
    sources = {part: name for name, part in reversed(calendar_parts(frame).items()) if name in names}
    parts = {part: frame[name].to_numpy(np.float64) for part, name in sources.items()}
    for name in names:
        if "month" not in parts and not is_numeric(frame[name]) and str(frame[name].iloc[0]).lower() in MONTH_NAMES:
            parts["month"], sources["month"] = frame[name].str.lower().map(MONTH_NAMES).to_numpy(np.float64), name
    if "month" in parts and "day" in parts and np.nanmax(parts["day"]) > 31:
        del parts["month"]
    return parts, sources


def _fineness(times: Times) -> tuple[bool, bool, int]:
    some = times.numbers[:: 1 + len(times.numbers) // 997]
    return not times.yearless, _has_steps_within(some, DAY), len(np.unique(some))


def _has_steps_within(seconds: np.ndarray, period: int) -> bool:
    return bool((seconds % period > 0).any())


def _past_midnight(seconds: np.ndarray) -> np.ndarray:
    """A clock that runs on through the night goes on counting."""
    known = np.isfinite(seconds)
    steps = np.diff(seconds[known], prepend=0)
    midnights = steps < -DAY / 2
    if (steps[~midnights] < 0).any() or seconds[known].max() > DAY:
        return seconds
    counted = seconds.copy()
    counted[known] += DAY * np.cumsum(midnights)
    return counted
