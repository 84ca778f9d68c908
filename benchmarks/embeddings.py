"""t-SNE with every row placed, against umap-learn, in time and in class separation.

python -m benchmarks.embeddings [FOLDER]

umap-learn is compiled on a small table first. FOLDER adds its tables of over 5,000 rows.
"""

import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification

from benchmarks.labelled import Table, in_folder, print_table
from core.projections import train_projection
from core.projections.measures import separation
from core.training_set import TrainingSet

Embed = Callable[[np.ndarray], np.ndarray]


def generated(n_rows: int) -> Table:
    """Ten classes of two clumps each, which overlap enough for the separation to tell methods apart."""
    return make_classification(
        n_rows, 32, n_informative=10, n_redundant=12, n_classes=10, class_sep=2, flip_y=0, random_state=0
    )


def tsne(X: np.ndarray) -> np.ndarray:
    return train_projection("tsne", {}, TrainingSet(X)).project(X)


def umap(X: np.ndarray) -> np.ndarray:
    return import_module("umap").UMAP().fit_transform(TrainingSet(X).scaling.standardise(X))


def measured(embed: Embed, X: np.ndarray, classes: np.ndarray) -> list[object]:
    clock, cpu = time.perf_counter(), time.process_time()
    view = embed(X)
    return [f"{time.perf_counter() - clock:.1f}", f"{time.process_time() - cpu:.1f}", separation(view, classes)]


def main() -> None:
    given = in_folder(Path(sys.argv[1])) if sys.argv[1:] else {}
    tables = {name: table for name, table in given.items() if len(table[0]) > 5_000}
    umap(generated(4_200)[0])  # enough rows for the approximate neighbour search that large tables use
    rows = (
        [name, embed.__name__, *measured(embed, *table)]
        for name, table in (tables | {"100,000 × 32": generated(100_000)}).items()
        for embed in (tsne, umap)
    )
    print_table("Every row placed", ["Table", "Method", "Seconds", "CPU seconds", "Separation"], rows)


if __name__ == "__main__":
    main()
