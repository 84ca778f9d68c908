"""Quality and speed of the search for views, which sees no labels.

python -m benchmarks.views [FOLDER [STUDIES]]

STUDIES is the folder that `labelled.studies` reads.
"""

import sys
import time
from pathlib import Path

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmarks.labelled import Tables, bundled_and_generated, in_folder, print_table, print_with_mean, studies
from core import find_views
from core.projections.classical import PCA
from core.projections.measures import separation
from core.projections.planted import hidden_bimodal, shows

SEEDS = range(5)


def separations(X: np.ndarray, classes: np.ndarray) -> list[float]:
    found = [[separation(view.transform(X), classes) for view in find_views(X, 6, seed)] for seed in SEEDS]
    first, best = [views[0] for views in found], [max(views) for views in found]
    with_labels = LinearDiscriminantAnalysis().fit(X, classes).transform(X)[:, :2]
    references = separation(PCA().fit_transform(X), classes), separation(with_labels, classes)
    return [references[0], first[0], best[0], float(np.mean(first)), float(np.mean(best)), references[1]]


def report_separation(title: str, tables: Tables) -> None:
    seeds = f"mean of {len(SEEDS)} seeds"
    header = ["PCA", "First view", "Best of six", f"First, {seeds}", f"Best, {seeds}", "LDA, with labels"]
    print_with_mean(title, header, {name: separations(*table) for name, table in tables.items()})


def report_hidden_direction() -> None:
    found = []
    for seed in range(10):
        X, source = hidden_bimodal(seed)
        found.append([shows(view.transform(X), source) for view in find_views(X, 6, seed)])
    counts = sum(views[0] for views in found), sum(any(views) for views in found)
    print_table("A hidden bimodal direction, 10 seeds", ["In the first view", "In any view"], [counts])


def search_times(name: str, X: np.ndarray) -> list[str]:
    clock, cpu = time.perf_counter(), time.process_time()
    find_views(X)
    return [name, f"{time.perf_counter() - clock:.2f}", f"{time.process_time() - cpu:.2f}"]


def main() -> None:
    given = in_folder(Path(sys.argv[1])) if sys.argv[1:] else {}
    if given:
        report_separation("Class separation, given tables", given)
    if sys.argv[2:]:
        report_separation("Class separation, studies", studies(Path(sys.argv[2])))
    report_separation("Class separation, bundled and generated tables", bundled_and_generated())
    report_hidden_direction()

    rows = [search_times(name, X) for name, (X, _) in given.items() if len(X) > 5_000]
    for shape in (150, 4), (1_000_000, 30), (10_000, 2_000):
        rows.append(search_times(f"{shape[0]:,} × {shape[1]:,}", make_blobs(*shape, random_state=0)[0]))
    print_table("Time to search", ["Table", "Seconds", "CPU seconds"], rows)


if __name__ == "__main__":
    main()
