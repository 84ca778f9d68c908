"""How much sooner the parallel work ends on all cores than on one: python -m benchmarks.cores"""

import os
import timeit
from collections.abc import Callable
from unittest import mock

import pandas as pd

from benchmarks.generated import blobs
from benchmarks.labelled import print_table
from core import BetaSIM, WeVoS, find_views
from core.analysis.crossvalidation import cross_validate
from core.analysis.pad import map_pad
from core.analysis.tuning import tune_map
from core.tables import Recipe
from core.training_set import TrainingSet


def compared(name: str, work: Callable[[], object]) -> list[object]:
    with mock.patch.dict(os.environ, LOKY_MAX_CPU_COUNT="1"):  # which joblib takes as the number of cores
        alone = min(timeit.repeat(work, number=1, repeat=3))
    together = min(timeit.repeat(work, number=1, repeat=3))
    return [name, alone, together, f"{alone / together:.2f}×"]


def main() -> None:
    frame = blobs(6000, 36)
    X, labels = frame.iloc[:, :-1].to_numpy(), pd.factorize(frame["kind"])[0]
    recipe = Recipe(tuple(frame.columns[:-1]))
    large = {"rows": 20, "columns": 20, "n_steps": 100_000}

    def contenders(values: dict) -> dict:
        return {key: (key, values) for key in ("beta_sim", "sim", "som", "wevos_beta_sim")}

    jobs: dict[str, Callable[[], object]] = {
        "WeVoS, defaults": lambda: WeVoS().fit(X),
        "WeVoS, 20 × 20, 100,000 steps": lambda: WeVoS(BetaSIM((20, 20), n_steps=100_000)).fit(X),
        "WeVoS, 20 × 20, 1,000,000 steps": lambda: WeVoS(BetaSIM((20, 20), n_steps=1_000_000)).fit(X),
        "Find views": lambda: find_views(X),
        "Tune": lambda: tune_map("beta_sim", {}, X),
        "Tune, 20 × 20, 100,000 steps": lambda: tune_map("beta_sim", dict(large), X),
        "α × β pad of Beta-SIM": lambda: map_pad("beta_sim", {}, TrainingSet(X)),
        "Cross-validation of four maps": lambda: cross_validate(frame, recipe, labels, contenders({})),
        "The same, 20 × 20, 100,000 steps": lambda: cross_validate(frame, recipe, labels, contenders(large)),
    }
    header = ["Work", "One core (s)", f"{os.cpu_count()} cores (s)", "Sooner by"]
    print_table("6,000 × 36", header, (compared(name, work) for name, work in jobs.items()))


if __name__ == "__main__":
    main()
