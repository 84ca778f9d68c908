"""The thesis's comparison of maps on a folder of labelled CSV files: python -m benchmarks.thesis FOLDER"""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from core.analysis.crossvalidation import Contenders, cross_validate
from core.analysis.holdout import search_splits
from core.analysis.significance import MEASURES, p_values, summary_table
from core.analysis.tuning import tune_on
from core.declarations import Values
from core.maps import MAPS
from core.tables import Recipe, read_table

SINGLES = ("som", "visom", "sim", "mlhl_sim", "beta_sim")
KEYS = (*SINGLES, *(f"wevos_{key}" for key in SINGLES))
REFERENCE = MAPS["beta_sim"].label
SHARED: Values = {"rows": 10, "columns": 10, "n_steps": 20_000}
N_TRIALS = 16
LEVEL = 0.05


def tuned(contenders: Contenders, X: np.ndarray, n_trials: int) -> Contenders:
    """Every map gets as many trials on the same split of `X`, and keeps the lowest MQE × (1 + TE)."""
    splits = search_splits(X, None, "columns")[:1]
    chosen = {}
    for name, (key, values) in contenders.items():
        trials = tune_on(MAPS[key], values, splits, n_trials)
        front = [trial for trial in trials if trial.on_front] or trials
        best = min(front, key=lambda trial: trial.quantization_error * (1 + trial.topographic_error))
        chosen[name] = key, best.values
    return chosen


def compare(path: Path, n_trials: int) -> pd.DataFrame:
    table = read_table(path)
    labels = pd.factorize(table.frame[table.label])[0] if table.label else None
    contenders = {MAPS[key].label: (key, SHARED) for key in KEYS}
    recipe = Recipe(tuple(table.features))
    return cross_validate(table.frame, recipe, labels, contenders, tune=partial(tuned, n_trials=n_trials))


def means_and_verdicts(results: dict[str, pd.DataFrame], measure: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Tables × methods: the mean, and -1 or 1 where it is significantly below or above the reference's."""
    means = pd.DataFrame(
        {name: folds.groupby("method", sort=False)[measure].mean() for name, folds in results.items()}
    ).T.dropna()
    p = pd.DataFrame({name: p_values(folds, REFERENCE, measure) for name, folds in results.items()}).T
    return means, np.sign(means.sub(means[REFERENCE], axis=0)).where(p < LEVEL, 0)


def show(title: str, table: pd.DataFrame) -> None:
    print(f"### {title}\n")
    for row in [table.columns, ["---"] * table.shape[1], *table.to_numpy()]:
        print(f"| {' | '.join(row)} |")
    print()


def report(results: dict[str, pd.DataFrame]) -> None:
    overview, details = pd.DataFrame(), {}
    for measure in MEASURES:
        means, verdicts = means_and_verdicts(results, measure)
        if means.empty:
            continue
        overview[measure] = means.mean().map("{:.3f}".format)
        overview[f"{measure} rank"] = means.rank(axis=1).mean().map("{:.1f}".format)
        counts = {name: Counter(column) for name, column in verdicts.items()}
        overview[f"{measure} ▼ / ▲"] = [f"{count[-1]} / {count[1]}" for count in counts.values()]
        cells = means.map("{:.3f}".format) + verdicts.map({-1: " ▼", 0: "", 1: " ▲"}.get)
        details[f"{measure} by table"] = cells.reset_index(names="Table")
    print(f"▼ lower (better) and ▲ higher (worse) than {REFERENCE}, at a corrected p < {LEVEL}.\n")
    show(f"Means over {len(results)} tables", overview.reset_index(names="Method"))
    for title, table in details.items():
        show(title, table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=int, default=N_TRIALS, help="settings tried per map and fold")
    parser.add_argument("--full", action="store_true", help="add each table's deviations and p-values")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.csv"))
    if not paths or arguments.trials < 1:
        parser.error("give a folder that holds CSV files, and at least one trial")

    results = {path.stem: compare(path, arguments.trials) for path in paths}
    print(f"{SHARED['rows']} × {SHARED['columns']} units, {SHARED['n_steps']:,} steps, ", end="")
    print(f"10 folds, {arguments.trials} trial{'s' * (arguments.trials > 1)} per map and fold.")
    report(results)
    if arguments.full:
        for name, folds in results.items():
            show(name, summary_table(folds, REFERENCE))


if __name__ == "__main__":
    main()
