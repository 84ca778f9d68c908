"""Methods and settings set against each other."""

from collections.abc import Sequence

import pandas as pd

from core.analysis.tuning import Trial
from pages.figures.colouring import class_style
from pages.figures.theme import (
    ACCENT,
    ALERT,
    FAINT,
    GREY,
    Figure,
    axis,
    literal,
    named_axis,
    still_figure,
)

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
                "name": literal(style.name),
                "marker": {"color": style.colour, "symbol": style.symbol, "size": 7},
                "mode": "lines+markers",
                "hovertemplate": "%{x:,} rows: %{y:.3f}",
            }
        )
    return still_figure(curves, xaxis=axis("Training rows"), yaxis=axis(title, **RULED), legend=ABOVE, showlegend=True)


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
