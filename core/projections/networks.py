"""Neural PCA, MLHL, BHL and their relatives: one network under different rules."""

from itertools import pairwise
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions

from core import influence
from core.flaws import SOUND, Diagnosis, collapsed
from core.influence import WORKING_SPREAD, RuleCurve, rule_curve, tabulate
from core.progress import Progress
from core.projections.alignment import best_order, best_rotation
from core.projections.feedback import learn
from core.projections.linear import COUNT, LinearProjection, seed_of
from core.projections.sphering import Inputs, sphered
from core.sampling import sample_rows
from core.training_set import TrainingSet

LEARNING_RATE = 0.035
N_STEPS = 100_000
N_FRAMES = 40
START_SPREAD = 0.001
SAMPLE_CELLS = 30_000

SHORTEST_WEIGHT = 0.15
LONGEST_WEIGHT = 4.0
"""A network that has settled has nearly orthonormal weights; these limits are far from that."""

POSITIVE = [Interval(Real, 0, None, closed="neither")]
Sphere = int | str | None


class FeedbackNetwork(LinearProjection):
    """y = Wx, e = x − Wᵀy, ΔW = η · y · g(e)ᵀ, on rows drawn at random while η falls linearly to zero.

    `sphere` is the number of leading principal components that the network sees, each with the same
    variance: a count, "all" (which keeps the columns' own axes), None or 0 (no sphering), or "auto"
    (one more than `n_components`). `learning_rate` is relative to the size of g and of the rows;
    `raw_learning_rate_` is the η of the formula. `frames_` holds `weights_` as it was after each of
    `frame_steps_`, and `convergence_` how far each frame's WᵀW is from the last one's, from about 1 to 0.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = LinearProjection._parameter_constraints | {
        "sphere": [Interval(Integral, 0, None, closed="left"), StrOptions({"all", "auto"}), None],
        "learning_rate": POSITIVE,
        "n_steps": COUNT,
        "alpha": [Interval(Real, 1, None, closed="left")],
        "beta": [Interval(Real, 1, None, closed="left")],
        "p": POSITIVE,
        "tau": [Interval(Real, 0, 1, closed="both")],
    }
    _alignment = staticmethod(best_rotation)

    def __init__(
        self,
        n_components: int = 2,
        *,
        sphere: Sphere = None,
        learning_rate: float = LEARNING_RATE,
        n_steps: int = N_STEPS,
        scale: str = "columns",
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.sphere = sphere
        self.learning_rate = learning_rate
        self.n_steps = n_steps
        self.scale = scale
        self.random_state = random_state

    def _influence(self, e: np.ndarray) -> np.ndarray:
        return influence.hebbian(e)

    def _theta(self, n_outputs: int) -> np.ndarray:
        return np.ones(n_outputs)

    def _lateral(self, n_outputs: int) -> np.ndarray:
        return np.empty((0, 0))

    def _inputs(self, training: TrainingSet) -> Inputs:
        named: dict[Sphere, int] = {None: 0, "all": training.n_columns, "auto": self.n_components + 1}
        count = int(named.get(self.sphere, self.sphere) or 0)
        return sphered(training, count and max(count, self.n_components))

    def _learn(self, training: TrainingSet, n_outputs: int, progress: Progress) -> np.ndarray:
        inputs = self._inputs(training)
        self.variance_kept_ = inputs.variance_kept
        frames = self._train(inputs.rows, n_outputs, progress)
        self.convergence_ = _distances_from_last(frames)
        self._diagnosis = _diagnose(frames[-1])
        on_columns = inputs.on_columns(frames.reshape(-1, frames.shape[2])).reshape(len(frames), n_outputs, -1)
        aligned = self._alignment(on_columns[-1], training) @ on_columns
        self.frames_ = self._padded(aligned)
        return aligned[-1]

    def _train(self, rows: np.ndarray, n_outputs: int, progress: Progress) -> np.ndarray:
        """The weights at each of `frame_steps_`."""
        sample = _working_sample(rows)
        self.rule_ = tabulate(self._influence, sample)
        rate = self.learning_rate / (float(np.mean(sample**2)) * rows.shape[1] or 1.0)
        self.raw_learning_rate_ = rate * self.rule_.gain
        # Most of what can be seen happens early, so that is where the frames are closest together.
        self.frame_steps_ = np.unique(np.ceil(self.n_steps * np.linspace(0, 1, N_FRAMES) ** 3).astype(int))

        rng = np.random.default_rng(seed_of(self.random_state))
        W = rng.normal(0, START_SPREAD, (n_outputs, rows.shape[1])).astype(np.float32)
        theta, lateral = (
            self._theta(n_outputs).astype(np.float32),
            self._lateral(n_outputs).astype(np.float32),
        )
        drop = rate / self.n_steps
        frames = [W.copy()]
        for start, stop in pairwise(self.frame_steps_.tolist()):
            order = rng.integers(len(rows), size=stop - start)
            learn(W, rows, order, rate - drop * start, drop, self.rule_.table, theta, lateral)
            frames.append(W.copy())
            progress(stop / self.n_steps)
        self._sample, self._W = sample, W
        return np.array(frames, np.float64)

    def rule_curve(self) -> RuleCurve:
        """The rule beside the residuals that the trained network leaves."""
        y = self._sample @ self._W.T
        lateral = self._lateral(len(self._W))
        if lateral.size:
            y = np.maximum(0, y @ lateral.T)
        return rule_curve(self.rule_, self._sample - y @ self._W)


def _working_sample(rows: np.ndarray) -> np.ndarray:
    picked = sample_rows(len(rows), max(100, SAMPLE_CELLS // rows.shape[1]))
    return WORKING_SPREAD * rows[picked].astype(np.float64)


def _distances_from_last(frames: np.ndarray) -> np.ndarray:
    """‖WᵀW − LᵀL‖ / ‖LᵀL‖ for the last frame L. Turning within the plane changes no view, nor this."""
    own = np.sum((frames @ frames.transpose(0, 2, 1)) ** 2, axis=(1, 2))
    shared = np.sum((frames @ frames[-1].T) ** 2, axis=(1, 2))
    return np.sqrt(np.maximum(own - 2 * shared + own[-1], 0) / own[-1])


def _diagnose(W: np.ndarray) -> Diagnosis:
    lengths = np.linalg.svd(W, compute_uv=False)
    if lengths[0] > LONGEST_WEIGHT:
        return collapsed("the weights ran away. Lower the learning rate or choose a less extreme rule.")
    if lengths[0] < SHORTEST_WEIGHT:
        return collapsed("the network has hardly learned. Raise the steps or the learning rate.")
    if lengths[-1] < SHORTEST_WEIGHT * lengths[0]:
        return collapsed(
            "the outputs repeat each other, so the view is flat. "
            "Choose a less extreme rule, more steps or more sphered components."
        )
    return SOUND


class NeuralPCA(FeedbackNetwork):
    """The Hebbian rule g(e) = e, which is Oja's subspace rule: it spans the leading principal components."""


