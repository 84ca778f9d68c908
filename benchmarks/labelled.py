"""Labelled tables for the benchmarks, as a matrix and class codes, and printing what was measured on them."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import ortho_group
from sklearn import datasets

from core.tables import Preparation, Recipe

Table = tuple[np.ndarray, np.ndarray]
Tables = dict[str, Table]


def in_folder(folder: Path) -> Tables:
    """Every CSV in `folder`. Its last column is the class; text columns become indicators."""
    tables = {}
    for path in sorted(folder.glob("*.csv")):
        frame = pd.read_csv(path).dropna()
        tables[path.stem] = pd.get_dummies(frame.iloc[:, :-1]).to_numpy(float), pd.factorize(frame.iloc[:, -1])[0]
    return tables


def studies(folder: Path) -> Tables:
    """The study tables, prepared as the dashboard would, each with the column that an expert would colour by."""

    def prepared(frame: pd.DataFrame, classes: pd.Series, logged: Iterable[str] = ()) -> Table:
        recipe = Recipe(tuple(frame), logged=tuple(logged))
        return Preparation.fit(frame, recipe).transform(frame).matrix, pd.factorize(classes)[0]

    coffee, traffic = pd.read_csv(folder / "coffee.csv"), pd.read_csv(folder / "nslkdd.csv")
    meat, answers, genes, tissues = (
        pd.read_csv(folder / f"{name}.csv", index_col=0)
        for name in ("tecator", "bfi", "expr_genes_by_samples", "expr_meta")
    )
    attacks, numbers = traffic.pop("attack"), traffic.select_dtypes("number")
    long_tailed = numbers.columns[(numbers.skew() > 2) & (numbers.max() > 1)]
    return {
        "coffee": prepared(coffee.drop(columns="origin"), coffee["origin"]),
        "tecator": prepared(meat.iloc[:, :100], pd.qcut(meat["fat"], 3)),
        "expression": prepared(genes.T, tissues["tissue"][genes.columns]),
        "nslkdd": prepared(traffic, attacks),
        "nslkdd, logarithms": prepared(traffic, attacks, long_tailed),
        "bfi": prepared(answers.drop(columns="education"), answers["education"]),
    }


def _hidden(table: Table, n_noisy: int) -> Table:
    plane, classes = table
    noise = np.random.default_rng(0).normal(0, 1.2 * plane.std(), (len(plane), n_noisy))
    return np.hstack([plane, noise]) @ ortho_group.rvs(2 + n_noisy, random_state=0), classes


def bundled_and_generated() -> Tables:
    measurements, progression = datasets.load_diabetes(return_X_y=True)
    return {
        "iris": datasets.load_iris(return_X_y=True),
        "wine": datasets.load_wine(return_X_y=True),
        "breast cancer": datasets.load_breast_cancer(return_X_y=True),
        "digits": datasets.load_digits(return_X_y=True),
        "diabetes, halved": (measurements, (progression > np.median(progression)).astype(int)),
        "blobs in noise": _hidden(datasets.make_blobs(900, centers=5, cluster_std=0.7, random_state=2), 8),
        "rings in noise": _hidden(datasets.make_circles(900, noise=0.08, factor=0.4, random_state=2), 5),
        "moons in noise": _hidden(datasets.make_moons(900, noise=0.08, random_state=2), 6),
    }


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    names = list(header)
    print(f"\n## {title}\n\n| {' | '.join(names)} |\n|{'---|' * len(names)}")
    for row in rows:
        print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in row), "|", flush=True)


def print_with_mean(title: str, header: Iterable[str], figures: dict[str, list[float]]) -> None:
    mean = np.mean(list(figures.values()), axis=0)
    print_table(title, ["Table", *header], [*([name, *row] for name, row in figures.items()), ["**Mean**", *mean]])
