"""Generated tables without groups.

The test's prices were set on `TUNING`, and its handling of ties and bends was designed for `AWKWARD`.
`UNSEEN` had no part in either. Curves and sheets are in `benchmarks.curves`.
"""

from collections.abc import Callable, Iterator

import numpy as np

Shape = tuple[int, int]
Generator = Callable[[np.random.Generator, Shape], np.ndarray]

SHAPES = ((45, 300), (60, 4), (100, 30), (150, 2), (200, 20), (300, 8), (500, 60), (1000, 3), (3000, 6))


def _correlated(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    """Three common factors and noise, at a variance of 1."""
    loadings = rng.normal(size=(3, shape[1]))
    rows = rng.normal(size=(shape[0], 3)) @ loadings + rng.normal(size=shape)
    return rows / np.sqrt(1 + np.sum(loadings**2, axis=0))


def _with_outliers(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    return _correlated(rng, shape) * np.where(rng.random((shape[0], 1)) < 0.03, 12, 1)


def _with_categories(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    indicators = [np.eye(count)[rng.integers(count, size=shape[0])] for count in (2, 3, 6)]
    return np.hstack([rng.normal(size=shape), *indicators])


def _bent(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    rows = rng.normal(size=shape)
    rows[:, 1] = rows[:, 0] ** 2 + 0.4 * rows[:, 1]
    return rows


def _arc(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    angles = rng.uniform(0, np.pi, shape[0])
    return np.c_[np.cos(angles), np.sin(angles)] @ rng.normal(size=(2, shape[1])) + rng.normal(0, 0.1, shape)


TUNING: dict[str, Generator] = {
    "Gaussian": lambda rng, shape: rng.normal(size=shape),
    "correlated": _correlated,
    "uniform": lambda rng, shape: rng.random(shape),
    "skewed": lambda rng, shape: np.exp(_correlated(rng, shape)),
    "heavy-tailed": lambda rng, shape: rng.standard_t(3, shape),
    "Likert": lambda rng, shape: np.clip(np.round(3.3 + 1.2 * _correlated(rng, shape)), 1, 5),
}
AWKWARD: dict[str, Generator] = {
    "zero-inflated counts": lambda rng, shape: (
        rng.poisson(rng.uniform(1, 12, shape[1]), shape) * (rng.random(shape) < 0.5)
    ),
    "rare binary": lambda rng, shape: np.hstack([rng.normal(size=shape), rng.random((shape[0], 5)) < 0.04]),
    "one-hot": _with_categories,
    "duplicates": lambda rng, shape: _correlated(rng, shape)[rng.integers(shape[0] // 3, size=shape[0])],
    "outliers": _with_outliers,
    "clipped": lambda rng, shape: np.clip(_correlated(rng, shape), -1, 1.5),
    "shares": lambda rng, shape: rng.dirichlet(np.full(shape[1] + 1, 1.5), shape[0]),
    "bent": _bent,
    "arc": _arc,
}
UNSEEN: dict[str, Generator] = {
    "overdispersed counts": lambda rng, shape: rng.poisson(np.exp(1.2 * _correlated(rng, shape))),
    "yes-or-no items": lambda rng, shape: _correlated(rng, shape) + rng.normal(size=shape) > rng.normal(size=shape[1]),
    "random walks": lambda rng, shape: rng.laplace(size=shape).cumsum(axis=1),
    "filled gaps": lambda rng, shape: np.where(rng.random(shape) < 0.25, 0, _correlated(rng, shape)).round(1),
    "mixed uniform": lambda rng, shape: (
        rng.random((shape[0], 2)) @ rng.normal(size=(2, shape[1])) + rng.normal(0, 0.05, shape)
    ),
}


def tables(generators: dict[str, Generator], repeats: int, seed: int = 0) -> Iterator[tuple[str, np.ndarray]]:
    rng = np.random.default_rng(seed)
    for name, generate in generators.items():
        for shape in SHAPES * repeats:
            yield name, generate(rng, shape).astype(float)
