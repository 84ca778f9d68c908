"""Ticks for times, row numbers and logarithms. Layers are painted on linear axes, so the labels are made here."""

from calendar import month_abbr
from itertools import pairwise

import numpy as np

from core.tables.dates import DAY
from core.tables.times import Times
from core.text import number_text

Ticks = tuple[np.ndarray, list[str]]

MINUTE, HOUR, MONTH = 60, 3600, 30.44 * DAY
CLOCK_STEPS = (1, 2, 5, 10, 15, 30, *(n * MINUTE for n in (1, 2, 5, 10, 15, 30)), *(n * HOUR for n in (1, 2, 3, 6, 12)))
DAY_STEPS = tuple(n * DAY for n in (1, 2, 4, 7, 14))


def round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that reaches `least`."""
    power = 10.0 ** np.floor(np.log10(least))
    return float(next(n * power for n in (1, 2, 5, 10) if n * power >= least))


def _multiples(low: float, high: float, step: float) -> np.ndarray:
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step


def place_ticks(low: float, high: float, count: float, times: Times | None) -> Ticks:
    """At most about `count` round places between two times or, without `times`, two row numbers."""
    least = max((high - low) / count, 1e-3 if times and times.kind != "number" else 1e-11 * max(abs(low), 1e-9))
    if not times or times.kind == "number":
        values = _multiples(low, high, round_step(least if times else max(least, 1)))
        return values, [times.text(value) if times else f"{value:,.0f}" for value in values]
    if least > DAY_STEPS[-1] and times.kind == "date":
        return _month_ticks(low, high, least / MONTH, times.yearless)
    step = round_step(least) if least < 0.5 else next((n for n in (*CLOCK_STEPS, *DAY_STEPS) if n >= least), 0)
    values = _multiples(low, high, step or DAY * round_step(least / DAY))
    stamps = [str(np.datetime64(round(value * 1000), "ms")) for value in values]
    end = -7 if step >= MINUTE else -4 if step >= 1 else None
    if times.kind == "clock":
        hours = (f"{value // HOUR:.0f}" for value in values)
        return values, [hour + stamp[-10:end] for hour, stamp in zip(hours, stamps, strict=True)]
    days = [f"{int(stamp[-15:-13])} {month_abbr[int(stamp[-18:-16])]}" for stamp in stamps]
    years = ["" if times.yearless else stamp[:-19] for stamp in stamps]
    if step >= DAY:
        return values, _in_two_lines(days, years)
    dates = [f"{day} {year}".strip() for day, year in zip(days, years, strict=True)]
    return values, _in_two_lines([stamp[-12:end] for stamp in stamps], dates)


def _month_ticks(low: float, high: float, least: float, yearless: bool) -> Ticks:
    step = next((n for n in (1, 2, 3, 6) if n >= least), 0) or 12 * round_step(max(least / 12, 1))
    since_year_0 = _multiples(low / MONTH + 12 * 1970 - 1, high / MONTH + 12 * 1970 + 1, step).astype(int)
    values = (since_year_0 - 12 * 1970).astype("datetime64[M]").astype("datetime64[s]").astype(float)
    inside = (values >= low) & (values <= high)
    years = ["" if yearless else str(month // 12) for month in since_year_0[inside]]
    months = [month_abbr[month % 12 + 1] for month in since_year_0[inside]]
    return values[inside], years if step >= 12 else _in_two_lines(months, years)


def _in_two_lines(fine: list[str], coarse: list[str]) -> list[str]:
    """The coarse part is said only where it changes."""
    changes = pairwise(["", *coarse])
    return [text + f"<br>{now}" * (now != before) for text, (before, now) in zip(fine, changes, strict=True)]


def log_ticks(low: float, high: float, count: int = 8) -> Ticks:
    """About `count` of them, for an axis that holds logarithms."""
    span = max(high - low, 1e-9)
    factors = next((each for each in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5)) if span * len(each) < count + 1), (1,))
    powers = _multiples(np.floor(low), high, np.ceil(span / count))
    ticks = {power + np.log10(factor): (factor, power) for power in powers for factor in factors}
    texts = [
        number_text(round(factor * 10.0**power, 9)) if abs(power) < 5 else f"{factor}×10<sup>{power:.0f}</sup>"
        for factor, power in ticks.values()
    ]
    return np.array(list(ticks)), [text.removeprefix("1×") for text in texts]
