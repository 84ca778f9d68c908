"""How well and how fast the monitor finds unusual rows, beside its peers.

    python -m benchmarks.monitor DATA [plant pump outliers network labelled unseen false-alarms speed]

DATA holds faults/tep, faults/skab, outliers, studies/nslkdd*.csv and benchmark; docs/monitor.md describes them.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from benchmarks.labelled import Tables, bundled_and_generated, in_folder, print_table, print_with_mean
from core.monitor import Monitor, generated_plant

Scorer = Callable[[np.ndarray], np.ndarray]
Task = tuple[np.ndarray, np.ndarray]  # rows, and a mask of the unusual ones

FAULT_STARTS, PUMP_REFERENCE, PLANT_DAY, AFTERMATH = 160, 400, 1440, 40


def _forest(reference: np.ndarray) -> Scorer:
    forest = IsolationForest(random_state=0).fit(reference)
    return lambda X: -forest.score_samples(X)


def _neighbours(reference: np.ndarray) -> Scorer:
    scaler = StandardScaler().fit(reference)
    search = NearestNeighbors().fit(scaler.transform(reference))
    return lambda X: search.kneighbors(scaler.transform(X), 5 + (X is reference))[0][:, -1]


def _pca(reference: np.ndarray) -> Scorer:
    """The larger of Hotelling's T² and the squared residual, each over its 99th percentile."""
    scaler = StandardScaler().fit(reference)
    pca = PCA(0.85).fit(scaler.transform(reference))

    def both(X: np.ndarray) -> np.ndarray:
        Z = scaler.transform(X)
        scores = pca.transform(Z)
        return np.c_[scores**2 @ (1 / pca.explained_variance_), ((Z - pca.inverse_transform(scores)) ** 2).sum(axis=1)]

    limits = np.quantile(both(reference), 0.99, axis=0)
    return lambda X: (both(X) / limits).max(axis=1)


PEERS = {"Isolation forest": _forest, "5th neighbour": _neighbours, "PCA, T² and Q": _pca}


def _alarms(reference: np.ndarray, watched: list[np.ndarray], share: float = 0.01) -> dict[str, list[np.ndarray]]:
    """Each peer's flags. Its limit comes from five held-out stretches, as the monitor's does."""
    flags = {}
    for name, fit in PEERS.items():
        stretches = np.array_split(np.arange(len(reference)), 5)
        held_out = np.concatenate([fit(np.delete(reference, rows, 0))(reference[rows]) for rows in stretches])
        score = fit(reference)
        flags[name] = [score(X) > np.quantile(held_out, 1 - share) for X in watched]
    return flags


def _alarms_in_order(reference: np.ndarray, watched: list[np.ndarray]) -> dict[str, list[np.ndarray]]:
    monitor = Monitor(ordered=True).fit(reference)
    return {"Monitor": [monitor.predict(X) < 0 for X in watched], **_alarms(reference, watched)}


def plant(data: Path) -> None:
    runs = [pd.read_parquet(path).filter(like="XM") for path in sorted((data / "faults/tep").glob("*.parquet"))]
    reference, normal, faults = runs[-1], runs[0], runs[1:-1]
    for title, learnt, other in (("", reference, normal), (", the two normal runs swapped", normal, reference)):
        rows = []
        for name, (quiet, *flags) in _alarms_in_order(learnt.values, [run.values for run in (other, *faults)]).items():
            false = np.concatenate([quiet, *(each[:FAULT_STARTS] for each in flags)])
            rows.append([name, np.mean([each[FAULT_STARTS:].mean() for each in flags]), false.mean()])
        print_table(f"Tennessee Eastman{title}", ["Method", "Caught", "False alarms"], rows)
    (episode,) = Monitor(ordered=True).fit(reference).episodes(faults[3], most=1)
    print(f"\nFault 4: from row {episode.start + 1}, led by {', '.join(reference.columns[list(episode.columns)])}")


def pump(data: Path) -> None:
    runs = [pd.read_csv(path, sep=";") for path in sorted((data / "faults/skab").glob("*.csv"))]
    truth = np.concatenate([run["anomaly"].to_numpy()[PUMP_REFERENCE:] > 0 for run in runs])
    readings = [run.drop(columns=["datetime", "anomaly", "changepoint"]).to_numpy() for run in runs]
    alarms = [_alarms_in_order(X[:PUMP_REFERENCE], [X[PUMP_REFERENCE:]]) for X in readings]
    pooled = {name: np.concatenate([each[name][0] for each in alarms]) for name in alarms[0]}
    rows = [[name, f1_score(truth, flags), flags[~truth].mean()] for name, flags in pooled.items()]
    print_table("SKAB", ["Method", "F1", "False alarms"], rows)


def _aucs(X: np.ndarray, odd: np.ndarray) -> list[float]:
    """With every other normal row as the reference, and then with none."""
    learnt = np.zeros(len(X), bool)
    learnt[np.flatnonzero(~odd)[::2]] = True
    peers = (_forest, _neighbours)
    against = [Monitor().fit(X[learnt]).unusualness, *(fit(X[learnt]) for fit in peers)]
    alone = [Monitor(clean=False).fit(X).unusualness, *(fit(X) for fit in peers)]
    return [
        *(roc_auc_score(odd[~learnt], score(X[~learnt])) for score in against),
        *(roc_auc_score(odd, score(X)) for score in alone),
    ]


AUC_HEADER = [f"{name}{how}" for how in ("", ", no reference") for name in ("Monitor", "Forest", "5th neighbour")]


