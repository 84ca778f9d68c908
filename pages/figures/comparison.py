"""Methods and settings set against each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.analysis.sweep import Sweep, higher_is_better
from core.analysis.tuning import Trial
from core.flaws import Flaw
from pages.figures.colouring import by_value, class_style, tinted
from pages.figures.theme import (
    ACCENT,
    ALERT,
    FAINT,
    GREY,
    INK,
    MUTED,
    RAMP,
    SQUARE,
    Figure,
    at,
    axis,
    literal,
    named_axis,
    still_figure,
)

FLAW_MARK = "*"
RULED = {"showgrid": True, "gridcolor": FAINT}
ABOVE = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}


def box_figure(folds: pd.DataFrame, measure: str, title: str) -> Figure:
    by_method = folds.groupby("method", sort=False)[measure]
    boxes = [
        {
            "type": "box",
            "x": scores.dropna().tolist(),
            "y0": index,
            "orientation": "h",
            "marker": {"color": class_style("", index).colour, "size": 4},
            **{"boxpoints": "all", "pointpos": 0, "jitter": 0.4, "line": {"width": 1.2}, "hoverinfo": "x"},
        }
        for index, (_, scores) in enumerate(by_method)
    ]
    names = named_axis([str(name) for name, _ in by_method], 30, autorange="reversed")
    return still_figure(boxes, xaxis=axis(title, hoverformat=".3f", **RULED), yaxis=names, showlegend=False)


def learning_curve_figure(folds: pd.DataFrame, measure: str, title: str) -> Figure:
    """The mean over the folds, with one standard deviation either way."""
    curves = []
    for index, (name, own) in enumerate(folds.groupby("method", sort=False)):
        scores, style = own.groupby("n_rows")[measure].agg(["mean", "std"]), class_style(str(name), index)
        curves.append(
            {
                "type": "scatter",
                "x": scores.index.tolist(),
                "y": scores["mean"].tolist(),
                "error_y": {"array": scores["std"].tolist(), "thickness": 0.8, "width": 2},
                "name": literal(style.name, 30),
                "marker": {"color": style.colour, "symbol": style.symbol, "size": 7},
                "mode": "lines+markers",
                "hovertemplate": "%{x:,} rows: %{y:.3f}",
            }
        )
    return still_figure(curves, xaxis=axis("Training rows"), yaxis=axis(title, **RULED), legend=ABOVE, showlegend=True)


def sweep_figure(found: Sweep, measure: str, title: str) -> Figure:
    """A square per setting, lighter where it is better. Plotly's own heat map would be a bitmap in a file."""
    alphas, betas, scores = found.alphas.tolist(), found.betas.tolist(), found.scores[measure]
    row, column = np.nonzero(np.isfinite(scores))
    values = scores[row, column]
    colouring = by_value(values, title, tails=0)
    if not higher_is_better(measure):
        colouring = replace(colouring, styles=(*colouring.styles[-2::-1], colouring.styles[-1]))
    centres = np.column_stack([column, row])
    light = (colouring.codes >= len(RAMP) // 2) == higher_is_better(measure)
    labels = {
        "type": "scatter",
        "mode": "markers+text",
        **at(centres),
        "marker": {"opacity": 0, "size": 30},
        "text": [_cell_text(scores[up, across], found.flaws[up][across]) for across, up in centres],
        "textfont": {"color": np.where(light, INK, "#ffffff").tolist()},
        "customdata": [[alphas[across], betas[up]] for across, up in centres],
        "hovertemplate": "α = %{customdata[0]}, β = %{customdata[1]}<br>Click to open<extra></extra>",
    }
    collapsed = np.argwhere([[flaw is Flaw.COLLAPSED for flaw in line] for line in found.flaws])[:, ::-1]
    gaps = {
        "type": "scatter",
        "mode": "text",
        **at(collapsed),
        "text": "collapsed",
        "textfont": {"color": MUTED},
        "hoverinfo": "skip",
    }
    return still_figure(
        [gaps, *tinted(centres[:, None] + SQUARE, colouring, {"color": "#ffffff", "width": 1}), labels],
        xaxis=named_axis([f"{alpha:g}" for alpha in alphas], **axis("α", range=[-0.5, len(alphas) - 0.5])),
        yaxis=named_axis([f"{beta:g}" for beta in betas], **axis("β", range=[-0.5, len(betas) - 0.5])),
        showlegend=False,
        hoverdistance=40,
    )


def _cell_text(score: float, flaw: Flaw | None) -> str:
    return (f"{score:.3f}" if score < 10 else f"{score:,.1f}") + (FLAW_MARK if flaw else "")


def trade_off_figure(trials: Sequence[Trial]) -> Figure:
    """Each trial's two errors. The first trial is the setting that the search started from."""

    def dots(name: str, numbers: Sequence[int], mode: str, **marker: object) -> dict[str, object]:
        return {
            "type": "scatter",
            "mode": mode,
            "name": name,
            "x": [trials[number].quantization_error for number in numbers],
            "y": [trials[number].topographic_error for number in numbers],
            "customdata": list(numbers),
            "marker": marker,
            "line": {"width": 1},
            "hovertemplate": "%{x:.3f}, %{y:.3f}<br>Click to use<extra></extra>",
        }

    others = [number for number, trial in enumerate(trials) if not trial.on_front]
    return still_figure(
        [
            dots("Tried", others, "markers", color=GREY, size=6),
            dots("Best", front_of(trials), "lines+markers", color=ACCENT, size=9),
            dots("Before", [0], "markers", color=ALERT, size=12, symbol="diamond-open", line={"width": 2}),
        ],
        xaxis=axis("Quantization error"),
        yaxis=axis("Topographic error"),
        legend=ABOVE,
        margin={"t": 24},
    )


def front_of(trials: Sequence[Trial]) -> list[int]:
    """The numbers of the trials that none beats, from the closest fit to the tidiest grid."""
    best = (number for number, trial in enumerate(trials) if trial.on_front)
    return sorted(best, key=lambda number: trials[number].quantization_error)
