"""A trained map as a plain record, and the way from slider values to one."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.declarations import Values, method_named
from core.flaws import Flaw
from core.influence import WORKING_SPREAD, RuleCurve, rule_curve
from core.maps import measures
from core.maps.base import assign
from core.maps.checks import diagnose
from core.maps.lattice import Lattice, lattice_of
from core.maps.measures import MapMeasures
from core.maps.methods import MAPS
from core.maps.tiles import Assignment, Tiles
from core.progress import Progress, unwatched
from core.scaling import Scaling
from core.span import compacted
from core.training_set import TrainingSet

FRAMES = 40
FRAME_CELLS = 10_000_000
CHECKED_ROWS, CHECKED_CELLS = 2000, 600_000
RESIDUAL_CELLS = 20_000
DISTORTION_RADIUS = 1.0
"""The same for every map, so that distortions can be compared."""


@dataclass(frozen=True)
class MapRun:
    """`weights` (units × columns), and their stacks `members` and `frames`, are in the table's units."""

    method: str
    values: Values
    scaling: Scaling
    weights: np.ndarray
    members: np.ndarray | None
    frames: np.ndarray | None
    frame_steps: np.ndarray | None
    rule: RuleCurve | None
    flaw: Flaw | None
    warning: str
    raw_learning_rate: float | None

    @property
    def lattice(self) -> Lattice:
        return lattice_of((self.values["rows"], self.values["columns"]), str(self.values["topology"]))

    @property
    def standard_weights(self) -> np.ndarray:
        return self.scaling.standardise(self.weights)

    def assign(self, X: np.ndarray) -> Assignment:
        return assign(X, self.scaling, self.lattice, self.weights, str(self.values["winner"]))

    def measure(self, X: np.ndarray) -> MapMeasures:
        lattice, (standard, weights) = self.lattice, compacted(self.scaling.standardise(X), self.standard_weights)
        found = Tiles(lattice, weights).assign(standard, str(self.values["winner"]))
        return MapMeasures(
            measures.quantization_error(found),
            measures.topographic_error(found, lattice),
            measures.distortion(standard, found, lattice, weights, DISTORTION_RADIUS),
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
        hits = measures.class_hits(self.assign(X_train).units, y_train, len(self.weights), int(y_train.max()) + 1)
        labelled = hits.any(axis=1)
        chain = lattice_of((1, labelled.sum()), "chain")
        best = assign(X_test, self.scaling, chain, self.weights[labelled], str(self.values["winner"])).units
        return float(np.mean(hits[labelled].argmax(axis=1)[best[known]] != y_test[known]))


def train_map(
    key: str, values: Mapping[str, object], training: TrainingSet, watch: bool = False, progress: Progress = unwatched
) -> MapRun:
    """Train the map `key`, keeping frames for playback if `watch` is set."""
    method = method_named(MAPS, key)
    checked = method.values_for(training, values)
    model = method.build(**checked)
    single, spanned, restore = model.single, training.spanned, training.restore
    cells = single.lattice.n_units * training.n_columns * int(checked.get("n_members", 1))
    n_frames = min(FRAMES, max(4, FRAME_CELLS // cells)) if watch else 1
    learned = model.learn(spanned, n_frames, progress)

    sample = spanned.sample(min(CHECKED_ROWS, max(100, CHECKED_CELLS // spanned.n_columns)))
    found = Tiles(single.lattice, learned.weights).assign(sample, single.winner)
    some = slice(None, None, 1 + sample.size // RESIDUAL_CELLS)
    residuals = WORKING_SPREAD * (sample[some] - learned.weights[found.units[some]])
    diagnosis = diagnose(single, spanned, learned.weights, sample, found)
    return MapRun(
        method=key,
        values=checked,
        scaling=training.scaling,
        weights=restore(learned.weights),
        members=None if learned.members is None else restore(learned.members),
        frames=restore(np.array(learned.frames)) if watch else None,
        frame_steps=np.array(learned.steps) if watch else None,
        rule=learned.rule and rule_curve(learned.rule, residuals),
        flaw=diagnosis.flaw,
        warning=diagnosis.warning,
        raw_learning_rate=learned.rule and learned.rule.gain * single.first_rate,
    )
