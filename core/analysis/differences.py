"""How one column differs between a group and the rows it is compared with.

Every effect is Cliff's delta of some score: the chance that a row of the group scores higher than another
row, less the chance that it scores lower. For a yes-or-no score that is the difference of two shares, which
is why numbers, categories and gaps can be ranked together.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.text import either_text, number_text, percent_text, rounded_text

MOST_BINS = 24
MOST_LEVELS = 12
MOST_NAMED = 3
MISSING = "(missing)"
OTHER = "(other)"


@dataclass(frozen=True)
class Difference:
    """`effect` runs from -1 to 1, and `direction` says in a word or two what its sign stands for.

    `bins` are centres or, for categories, labels; `inside` and `outside` are each side's share per bin.
    """

    column: str
    effect: float
    direction: str
    summary: str
    bins: tuple[float | str, ...]
    inside: np.ndarray
    outside: np.ndarray
    logarithmic: bool = False  # whether the bins are evenly spaced in their logarithm


def cliffs_delta(inside: np.ndarray, outside: np.ndarray) -> float:
    """Both arguments are sorted."""
    return float(2 * _places(inside, outside).mean() - 1)


def numeric_difference(column: str, inside: np.ndarray, outside: np.ndarray) -> Difference:
    """The strongest of three differences: in level, in spread, and in the share of gaps (NaN)."""
    a, b = np.sort(inside[~np.isnan(inside)]), np.sort(outside[~np.isnan(outside)])
    gaps_a, gaps_b = 1 - len(a) / len(inside), 1 - len(b) / len(outside)
    effect, direction, summary = _compare_values(a, b) if len(a) and len(b) else (0.0, "", "")
    # A column says nothing about the rows that it has no value for.
    effect *= 1 - max(gaps_a, gaps_b)
    if abs(gaps_a - gaps_b) > abs(effect) or not summary:
        effect = gaps_a - gaps_b
        direction = _direction(effect, "more gaps", "fewer gaps")
        summary = f"Missing in {_against(gaps_a, gaps_b)}"
    both = np.concatenate([a, b])
    if not _spans_decades(both):
        return Difference(column, effect, direction, summary, *_histograms(a, b))
    least = both[both > 0].min()
    powers, shares_a, shares_b = _histograms(*(np.log10(np.maximum(side, least)) for side in (a, b)))
    return Difference(
        column, effect, direction, summary, tuple(10**power for power in powers), shares_a, shares_b, True
    )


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
    return Difference(column, effect, direction, summary, tuple(names), a, b)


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


def _compare_values(a: np.ndarray, b: np.ndarray) -> tuple[float, str, str]:
    """The effect, its direction and a sentence, for two sorted samples."""
    a_in_b, b_in_a = _places(a, b), _places(b, a)
    shift = float(2 * a_in_b.mean() - 1)
    # How far each value ranks from the middle of an even mix of both sides.
    out_a, out_b = (
        np.sort(np.abs(own + other - 1).round(12)) for own, other in [(_places(a, a), a_in_b), (_places(b, b), b_in_a)]
    )
    spread = cliffs_delta(out_a, out_b)

    (low_a, median_a, high_a), (low_b, median_b, high_b) = _quartiles(a), _quartiles(b)
    detail = max(abs(median_a - median_b), min(high_a - low_a, high_b - low_b))

    def text(value: float) -> str:
        return rounded_text(value, detail)

    if abs(spread) - 1 / np.sqrt(min(len(a), len(b))) > abs(shift):
        direction = _direction(spread, "more spread out", "in the middle")
        ranges = f"{text(low_a)} to {text(high_a)} in the group, against {text(low_b)} to {text(high_b)}"
        return spread, direction, f"{direction.capitalize()}: the central half runs from {ranges}."

    direction = _direction(shift, "higher", "lower")
    if median_a != median_b or shift == 0:
        medians = f"{text(median_a)} in the group, against {text(median_b)}"
        return shift, direction, f"{direction.capitalize()}: the median is {medians}."
    # Equal medians, as in a column that is mostly zero, would say nothing.
    upwards = shift > 0 or min(a[0], b[0]) == median_a
    side, beyond = ("above", np.greater) if upwards and max(a[-1], b[-1]) > median_a else ("below", np.less)
    shares = _against(beyond(a, median_a).mean(), beyond(b, median_a).mean())
    return shift, direction, f"{direction.capitalize()}: {side} {number_text(median_a)} in {shares}"


def _places(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The share of sorted `among` below each value; ties count half."""
    return (among.searchsorted(values, "left") + among.searchsorted(values, "right")) / (2 * len(among))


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
