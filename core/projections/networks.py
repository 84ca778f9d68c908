"""Neural PCA, MLHL, BHL and their relatives: one network under different rules."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated
from weakref import WeakKeyDictionary

import numpy as np

from core import influence
from core.estimator import BetaShape, Count, Exponent, Limit, Seed, seed_of
from core.flaws import SOUND, Diagnosis, collapsed
from core.influence import WORKING_SPREAD, RuleCurve, rule_curve, tabulate
from core.progress import Progress
from core.projections.alignment import best_order, best_rotation
from core.projections.feedback import learn
from core.projections.interest import Interest
from core.projections.linear import LinearProjection
from core.projections.sphering import Inputs, sphered
from core.sampling import sample_rows
from core.training_set import TrainingSet

LEARNING_RATE = 0.035
N_STEPS = 100_000
N_FRAMES, FEWEST_FRAMES = 40, 6
FRAME_CELLS = 800_000  # weights in all frames together, which are made at every move of a slider
START_SPREAD = 0.001
SAMPLE_CELLS = 30_000

TRIED_SPHERES = (3, 4, 6)
TRIAL_STEPS = 30_000
SPHERING_BONUS = 0.08  # of interest, since without sphering α and β matter little

SHORTEST_WEIGHT = 0.15
LONGEST_WEIGHT = 4.0
"""A network that has settled has nearly orthonormal weights; these limits are far from that."""

Sphere = Annotated[int | str | None, Limit(0, whole=True, named=("auto", "all", None))]

_SHARED_DOCS = {
    "parameters": """
n_components : int, default=2
    The number of outputs.
sphere : int, "auto", "all" or None
    How many leading principal components the network sees, each with the same variance. None or 0 shows it
    the standardised columns, "all" spheres them along their own axes, and "auto" chooses for the table,
    whatever the rule. The default is "auto" for a rule with parameters, and None for the others.
learning_rate : float, default=0.035
    The first η, relative to the size of g and of the rows. It falls linearly to zero.
n_steps : int, default=100_000
    How many random rows are shown to the network.
scale : {"columns", "common"}, default="columns"
    Whether each column is standardised alone, or all share one divisor.
random_state : int, RandomState, Generator or None, default=None
    Sets the first weights and the order of the rows.
""",
    "attributes": """
components_ : ndarray of shape (n_components, n_columns)
    The weights on X's own units: the view is `(X − mean_) @ components_.T`.
mean_ : ndarray of shape (n_columns,)
    The mean of the training rows.
weights_ : ndarray of shape (n_components, n_columns)
    The weights on standardised columns, which can be compared with each other.
variance_kept_ : float
    The share of the variance that the network was given to work with.
frames_ : ndarray of shape (n_frames, n_components, n_columns)
    `weights_` as it was after each of `frame_steps_`.
convergence_ : ndarray of shape (n_frames,)
    How far each frame's WᵀW is from the last one's, from about 1 to 0.
raw_learning_rate_ : float
    The η of the formula.
flaw_ : Flaw or None
    What is wrong with the view, if anything; `warning_` says it in a sentence.
