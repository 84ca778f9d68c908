"""The learning rules. They differ only in the influence g(e) that a residual e has on the weights."""

from collections.abc import Callable
from dataclasses import dataclass

import numba
import numpy as np
from scipy.special import betaln

Influence = Callable[[np.ndarray], np.ndarray]

WORKING_SPREAD = 0.1
"""The standard deviation at which rules see the data. It gives α and β their meaning."""

MARGIN = 1e-3
"""How far a residual's size is kept from 0 and 1, where some rules are singular."""

LARGEST_PULL = 1e12  # its square still fits a float32
TABLE_REACH = 4.0
TABLE_STEPS = 4096
TABLE_SIZES = np.linspace(0, TABLE_REACH, TABLE_STEPS + 1)


def hebbian(e: np.ndarray) -> np.ndarray:
    """g(e) = e."""
    return e


def maximum_likelihood(e: np.ndarray, p: float) -> np.ndarray:
    """g(e) = sign(e) · |e|^(p−1)."""
    size = np.maximum(np.abs(e), MARGIN) if p < 1 else np.abs(e)
    return np.sign(e) * size ** (p - 1)


def beta(e: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """sign(e) times the absolute slope of the Beta(α, β) density at |e|."""
    r = np.clip(np.abs(e), MARGIN, 1 - MARGIN)
    log_height = (alpha - 2) * np.log(r) + (beta - 2) * np.log1p(-r) - betaln(alpha, beta)
    return np.sign(e) * np.exp(log_height) * np.abs((beta - 1) * r - (alpha - 1) * (1 - r))


@dataclass(frozen=True)
class Rule:
    """An influence function as the kernels use it: `gain` · g at each of `TABLE_SIZES`."""

    table: np.ndarray
    gain: float

    def __call__(self, e: np.ndarray) -> np.ndarray:
        return np.sign(e) * np.interp(np.abs(e), TABLE_SIZES, self.table)


def tabulate(influence: Influence, values: np.ndarray) -> Rule:
    """Tabulate g, rescaled so that its RMS over `values` equals theirs.

    The size of g varies by orders of magnitude with its parameters; this lets one learning rate suit all.
    """
    values = np.asarray(values, np.float64)
    pull = np.sqrt(np.mean(influence(values) ** 2))
    gain = float(np.sqrt(np.mean(values**2)) / pull) if pull > 0 else 1.0
    return Rule(np.minimum(gain * influence(TABLE_SIZES), LARGEST_PULL).astype(np.float32), gain)


@numba.njit(inline="always")
def look_up(table: np.ndarray, e: float) -> np.float32:
    """A `Rule`'s value at `e`, for use inside a kernel."""
    place = min(np.float32(TABLE_STEPS), np.float32(abs(e)) * np.float32(TABLE_STEPS / TABLE_REACH))
    below = min(np.uint32(place), np.uint32(TABLE_STEPS - 1))
    size = table[below] + (place - np.float32(below)) * (table[below + np.uint32(1)] - table[below])
    return size if e >= 0 else -size


@dataclass(frozen=True)
class RuleCurve:
    """A rule beside the residuals it met, for drawing: g at `sizes`, and the share of |e| in each bin."""

    sizes: np.ndarray
    influence: np.ndarray
    bin_edges: np.ndarray
    shares: np.ndarray


def rule_curve(rule: Rule, residuals: np.ndarray) -> RuleCurve:
    """The curve from 0 to 1, with larger residuals counted in the last bin."""
    counts, edges = np.histogram(np.minimum(np.abs(residuals), 1), bins=80, range=(0, 1))
    sizes = np.linspace(0, 1, 201)
    return RuleCurve(sizes, rule(sizes), edges, counts / max(residuals.size, 1))
