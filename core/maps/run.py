"""A trained map as a plain record, and the way from slider values to one."""

from dataclasses import dataclass

import numpy as np

from core.declarations import Values, method_named
from core.influence import WORKING_SPREAD, RuleCurve, rule_curve
from core.maps import measures
from core.maps.base import assign
from core.maps.lattice import Lattice, lattice_of
from core.maps.measures import MapMeasures
from core.maps.methods import MAPS
from core.maps.starts import principal_start
from core.maps.tiles import Assignment, Tiles
from core.progress import Progress, unwatched
from core.sampling import sample_rows
from core.scaling import Scaling
from core.training_set import TrainingSet

FRAMES = 40
FRAME_CELLS = 10_000_000
CHECKED_ROWS = 2000
RESIDUAL_CELLS = 20_000
DISTORTION_RADIUS = 1.0
"""The same for every map, so that distortions can be compared."""

COLLAPSED_VARIANCE = 0.01
CLEARLY_WORSE = 1.02


def _lattice(values: Values) -> Lattice:
    return lattice_of((values["rows"], values["columns"]), str(values["topology"]))


@dataclass(frozen=True)
class MapRun:
    """`weights` (units × columns), and the stacks of them in `members` and `frames`, are in the table's units.

    Rows whose error exceeds `error_limit` are unlike the training data.
    """

    method: str
    values: Values
    scaling: Scaling
    weights: np.ndarray
    members: np.ndarray | None
    frames: np.ndarray | None
    frame_steps: np.ndarray | None
    rule: RuleCurve | None
    warning: str
    raw_learning_rate: float | None
    error_limit: float

    @property
    def lattice(self) -> Lattice:
        return _lattice(self.values)

    @property
    def standard_weights(self) -> np.ndarray:
        return self.scaling.standardise(self.weights)

    def assign(self, X: np.ndarray) -> Assignment:
        return assign(X, self.scaling, self.lattice, self.weights, str(self.values["winner"]))

    def measure(self, X: np.ndarray) -> MapMeasures:
        found, lattice, weights = self.assign(X), self.lattice, self.standard_weights
        return MapMeasures(
            measures.quantization_error(found),
            measures.topographic_error(found, lattice),
            measures.distortion(self.scaling.standardise(X), found, lattice, weights, DISTORTION_RADIUS),
            measures.goodness(found, lattice, weights),
        )

    def u_matrix(self) -> np.ndarray:
        return measures.u_matrix(self.lattice, self.standard_weights)

    def classification_error(
        self, X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, y_test: np.ndarray
    ) -> float:
        """The share of test rows whose best labelled unit has another class; NaN without labelled rows.

        A unit takes the commonest class of the training rows that it wins. Classes are codes, and −1 is none.
        """
        y_train, y_test = np.asarray(y_train), np.asarray(y_test)
        known = y_test >= 0
        if not (known.any() and (y_train >= 0).any()):
            return float("nan")
        hits = measures.class_hits(
            self.assign(X_train).units, y_train, len(self.weights), int(y_train.max()) + 1
        )
        labelled = hits.any(axis=1)
        chain = lattice_of((1, labelled.sum()), "chain")
        best = assign(X_test, self.scaling, chain, self.weights[labelled], str(self.values["winner"])).units
        return float(np.mean(hits[labelled].argmax(axis=1)[best[known]] != y_test[known]))


def train_map(
    key: str, values: Values, training: TrainingSet, watch: bool = False, progress: Progress = unwatched
) -> MapRun:
    """Train the map `key`, keeping frames for playback if `watch` is set."""
    method = method_named(MAPS, key)
    values = method.checked(values)
    lattice, winner, restore = _lattice(values), str(values["winner"]), training.scaling.restore
    cells = lattice.n_units * training.n_columns * int(values.get("n_members", 1))
    n_frames = min(FRAMES, max(4, FRAME_CELLS // cells)) if watch else 1
    learned = method.build(**values).learn(training, n_frames, progress)

    sample = training.standard[sample_rows(len(training.standard), CHECKED_ROWS)]
    found = Tiles(lattice, learned.weights).assign(sample, winner)
    some = slice(None, None, 1 + sample.size // RESIDUAL_CELLS)
    residuals = WORKING_SPREAD * (sample[some] - learned.weights[found.units[some]])
    return MapRun(
        method=key,
        values=values,
        scaling=training.scaling,
        weights=restore(learned.weights),
        members=None if learned.members is None else restore(learned.members),
        frames=restore(np.array(learned.frames)) if watch else None,
        frame_steps=np.array(learned.steps) if watch else None,
        rule=learned.rule and rule_curve(learned.rule, residuals),
        warning=_warning(values, training, learned.weights, sample, found),
        raw_learning_rate=learned.rule and learned.rule.gain * float(values["learning_rate"]),
        error_limit=_error_limit(found.errors),
    )


def _error_limit(errors: np.ndarray) -> float:
    low, high, top = np.quantile(errors, [0.25, 0.75, 0.99])
    return float(max(top, high + 3 * (high - low)))


def _warning(
    values: Values, training: TrainingSet, weights: np.ndarray, sample: np.ndarray, found: Assignment
) -> str:
    lattice = _lattice(values)
    if lattice.n_units == 1 or training.total_variance == 0:
        return ""
    if np.ptp(found.units) == 0 or weights.var(axis=0).sum() < COLLAPSED_VARIANCE * training.total_variance:
        return (
            "Collapsed: the grid no longer tells the rows apart. Lower the last radius or the learning rate."
        )
    flat = principal_start(training, lattice)
    before = Tiles(lattice, flat).assign(sample, str(values["winner"]))
    radius = float(values.get("final_radius", 0))
    if found.errors.mean() > CLEARLY_WORSE * before.errors.mean() and (
        measures.distortion(sample, found, lattice, weights, radius)
        > measures.distortion(sample, before, lattice, flat, radius)
    ):
        return "Worse than untrained: a flat grid fits the rows better. Lower the learning rate, or go back towards the default settings."
    return ""
