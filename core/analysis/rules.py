"""A short rule that picks out a group: one branch of a shallow decision tree, tidied for reading."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from core.analysis.folds import sample_by_class
from core.text import either_text, number_text, roundest_between

DEPTH = 4
TREE_ROWS = 3000
MOST_LEVELS = 8
ROUNDING_LOSS = 0.002
"""The F1 score that a threshold may give up for fewer digits."""


@dataclass(frozen=True)
class Condition:
    """A threshold on a number, or a test for some levels, or with neither a test for a gap.

    `holds` is False for the opposite test: "≤" for ">", "is not" for "is". A gap passes no threshold.
    """

    column: str
    holds: bool = True
    threshold: float | None = None
    levels: tuple[str, ...] = ()

    def passed_by(self, values: pd.Series) -> np.ndarray:
        if self.threshold is not None:
            return values.to_numpy() > self.threshold if self.holds else values.to_numpy() <= self.threshold
        return (values.isin(self.levels) if self.levels else values.isna()).to_numpy() == self.holds

    def __str__(self) -> str:
        # A wavelength for a name would read as a sum: "103 ≤ 0.198".
        name = f"the value at {self.column}" if self.column.replace(".", "", 1).isdecimal() else self.column
        if self.threshold is not None:
            return f"{name} {'>' if self.holds else '≤'} {number_text(self.threshold)}"
        what = either_text(self.levels) if self.levels else "missing"
        return f"{name} {'is' if self.holds else 'is not'} {what}"


@dataclass(frozen=True)
class Cases:
    """Rows of both sides, as floats or text per column, and how many of the table's rows each stands for."""

    columns: dict[str, pd.Series]
    inside: np.ndarray
    weights: np.ndarray

    def passing(self, rule: list[Condition]) -> np.ndarray:
        passed = np.ones(len(self.inside), bool)
        for condition in rule:
            passed &= condition.passed_by(self.columns[condition.column])
        return passed

    def precision_and_recall(self, rule: list[Condition]) -> tuple[float, float]:
        passed = self.passing(rule)
        found = self.weights[passed & self.inside].sum()
        if not found:
            return 0.0, 0.0
        return float(found / self.weights[passed].sum()), float(found / self.weights[self.inside].sum())

    def f1(self, rule: list[Condition]) -> float:
        precision, recall = self.precision_and_recall(rule)
        return 2 * precision * recall / (precision + recall) if recall else 0.0


def learn_rule(cases: Cases) -> list[Condition]:
    """The conditions, all of which must hold; none when no rule beats taking every row."""
    # A condition must earn its place by more than chance would give it.
    price = 0.01 + 1 / np.count_nonzero(cases.inside)

    def worth(rule: list[Condition]) -> float:
        return cases.f1(rule) - price * len(rule)

    rule = _refitted(max(_branches(cases), key=worth, default=[]), cases)
    while len(rule) > 1:
        shorter = max((rule[:i] + rule[i + 1 :] for i in range(len(rule))), key=worth)
        shorter = _refitted(shorter, cases)
        if worth(shorter) < worth(rule):
            break
        rule = shorter
    return rule if cases.f1(rule) > cases.f1([]) else []


def rule_text(rule: list[Condition]) -> str:
    """Two thresholds on one column read as a range."""
    parts = []
    for column in dict.fromkeys(condition.column for condition in rule):
        own = sorted((each for each in rule if each.column == column), key=lambda each: not each.holds)
        match own:
            case [Condition(_, True, float() as low), Condition(_, False, float()) as upper]:
                parts.append(f"{number_text(low)} < {upper}")
            case _:
                parts.extend(map(str, own))
    return " and ".join(parts)


def _branches(cases: Cases) -> Iterator[list[Condition]]:
    """The conditions that lead to each node of a tree in which the group outweighs the other rows."""
    rows = sample_by_class(cases.inside, np.array([False, True]), TREE_ROWS)
    inside = cases.inside[rows]
    questions = [
        question for name, values in cases.columns.items() for question in _questions(name, values.iloc[rows], inside)
    ]
    tree = DecisionTreeClassifier(max_depth=DEPTH, class_weight="balanced", random_state=0)
    nodes = tree.fit(np.column_stack([answers for _, answers, _ in questions]), inside).tree_

    def below(node: int, path: list[Condition]) -> Iterator[list[Condition]]:
        if path and nodes.value[node, 0, 1] > 0.5:
            yield path
        if nodes.children_left[node] >= 0:
            asked, _, distinct = questions[nodes.feature[node]]
            if np.isinf(nodes.threshold[node]):  # the tree's way to part gaps from values
                asked = Condition(asked.column)
            elif distinct is not None:
                asked = replace(asked, threshold=float(distinct[int(nodes.threshold[node])]))
            yield from below(nodes.children_left[node], [*path, replace(asked, holds=False)])
            yield from below(nodes.children_right[node], [*path, asked])

    return below(0, [])


def _questions(name: str, values: pd.Series, inside: np.ndarray) -> Iterator[tuple[Condition, Any, Any]]:
    """What the tree may ask of a column, the rows' answers, and for numbers the value of each rank."""
    if values.dtype == float:
        # Ranks, because the tree's float32 cannot tell large, close values apart.
        ranks, distinct = pd.factorize(values.to_numpy(), sort=True)
        yield Condition(name), np.where(ranks < 0, np.nan, ranks), distinct
        return
    excess = (values[inside].value_counts() / inside.sum()).sub(
        values[~inside].value_counts() / (~inside).sum(), fill_value=0
    )
    choices: list[tuple[str, ...]] = [(), *((level,) for level in excess.abs().nlargest(MOST_LEVELS).index)]
    choices += [tuple(side.nlargest(count).index) for count in (2, 3) for side in (excess, -excess)]
    # Of two tests that part the rows alike, the tree should only see the shorter.
    seen = set()
    for levels in choices:
        condition = Condition(name, levels=levels)
        answers = condition.passed_by(values)
        if (parting := (answers ^ answers[0]).tobytes()) not in seen:
            seen.add(parting)
            yield condition, answers, None


def _refitted(rule: list[Condition], cases: Cases) -> list[Condition]:
    """Each threshold in turn moves to a round number that does best beside the other conditions."""
    rule = list(rule)
    for i, condition in enumerate(rule):
        if condition.threshold is None:
            continue
        values = cases.columns[condition.column].to_numpy()
        rows = np.flatnonzero(cases.passing(rule[:i] + rule[i + 1 :]) & ~np.isnan(values))
        distinct, ranks = np.unique(values[rows], return_inverse=True)
        if len(distinct) < 2:
            continue
        # The weight of all rows, and of the group's, that pass a threshold after each distinct value.
        weights = cases.weights[rows]
        below = np.cumsum([np.bincount(ranks, w) for w in (weights, weights * cases.inside[rows])], axis=1)
        passed, found = (below[:, -1:] - below if condition.holds else below)[:, :-1]
        f1 = 2 * found / (passed + cases.weights[cases.inside].sum())

        worse = np.concatenate([[-1], np.flatnonzero(f1 < f1.max() - ROUNDING_LOSS), [len(f1)]])
        after = worse.searchsorted(f1.argmax())
        low, high = distinct[worse[after - 1] + 1], distinct[worse[after]]
        # Other rows may lie just past the last one seen, unless the values are whole numbers.
        margin = 0 if np.all(distinct == np.round(distinct)) else high / 10 - low / 10
        rule[i] = replace(condition, threshold=roundest_between(low + margin, high - margin))
    return rule
