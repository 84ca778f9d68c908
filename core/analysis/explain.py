"""What sets a group of rows apart: the columns that differ most, and a short rule."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from core.analysis.columns import Columns
from core.analysis.differences import (
    NUMERIC_KINDS,
    Difference,
    Kind,
    categorical_difference,
    numeric_difference,
    time_difference,
)
from core.analysis.effects import numeric_effects
from core.analysis.rules import Cases, learn_rule, rule_text
from core.errors import InputError
from core.sampling import sample_rows

MOST_DESCRIBED = 100
MOST_RULE_ROWS = 30_000  # for each side, the group and the others
FEWEST_FOR_RULE = 6
RULE_COLUMNS = 20
LEAST_GAIN = 1 / 3
"""A rule's precision must go this far from the group's share of the rows towards 100%."""

LEAST_RECALL = 0.25
RULE_LEVEL = 0.01
NEAR_TIE = 0.05

__all__ = ["Difference", "Explanation", "GroupRule", "Kind", "explain"]


@dataclass(frozen=True)
class GroupRule:
    """`precision` and `recall` are those of `text` as it reads, on rows that had no part in finding it.

    `n_held_out` of those rows are the group's.
    """

    text: str
    precision: float
    recall: float
    n_held_out: int
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Explanation:
    """The largest difference comes first. There is no rule for very few rows, or when none holds up.

    `effects` has a row for every column: "Column", "Effect", "Kind" and "Feature". `differences` describe the
    strongest hundred features and as many other columns. `rule` speaks of features, so it describes a group
    that was cut from them and confirms nothing; `independent_rule` speaks of the other columns.
    """

    differences: list[Difference]
    effects: pd.DataFrame
    rule: GroupRule | None
    independent_rule: GroupRule | None


def explain(
    frame: pd.DataFrame,
    columns: Sequence[str],
    inside: np.ndarray,
    outside: np.ndarray,
    categorical: Collection[str] = (),
    others: Sequence[str] = (),
) -> Explanation:
    """Compare the rows at positions `inside` with those `outside`; a row in both counts as inside.

    `columns` are the features, and `others` any further columns. Numeric columns named in `categorical` are
    codes, to be compared level by level.
    """
    sides = np.zeros(len(frame), np.int8)
    sides[outside] = 2
    sides[inside] = 1
    inside, outside = np.flatnonzero(sides == 1), np.flatnonzero(sides == 2)
    if not len(inside):
        raise InputError("This group has no rows. Select some rows first.")
    if not len(outside):
        raise InputError("No rows are left to compare this group with. Choose a smaller group.")
    features = set(columns)
    effects, differences, rules = [], [], []
    for is_feature, names in ((False, [name for name in others if name not in features]), (True, columns)):
        table = Columns(frame, names, categorical)
        sampled = table.sampled(inside), table.sampled(outside)
        effects.append(_effects(table, *sampled).assign(Feature=is_feature))
        strongest = effects[-1]["Column"].iloc[:MOST_DESCRIBED]
        differences += [replace(_difference(table, name, *sampled), is_feature=is_feature) for name in strongest]
        rules.append(_rule(table, inside, outside))
    # Features are flattered by having made the group, so a near tie goes to the independent column.
    differences.sort(key=lambda each: NEAR_TIE * each.is_feature - abs(each.effect))
    every = pd.concat(effects, ignore_index=True)
    order = np.argsort((NEAR_TIE * every["Feature"] - every["Effect"].abs()).to_numpy(), kind="stable")
    return Explanation(differences, every.iloc[order].reset_index(drop=True), rules[1], rules[0])


def _difference(table: Columns, name: str, inside: np.ndarray, outside: np.ndarray) -> Difference:
    a, b = table.values(name, inside), table.values(name, outside)
    if a.dtype != float:
        return categorical_difference(name, a, b)
    return (time_difference if name in table.times else numeric_difference)(name, a.to_numpy(), b.to_numpy())


def _effects(table: Columns, inside: np.ndarray, outside: np.ndarray) -> pd.DataFrame:
    """Every column's effect, strongest first."""
    numeric = numeric_effects(*np.split(table.measurements(np.r_[inside, outside]), [len(inside)], axis=1))
    effects = np.r_[numeric.strongest, [_difference(table, name, inside, outside).effect for name in table.categories]]
    kinds = [NUMERIC_KINDS[choice].value for choice in numeric.choice] + [Kind.CATEGORY.value] * len(table.categories)
    found = pd.DataFrame({"Column": table.numbers + table.times + table.categories, "Effect": effects, "Kind": kinds})
    return found.iloc[np.lexsort((-np.pad(numeric.distance, (0, len(table.categories))), -np.abs(effects)))]


def _cases(table: Columns, names: Collection[str], parts: Sequence[np.ndarray], totals: Sequence[int]) -> Cases:
    """`parts` are some of the rows inside and outside, which stand for `totals` rows."""
    rows, sizes = np.concatenate(parts), [len(part) for part in parts]
    columns = {name: table.values(name, rows) for name in names}
    return Cases(columns, np.repeat([True, False], sizes), np.repeat(np.divide(totals, sizes), sizes))


def _rule(table: Columns, inside: np.ndarray, outside: np.ndarray) -> GroupRule | None:
    totals, names = (len(inside), len(outside)), [name for name in table.names if name not in table.times]
    if min(totals) < FEWEST_FOR_RULE or not names:
        return None
    learning, held_out = zip(_split(inside), _split(outside), strict=True)
    if len(names) > RULE_COLUMNS:
        # Ranked afresh: a shortlist that had seen the held-out rows would flatter the rule.
        ranked = _effects(table, *map(table.sampled, learning))["Column"]
        names = list(ranked[~ranked.isin(table.times)].iloc[:RULE_COLUMNS])
    rule = learn_rule(_cases(table, names, learning, totals))
    if not rule:
        return None
    tested = _cases(table, {condition.column for condition in rule}, held_out, totals)
    (precision, recall), passed = tested.precision_and_recall(rule), tested.passing(rule)
    base_rate = totals[0] / sum(totals)
    by_chance = hypergeom.sf(np.sum(passed & tested.inside) - 1, len(passed), len(held_out[0]), passed.sum())
    if precision < base_rate + LEAST_GAIN * (1 - base_rate) or recall < LEAST_RECALL or by_chance > RULE_LEVEL:
        return None
    return GroupRule(rule_text(rule), precision, recall, len(held_out[0]), tuple(each.column for each in rule))


def _split(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows to learn from, and all the others: at least a third."""
    chosen = sample_rows(len(rows), min(2 * len(rows) // 3, MOST_RULE_ROWS))
    return rows[chosen], np.delete(rows, chosen)