class WeightedSubspace(FeedbackNetwork):
    """Oja's weighted rule Δw_i = η · y_i · (x − θ_i Σ_k y_k w_k): the principal components, in order."""

    _alignment = staticmethod(best_order)

    def _theta(self, n_outputs: int) -> np.ndarray:
        return np.linspace(1, 2, n_outputs)


class MLHL(FeedbackNetwork):
    """Maximum Likelihood Hebbian Learning: g(e) = sign(e) · |e|^(p−1). See `FeedbackNetwork`."""

    def __init__(
        self,
        n_components: int = 2,
        *,
        p: float = 1.5,
        sphere: Sphere = "auto",
        learning_rate: float = LEARNING_RATE,
        n_steps: int = N_STEPS,
        scale: str = "columns",
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_components,
            sphere=sphere,
            learning_rate=learning_rate,
            n_steps=n_steps,
            scale=scale,
            random_state=random_state,
        )
        self.p = p

    def _influence(self, e: np.ndarray) -> np.ndarray:
        return influence.maximum_likelihood(e, self.p)


class CooperativeMLHL(MLHL):
    """MLHL with y ← max(0, y − τAy) between the two passes, where A_ij = δ_ij − cos(2π(i − j)/M)."""

    _alignment = staticmethod(best_order)

    def __init__(
        self,
        n_components: int = 2,
        *,
        p: float = 1.5,
        tau: float = 0.1,
        sphere: Sphere = "auto",
        learning_rate: float = LEARNING_RATE,
        n_steps: int = N_STEPS,
        scale: str = "columns",
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_components,
            p=p,
            sphere=sphere,
            learning_rate=learning_rate,
            n_steps=n_steps,
            scale=scale,
            random_state=random_state,
        )
        self.tau = tau

    def _lateral(self, n_outputs: int) -> np.ndarray:
        angles = 2 * np.pi * np.arange(n_outputs) / n_outputs
        identity = np.eye(n_outputs)
        return identity - self.tau * (identity - np.cos(angles[:, None] - angles))


class BHL(FeedbackNetwork):
    """Beta Hebbian Learning: g(e) is sign(e) times the absolute slope of the Beta(α, β) density at |e|.

    See `FeedbackNetwork` for the other parameters and the fitted attributes.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        alpha: float = 3.0,
        beta: float = 4.0,
        sphere: Sphere = "auto",
        learning_rate: float = LEARNING_RATE,
        n_steps: int = N_STEPS,
        scale: str = "columns",
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_components,
            sphere=sphere,
            learning_rate=learning_rate,
            n_steps=n_steps,
            scale=scale,
            random_state=random_state,
        )
        self.alpha = alpha
        self.beta = beta

    def _influence(self, e: np.ndarray) -> np.ndarray:
        return influence.beta(e, self.alpha, self.beta)
