"""Reading dates and clock times that are written as text."""

import datetime
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.tables.spelling import MONTH_NAMES

DAY = 86_400
ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
LEAP_YEAR = 2000  # for dates without a year
FIRST_DAY = datetime.date(1970, 1, 1)
_MOMENT = (
    r"^(?P<day>|.*?[ ,_]|.*?\dt|.*?\D\d{4}:)(?P<hour>\d{1,3})MARK(?P<minute>\d\d?)"
    r"(?:MARK(?P<second>\d\d?(?:[.,]\d+)?))? ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|[a-z]{3,4})? ?"
    r"(?:(?P<east>[+-]\d\d):?(?P<east_minutes>\d\d)?)?(?P<year> \d{4})?$"
)


@dataclass(frozen=True)
class Dates:
    """`readings` gives seconds for each order of day and month that may be meant, the likeliest first."""

    readings: dict[str, np.ndarray]
    dated: bool
    yearless: bool = False


def read_dates(column: pd.Series, order: str = "", clock: np.ndarray | None = None) -> Dates | None:
    """None unless most cells are dates or clock times. `order` is used if the cells allow it.

    `clock` gives the seconds since midnight, where another column holds them.
    """
    texts = pa.chunked_array(pa.array(column)).cast(pa.string())
    try:
        texts[:100].cast(pa.timestamp("us"))  # failing is slow, so fail early
        return Dates({"": texts.cast(pa.timestamp("us")).cast(pa.int64()).to_numpy() / 1e6}, dated=True)
    except pa.ArrowInvalid:
        days, own_clock = _days_and_clock(pc.utf8_lower(texts))
    clock = own_clock if clock is None else clock
    codes, distinct = pd.factorize(days.to_pandas())
    filled = len(texts) - texts.null_count
    if (np.isfinite(own_clock) & pc.equal(days, "").fill_null(False).to_numpy()).sum() > 0.8 * filled:
        return Dates({"": clock}, dated=False)
    fields = [_fields(text) for text in distinct]
    readings = {
        each: np.array([*(_day_number(parts, each) for parts in fields), np.nan])[codes] * DAY + np.nan_to_num(clock)
        for each in _possible_orders(fields, distinct)
    }
    counts = {each: np.isfinite(seconds).sum() for each, seconds in readings.items()}
    if max(counts.values()) <= 0.8 * filled:
        return None
    readings = {each: seconds for each, seconds in readings.items() if counts[each] == max(counts.values())}
    yearless = all(map(_lacks_year, fields))
    return Dates({order: readings[order]} if order in readings else _likeliest(readings), True, yearless)


def _days_and_clock(texts: pa.ChunkedArray) -> tuple[pa.ChunkedArray, np.ndarray]:
    """Each cell without its time of day, and that time in seconds, in the time zone of the first."""
    first = texts.drop_null()[:100].to_pylist()
    # 18.00.00 alone is a clock time only where it cannot be a date.
    dotted = not any(":" in text for text in first) and any(
        re.search(r"[ t]\d\d?\.\d\d(\.\d\d)?$|^00?\.\d\d\.\d\d$|^\d\d?\.(00|1[3-9]|[2-5]\d)\.\d\d$", text)
        for text in first
    )
    found = pc.extract_regex(texts, _MOMENT.replace("MARK", r"\." if dotted else ":"))

    def part(name: str) -> pa.ChunkedArray:
        return pc.struct_field(found, name)

    def number(name: str) -> np.ndarray:
        digits = pc.replace_substring(part(name), ",", ".")
        return pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()).to_numpy()

    half = part("half").fill_null("")
    hours = number("hour")
    hours = np.where(pc.equal(half, ""), hours, hours % 12 + 12 * pc.equal(half, "p").to_numpy())
    east = number("east") * 3600 + np.copysign(number("east_minutes") * 60, number("east"))
    east = east - next(iter(east[np.isfinite(east)]), 0)
    days = pc.coalesce(pc.binary_join_element_wise(part("day"), part("year"), ""), texts)
    return days, hours * 3600 + number("minute") * 60 + number("second") - east


def _fields(text: str) -> list[str]:
    """The numbers in a date, and its month, quarter or week by name."""
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)\D?", text):
        return list(compact.groups())
    if monthly := re.fullmatch(r"([^\W\d_]+)[-'](\d\d)", text):  # a spreadsheet's Mar-24; a log's "Mar 24" is a day
        text = f"{monthly[1]} {_year(monthly[2])}"
    tokens = re.findall(r"[qw]\d\d?|\d{1,4}|[^\W\d_]+", text[:60])
    return [token for token in tokens if token[-1].isdecimal() or token in MONTH_NAMES]


