"""Whether a gap parts two sets of rows, however hard the sets were searched for.

The sets only suggest a line. The valley on it must then be deeper than the deepest that a search of
all such lines finds in one hump, and the more components a line may use, the higher that price.
"""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.utils.extmath import randomized_svd

from core.groups.contact import depth_at_contact
from core.groups.ties import untied, without_repeats
from core.groups.valley import deepest_valley
from core.sampling import sample_rows
from core.scaling import Scaling
from core.training_set import NEGLIGIBLE_VARIANCE

MOST_ROWS = 10_000
MOST_CELLS = 4_000_000
FEWEST_SAMPLED = 1_000
COMPONENT_COUNTS = (1, 2, 3, 4, 6, 9, 14, 22, 36, 64)
FEWEST_ROWS = 4
LINE_ROWS = 1_000
TUBE = 0.9
RIDGE = 1e-3

BASE_PRICE = 3.0
COMPONENT_PRICE = 1.0
ROWS_PER_COMPONENT = 3
"""With this few rows for each component, a search finds any gap it likes: the price is infinite."""

AMPLE = -np.log(1e-6)
"""No stronger evidence is sought."""

HALVINGS = 4
CONTACT_COMPONENTS = 9
CONTACT_SHARE = 1 / 3
CONTACT_DEPTH = 6.0
FEWEST_IN_PIECE = 8


@dataclass(frozen=True)
class Gap:
    """`strength` is −ln p once the search is paid for. `direction` weighs the standardised columns."""

    strength: float
    direction: np.ndarray
    depth: float
    along: np.ndarray


