"""Tables to try the product on, and the thesis's experiments, each with the controls that suit it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from core.declarations import Values
from core.monitor import generated_plant
from core.projections.planted import ODD_COLUMN, PLANTED, Planted, planted_data


@dataclass(frozen=True)
class Example:
    """`description` says what to look for on `page`, and `family` is the heading to list it under.

    `projection` and `map` are a method's key and the values that differ from its defaults. The first `n_normal`
    rows are the monitor's reference.
    """

    key: str
    title: str
    description: str
    make: Callable[[], pd.DataFrame]
    label: str | None = None
    page: str = "projection"
    projection: tuple[str, Values] = field(default_factory=lambda: ("bhl", {}))
    map: tuple[str, Values] = field(default_factory=lambda: ("beta_sim", {}))
    family: str = "Examples"
    n_normal: int = 0


def _bundled(name: str, label: str, class_name: str = "{}") -> pd.DataFrame:
    """One of the public tables that come with scikit-learn."""
    from sklearn import datasets  # slow to import

    bunch = getattr(datasets, f"load_{name}")()
    frame = pd.DataFrame(bunch.data, columns=[column.replace("_", " ") for column in bunch.feature_names])
    names = [class_name.format(each, number=i + 1) for i, each in enumerate(bunch.target_names)]
    return frame.assign(**{label: np.array(names)[bunch.target]})


def _hidden_groups() -> pd.DataFrame:
    """Six sensors mix two strong disturbances with a weak signal that has two states."""
    rng = np.random.default_rng(0)
    state = np.arange(2000) % 2
    sources = np.column_stack([rng.laplace(0, 1.5, (len(state), 2)), rng.normal(2 * state - 1, 0.25)])
    mixing = np.array([[1, 1, 1, -1, -1, -1], [1, -1, 0, 1, -1, 0], [0.5, 0.5, -1, 0.5, 0.5, -1]])
    readings = sources @ mixing + rng.normal(20, 0.2, (len(state), 6))
    frame = pd.DataFrame(readings.round(2), columns=[f"sensor {letter}" for letter in "ABCDEF"])
    return frame.assign(state=np.where(state, "on", "off"))


def _oil_spectra() -> pd.DataFrame:
    """Three oils differ in two weak bands, under an offset, a slope and a path length that vary far more."""
    rng = np.random.default_rng(0)
    oil, wavelengths = np.arange(90) % 3, np.arange(1100, 1900, 4)
    centres, widths = np.array([[1210, 1400, 1720, 1320, 1580], [30, 45, 35, 12, 14]])[..., None]
    bands = np.exp(-(((wavelengths - centres) / widths) ** 2) / 2)
    amounts = np.array([[0.5, 0.4, 1, 0, 0], [0.5, 0.4, 1, 0.03, 0], [0.5, 0.4, 1, 0, 0.03]])[oil]
    amounts = amounts + rng.normal(0, 0.003, amounts.shape)
    offset, slope, length = rng.normal([0.6, 0, 1], [0.15, 0.08, 0.12], (len(oil), 3)).T[..., None]
    values = offset + slope * np.linspace(-1, 1, len(wavelengths)) + length * (amounts @ bands)
    values += rng.normal(0, 0.0005, values.shape)
    frame = pd.DataFrame(values.round(5), columns=[f"{wavelength} nm" for wavelength in wavelengths])
    return frame.assign(oil=np.array(["olive", "rapeseed", "sunflower"])[oil])


def _radial() -> pd.DataFrame:
    """Six rays: a row's class is its direction from the centre, at any distance."""
    rng = np.random.default_rng(0)
    ray = np.arange(1800) % 6
    angle, reach = ray * np.pi / 3 + rng.normal(0, 0.1, len(ray)), rng.uniform(0.1, 1, len(ray))
    return _polar(angle, reach).assign(ray=[f"ray {number}" for number in ray + 1])


def _disc() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return _polar(rng.uniform(0, 2 * np.pi, 3000), np.sqrt(rng.uniform(size=3000)))


def _polar(angle: np.ndarray, reach: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"x": reach * np.cos(angle), "y": reach * np.sin(angle)}).round(4)


def _wave() -> pd.DataFrame:
    """A noisy wave, with one row in twenty strayed far above it."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 2000)
    y = 0.5 * np.sin(np.pi * x) + rng.normal(0, 0.06, len(x))
    stray = np.arange(len(x)) % 20 == 0
    y[stray] = rng.uniform(0.7, 1.3, stray.sum())
    return pd.DataFrame({"x": x, "y": y, "kind": np.where(stray, "stray", "wave")}).round(4)


def _planted_table(figure: str) -> pd.DataFrame:
    X = planted_data(figure)
    return pd.DataFrame(X, columns=[f"column {i + 1}" for i in range(X.shape[1])])


def _departure(planted: Planted) -> str:
    if not planted.thesis_rule:
        return ""
    own, thesis = (f"α = {rule['alpha']:g}, β = {rule['beta']:g}" for rule in (planted.values, planted.thesis_rule))
    return f" It uses {own}, not the thesis's {thesis}, with which the column is not reliably found here."


def _planted(figure: str, planted: Planted) -> Example:
    plain = {
        "Gaussian": "bell-shaped",
        "leptokurtic": "heavy-tailed",
        "platykurtic": "flat-topped",
        "beta": "lopsided",
    }
    odd, among = (plain.get(shape, shape) for shape in (planted.odd, planted.among))
    return Example(
        f"planted_{figure.replace('.', '_')}",
        f"Fig. {figure}: {planted.odd} among {planted.among}",
        f"Column {ODD_COLUMN + 1} is {odd} and the others are {among}, all equally spread: "
        f"see it take by far the largest weight in the Hinton map.{_departure(planted)}",
        partial(_planted_table, figure),
        projection=("bhl", planted.values),
        family="Planted directions",
    )


def _chain(key: str, rule: Values, title: str, description: str) -> Example:
    """The thesis's 20-unit chain and rules, on a table of our own that shows what they do."""
    chain: Values = {"rows": 1, "columns": 20, "n_steps": 50_000, "learning_rate": 0.05}
    return Example(
        "chain_" + "_".join(f"{name}_{value:g}".replace(".", "_") for name, value in rule.items()),
        title,
        description,
        _wave,
        "kind",
        "map",
        map=(key, chain | {"radius": 5.0, "final_radius": 1.0} | rule),
        family="A chain under each rule (figs. 4.7–4.10)",
    )


