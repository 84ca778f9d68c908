"""What a preparation did, in words: for a methods paragraph, an axis and a column's heading."""

from collections.abc import Iterator, Sequence

from core.tables.feature_encodings import MOST_LEVELS, OTHER, Encoding
from core.tables.recipe import Recipe
from core.tables.spectra import Spectrum
from core.tables.steps import DERIVATIVES
from core.text import cell_text, counted, listed


def described(
    recipe: Recipe, encodings: Sequence[Encoding], features: Sequence[str], curves: Spectrum | None, total: float
) -> str:
    return " ".join(_sentences(recipe, encodings, features, curves, total))


def _sentences(
    recipe: Recipe, encodings: Sequence[Encoding], features: Sequence[str], curves: Spectrum | None, total: float
) -> Iterator[str]:
    read, channels = [each.name for each in encodings], set(curves.channels if curves else ())
    others = [name for name in read if name not in channels]
    if curves:
        beside = f", and {listed(others, len(others))}" if others else ""
        stretch = curves.stretch(*curves.wavelengths[[0, -1]])
        cut = "cut to" if recipe.wavelengths else "over"
        yield f"The analysis used spectra {cut} {stretch} ({counted(len(channels), 'channel')}){beside}."
    else:
        yield f"The analysis used {counted(len(read), 'feature')}: {listed(read, len(read))}."
    if codes := [f"{cell_text(code)} in {name}" for name in read for code in recipe.codes_of(name)]:
        yield f"These values were treated as missing: {listed(codes, len(codes))}."
    if merged := [name for name in read if name in recipe.spellings]:
        yield f"Categories that differed only in case or spacing were merged in {', '.join(merged)}."
    if recipe.gaps == "drop":
        yield "Rows with a missing value in any feature were left out."
    else:
        if recipe.treats_curves:
            yield "Any missing channels were interpolated linearly from their neighbours in the same spectrum."
        if others or not recipe.treats_curves:
            other = "other " * recipe.treats_curves
            yield f"Any {other}missing measurements were replaced by the median of their column."
    if total:
        yield f"Each row was divided by its total and multiplied by the median total, {total:,.6g}."
    units = {each.log_unit for each in encodings}
    if len(units) == 1 and max(units) and len(encodings) > 1:
        yield f"The transform sign(x)·ln(1 + |x|/s), with s = {max(units):g}, was applied to every feature."
    elif logged := [f"{each.name} (s = {each.log_unit:g})" for each in encodings if each.log_unit]:
        yield f"The transform sign(x)·ln(1 + |x|/s) was applied to {listed(logged, len(logged))}."
    if recipe.snv:
        yield "Each spectrum was centred and divided by its standard deviation (standard normal variate, SNV)."
    if window := recipe.filter_window:
        done = f"The {DERIVATIVES[recipe.derivative]} was taken" if recipe.derivative else "The spectra were smoothed"
        yield f"{done} with a Savitzky–Golay filter ({window} channels, second-order polynomial)."
    if len(features) < len(read):
        measured = sum(not each.levels for each in encodings)
        yield f"Of the {measured:,} measurements, the {recipe.most_variable:,} with the largest variance were kept."
    if encoded := [f"{each.name} ({counted(len(each.levels), 'level')})" for each in encodings if each.levels]:
        yield f"One-hot encoding was applied to {', '.join(encoded)}."
    if any(OTHER in each.levels for each in encodings):
        yield f"Categories beyond the {MOST_LEVELS - 1} commonest were pooled."


def value_name(recipe: Recipe, logged: bool) -> str:
    """Empty where the values are as they were read."""
    parts = list(filter(None, [DERIVATIVES[recipe.derivative], "SNV" * recipe.snv]))
    if parts:
        return " of ".join(parts + ["logarithm"] * logged)
    return "Value at equal row totals" if recipe.row_totals else "Smoothed value" if recipe.window else ""


def step_names(recipe: Recipe, curves: Spectrum | None, n_features: int) -> dict[str, str]:
    """A few words for each step, to tell preparations apart. One that was not taken has none."""
    return {
        "range": curves.stretch(*curves.wavelengths[[0, -1]]) if curves and recipe.wavelengths else "",
        "totals": "equal row totals" * recipe.row_totals,
        "logarithms": "logarithms" * bool(recipe.logged),
        "snv": "SNV" * recipe.snv,
        "derivative": DERIVATIVES[recipe.derivative],
        "window": f"{recipe.filter_window}-channel window" * bool(recipe.filter_window),
        "features": counted(n_features, "feature"),
        "gaps": "rows without gaps" * (recipe.gaps == "drop"),
    }


def wrapped(encodings: Sequence[Encoding], recipe: Recipe, curves: Spectrum | None, with_logs: bool) -> tuple[str, ...]:
    """Each column's name inside those of its steps. Without `with_logs`, logarithms that can be undone are."""
    outer = ["SNV"] * recipe.snv + [f"d{recipe.derivative}"] * bool(recipe.derivative)
    channels = set(curves.channels if curves and outer else ())

    def named(encoding: Encoding) -> str:
        name, later = encoding.name, outer if encoding.name in channels else []
        for step in ["scaled"] * recipe.row_totals + ["log"] * bool(encoding.log_unit and (with_logs or later)) + later:
            name = f"{step}({name})"
        return name

    return tuple(name for each in encodings for name in (each.levels and each.columns) or (named(each),))
