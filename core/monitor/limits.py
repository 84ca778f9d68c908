"""From the scores of held-out normal rows to the limit that new ones exceed at a given rate."""

from dataclasses import dataclass

import numpy as np

from core.monitor.dynamics import independent_values

RAREST = 1e-9
TAIL_SHARE, HIGHEST_SHARE = 0.1, 0.02
APART_SHARE, GAP_CHANCE, GAP_RATIO = 0.002, 0.001, 2
TIES = 1 + 1e-6


@dataclass(frozen=True)
class Limits:
    scores: np.ndarray  # ascending
    independent: float  # how many independent scores they are worth
    tail: float  # how much the limit rises, beyond the scores, as false alarms fall by a factor of e
    ordered: bool

    @classmethod
    def fit(cls, scores: np.ndarray, ordered: bool) -> "Limits":
        ascending = np.sort(scores)
        top = ascending[-1 - max(int(TAIL_SHARE * len(scores)), min(5, len(scores) - 1)) :]
        highest = scores > ascending[-1 - max(int(HIGHEST_SHARE * len(scores)), 1)]
        independent = independent_values(highest[:, None] * 1.0)[0] if ordered else len(scores)
        tail = np.median(top[1:] - top[0]) / np.log(2) if len(top) > 1 else 0.0  # an exponential's mean, robustly
        return cls(ascending, float(independent), float(tail), ordered)

    def below_gap(self) -> float:
        """The highest score that no gap parts from the rest. Those above it would hide behind the limit they set."""
        top = self.scores[-1 - max(int(APART_SHARE * len(self.scores)), 1) :]
        # Far out in a long tail every step is wide for an exponential one, so the score must also multiply.
        wide = np.flatnonzero((np.diff(top) > -self.tail * np.log(GAP_CHANCE)) & (top[1:] > GAP_RATIO * top[:-1]))
        return float(top[wide[0] if len(wide) else -1])

    def at(self, false_alarms: float) -> float:
        """A new score exceeds the k-th largest of n with probability k / (n + 1), whatever their distribution."""
        n = len(self.scores)
        rank = max(false_alarms, RAREST) * (self.independent + 1)
        # Correlated scores are worth few independent ones, yet a lone spike among them must not set the limit.
        above = max((rank - 1) * n / self.independent, self.ordered * false_alarms * n / 2)
        position = max(n - 1 - above, 0)
        low = int(position)
        limit = np.interp(position - low, [0, 1], self.scores[[low, min(low + 1, n - 1)]])
        return float(limit - self.tail * np.log(min(rank, 1))) * TIES
