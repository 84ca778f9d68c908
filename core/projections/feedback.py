"""The negative feedback network: y = Wx, e = x − Wᵀy, ΔW = η · y · g(e)ᵀ."""

import numpy as np
from numba import float32, int64

from core.compiled import kernel, read
from core.influence import WORKING_SPREAD, look_up

LONGEST_STEP = 0.5
"""No row moves the weights further than this, so they stay finite however steep the rule is."""

BATCH_ROWS = 32
"""Rows are fetched this many at a time, so that the waits for a large table's memory overlap."""


@kernel(
    float32[:, ::1],
    read(float32, 2),
    read(int64, 1),
    float32,
    float32,
    read(float32, 1),
    read(float32, 1),
    read(float32, 2),
)
def learn(
    W: np.ndarray,
    rows: np.ndarray,
    order: np.ndarray,
    first_rate: float,
    rate_drop: float,
    rule: np.ndarray,
    theta: np.ndarray,
    lateral: np.ndarray,
) -> None:
    """Update W (outputs × inputs) with the rows in `order`, lowering η by `rate_drop` at each step.

    Output i feeds back θ_i times the reconstruction, which is Oja's weighted rule unless every θ is 1.
    Unless `lateral` is empty, the outputs cooperate between the two passes: y ← max(0, lateral · y).
    """
    n_outputs, n_inputs = W.shape
    zero, spread = np.float32(0), np.float32(WORKING_SPREAD)
    y, alone = np.empty(n_outputs, np.float32), np.empty(n_outputs, np.float32)
    rebuilt, pull = np.zeros(n_inputs, np.float32), np.empty(n_inputs, np.float32)
    batch = np.empty((BATCH_ROWS, n_inputs), np.float32)
    for step in range(len(order)):
        row = step % BATCH_ROWS
        if row == 0:
            for ahead in range(min(BATCH_ROWS, len(order) - step)):
                source = np.uint64(order[step + ahead])
                for j in range(n_inputs):
                    batch[ahead, j] = rows[source, j]
        for i in range(n_outputs):
            total = zero
            for j in range(n_inputs):
                total += W[i, j] * batch[row, j]
            y[i] = alone[i] = spread * total
        for i in range(len(lateral)):
            total = zero
            for k in range(n_outputs):
                total += lateral[i, k] * alone[k]
            y[i] = max(zero, total)

        activity = y[0] * y[0]
        for j in range(n_inputs):
            rebuilt[j] = y[0] * W[0, j]
        for i in range(1, n_outputs):
            activity += y[i] * y[i]
            for j in range(n_inputs):
                rebuilt[j] += y[i] * W[i, j]
        force = zero
        for j in range(n_inputs):
            pull[j] = look_up(rule, spread * batch[row, j] - rebuilt[j])
            force += pull[j] * pull[j]

        rate = first_rate - rate_drop * np.float32(step)
        if rate * rate * activity * force > np.float32(LONGEST_STEP**2):
            rate = np.float32(LONGEST_STEP) / (np.sqrt(activity) * np.sqrt(force))
        for i in range(n_outputs):
            share, spared = rate * y[i], np.float32(1) - theta[i]
            for j in range(n_inputs):
                W[i, j] += share * (pull[j] + spared * rebuilt[j])
