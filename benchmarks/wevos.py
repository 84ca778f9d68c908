"""WeVoS against the single map that it is made of, on held-out rows and with default settings.

    python -m benchmarks.wevos [FOLDER]

Each CSV in FOLDER has its class in the last column. Without a folder, scikit-learn's bundled tables are used.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.model_selection import KFold

from benchmarks.labelled import in_folder
from core.maps import MAPS, MapRun, train_map
from core.maps.tiles import Tiles
from core.training_set import TrainingSet

N_FOLDS = 10


def tables() -> dict[str, np.ndarray]:
    if len(sys.argv) == 1:
        return {"iris": load_iris().data, "wine": load_wine().data, "cancer": load_breast_cancer().data}
    return {name: X for name, (X, _) in in_folder(Path(sys.argv[1])).items()}


def drift(run: MapRun) -> float:
    """The mean lattice distance from a member's unit to the most similar unit of the first member."""
    assert run.members is not None
    first, *others = map(run.scaling.standardise, run.members)
    nearest = [Tiles(run.lattice, first).assign(other, "distance").units for other in others]
    return float(run.lattice.distances(np.arange(len(first)), np.array(nearest)).mean())


def held_out(key: str, X: np.ndarray) -> np.ndarray:
    """The single map's MQE and TE, the ensemble's, the ratio of the MQEs, and the drift."""
    folds = []
    for seed, (train, test) in enumerate(KFold(N_FOLDS, shuffle=True, random_state=0).split(X)):
        training = TrainingSet(X[train])
        runs = [train_map(name, {"random_state": seed}, training) for name in (key, f"wevos_{key}")]
        single, fused = (run.measure(X[test]) for run in runs)
        errors = [(m.quantization_error, m.topographic_error) for m in (single, fused)]
        folds.append([*np.ravel(errors), drift(runs[1])])
    *means, mean_drift = np.mean(folds, axis=0)
    return np.array([*means, means[2] / means[0], mean_drift])


def row(name: str, figures: np.ndarray) -> str:
    mqe, te, fused_mqe, fused_te, mqe_ratio, mean_drift = figures
    te_ratio = f"{fused_te / te:.2f}" if te else "–"
    cells = [f"{mqe:.3f}", f"{fused_mqe:.3f}", f"{mqe_ratio:.2f}", f"{te:.3f}", f"{fused_te:.3f}", te_ratio]
    return f"| {name} | {' | '.join(cells)} | {mean_drift:.2f} |"


def main() -> None:
    data = tables()
    singles = [key for key in MAPS if f"wevos_{key}" in MAPS]
    results = {key: np.array([held_out(key, X) for X in data.values()]) for key in singles}
    header = "MQE | WeVoS MQE | Ratio | TE | WeVoS TE | Ratio | Drift |\n" + "|---" * 8 + "|"
    print(f"| Beta-SIM on | {header}", *map(row, data, results["beta_sim"]), sep="\n")
    print(f"\n| Mean over the tables | {header}")
    print(*(row(MAPS[key].label, results[key].mean(axis=0)) for key in singles), sep="\n")


if __name__ == "__main__":
    main()
