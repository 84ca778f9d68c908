"""Generated curves and sheets. Each takes the rows' places along it, from 0 to 1.

The test for bends was tuned on `TUNING`. `UNSEEN` had no part in it.
"""

from collections.abc import Callable

import numpy as np

Curve = Callable[[np.random.Generator, np.ndarray], np.ndarray]


def _noisy(rng: np.random.Generator, rows: np.ndarray, deviation: float) -> np.ndarray:
    return rows + rng.normal(0, deviation, rows.shape)


def _mixed(rng: np.random.Generator, rows: np.ndarray, n_columns: int, deviation: float) -> np.ndarray:
    return _noisy(rng, rows @ rng.normal(size=(rows.shape[1], n_columns)), deviation)


def _circle(turns: np.ndarray) -> np.ndarray:
    return np.c_[np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)]


def _peaks(centres: np.ndarray) -> np.ndarray:
    return np.exp(-(((np.linspace(0, 1, 400) - centres[:, None]) / 0.05) ** 2))


def _spiral(angles: np.ndarray) -> np.ndarray:
    return angles[:, None] * _circle(angles / (2 * np.pi))


def _s_sheet(rng: np.random.Generator, t: np.ndarray) -> np.ndarray:
    angles = 3 * np.pi * (t - 0.5)
    return _noisy(rng, np.c_[np.sin(angles), 2 * rng.random(len(t)), np.sign(angles) * (np.cos(angles) - 1)], 0.05)


def _gene_waves(rng: np.random.Generator, t: np.ndarray) -> np.ndarray:
    return np.log1p(rng.poisson(2 + 30 * np.exp(-(((t[:, None] - rng.random(200)) / 0.15) ** 2))))


def _moving_spot(rng: np.random.Generator, t: np.ndarray) -> np.ndarray:
    pixels = np.indices((12, 12)).reshape(2, -1).T - 5.5
    return _noisy(rng, np.exp(-np.square(pixels - 3.5 * _circle(0.75 * t)[:, None]).sum(axis=2) / 8), 0.03)


def _trefoil(t: np.ndarray) -> np.ndarray:
    return np.c_[_circle(t) + 2 * _circle(-2 * t), _circle(3 * t)[:, 1]]


TUNING: dict[str, Curve] = {
    "shifting peak": lambda rng, t: _noisy(rng, _peaks(0.45 + 0.1 * t), 0.01),
    "far shifting peak": lambda rng, t: _noisy(rng, _peaks(0.3 + 0.4 * t), 0.01),
    "pseudotime": lambda rng, t: _noisy(rng, np.tanh(4 * (t[:, None] - rng.random(500))) * rng.normal(size=500), 0.5),
    "daily cycle": lambda rng, t: _noisy(rng, np.sin(2 * np.pi * t[:, None] + rng.uniform(0, 6, 10)), 0.15),
    "arc in 8 columns": lambda rng, t: _mixed(rng, _circle(t / 2), 8, 0.1),
    "arc in 3 columns": lambda rng, t: _mixed(rng, _circle(t / 2), 3, 0.1),
    "ring": lambda rng, t: _noisy(rng, _circle(t), 0.08),
    "spiral": lambda rng, t: _noisy(rng, _spiral(np.sqrt(9 + 150 * t)), 0.25),
    "S-shaped sheet": _s_sheet,
    "helix": lambda rng, t: _noisy(rng, np.c_[_circle(2 * t), 3 * t], 0.07),
}
UNSEEN: dict[str, Curve] = {
    "Swiss roll": lambda rng, t: _noisy(rng, np.c_[_spiral(np.sqrt(22 + 178 * t)), 20 * rng.random(len(t))], 0.3),
    "cylinder": lambda rng, t: _mixed(rng, np.c_[_circle(t), 2 * rng.random(len(t))], 12, 0.1),
    "trefoil knot": lambda rng, t: _noisy(rng, _trefoil(t), 0.1),
    "corner": lambda rng, t: _mixed(rng, np.c_[t - 0.5, np.abs(t - 0.5)], 6, 0.03),
    "random smooth curve": lambda rng, t: _mixed(rng, np.hstack([_circle(k * t / 2) / k for k in (1, 2, 3)]), 30, 0.2),
    "waves of gene counts": _gene_waves,
    "moving spot in an image": _moving_spot,
    "shifting edge": lambda rng, t: _noisy(rng, np.tanh(15 * (np.linspace(-0.1, 1.1, 100) - t[:, None])), 0.05),
}


def table(curve: Curve, n_rows: int, gap: float = 0.0, seed: int = 0) -> np.ndarray:
    """Rows that fill the curve evenly, but for the share `gap` of it, near the middle."""
    rng = np.random.default_rng([seed, n_rows])
    places = rng.uniform(0, 1 - gap, n_rows)
    return curve(rng, places + gap * (places > 0.45 * (1 - gap)))