def _lacks_year(parts: list[str]) -> bool:
    numbers = [part for part in parts if part.isdecimal()]
    return not numbers or (len(numbers) == 1 and len(numbers[0]) <= 2)


def _possible_orders(fields: list[list[str]], texts: pd.Index) -> list[str]:
    open_to_doubt = [
        (parts, text)
        for parts, text in zip(fields, texts, strict=True)
        if len(parts) == 3 and len(parts[0]) <= 2 and all(part.isdecimal() for part in parts)
    ]
    if not open_to_doubt:
        return [""]
    parts, text = open_to_doubt[0]
    month_first = "." not in text or any(int(parts[1]) > 12 for parts, _ in open_to_doubt)  # rare with dots
    return ["dmy", *["mdy"] * month_first, *["ymd"] * (len(parts[2]) <= 2)]


def _day_number(parts: list[str], order: str) -> float:
    """Days since 1970, or NaN."""
    numbers = [part for part in parts if part.isdecimal()]
    word = next((part for part in reversed(parts) if not part.isdecimal()), "")
    try:
        if word in MONTH_NAMES:
            date = _in_month(MONTH_NAMES[word], numbers)
        elif word:
            (year,), count = map(_year, numbers), int(word[1:])
            weekly = word[0] == "w"
            date = datetime.date.fromisocalendar(year, count, 1) if weekly else datetime.date(year, 3 * count - 2, 1)
        elif len(numbers) == 2:
            year_text, month = numbers if len(numbers[0]) == 4 else numbers[::-1]
            date = datetime.date(int(year_text) * (len(year_text) == 4), int(month), 1)
        else:
            named = dict(zip("ymd" if numbers and len(numbers[0]) == 4 else order or "ymd", numbers, strict=True))
            date = datetime.date(_year(named["y"]), int(named["m"]), int(named["d"]))
    except ValueError:
        return np.nan
    return (date - FIRST_DAY).days


def _in_month(month: int, numbers: list[str]) -> datetime.date:
    if not numbers:
        return datetime.date(LEAP_YEAR, month, 1)
    if len(numbers) == 1:
        number = int(numbers[0])
        return datetime.date(number, month, 1) if len(numbers[0]) == 4 else datetime.date(LEAP_YEAR, month, number)
    year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    return datetime.date(_year(year), month, int(day))


def _year(digits: str) -> int:
    return int(digits) if len(digits) > 2 else 1950 + (int(digits) - 50) % 100


def _likeliest(readings: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Those left by the rows' running one way, and then by their being evenly spaced."""
    known = {order: seconds[np.isfinite(seconds)] for order, seconds in readings.items()}
    first = next(iter(known))
    if all(np.array_equal(known[first], seconds) for seconds in known.values()):
        return {"": readings[first]}
    if len(np.unique(known[first] // DAY)) >= 5:  # fewer may well be in order by chance
        turns = {order: _turns(seconds) for order, seconds in known.items()}
        known = {order: seconds for order, seconds in known.items() if turns[order] <= 4 * min(turns.values())}
    holes = {order: _longest_step(seconds) for order, seconds in known.items()}
    evenest = min(holes, key=holes.__getitem__)
    if holes[evenest] <= (1.2 if _turns(known[evenest]) else 20):  # a log in time order may have dropouts
        known = {order: seconds for order, seconds in known.items() if holes[order] < 4 * holes[evenest]}
    spans = {order: np.ptp(seconds) for order, seconds in known.items()}
    if len(known) > 1 and spans.get("ymd", 0) >= min(span for order, span in spans.items() if order != "ymd"):
        known.pop("ymd", None)  # the rarest order is offered only if it gathers the dates
    return {order: readings[order] for order in known}


def _turns(seconds: np.ndarray) -> int:
    steps = np.diff(seconds // DAY)
    return min(int((steps < 0).sum()), int((steps > 0).sum()))


def _longest_step(seconds: np.ndarray) -> float:
    """As a multiple of the usual one."""
    steps = np.diff(np.unique(seconds))
    return float(steps.max() / np.median(steps)) if len(steps) >= 3 else np.inf
