"""Whether methods really differ over the folds of a cross-validation, as a table for a paper."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtr

from core.errors import InputError

MEASURES = ("CE", "MQE", "TE")
ABSENT = "–"
SETTINGS = "Settings"

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {character: f"${character}$" for character in "<>|"}
    | {"±": r"$\pm$", "×": r"$\times$", "·": r"$\cdot$", "−": "$-$", ABSENT: "--", "\n": " "}
    | {"α": r"$\alpha$", "β": r"$\beta$", "η": r"$\eta$", "σ": r"$\sigma$", "µ": r"$\mu$", "⁻": "$^-$", "¹": "$^1$"}
    # After a line break these would be read as that command's options.
    | {"[": "{[}", "*": "{*}"}
)


def corrected_t_test(differences: np.ndarray) -> float:
    """The two-sided p-value of Nadeau and Bengio's test on the k paired differences of k-fold validation.

    Folds share most of their training rows, so the mean's variance is s²(1/k + 1/(k−1)), not s²/k.
    """
    k = len(differences)
    if k < 2:
        return np.nan
    error = np.sqrt(np.var(differences, ddof=1) * (1 / k + 1 / (k - 1)))
    if error <= 1e-12:
        # No spread to judge by: all that is known is that every fold has the same sign.
        return 1.0 if abs(np.mean(differences)) <= 1e-12 else 2.0 ** (1 - k)
    return float(2 * stdtr(k - 1, -abs(np.mean(differences)) / error))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down correction. NaN stays NaN and does not count as a comparison."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def p_values(folds: pd.DataFrame, reference: str, measure: str) -> pd.Series:
    """Per method, the corrected p-value of its difference from `reference`; NaN for the reference."""
    scores = folds.pivot(index="fold", columns="method", values=measure)
    if reference not in scores:
        raise InputError("Choose one of the compared methods to test the others against.")
    others = scores.columns.drop(reference)
    raw = [corrected_t_test((scores[name] - scores[reference]).dropna().to_numpy()) for name in others]
    return pd.Series(holm(np.array(raw, float)), others).reindex(folds["method"].unique())


def summary_table(folds: pd.DataFrame, reference: str) -> pd.DataFrame:
    """A row per method: "Method", then "CE", "CE p" and so on for each measure that has values."""
    table = {"Method": list(folds["method"].unique())}
    for measure in MEASURES:
        if folds[measure].notna().any():
            scores = folds.groupby("method", sort=False)[measure]
            table[measure] = list(map(_mean_text, scores.mean(), scores.std()))
            table[f"{measure} p"] = list(map(_p_text, p_values(folds, reference, measure)))
    return pd.DataFrame(table)


def as_latex(table: pd.DataFrame, remarks: Sequence[str] = ()) -> str:
    """A tabular that needs no package. The `remarks` and any column of SETTINGS become notes beneath the rule."""
    stated = zip(table.iloc[:, 0], table[SETTINGS], strict=True) if SETTINGS in table else ()
    table = table.drop(columns=SETTINGS, errors="ignore")
    note = rf"\multicolumn{{{table.shape[1]}}}{{p{{0.95\linewidth}}}}{{"
    notes = [note + text.translate(_LATEX) + r"} \\" for text in (*remarks, *(f"{name}: {of}." for name, of in stated))]
    header, *body = (
        " & ".join(str(cell).translate(_LATEX) for cell in row) + r" \\" for row in [table.columns, *table.to_numpy()]
    )
    opening = rf"\begin{{tabular}}{{l{'r' * (table.shape[1] - 1)}}}"
    ruled = [r"\hline", header, r"\hline", *body, r"\hline", *notes]
    return "\n".join([r"{\footnotesize\setlength{\tabcolsep}{3pt}%", opening, *ruled, r"\end{tabular}}", ""])


def _mean_text(mean: float, deviation: float) -> str:
    if np.isnan(mean):
        return ABSENT
    return f"{mean:.3f}" if np.isnan(deviation) else f"{mean:.3f} ± {deviation:.3f}"


def _p_text(p: float) -> str:
    return ABSENT if np.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"
