"""Columns that plainly do not belong with the rest, such as fat beside a spectrum."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from core.tables.columns import COLOUR_ONLY
from core.tables.names import vocabulary, words_of
from core.tables.profiles import Profile

FEWEST_ALIKE = 10
SURELY_ONE_KIND, MANY, VERY_MANY = 50, 200, 1000
PERSON_WORDS = vocabulary("age gender sex education income race ethnicity country alter geschlecht edad sexo")
SAMPLE_WORDS = PERSON_WORDS | vocabulary("batch bmi weight height dose day week passage replicate lane plate rin")


def find_outsiders(frame: pd.DataFrame, features: dict[str, Profile]) -> dict[str, str]:
    """The few `features` that stand beside many of one kind, each with the reason."""
    for find in (_beside_a_series, _beside_a_scale, _beside_very_many):
        outsiders, kind = find(frame, features)
        if 0 < len(outsiders) <= len(features) / 5:
            return dict.fromkeys(outsiders, f"Unlike the {len(features) - len(outsiders):,} {kind}: {COLOUR_ONLY}")
    return {}


def _stem(name: str) -> str:
    return re.sub(r"\d+([.,]\d+)?", "#", name)


def _beside_a_series(frame: pd.DataFrame, features: dict[str, Profile]) -> tuple[list[str], str]:
    """Columns named by a running number: wavelengths, channels, genes, pixels."""
    stem_of = {name: _stem(name) for name in features}
    stems = Counter(stem_of.values())
    stem, size = stems.most_common(1)[0] if stems else ("", 0)
    series = [name for name in features if stem_of[name] == stem]
    if size < FEWEST_ALIKE or np.median([features[name].distinct for name in series]) <= 2:
        return [], ""
    others = [name for name in features if stems[stem_of[name]] < 5]
    if others and not _trace_a_curve(frame[series[:20]].iloc[:1000]):
        # A few numbered sensors may well belong with the named ones, and a named gene with the numbered.
        medians = [features[name].median for name in series]
        low, high, whole = min(medians), max(medians), features[series[0]].whole
        others = [
            name
            for name in others
            if size >= SURELY_ONE_KIND
            and stems[stem_of[name]] == 1
            and (
                features[name].whole != whole
                or not 2 * low - high <= features[name].median <= 2 * high - low
                or (size >= MANY and not SAMPLE_WORDS.isdisjoint(words_of(name)))
            )
        ]
    return others, f"columns {series[0]} to {series[-1]}"


def _beside_very_many(_: pd.DataFrame, features: dict[str, Profile]) -> tuple[list[str], str]:
    """Genes or metabolites by name, and beside them what a sample sheet says."""
    names = features if len(features) >= VERY_MANY else ()
    return [name for name in names if SAMPLE_WORDS.issuperset(words_of(name) or [name])], "other columns"


def _trace_a_curve(columns: pd.DataFrame) -> bool:
    neighbours = np.diag(columns.rank().corr().to_numpy(), 1)
    return bool(np.mean(neighbours > 0.95) > 0.8)


def _beside_a_scale(_: pd.DataFrame, features: dict[str, Profile]) -> tuple[list[str], str]:
    """Answers on one scale, such as 1 to 5."""
    scales = Counter((each.low, each.high) for each in features.values() if each.whole and 3 <= each.high <= 10)
    (low, high), size = scales.most_common(1)[0] if scales else ((0, 0), 0)
    if size < max(FEWEST_ALIKE, len(features) / 2) or low < -high:
        return [], ""

    def is_unlike(name: str, facts: Profile) -> bool:
        words = words_of(name)
        return facts.high > 2 * high or (len(words) <= 2 and not PERSON_WORDS.isdisjoint(words))

    return [name for name, facts in features.items() if is_unlike(name, facts)], f"answers from {low:g} to {high:g}"
