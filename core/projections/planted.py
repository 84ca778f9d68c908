"""The thesis's planted-direction experiments: one odd column among eight of another kind."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.declarations import Values

N_ROWS = 20_000
N_COLUMNS = 9
ODD_COLUMN = 4
FOUND_COSINE = 0.9

DISTRIBUTIONS: dict[str, Callable[[np.random.Generator, tuple[int, ...]], np.ndarray]] = {
    "Gaussian": lambda rng, shape: rng.normal(size=shape),
    "leptokurtic": lambda rng, shape: rng.laplace(size=shape),
    "platykurtic": lambda rng, shape: rng.uniform(size=shape),
    "beta": lambda rng, shape: rng.beta(2, 5, shape),
    "skewed": lambda rng, shape: rng.gamma(4, size=shape),
}


@dataclass(frozen=True)
class Planted:
    """The kinds of distribution in one experiment, and the settings of BHL that find the odd one.

    `thesis_rule` holds the thesis's α and β, where `values` departs from them.
    """

    odd: str
    among: str
    values: Values
    n_rows: int = N_ROWS
    thesis_rule: Values | None = None


def _planted(odd: str, among: str, alpha: float, beta: float, n_rows: int = N_ROWS, **more: float) -> Planted:
    values: Values = {"alpha": alpha, "beta": beta, "sphere": N_COLUMNS, "n_components": 1}
    return Planted(odd, among, values | more, n_rows)


PLANTED = {
    "3.3": _planted("Gaussian", "leptokurtic", 2.0, 2.0),
    "3.4": _planted("Gaussian", "platykurtic", 4.0, 4.0),
    "3.5": _planted("leptokurtic", "Gaussian", 10.0, 10.0),
    # Among Gaussian columns the pull fades as the odd one is neared, so noise must be kept very low.
    "3.6": replace(
        _planted("platykurtic", "Gaussian", 2.3, 1.5, 100_000, learning_rate=0.002, n_steps=1_000_000),
        thesis_rule={"alpha": 1.8, "beta": 1.8},
    ),
    "3.7": _planted("platykurtic", "leptokurtic", 2.0, 2.0),
    "3.8": _planted("beta", "platykurtic", 10.0, 10.0),
    "3.9": replace(_planted("skewed", "Gaussian", 20.0, 4.0), thesis_rule={"alpha": 4.0, "beta": 10.0}),
}


def planted_data(figure: str, random_state: int = 0) -> np.ndarray:
    """Independent columns of equal variance, so that only its shape gives `ODD_COLUMN` away."""
    planted, rng = PLANTED[figure], np.random.default_rng(random_state)
    X = DISTRIBUTIONS[planted.among](rng, (planted.n_rows, N_COLUMNS))
    X[:, ODD_COLUMN] = DISTRIBUTIONS[planted.odd](rng, (planted.n_rows,))
    return (X - X.mean(axis=0)) / X.std(axis=0)


def odd_cosine(direction: np.ndarray) -> float:
    """How nearly `direction` is the odd column's axis. Above `FOUND_COSINE` it counts as found."""
    return float(abs(direction[ODD_COLUMN]) / np.linalg.norm(direction))


def hidden_bimodal(random_state: int, n_rows: int = 2_000) -> tuple[np.ndarray, np.ndarray]:
    """A table in which a rotation hides one two-humped source among Gaussian ones, and that source."""
    rng = np.random.default_rng(random_state)
    sources = rng.normal(size=(n_rows, N_COLUMNS))
    sources[:, 0] = (sources[:, 0] + rng.choice([-2, 2], n_rows)) / np.sqrt(5)
    rotation, _ = np.linalg.qr(rng.normal(size=(N_COLUMNS, N_COLUMNS)))
    return sources @ rotation, sources[:, 0]


def shows(view: np.ndarray, source: np.ndarray) -> bool:
    """Whether some direction in the view is closely correlated with `source`."""
    basis, _ = np.linalg.qr(view - view.mean(axis=0))
    return bool(np.linalg.norm(source @ basis) > FOUND_COSINE * np.linalg.norm(source - source.mean()))
