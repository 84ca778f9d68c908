"""What sets a group of rows apart: the columns that differ most, and a short rule."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype

from core.analysis.differences import Difference, categorical_difference, numeric_difference
from core.analysis.rules import Cases, learn_rule, rule_text
from core.errors import InputError
from core.sampling import sample_rows
from core.text import number_text

# Limits on rows are for each side, the group and the others.
MOST_ROWS = 10_000
MOST_CELLS = 1_000_000
FEWEST_SAMPLED = 500
MOST_RULE_ROWS = 30_000
FEWEST_FOR_RULE = 6
RULE_COLUMNS = 20

__all__ = ["Difference", "Explanation", "GroupRule", "explain"]


@dataclass(frozen=True)
class GroupRule:
    """`precision` and `recall` are those of `text` as it reads, on rows that had no part in finding it.

    `n_held_out` of those rows are the group's.
    """

    text: str
    precision: float
    recall: float
    n_held_out: int


@dataclass(frozen=True)
class Explanation:
    """The largest difference comes first. There is no rule for very few rows, or when none holds up."""

    differences: list[Difference]
    rule: GroupRule | None


def explain(
    frame: pd.DataFrame,
    columns: Sequence[str],
    inside: np.ndarray,
    outside: np.ndarray,
    categorical: Collection[str] = (),
) -> Explanation:
    """Compare the rows at positions `inside` with those `outside`; a row in both counts as inside.

    Numeric columns named in `categorical` are codes, to be compared level by level.
    """
    sides = np.zeros(len(frame), np.int8)
    sides[outside] = 2
    sides[inside] = 1
    inside, outside = np.flatnonzero(sides == 1), np.flatnonzero(sides == 2)
    if not len(inside):
        raise InputError("This group has no rows. Select some rows first.")
    if not len(outside):
        raise InputError("No rows are left to compare this group with. Choose a smaller group.")
    table = _Columns({name: frame[name] for name in columns}, categorical)
    return Explanation(table.differences(inside, outside), _rule(table, inside, outside))


@dataclass(frozen=True)
class _Columns:
    series: dict[str, pd.Series]
    categorical: Collection[str]

    def values(self, name: str, rows: np.ndarray) -> pd.Series:
        """Floats or text, with NaN for a gap. Infinite numbers are gaps too."""
        column = self.series[name]
        if not is_any_real_numeric_dtype(column.dtype):
            return column.iloc[rows].astype("str")
        numbers = column.array[rows].to_numpy(float, na_value=np.nan)
        numbers = pd.Series(np.where(np.isinf(numbers), np.nan, numbers), copy=False)
        if name in self.categorical:
            return numbers.map({code: number_text(code) for code in numbers.dropna().unique()}).astype("str")
        return numbers

    def differences(self, inside: np.ndarray, outside: np.ndarray) -> list[Difference]:
        at_most = int(np.clip(MOST_CELLS // max(len(self.series), 1), FEWEST_SAMPLED, MOST_ROWS))
        inside, outside = (side[sample_rows(len(side), at_most)] for side in (inside, outside))
        rows, n = np.concatenate([inside, outside]), len(inside)
        found = []
        for name in self.series:
            values = self.values(name, rows)
            if values.dtype == float:
                found.append(numeric_difference(name, *np.split(values.to_numpy(), [n])))
            else:
                found.append(categorical_difference(name, values.iloc[:n], values.iloc[n:]))
        return sorted(found, key=lambda difference: -abs(difference.effect))

    def cases(self, names: Collection[str], parts: Sequence[np.ndarray], totals: Sequence[int]) -> Cases:
        """`parts` are some of the rows inside and outside, which stand for `totals` rows."""
        rows, sizes = np.concatenate(parts), [len(part) for part in parts]
        columns = {name: self.values(name, rows) for name in names}
        return Cases(columns, np.repeat([True, False], sizes), np.repeat(np.divide(totals, sizes), sizes))


def _rule(table: _Columns, inside: np.ndarray, outside: np.ndarray) -> GroupRule | None:
    totals = len(inside), len(outside)
    if min(totals) < FEWEST_FOR_RULE or not table.series:
        return None
    learning, held_out = zip(_split(inside), _split(outside), strict=True)
    names = list(table.series)
    if len(names) > RULE_COLUMNS:
        # Ranked afresh: a shortlist that had seen the held-out rows would flatter the rule.
        names = [difference.column for difference in table.differences(*learning)[:RULE_COLUMNS]]
    rule = learn_rule(table.cases(names, learning, totals))
    if not rule:
        return None
    used = {condition.column for condition in rule}
    precision, recall = table.cases(used, held_out, totals).precision_and_recall(rule)
    if precision <= totals[0] / sum(totals):
        return None
    return GroupRule(rule_text(rule), precision, recall, len(held_out[0]))


def _split(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows to learn from, and all the others: at least a third."""
    chosen = sample_rows(len(rows), min(2 * len(rows) // 3, MOST_RULE_ROWS))
    return rows[chosen], np.delete(rows, chosen)
