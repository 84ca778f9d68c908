import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.tables.times import times_of

HOURS = pd.date_range("2024-03-01 22:30", periods=600, freq="3h")
DAYS = pd.date_range("2023-12-05", periods=70)


def times(**columns):
    frame = pd.DataFrame(columns)
    return times_of(frame, list(frame))


def assert_are(found, expected):
    assert found.kind == "date" and not found.ambiguous
    np.testing.assert_array_equal(found.datetimes, expected.to_numpy("datetime64[us]"))


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y/%m/%d %H:%M", "%Y-%m-%dT%H:%M:%S-03:30", "%Y%m%dT%H:%M"),
        *("%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%y %H.%M.%S", "%y-%m-%d %H:%M", "%d-%b-%y %H:%M"),
        *("%a %b %d %H:%M:%S UTC %Y", "%d/%b/%Y:%H:%M:%S +0100", "%B %d, %Y %I:%M %p"),
    ],
)
def test_text(form):
    assert_are(times(when=HOURS.strftime(form)), HOURS)


@pytest.mark.parametrize(
    "numbers",
    [
        (HOURS - pd.Timestamp(0)).total_seconds(),
        (HOURS - pd.Timestamp(0)).total_seconds() * 1000,
        (HOURS - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1),
        HOURS.to_julian_date(),
        HOURS.strftime("%Y%m%d%H%M").astype(int),
        HOURS,
        HOURS.tz_localize("Asia/Tokyo"),
    ],
)
def test_numbers_and_timestamps(numbers):
    assert_are(times(date=numbers), HOURS)


def test_dates_spread_over_columns():
    assert_are(times(Date=HOURS.strftime("%d/%m/%Y"), Time=HOURS.strftime("%H.%M.%S")), HOURS)
    assert_are(times(YY=HOURS.year % 100, MM=HOURS.month, DD=HOURS.day, hh=HOURS.hour, mm=HOURS.minute), HOURS)
    assert_are(times(Year=HOURS.year, DOY=HOURS.day_of_year, MST=HOURS.hour * 100 + HOURS.minute), HOURS)
    months = pd.date_range("2018-01-01", periods=30, freq="MS")
    assert_are(times(Month=months.month_name(), Year=months.year), months)
    for form in ("%Y-%m", "%b-%y", "%YM%m", "%m/%Y"):
        assert_are(times(month=months.strftime(form)), months)


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
def test_spacing_and_order_settle_day_and_month(form):
    two_days = pd.date_range("2024-03-04 20:00", periods=40, freq="15min")
    assert_are(times(when=two_days.strftime(f"{form} %H:%M")), two_days)
    assert_are(times(day=two_days.strftime(form), clock=two_days.strftime("%H:%M")), two_days)
    for dates in (pd.date_range("2020-01-01", periods=30, freq="MS"), DAYS[DAYS.day <= 12]):
        assert_are(times(when=dates.strftime(form)), dates)


def test_what_nothing_settles_is_ambiguous_until_told():
    frame = pd.DataFrame({"when": [f"{day:02}/01/2024" for day in range(1, 13)]})
    guess = times_of(frame, ["when"])
    assert {order: guess.text(number) for order, number in guess.choices.items()} == {
        "dmy": "2024-01-02",
        "mdy": "2024-02-01",
    }
    assert_are(times_of(frame, ["when"], {"when": "mdy"}), pd.date_range("2024-01-01", periods=12, freq="MS"))


def test_clocks_run_past_midnight_and_counters_stay_numbers():
    clock = times(clock=["23:00", None, "23:30:15", "0:30"])
    assert [clock.text(number) for number in clock.numbers] == ["23:00:00", "", "23:30:15", "24:30:00"]
    counter = times(**{"Time (s)": np.arange(40_000, 40_010) + 0.5})
    assert (counter.kind, counter.numbers[0]) == ("number", 40_000.5)


def test_dates_without_a_year_are_shown_without_one():
    log = times(when=["Mar  9 23:59:58", "Mar 10 00:00:03"])
    assert (np.diff(log.numbers).tolist(), log.text(log.numbers[1])) == ([5], "10 Mar 00:00:03")


def test_a_change_to_summer_time_keeps_the_rows_evenly_spaced():
    local = pd.date_range("2024-10-26", periods=60, freq="h", tz="Europe/Madrid")
    for column in (local, local.strftime("%Y-%m-%d %H:%M%z")):
        assert set(np.diff(times(when=column).numbers)) == {3600}


def test_cells_that_are_no_dates_have_no_time():
    found = times(when=[*DAYS.strftime("%d/%m/%Y"), "unknown", None, "31/02/2024"])
    assert np.isnan(found.numbers).tolist() == [False] * 70 + [True] * 3
    assert times(when=["red", "green"]) is None


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.text("0123456789/:.- tqwmar²٣", max_size=14) | st.none(), min_size=1, max_size=4))
def test_any_text_gives_times_or_none(cells):
    found = times(when=pd.array(cells, dtype="str"))
    assert found is None or len([found.text(number) for number in found.numbers]) == len(cells)
