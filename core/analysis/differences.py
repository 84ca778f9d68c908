"""How one column differs between a group and the rows it is compared with.

Every effect is Cliff's delta of some score: the chance that a row of the group scores higher than another
row, less the chance that it scores lower. For a yes-or-no score that is the difference of two shares, which
is why numbers, categories and gaps can be ranked together.
"""

from dataclasses import dataclass, replace
from enum import Enum

import numpy as np
import pandas as pd

from core.analysis.effects import numeric_effects
from core.text import either_text, number_text, percent_text, rounded_text

MOST_BINS = 24
MOST_LEVELS = 12
MOST_NAMED = 3
MISSING = "(missing)"
OTHER = "(other)"


class Kind(Enum):
    """What a positive effect means: higher, more spread out, more gaps, or more often some levels."""

    LEVEL = "level"
    SPREAD = "spread"
    GAPS = "gaps"
    CATEGORY = "category"


NUMERIC_KINDS = (Kind.LEVEL, Kind.SPREAD, Kind.GAPS)
"""In the order of `Effects.choice`."""


@dataclass(frozen=True)
class Difference:
    """`effect` runs from -1 to 1, and `direction` says in a word or two what its sign stands for.

    `bins` are centres or, for categories, labels; `inside` and `outside` are each side's share per bin.
    """

    column: str
    kind: Kind
    effect: float
    direction: str
    summary: str
    bins: tuple[float | str, ...]
    inside: np.ndarray
    outside: np.ndarray
    logarithmic: bool = False  # whether the bins are evenly spaced in their logarithm
    is_feature: bool = True  # other columns had no part in making the groups, so they are independent evidence


def numeric_difference(column: str, inside: np.ndarray, outside: np.ndarray) -> Difference:
    """The strongest of three differences: in level, in spread, and in the share of gaps (NaN)."""
    a, b = np.sort(inside[~np.isnan(inside)]), np.sort(outside[~np.isnan(outside)])
    effects = numeric_effects(inside[None], outside[None])
    kind, effect = NUMERIC_KINDS[effects.choice[0]], float(effects.strongest[0])
    if kind is Kind.GAPS:
        direction = _direction(effect, "more gaps", "fewer gaps")
        summary = f"Missing in {_against(1 - len(a) / len(inside), 1 - len(b) / len(outside))}"
    else:
        direction, summary = _compare_values(a, b, kind, effect)
    both = np.concatenate([a, b])
    if not _spans_decades(both):
        return Difference(column, kind, effect, direction, summary, *_histograms(a, b))
    least = both[both > 0].min()
    powers, shares_a, shares_b = _histograms(*(np.log10(np.maximum(side, least)) for side in (a, b)))
    return Difference(
        column, kind, effect, direction, summary, tuple(10**power for power in powers), shares_a, shares_b, True
    )


def time_difference(column: str, inside: np.ndarray, outside: np.ndarray) -> Difference:
    """As for numbers, in words of time. The values are seconds since 1970."""
    found = numeric_difference(column, inside, outside)
    centres, shares_a, shares_b = _histograms(*(np.sort(side[~np.isnan(side)]) for side in (inside, outside)))
    by_day = len(centres) > 1 and np.diff(centres).min() >= 86_400

    def text(seconds: float) -> str:
        return str(np.datetime64(round(seconds), "s"))[: 10 if by_day else None].replace("T", " ")

    found = replace(found, bins=tuple(map(text, centres)), inside=shares_a, outside=shares_b, logarithmic=False)
    if found.kind is Kind.GAPS:
        return found
    direction = {"higher": "later", "lower": "earlier"}.get(found.direction, found.direction)
    own, others = (" to ".join(map(text, np.nanquantile(side, [0.25, 0.75]))) for side in (inside, outside))
    summary = f"{direction.capitalize()}: the central half runs from {own} in the group, against {others}."
    return replace(found, direction=direction, summary=summary)


def _spans_decades(values: np.ndarray) -> bool:
    """Whether even bins would put nearly all of these amounts into the first."""
    positive = values[values > 0]
    if len(positive) <= len(values) / 2 or values.min() < 0:
        return False
    low, high = np.quantile(positive, [0.1, 0.9])
    return bool(high / 30 > low)


def categorical_difference(column: str, inside: pd.Series, outside: pd.Series) -> Difference:
    """The difference in the share of the few levels that are clearly more common, or clearly rarer."""
    names, a, b = _level_shares(inside, outside)
    chosen = _telling_levels(a, b, len(inside), len(outside))
    effect = float(a[chosen].sum() - b[chosen].sum())
    summary = f"Is {either_text(names[chosen])} in {_against(a[chosen].sum(), b[chosen].sum())}"
    direction = _direction(effect, f"more often {names[chosen[0]]}", f"less often {names[chosen[0]]}")
    if len(names) > MOST_LEVELS:
        shown = np.union1d(chosen, np.arange(MOST_LEVELS - 1))
        names = np.append(names[shown], OTHER)
        a, b = (np.append(shares[shown], np.delete(shares, shown).sum()) for shares in (a, b))
    return Difference(column, Kind.CATEGORY, effect, direction, summary, tuple(names), a, b)