def outliers(data: Path) -> None:
    figures = {}
    for path in sorted((data / "outliers").glob("*.parquet")):
        frame = pd.read_parquet(path)
        odd = (frame.pop("class") == "outlier").to_numpy()
        figures[path.stem] = _aucs(frame.to_numpy(float), odd)
    print_with_mean("Outlier tables: AUC", AUC_HEADER, figures)


def _each_class_made_rare(X: np.ndarray, classes: np.ndarray) -> Iterator[Task]:
    rng = np.random.default_rng(0)
    for rare in np.unique(classes):
        normal = np.flatnonzero(classes != rare)[:: 1 + len(X) // 3000]
        odd = rng.permutation(np.flatnonzero(classes == rare))[: max(len(normal) // 20, 3)]
        rows = rng.permutation(np.r_[normal, odd])
        yield X[rows], classes[rows] == rare


def _rare_classes(title: str, tables: Tables) -> None:
    figures = {
        name: np.mean([_aucs(*task) for task in _each_class_made_rare(*table)], axis=0).tolist()
        for name, table in tables.items()
    }
    print_with_mean(f"{title}, each class in turn cut to 5% and called unusual: AUC", AUC_HEADER, figures)


def labelled(data: Path) -> None:
    _rare_classes("Labelled tables", in_folder(data / "benchmark"))


def unseen(data: Path) -> None:
    """Data on which no default was chosen."""
    among_labelled = ("iris", "wine", "breast cancer")
    tables = {name: table for name, table in bundled_and_generated().items() if name not in among_labelled}
    _rare_classes("Bundled and generated tables", tables)
    flags: dict[str, list[np.ndarray]] = {}
    for seed in range(1, 21):
        frame = generated_plant(seed)
        X, faulty = frame.select_dtypes("number").to_numpy(), frame["state"].to_numpy()[PLANT_DAY:] != "normal"
        for name, each in _alarms_in_order(X[:PLANT_DAY], [X[PLANT_DAY:]]).items():
            flags.setdefault(name, []).extend(each)
    settled = np.convolve(faulty, np.ones(AFTERMATH + 1))[: len(faulty)] == 0
    rows = [
        [name, *(np.mean(each, 0)[some].mean() for some in (faulty, ~faulty, settled))] for name, each in flags.items()
    ]
    header = ["Method", "Caught", "False alarms", f"Without the {AFTERMATH} rows after a fault"]
    print_table("Twenty generated plants", header, rows)


def network(data: Path) -> None:
    train, test = (pd.read_csv(data / f"studies/{name}.csv") for name in ("nslkdd", "nslkdd_test"))
    reference, attack = train[train.pop("attack") == "normal"], (test.pop("attack") != "normal").to_numpy()
    flags = {
        f"Monitor, seed {seed}": [Monitor(0.05, random_state=seed).fit(reference).predict(test) < 0]
        for seed in range(5)
    }
    encoded = pd.get_dummies(pd.concat([reference, test])).to_numpy(float)
    flags |= _alarms(encoded[: len(reference)], [encoded[len(reference) :]], 0.05)
    rows = [[name, each[attack].mean(), each[~attack].mean()] for name, (each,) in flags.items()]
    print_table("NSL-KDD, 5% asked for", ["Method", "Caught", "False alarms"], rows)


def _sensors(n: int, width: int, carry: float, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    sources = lfilter([1], [1, -carry], rng.normal(size=(n + 500, width)), axis=0)[500:]
    return sources @ (np.eye(width) + rng.normal(size=(width, width)) / np.sqrt(4 * width))


def false_alarms(data: Path) -> None:
    rows = []
    for n, carry in ((100, 0), (500, 0), (2000, 0), (500, 0.9), (2000, 0.5), (2000, 0.9), (2000, 0.98), (10_000, 0.9)):
        got = []
        for seed in range(40):
            X = _sensors(n + 5000, 10, carry, seed)
            monitor = Monitor(ordered=carry > 0).fit(X[:n])
            scores = monitor.unusualness(X[n:])
            got.append([100 * np.mean(scores > monitor.limit(share)) for share in (0.01, 0.05)])
        spreads = [
            f"{np.mean(each):.1f} ({np.quantile(each, 0.1):.1f}–{np.quantile(each, 0.9):.1f})"
            for each in np.transpose(got)
        ]
        rows.append([n, str(carry), *spreads])
    header = ["Reference rows", "Autocorrelation", "1% asked", "5% asked"]
    print_table("False alarms got, in %: mean (10th–90th percentile) of 40 references", header, rows)


def speed(data: Path) -> None:
    X, rows = _sensors(1_020_000, 30, 0.5, 0), []
    methods = {
        "Monitor": Monitor(),
        "Monitor, ordered": Monitor(ordered=True),
        "Isolation forest": IsolationForest(random_state=0),
    }
    for name, method in methods.items():
        clocks = [(time.perf_counter(), time.process_time())]
        for step, part in ((method.fit, X[:20_000]), (method.score_samples, X[20_000:])):
            step(part)
            clocks.append((time.perf_counter(), time.process_time()))
        fitting, scoring = np.diff(clocks, axis=0)
        rows.append([name, fitting[0], *scoring])
    print_table("Seconds for 30 columns", ["Method", "Fit 20,000 rows", "Score 1,000,000", "The same, CPU"], rows)


if __name__ == "__main__":
    parts = {
        part.__name__.replace("_", "-"): part
        for part in (plant, pump, outliers, network, labelled, unseen, false_alarms, speed)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.data)
