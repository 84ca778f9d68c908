"""Class separation, planted directions and speed of the projections.

python -m benchmarks.projections [FOLDER [STUDIES]]

STUDIES is the folder that `labelled.studies` reads.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.linalg import subspace_angles
from sklearn.datasets import make_blobs
from sklearn.decomposition import FastICA
from threadpoolctl import threadpool_limits

from benchmarks.labelled import Tables, bundled_and_generated, in_folder, print_table, print_with_mean, studies
from core import BHL
from core.projections import PROJECTIONS, train_projection
from core.projections.measures import separation
from core.projections.planted import FOUND_COSINE, N_ROWS, PLANTED, odd_cosine, planted_data
from core.training_set import TrainingSet

COMPARED = ("pca", "bhl", "mlhl", "fastica", "cluster_pursuit", "neighbour_pursuit", "linear_tsne")
PLANTED_SEEDS = 50


def separations(X: np.ndarray, classes: np.ndarray) -> list[float]:
    training = TrainingSet(X)

    def view(key: str, **values: float) -> np.ndarray:
        return train_projection(key, values, training).project(X)

    others = view("bhl", alpha=6, beta=6), view("bhl", random_state=1)
    turns = [np.degrees(subspace_angles(view("bhl"), other).max()) for other in others]
    return [separation(view(key), classes) for key in COMPARED] + turns


def report_separation(title: str, tables: Tables) -> None:
    header = [*(PROJECTIONS[key].label for key in COMPARED), "BHL's turn to (6, 6), °", "to another seed, °"]
    found = {name: separations(*table) for name, table in tables.items()}
    print_with_mean(title, header, found)
    print(f"\nDefault BHL's worst loss to PCA: {max(pca - bhl for pca, bhl, *_ in found.values()):.3f}")


def planted_rows() -> Iterator[list[object]]:
    for figure, planted in PLANTED.items():
        trials = [(planted.values, planted.n_rows)]
        if planted.thesis_rule:
            thesis = planted.values | planted.thesis_rule
            plain = {name: thesis[name] for name in PLANTED["3.3"].values}
            trials = [(plain, N_ROWS), *[(thesis, planted.n_rows)] * (thesis != plain), *trials]
        for values, n_rows in trials:
            models = [
                BHL().set_params(**values, random_state=seed).fit(planted_data(figure, seed)[:n_rows])
                for seed in range(PLANTED_SEEDS)
            ]
            cosines, model = np.array([odd_cosine(m.components_[0]) for m in models]), models[0]
            settings = (
                f"{model.alpha:g}, {model.beta:g}",
                f"{n_rows:,}",
                f"{model.learning_rate:g}",
                f"{model.n_steps:,}",
            )
            found = cosines > FOUND_COSINE
            yield [figure, planted.odd, planted.among, *settings, found[:10].sum(), found.sum(), np.median(cosines)]


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    """The median CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


def report_against_fastica() -> None:
    X = make_blobs(100_000, 32, centers=10, random_state=0)[0]
    ours = milliseconds(lambda: BHL(random_state=0).fit(X).transform(X), 9)
    theirs = milliseconds(lambda: FastICA(2, random_state=0).fit_transform(X), 9)
    header = ["BHL, ms", "scikit-learn's FastICA, ms", "Ratio"]
    print_table("Fit and transform, 100,000 × 32", header, [[f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}×"]])


def report_training_times() -> None:
    shapes = (150, 4), (6_435, 36), (1_000_000, 30), (10_000, 2_000)
    times: dict[str, list[str]] = {}
    for shape in shapes:
        X = make_blobs(*shape, centers=6, random_state=0)[0]
        once = milliseconds(lambda X=X: TrainingSet(X).principal(3), 1)  # type: ignore[misc]
        times.setdefault("Preparing the table, once", []).append(f"{once:.0f}")
        training = TrainingSet(X)
        training.principal(3)
        for key, method in PROJECTIONS.items():
            spent = milliseconds(partial(train_projection, key, {}, training), 1 if method.slow else 3)
            times.setdefault(method.label, []).append(f"{spent:.0f}")
    header = ["Method", *(f"{n_rows:,} × {n_columns:,}" for n_rows, n_columns in shapes)]
    print_table("One change of a slider, CPU ms", header, ([name, *row] for name, row in times.items()))


def main() -> None:
    for folder, read in zip(sys.argv[1:], (in_folder, studies), strict=False):
        report_separation(f"Class separation, {Path(folder).name}", read(Path(folder)))
    report_separation("Class separation, bundled and generated tables", bundled_and_generated())
    header = ["Fig.", "Odd column", "Among", "α, β", "Rows", "Rate", "Steps", "Found, seeds 0–9"]
    print_table("Planted directions", [*header, f"Of {PLANTED_SEEDS}", "Median cosine"], planted_rows())
    with threadpool_limits(1):
        report_against_fastica()
        report_training_times()


if __name__ == "__main__":
    main()
