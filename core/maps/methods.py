"""The declarations of the maps: what the pages offer, and with which sliders."""

from dataclasses import replace
from functools import partial
from typing import Any

from core.declarations import (
    ALPHA,
    BETA,
    EXPONENT,
    SCALE,
    SEED,
    THESIS,
    Choice,
    Method,
    Number,
    Parameter,
    Values,
    method_named,
)
from core.maps.estimators import (
    MLHLSIM,
    SIM,
    SOM,
    BatchSOM,
    BetaSIM,
    CompetitiveLearning,
    ViSOM,
)
from core.maps.single import STARTS, WINNERS, SingleMap
from core.maps.wevos import WeVoS
from core.training_set import spanned_width

LEARNING_RATE = Number(
    "learning_rate", "Learning rate", "Raise it to let each row move the grid further.",
    SOM.learning_rate, 0.001, 1, 0.001, log=True, prominent=True,
)  # fmt: skip
ROWS = Number(
    "rows",
    "Grid rows",
    "More units show finer detail. One row makes a chain.",
    SOM.shape[0],
    1,
    50,
    prominent=True,
)
COLUMNS = Number("columns", "Grid columns", "More units show finer detail.", SOM.shape[1], 1, 50, prominent=True)
TOPOLOGY = Choice(
    "topology",
    "Grid shape",
    "How units are joined. A ring strings all rows × columns units into one loop.",
    SOM.topology,
    {"rectangular": "Squares", "hexagonal": "Hexagons", "ring": "Ring"},
)
RADIUS = Number(
    "radius",
    "First radius",
    "How far a row's pull spreads at first. Raise it to untangle the grid; 0 suits it to the grid's size.",
    0.0,
    0,
    25,
    0.1,
    zero_means="automatic",
)
FINAL_RADIUS = Number(
    "final_radius",
    "Last radius",
    "Raise it for a smoother grid; lower it for one that hugs the rows.",
    SOM.final_radius,
    0.1,
    5,
    0.05,
)
STEPS = Number(
    "n_steps",
    "Steps",
    "How many rows are shown to the grid. Large grids need more.",
    SOM.n_steps,
    100,
    1_000_000,
    100,
    log=True,
)
WINNER = Choice(
    "winner",
    "Winner",
    "The nearest unit cuts the data into patches; the largest activation cuts it into pie slices.",
    SOM.winner,
    WINNERS,
)
START = Choice(
    "init",
    "Start",
    "A flat start orders the grid soonest; a random one shows it unfolding.",
    SOM.init,
    STARTS,
)
SPACING = Number(
    "spacing",
    "Grid length",
    "The grid's length in standard deviations: raise it to reach rows further out.",
    ViSOM.spacing,
    1,
    10,
    0.1,
)
MEMBERS = Number(
    "n_members",
    "Members",
    "More maps in the vote give a steadier result, more slowly.",
    WeVoS.n_members,
    2,
    20,
)

SHARED = (LEARNING_RATE, ROWS, COLUMNS, TOPOLOGY, RADIUS, FINAL_RADIUS, STEPS, WINNER, START, SCALE, SEED)


def _build(kind: type[SingleMap], **values: Any) -> SingleMap:
    shape = values.pop("rows", ROWS.default), values.pop("columns", COLUMNS.default)
    radius = values.pop("radius", None) or None
    return kind(shape=shape, radius=radius, **values)


def _declare(
    key: str,
    label: str,
    summary: str,
    kind: type[SingleMap],
    own: tuple[Parameter, ...] = (),
    without: tuple[Parameter, ...] = (),
) -> Method:
    """A map whose sliders start on its estimator's defaults."""
    offered: list[Any] = [p for p in (*own, *SHARED) if p not in without]
    parameters = tuple(replace(p, default=getattr(kind, p.name, None) or p.default) for p in offered)
    return Method(key, label, summary, partial(_build, kind), parameters, THESIS, ordered=FINAL_RADIUS in offered)


def _ensemble(single: Method) -> Method:
    def build(n_members: int = WeVoS.n_members, **values: Any) -> WeVoS:
        estimator = single.build(**values)
        return WeVoS(estimator, n_members, estimator.random_state)

    return replace(
        single,
        key=f"wevos_{single.key}",
        label=f"WeVoS-{single.label}",
        summary=f"Several {single.label} maps, each trained on a resample, vote on one steadier map.",
        build=build,
        parameters=(*single.parameters, MEMBERS),
    )


_SINGLES = (
    _declare(
        "beta_sim",
        "Beta-SIM",
        "A scale-invariant map in which α and β decide which rows pull hardest.",
        BetaSIM,
        (ALPHA, BETA),
    ),
    _declare("sim", "SIM", "The scale-invariant map: the winner's neighbours move in parallel with it.", SIM),
    _declare(
        "mlhl_sim",
        "MLHL-SIM",
        "A scale-invariant map in which p decides how hard far-off rows pull.",
        MLHLSIM,
        (EXPONENT,),
    ),
    _declare(
        "som",
        "SOM",
        "The self-organising map: the winner and its neighbours move towards each row.",
        SOM,
    ),
    _declare(
        "visom",
        "ViSOM",
        "A map with evenly spaced units, so that distances on it can be read.",
        ViSOM,
        (SPACING,),
    ),
    _declare(
        "batch_som",
        "Batch SOM",
        "A SOM that moves all units at once, after seeing many rows.",
        BatchSOM,
        without=(LEARNING_RATE,),
    ),
    _declare(
        "competitive",
        "Competitive learning",
        "Only the winner moves: units fit the rows closely but keep no order.",
        CompetitiveLearning,
        without=(RADIUS, FINAL_RADIUS),
    ),
)

MAPS = {method.key: method for method in (*_SINGLES, *map(_ensemble, _SINGLES))}


def estimated_seconds(key: str, values: Values, shape: tuple[int, int]) -> float:
    """Roughly the CPU time of `train_map` on a table of this shape, within a factor of two or three."""
    settings: dict[str, Any] = method_named(MAPS, key).checked(values)
    n_units, width = settings["rows"] * settings["columns"], spanned_width(*shape)
    rows_in_checks = 1000
    learning = (80 + width * (1 + 0.045 * n_units)) * (settings["n_steps"] + rows_in_checks)
    restoring = n_units * shape[1] * (5 + 0.02 * width * (width < shape[1]))
    return 1e-9 * (learning + restoring) * settings.get("n_members", 1)