def _telling_levels(a: np.ndarray, b: np.ndarray, n_a: int, n_b: int) -> np.ndarray:
    """The level whose shares differ most, with up to two more that differ the same way beyond chance."""
    pooled = (n_a * a + n_b * b) / (n_a + n_b)
    noise = 2 * np.sqrt(np.maximum(pooled * (1 - pooled), 0) * (1 / n_a + 1 / n_b))

    def leading(excess: np.ndarray) -> np.ndarray:
        top = np.argsort(-excess, kind="stable")[:MOST_NAMED]
        return top[(excess[top] > np.maximum(noise[top], excess[top[0]] / 10)) | (top == top[0])]

    more, fewer = leading(a - b), leading(b - a)
    # What a group is says more than what it is not.
    return fewer if (b - a)[fewer].sum() > (a - b)[more].sum() + 0.05 else more


def _level_shares(inside: pd.Series, outside: pd.Series) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The levels' names and each side's share of them, commonest first."""
    codes, levels = pd.factorize(pd.concat([inside, outside]).fillna(MISSING))
    a, b = (np.bincount(side, minlength=len(levels)) / len(side) for side in np.split(codes, [len(inside)]))
    order = np.argsort(-(a + b), kind="stable")
    return levels.to_numpy(object)[order], a[order], b[order]


def _compare_values(a: np.ndarray, b: np.ndarray, kind: Kind, effect: float) -> tuple[str, str]:
    """The direction and a sentence, for two sorted samples."""
    (low_a, median_a, high_a), (low_b, median_b, high_b) = _quartiles(a), _quartiles(b)
    detail = max(abs(median_a - median_b), min(high_a - low_a, high_b - low_b))

    def text(value: float) -> str:
        return rounded_text(value, detail)

    if kind is Kind.SPREAD:
        direction = _direction(effect, "more spread out", "less spread out")
        ranges = f"{text(low_a)} to {text(high_a)} in the group, against {text(low_b)} to {text(high_b)}"
        return direction, f"{direction.capitalize()}: the central half runs from {ranges}."

    direction = _direction(effect, "higher", "lower")
    if median_a != median_b or effect == 0:
        medians = f"{text(median_a)} in the group, against {text(median_b)}"
        return direction, f"{direction.capitalize()}: the median is {medians}."
    # Equal medians, as in a column that is mostly zero, would say nothing.
    upwards = effect > 0 or min(a[0], b[0]) == median_a
    side, beyond = ("above", np.greater) if upwards and max(a[-1], b[-1]) > median_a else ("below", np.less)
    shares = _against(beyond(a, median_a).mean(), beyond(b, median_a).mean())
    return direction, f"{direction.capitalize()}: {side} {number_text(median_a)} in {shares}"


def _quartiles(ordered: np.ndarray) -> np.ndarray:
    places = (len(ordered) - 1) * np.array([0.25, 0.5, 0.75])
    return ordered[np.floor(places).astype(int)] / 2 + ordered[np.ceil(places).astype(int)] / 2


def _histograms(a: np.ndarray, b: np.ndarray) -> tuple[tuple[float, ...], np.ndarray, np.ndarray]:
    """Bins over the bulk of both sorted samples. Far tails are counted in the end bins."""
    centres = np.union1d(a, b)
    if len(centres) > MOST_BINS // 2:
        bulks = np.array([_bulk(side) for side in (a, b) if len(side)])
        low, high = (bulks.min(), bulks.max()) if np.ptp(bulks) > 0 else (centres[0], centres[-1])
        count = int(np.clip(np.sqrt(len(a) + len(b)), 6, MOST_BINS))
        width = high / count - low / count
        if np.all(centres == np.round(centres)):
            # Every bin must hold equally many whole numbers, or the bars form a comb.
            width, low = np.ceil(width), np.floor(low) - 0.5
            count = int(np.ceil((high - low) / width))
        centres = low + width * (np.arange(count) + 0.5)
    borders = centres[:-1] / 2 + centres[1:] / 2
    shares_a, shares_b = (
        np.bincount(borders.searchsorted(side), minlength=len(centres)) / max(len(side), 1) for side in (a, b)
    )
    return tuple(centres.tolist()), shares_a, shares_b


def _bulk(ordered: np.ndarray) -> tuple[float, float]:
    """The range of the values within three interquartile ranges of the central half."""
    low, _, high = _quartiles(ordered)
    if low == high:
        margin = len(ordered) // 50
        return ordered[margin], ordered[-1 - margin]
    return max(ordered[0], low - 3 * (high - low)), min(ordered[-1], high + 3 * (high - low))


def _direction(effect: float, positive: str, negative: str) -> str:
    return "alike" if abs(effect) < 0.05 else positive if effect > 0 else negative


def _against(share_inside: float, share_outside: float) -> str:
    return f"{percent_text(share_inside)} of the group, against {percent_text(share_outside)} of the others."