def _by_key(*examples: Example) -> dict[str, Example]:
    return {example.key: example for example in examples}


_iris = partial(_bundled, "iris", "species")

EXAMPLES = _by_key(
    Example(
        "iris",
        "Iris flowers",
        "Setosa stands apart from the other two species, which only just touch.",
        _iris,
        "species",
        projection=("bhl", {"sphere": 3}),
        map=("beta_sim", {"rows": 6, "columns": 8}),
    ),
    Example(
        "wine",
        "Wines",
        "Thirteen chemical measurements sort the wines into their three cultivars, with little overlap.",
        partial(_bundled, "wine", "cultivar", "cultivar {number}"),
        "cultivar",
        map=("beta_sim", {"rows": 6, "columns": 8}),
    ),
    Example(
        "breast_cancer",
        "Breast cancer",
        "Benign and malignant samples lie on either side of one cloud, and mix where they meet.",
        partial(_bundled, "breast_cancer", "diagnosis"),
        "diagnosis",
    ),
    Example(
        "digits",
        "Handwritten digits",
        "The ten digits overlap in a flat view, but on the unit map each takes patches of its own.",
        partial(_bundled, "digits", "digit", "digit {}"),
        "digit",
        "map",
        ("bhl", {"alpha": 2.0, "beta": 2.0, "scale": "common"}),
        ("beta_sim", {"rows": 14, "columns": 14, "scale": "common"}),
    ),
    Example(
        "radial",
        "Six rays",
        "The largest activation picks the winner, so each unit of the ring takes one whole ray.",
        _radial,
        "ray",
        "map",
        map=(
            "beta_sim",
            {"rows": 1, "columns": 6, "topology": "ring", "winner": "activation", "final_radius": 0.3},
        ),
    ),
    Example(
        "spectra",
        "Made-up oil spectra",
        "Scatter hides three oils. Choose SNV and the 2nd derivative on the Data page, and two bands part them.",
        _oil_spectra,
        "oil",
        projection=("bhl", {"scale": "common"}),
        map=("beta_sim", {"rows": 6, "columns": 8, "scale": "common"}),
    ),
    Example(
        "planted",
        "A planted direction",
        "Two states hide in a weak direction: BHL shows them as two clouds, while PCA shows one.",
        _hidden_groups,
        "state",
    ),
    Example(
        "plant",
        "A plant with two faults",
        "Day one is normal. On day two the outlet cools within its usual range, and later the pump shakes.",
        generated_plant,
        "state",
        "monitor",
        n_normal=24 * 60,
    ),
)

EXPERIMENTS = _by_key(
    *(_planted(figure, planted) for figure, planted in PLANTED.items()),
    *(
        _chain("beta_sim", {"alpha": alpha, "beta": beta}, f"Beta-SIM, α = {alpha:g}, β = {beta:g}", seen)
        for alpha, beta, seen in [
            (4.0, 4.0, "The chain follows the wave, and makes a long detour to take in the stray rows."),
            (
                5.0,
                2.0,
                "With α above β the stray rows pull hardest, and draw the chain off part of the wave.",
            ),
            (2.0, 8.0, "With β well above α near rows pull hardest: the chain keeps to the wave."),
        ]
    ),
    *(
        _chain("mlhl_sim", {"p": p}, f"MLHL-SIM, p = {p:g}", seen)
        for p, seen in [
            (
                10.0,
                "Only the furthest rows count, so the chain hangs between wave and strays and fits neither.",
            ),
            (
                5.0,
                "Far rows pull much harder than near ones: the chain leaves most of the wave for the strays.",
            ),
            (2.0, "This is plain SIM: the chain follows the wave, with a long detour to the stray rows."),
            (1.0, "Near and far rows pull alike, so the chain spends only a few units on the strays."),
            (0.8, "Near rows pull hardest: the chain keeps to the wave and ignores the strays."),
        ]
    ),
    Example(
        "pie_slices",
        "Fig. 2.11: pie slices",
        "Colour by map unit: each unit of the ring wins a slice of the disc, from centre to rim.",
        _disc,
        page="map",
        map=(
            "sim",
            {"rows": 1, "columns": 6, "topology": "ring", "winner": "activation", "init": "random"},
        ),
        family="Maps",
    ),
    Example(
        "wevos_iris",
        "WeVoS on iris",
        "The faint members each bend their own way; the grid they vote for is smoother than any of them.",
        _iris,
        "species",
        "map",
        map=("wevos_beta_sim", {"rows": 6, "columns": 8, "learning_rate": 0.05}),
        family="Maps",
    ),
)
