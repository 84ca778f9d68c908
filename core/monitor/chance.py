"""Whether the flagged rows are more than false alarms."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from core.monitor.estimator import Monitor

LEVEL = 0.005
ROWS_PER_ALARM = 10
"""In time order false alarms come in runs, so this many rows count as one trial."""


@dataclass(frozen=True)
class Tally:
    judged: int  # rows with a verdict
    unusual: int
    far: int  # of those, how many go further than any of so many normal rows plausibly would
    too_many: bool  # whether more are unusual than false alarms plausibly explain

    @property
    def beyond_chance(self) -> bool:
        return self.too_many or self.far > 0


def tally(monitor: Monitor, scores: np.ndarray, false_alarms: float) -> Tally:
    judged = int(np.count_nonzero(np.isfinite(scores)))
    flagged = scores[scores > monitor.limit(false_alarms)]
    if not len(flagged):
        return Tally(judged, 0, 0, False)
    far = int(np.count_nonzero(flagged > monitor.limit(LEVEL / judged)))
    # The limit is itself an estimate, so the watched rows are set against the reference's as two samples.
    run = ROWS_PER_ALARM if monitor.ordered else 1
    n_reference = np.count_nonzero(np.isfinite(monitor.reference_unusualness_))
    by_chance = betainc(len(flagged) / run, false_alarms * n_reference / run + 1, judged / (judged + n_reference))
    return Tally(judged, len(flagged), far, bool(by_chance < LEVEL))
