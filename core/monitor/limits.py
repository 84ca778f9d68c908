"""From the scores of held-out normal rows to the limit that new ones exceed at a given rate."""

from dataclasses import dataclass

import numpy as np

from core.monitor.dynamics import independent_values

RAREST = 1e-9
TAIL_SHARE, HIGHEST_SHARE = 0.1, 0.02
TIES = 1 + 1e-6


@dataclass(frozen=True)
class Limits:
    scores: np.ndarray  # ascending
    independent: float  # how many independent scores they are worth
    tail: float  # how much the limit rises, beyond the scores, as false alarms fall by a factor of e

    @classmethod
    def fit(cls, scores: np.ndarray, ordered: bool) -> "Limits":
        ascending = np.sort(scores)
        top = ascending[-1 - max(int(TAIL_SHARE * len(scores)), min(5, len(scores) - 1)) :]
        highest = scores > ascending[-1 - max(int(HIGHEST_SHARE * len(scores)), 1)]
        independent = independent_values(highest[:, None] * 1.0)[0] if ordered else len(scores)
        return cls(ascending, float(independent), float(np.mean(top[1:] - top[0])) if len(top) > 1 else 0.0)

    def at(self, false_alarms: float) -> float:
        """A new score exceeds the k-th largest of n with probability k / (n + 1), whatever their distribution."""
        rank = max(false_alarms, RAREST) * (self.independent + 1)
        if rank < 1:
            return float(self.scores[-1] - self.tail * np.log(rank)) * TIES
        last = len(self.scores) - 1
        position = max(last - (rank - 1) * len(self.scores) / self.independent, 0)
        low = int(position)
        return float(np.interp(position - low, [0, 1], self.scores[[low, min(low + 1, last)]])) * TIES