""",
}


@dataclass(eq=False, repr=False, kw_only=True)
class FeedbackNetwork(LinearProjection):
    """y = Wx, e = x − Wᵀy, ΔW = η · y · g(e)ᵀ, on rows drawn at random while η falls linearly to zero."""

    sphere: Sphere = None
    learning_rate: Annotated[float, Limit(1e-12)] = LEARNING_RATE
    n_steps: Count = N_STEPS
    random_state: Seed = None

    shared_docs = _SHARED_DOCS
    _alignment = staticmethod(best_rotation)

    def _influence(self, e: np.ndarray) -> np.ndarray:
        return influence.hebbian(e)

    def _theta(self, n_outputs: int) -> np.ndarray:
        return np.ones(n_outputs)

    def _lateral(self, n_outputs: int) -> np.ndarray:
        return np.empty((0, 0))

    def _inputs(self, training: TrainingSet) -> Inputs:
        if self.sphere == "auto":
            count = suited_sphere(training, self.n_components)
        else:
            count = training.n_columns if self.sphere == "all" else int(self.sphere or 0)
        return sphered(training, count and max(count, self.n_components))

    def _learn(self, training: TrainingSet, n_outputs: int, progress: Progress) -> np.ndarray:
        inputs = self._inputs(training)
        self.variance_kept_ = inputs.variance_kept
        n_frames = int(np.clip(FRAME_CELLS // (n_outputs * training.n_columns), FEWEST_FRAMES, N_FRAMES))
        frames = self._train(inputs.rows, n_outputs, n_frames, progress)
        self.convergence_ = _distances_from_last(frames)
        self._diagnosis = _diagnose(frames[-1])
        on_columns = inputs.on_columns(frames.reshape(-1, frames.shape[2])).reshape(len(frames), n_outputs, -1)
        aligned = self._alignment(on_columns[-1], training) @ on_columns
        self.frames_ = self._padded(aligned)
        return aligned[-1]

    def _train(self, rows: np.ndarray, n_outputs: int, n_frames: int, progress: Progress) -> np.ndarray:
        """The weights at each of `frame_steps_`."""
        sample = _working_sample(rows)
        self.rule_ = tabulate(self._influence, sample)
        rate = self.learning_rate / (float(np.mean(sample**2)) * rows.shape[1] or 1.0)
        self.raw_learning_rate_ = rate * self.rule_.gain
        # Most of what can be seen happens early, so that is where the frames are closest together.
        self.frame_steps_ = np.unique(np.ceil(self.n_steps * np.linspace(0, 1, n_frames) ** 3).astype(int))

        rng = np.random.default_rng(seed_of(self.random_state))
        W = rng.normal(0, START_SPREAD, (n_outputs, rows.shape[1])).astype(np.float32)
        theta, lateral = (
            self._theta(n_outputs).astype(np.float32),
            self._lateral(n_outputs).astype(np.float32),
        )
        drop = rate / self.n_steps
        frames = [W.copy()]
        order = rng.integers(len(rows), size=self.n_steps)
        for start, stop in pairwise(self.frame_steps_.tolist()):
            learn(W, rows, order[start:stop], rate - drop * start, drop, self.rule_.table, theta, lateral)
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
    """The Hebbian rule g(e) = e, which is Oja's subspace rule: it spans the leading principal components.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    {attributes}
    """


class WeightedSubspace(FeedbackNetwork):
    """Oja's weighted rule Δw_i = η · y_i · (x − θ_i Σ_k y_k w_k): the principal components, in order.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    {attributes}
    """

    _alignment = staticmethod(best_order)

    def _theta(self, n_outputs: int) -> np.ndarray:
        return np.linspace(1, 2, n_outputs)


@dataclass(eq=False, repr=False, kw_only=True)
class MLHL(FeedbackNetwork):
    """Maximum Likelihood Hebbian Learning: g(e) = sign(e) · |e|^(p−1).

    Parameters
    ----------
    p : float, default=1.5
        Above 2, rows that fit badly pull harder; below 2, they pull less.
    {parameters}

    Attributes
    ----------
    {attributes}
    """

    p: Exponent = 1.5
    sphere: Sphere = "auto"

    def _influence(self, e: np.ndarray) -> np.ndarray:
        return influence.maximum_likelihood(e, self.p)


@dataclass(eq=False, repr=False, kw_only=True)
class CooperativeMLHL(MLHL):
    """MLHL that learns with y ← max(0, y − τAy) between the two passes, where A_ij = δ_ij − cos(2π(i − j)/M).

    The view is the linear one, Wx, so it has negative coordinates too.

    Parameters
    ----------
    p : float, default=1.5
        Above 2, rows that fit badly pull harder; below 2, they pull less.
    tau : float, default=0.1
        How strongly the outputs act on each other.
    {parameters}

    Attributes
    ----------
    {attributes}
    """

    tau: Annotated[float, Limit(0, 1)] = 0.1

    _alignment = staticmethod(best_order)

    def _lateral(self, n_outputs: int) -> np.ndarray:
        angles = 2 * np.pi * np.arange(n_outputs) / n_outputs
        identity = np.eye(n_outputs)
        return identity - self.tau * (identity - np.cos(angles[:, None] - angles))


@dataclass(eq=False, repr=False, kw_only=True)
class BHL(FeedbackNetwork):
    """Beta Hebbian Learning: g(e) is sign(e) times the absolute slope of the Beta(α, β) density at |e|.

    Parameters
    ----------
    alpha : float, default=3
        The Beta rule's α. Raising it gives weight to large residuals.
    beta : float, default=4
        The Beta rule's β. Raising it gives weight to small residuals.
    {parameters}

    Attributes
    ----------
    {attributes}
    """

    alpha: BetaShape = 3.0
    beta: BetaShape = 4.0
    sphere: Sphere = "auto"

    def _influence(self, e: np.ndarray) -> np.ndarray:
        return influence.beta(e, self.alpha, self.beta)


_suited: WeakKeyDictionary[TrainingSet, int] = WeakKeyDictionary()


def suited_sphere(training: TrainingSet, n_outputs: int) -> int:
    """How many components to sphere for these rows: the count under which default BHL is most interesting.

    Sphering lets α and β choose among the components, but also lets them drop the one that matters. Where no
    count comes near the principal plane, the answer is 0, unless the table is too wide to learn from unsphered
    under a slider. It depends on no rule or seed, so it holds still.
    """
    if training not in _suited:
        _suited[training] = _most_interesting_sphere(training.narrowed, training.narrowed is training)
    return _suited[training] and max(_suited[training], n_outputs + 1)


def _most_interesting_sphere(training: TrainingSet, may_be_none: bool) -> int:
    rank = len(training.principal(max(TRIED_SPHERES)).axes)
    if rank < min(TRIED_SPHERES):
        return min(TRIED_SPHERES)
    # Unlike the search for views, this must above all keep what the leading components show, tails and all.
    interest = Interest(training, variance_power=0.2, tail_weight=0)
    scores = {0: interest(training.principal(2).axes) - SPHERING_BONUS} if may_be_none else {}
    for count in sorted({min(count, rank) for count in TRIED_SPHERES}):
        model = BHL(sphere=count, n_steps=TRIAL_STEPS, scale=training.scale, random_state=0).fit_prepared(training)
        if not model.flaw_:
            scores[count] = interest(model.weights_)
    return max(scores, key=scores.__getitem__, default=min(TRIED_SPHERES))