@dataclass(frozen=True)
class Lines:
    """The rows of X at positions `rows`, made ready for testing. Sets of rows are positions in `rows`.

    `standard` are their standardised values, `columns` the same without ties, and `scores` the principal
    components of those. `axes` (components × columns) lead from the standardised columns to the scores.
    """

    rows: np.ndarray
    tame: np.ndarray
    standard: np.ndarray
    columns: np.ndarray
    scores: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, scaling: Scaling) -> "Lines":
        sampled = sample_rows(len(X), int(np.clip(MOST_CELLS // X.shape[1], FEWEST_SAMPLED, MOST_ROWS)))
        sample = X[sampled]
        standard = scaling.standardise(sample)
        kept = without_repeats(standard)
        columns, shrink = untied(standard[kept], np.random.default_rng(0))
        tame = ~scaling.far_out(sample)[kept]
        axes = principal_axes(columns[tame], COMPONENT_COUNTS[-1])
        return cls(sampled[kept], tame, standard[kept], columns, (columns @ axes.T).astype(np.float64), axes * shrink)

    def thinned(self, at_most: int) -> "Lines":
        some = sample_rows(len(self.rows), at_most)
        return Lines(
            self.rows[some], self.tame[some], self.standard[some], self.columns[some], self.scores[some], self.axes
        )

    def parting(self, a: np.ndarray, b: np.ndarray, enough: float = AMPLE, halvings: int = HALVINGS) -> float:
        """The strength, from 0 to `enough`, of one gap between the sets or of the weakest between their pieces.

        Pieces serve where no straight cut does: for a curved set, or one with neighbours on several sides.
        """
        strength = max(0.0, self.gap(a, b, enough).strength)
        if strength >= enough or not halvings or min(len(a), len(b)) < FEWEST_ROWS:
            return min(strength, enough)
        whole, other = sorted((a, b), key=self._extent, reverse=True)
        second = halves(self.scores[whole])
        pieces = [
            piece for piece in (whole[second], whole[~second]) if len(piece) >= min(FEWEST_IN_PIECE, len(whole) / 8)
        ]
        centre, weakest = self.scores[other].mean(axis=0), enough
        for piece in sorted(pieces, key=lambda piece: np.linalg.norm(self.scores[piece].mean(axis=0) - centre)):
            weakest = self.parting(piece, other, weakest, halvings - 1)
            if weakest <= strength:
                return strength
        return weakest

    def _extent(self, rows: np.ndarray) -> float:
        return float(np.sqrt(len(rows)) * self.scores[_few(rows)].var(axis=0).sum())

    def gap(self, a: np.ndarray, b: np.ndarray, enough: float = AMPLE) -> Gap:
        """The strongest gap that parts the sets, along one column or a line through leading components."""
        if min(len(a), len(b)) < FEWEST_ROWS:
            return Gap(0.0, self.axes[0], 0.0, self.scores[:, 0])
        few_a, few_b = _few(a), _few(b)
        gaps = [self._along_column(a, b, few_a, few_b)]
        (centre_a, offsets_a), (centre_b, offsets_b) = _bulk(self.scores[few_a]), _bulk(self.scores[few_b])
        scatter = (offsets_a.T @ offsets_a + offsets_b.T @ offsets_b) / (len(offsets_a) + len(offsets_b))
        scatter += np.diag(RIDGE * np.diag(scatter) + 1e-9 * np.trace(scatter) + 1e-30)
        # Whitening by a triangle keeps the order: its first columns depend on the first components alone.
        whitening = np.linalg.inv(np.linalg.cholesky(scatter)).T
        white, apart = (self.scores - centre_a) @ whitening, (centre_b - centre_a) @ whitening
        along, squares, done = np.zeros(len(white)), np.zeros(len(white)), 0
        for count in sorted({min(count, len(self.axes)) for count in COMPONENT_COUNTS}):
            freedom = 1 - ROWS_PER_COMPONENT * count / (len(a) + len(b))
            if freedom <= 0 or gaps[-1].strength >= enough:
                break
            added = white[:, done:count]
            along = along + added @ apart[done:count]
            squares += np.einsum("ij,ij->i", added, added)
            done = count
            price = BASE_PRICE + COMPONENT_PRICE * (count - 1) / freedom
            # Every row near the line counts, or leaving out the rows between two slices would make a gap.
            aside = squares - along**2 / (apart[:count] @ apart[:count] + 1e-30)
            reach = max(np.quantile(aside[side], TUBE) for side in (few_a, few_b))
            lower, upper = np.sort(along[a]), np.sort(along[b])
            depth = deepest_valley(np.sort(along), lower, upper)
            if count > 1:
                depth = max(depth, deepest_valley(np.sort(along[aside <= reach]), lower, upper))
            gaps.append(Gap(depth - price, whitening[:count, :count] @ apart[:count] @ self.axes[:count], depth, along))
        best = max(gaps, key=lambda gap: gap.strength)
        if best.strength <= 0:
            return best
        spread = np.sqrt(np.linalg.eigvalsh(scatter)[-1])
        along = best.along / (np.hypot(best.along[a].std(), best.along[b].std()) or 1) * 2
        space = np.column_stack([along, self.scores[:, :CONTACT_COMPONENTS] / spread])
        if depth_at_contact(space[a], space[b]) < min(best.depth * CONTACT_SHARE, CONTACT_DEPTH):
            return replace(best, strength=0.0)
        return best

    def _along_column(self, a: np.ndarray, b: np.ndarray, few_a: np.ndarray, few_b: np.ndarray) -> Gap:
        in_a, in_b = self.columns[few_a], self.columns[few_b]
        apart = (in_b.mean(axis=0) - in_a.mean(axis=0)) / (in_a.std(axis=0) + in_b.std(axis=0) + 1e-12)
        best = np.abs(apart).argmax()
        direction = np.zeros(len(apart))
        direction[best] = np.sign(apart[best])
        along = self.columns[:, best] * direction[best]
        depth = deepest_valley(np.sort(along), np.sort(along[a]), np.sort(along[b]))
        return Gap(depth - BASE_PRICE - np.log(len(apart)), direction, depth, along)


def principal_axes(rows: np.ndarray, count: int) -> np.ndarray:
    """At most `count` leading axes (axes × columns), and at least one."""
    centred = rows - rows.mean(axis=0)
    if centred.shape[1] <= 400:
        variances, axes = np.linalg.eigh(centred.T.astype(np.float64) @ centred)
        variances, axes = variances[::-1], axes.T[::-1]
    else:
        _, lengths, axes = randomized_svd(centred, count, n_iter=2, random_state=0)
        variances = lengths**2
    rank = max(1, np.count_nonzero(variances > NEGLIGIBLE_VARIANCE * variances[0]))
    return axes[: min(count, rank)].astype(np.float32)


def _bulk(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centre of the rows and their offsets from it, without those far outside the others."""
    distances = np.linalg.norm(rows - np.median(rows, axis=0), axis=1)
    rows = rows[distances <= 2 * np.quantile(distances, 0.75)]
    return rows.mean(axis=0), rows - rows.mean(axis=0)


def _few(rows: np.ndarray) -> np.ndarray:
    return rows[:: 1 + len(rows) // LINE_ROWS]


def halves(points: np.ndarray) -> np.ndarray:
    """Which rows are in the second of two k-means groups, started across the longest axis."""
    few = _few(points)
    centre = few.mean(axis=0)
    few = few - centre
    normal = few[np.einsum("ij,ij->i", few, few).argmax()]
    for _ in range(6):
        normal = few.T @ (few @ normal)
        normal /= np.linalg.norm(normal) or 1
    cut = 0.0
    for _ in range(6):
        second = few @ normal > cut
        if second.all() or not second.any():
            break
        ends = few[second].mean(axis=0), few[~second].mean(axis=0)
        normal = ends[0] - ends[1]
        cut = normal @ (ends[0] + ends[1]) / 2
    return points @ normal > cut + centre @ normal
