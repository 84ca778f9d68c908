"""Groups and their evidence: python -m benchmarks.groups DATA_FOLDER [part ...]

The parts are levels, awkward, unseen, curves, power, labelled, studies and speed, which run by default, and umap.
The folder holds benchmark/ and studies/.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.preprocessing import scale

from benchmarks import curves, groupless
from benchmarks.labelled import Tables, bundled_and_generated, in_folder, print_table, print_with_mean
from core import find_views, read_table
from core.analysis.explain import explain
from core.analysis.overview import classes_by_group
from core.analysis.suggest import groups_in_picture, groups_on_map
from core.groups import GapTest, find_groups
from core.maps.run import train_map
from core.tables.preparation import Preparation
from core.training_set import TrainingSet

PATHS = ("find_groups", "First view", "Any of 6 views", "Lasso", "k-means slices", "Suggested", "Map", "Map slices")


def lassoed(view: np.ndarray) -> np.ndarray:
    """What an eager user would circle: the rows beyond the widest empty strip through the bulk of the view."""
    angles = np.linspace(0, np.pi, 36, endpoint=False)
    lines = scale(scale(view) @ [np.cos(angles), np.sin(angles)])
    ordered, margin, span = np.sort(lines, axis=0), len(view) // 6, 1 + len(view) // 30
    widths = (ordered[span:] - ordered[:-span])[margin:-margin]
    place, angle = np.unravel_index(widths.argmax(), widths.shape)
    return lines[:, angle] > ordered[margin + place + span // 2, angle]


def called_real(X: np.ndarray) -> list[bool]:
    """Whether each of `PATHS` calls anything in the table real."""
    training = TrainingSet(X)
    test, views = GapTest(X, training), [model.transform(X) for model in find_views(X)]
    shown, found = [test.of_view(view).is_real for view in views], find_groups(X)
    run = train_map("beta_sim", {}, training)
    on_map = test, run.standard_weights, run.assign(X).units
    return [
        found.p_value_ <= 0.05,
        shown[0],
        any(shown),
        test.of_group(lassoed(views[0])).is_real,
        any(each.is_real for each in test.of_groups(KMeans(4, random_state=0).fit_predict(scale(views[0])))),
        groups_in_picture(test, views[0]).max() > 0,
        groups_on_map(*on_map).max() > 0,
        any(each.is_real for each in test.of_groups(groups_on_map(*on_map, 4))),
    ]


def report_levels(title: str, generators: dict[str, groupless.Generator], repeats: int, seed: int) -> None:
    calls = defaultdict(list)
    for name, X in groupless.tables(generators, repeats, seed):
        calls[name].append(called_real(X))
    calls["**All**"] = [row for rows in calls.values() for row in rows]
    print_table(
        title, ["Kind", "Tables", *PATHS], ([name, len(rows), *np.sum(rows, axis=0)] for name, rows in calls.items())
    )


def report_curves(title: str, kinds: dict[str, curves.Curve]) -> None:
    def count_real(curve: curves.Curve, n_rows: int, gap: float) -> int:
        tables = (curves.table(curve, n_rows, gap, seed) for seed in range(100, 104 if gap == 0 else 102))
        return sum(find_groups(X).evidence_.is_real for X in tables)

    cases = [(n_rows, gap) for gap in (0, 0.15) for n_rows in (60, 200, 800)]
    counts = {name: [count_real(curve, *case) for case in cases] for name, curve in kinds.items()}
    counts["**All**"] = np.sum(list(counts.values()), axis=0).tolist()
    header = ["Kind", *(f"{n_rows} rows, {'a gap, of 2' if gap else 'even, of 4'}" for n_rows, gap in cases)]
    print_table(title, header, ([name, *row] for name, row in counts.items()))


def all_curves() -> None:
    report_curves("Curves and sheets that are called real", curves.TUNING)
    report_curves("The same for unseen kinds", curves.UNSEEN)


def power() -> None:
    rng, distances = np.random.default_rng(0), (3, 4, 5, 6, 8)

    def is_found(n_rows: int, distance: float) -> bool:
        X = rng.normal(size=(n_rows, 5))
        X[: n_rows // 2] += distance / np.sqrt(5)
        return GapTest(X, TrainingSet(X)).of_group(X.sum(axis=1) > distance * np.sqrt(5) / 2).is_real

    rows = [[n, *(sum(is_found(n, each) for _ in range(20)) for each in distances)] for n in (30, 60, 200, 1000)]
    print_table("Two Gaussians so many deviations apart: real, of 20", ["Rows", *map(str, distances)], rows)


def timed(work: Callable[..., object], *arguments: object) -> list[float]:
    clock, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    return [time.perf_counter() - clock, time.process_time() - cpu]


def report_labelled(title: str, tables: Tables) -> None:
    figures = {}
    for name, (X, classes) in tables.items():
        start, found = time.process_time(), find_groups(X)
        seconds = time.process_time() - start
        agreement = [
            adjusted_mutual_info_score(classes, each.labels_) for each in (found, find_groups(X, 1), find_groups(X, 2))
        ]
        figures[name] = [
            agreement[0],
            np.mean(agreement),
            found.n_groups_,
            found.p_value_,
            int(found.evidence_.is_real),
            seconds,
        ]
    print_with_mean(title, ["AMI", "AMI, 3 seeds", "Groups", "p", "Real", "CPU seconds"], figures)


def labelled(folder: Path) -> None:
    report_labelled("Labelled tables", in_folder(folder / "benchmark"))
    repeated = ("iris", "wine", "breast cancer")
    report_labelled(
        "Other tables", {name: each for name, each in bundled_and_generated().items() if name not in repeated}
    )


def umap(folder: Path) -> None:
    from umap import UMAP

    UMAP().fit(np.random.default_rng(0).random((5000, 5)))  # compiles, which is not timed
    UMAP().fit(np.random.default_rng(0).random((100, 5)))
    figures = {}
    for name, (X, classes) in in_folder(folder / "benchmark").items():
        start = time.process_time()
        picture = UMAP(random_state=0, n_jobs=1).fit_transform(scale(X))
        codes = HDBSCAN(max(5, len(X) // 50), copy=True).fit_predict(picture)
        figures[name] = [
            time.process_time() - start,
            adjusted_mutual_info_score(classes, codes),
            timed(find_groups, X)[1],
        ]
    print_with_mean("UMAP, then HDBSCAN", ["CPU seconds", "AMI", "find_groups, CPU seconds"], figures)


def studies(folder: Path) -> None:
    coffee = find_groups(pd.read_csv(folder / "studies/coffee.csv").select_dtypes("number"))
    print(f"\nCoffee: groups of {np.bincount(coffee.labels_)}. {coffee.evidence_.sentence}")

    samples = pd.read_csv(folder / "studies/expr_genes_by_samples.csv", index_col=0).T
    tissues = pd.read_csv(folder / "studies/expr_meta.csv", index_col=0)["tissue"][samples.index]
    found = find_groups(samples)
    names = [f"{code} ({each.verdict.value})" for code, each in enumerate(found.group_evidence_)]
    print(
        f"\nTissues: {found.evidence_.sentence}",
        classes_by_group(found.labels_, names, *pd.factorize(tissues)).to_string(),
        sep="\n",
    )

    table = read_table(folder / "studies/nslkdd.csv")
    X = Preparation.fit(table.frame, table.recipe).transform(table.frame).matrix
    attacks, codes = (table.frame["attack"] != "normal").to_numpy(), find_groups(X).labels_
    largest = max(range(codes.max() + 1), key=lambda code: attacks[codes == code].sum())
    others = [name for name in table.frame if name != "attack"]
    told = explain(
        table.frame, table.features, np.flatnonzero(codes == largest), np.flatnonzero(codes != largest), others=others
    )
    print(f"\nThe largest attack group: {told.differences[0].column}. {told.differences[0].summary}")
    for step in ("At first", "After a drill-down into the largest group"):
        mostly_attacks = (np.bincount(codes, attacks) > np.bincount(codes) / 2)[codes]
        print(f"{step}: {codes.max() + 1} groups; attack groups hold {mostly_attacks[attacks].mean():.1%} of them.")
        codes[codes == 0] = np.append(0, codes.max() + np.arange(1, 200))[find_groups(X[codes == 0]).labels_]


def speed(folder: Path) -> None:
    rows = []
    tables = {
        "landsat": in_folder(folder / "benchmark")["landsat"][0],
        "noise, 3,000 × 6": np.random.default_rng(0).random((3000, 6)),
    }
    for shape in (1_000_000, 30), (200, 60_000):
        tables[f"{shape[0]:,} × {shape[1]:,}"] = make_blobs(*shape, centers=5, random_state=0)[0]
    for name, X in tables.items():
        rows.append([name, "find_groups", *timed(find_groups, X)])
        found, training = find_groups(X), TrainingSet(X)
        half = (found.labels_ == 0) & (X[:, 0] > np.median(X[found.labels_ == 0, 0]))
        frame = pd.DataFrame(X).add_prefix("c")
        rows += [
            [name, "One group more", *timed(found.with_count, found.n_groups_ + 1)],
            [name, "Preparing the test", *timed(GapTest, X, training)],
            [name, "Evidence for a slice", *timed(GapTest(X, training).of_group, half)],
            [name, "Evidence for a view", *timed(GapTest(X, training).of_view, found.view(X))],
            [name, "explain", *timed(explain, frame, list(frame), np.flatnonzero(half), np.flatnonzero(~half))],
        ]
    print_table("Speed", ["Table", "Step", "Seconds", "CPU seconds"], rows)


def main() -> None:
    parts: dict[str, Callable[[Path], None]] = {
        "levels": lambda _: report_levels("Tables without groups that are called real", groupless.TUNING, 2, seed=1),
        "awkward": lambda _: report_levels("The same for awkward tables", groupless.AWKWARD, 1, seed=2),
        "unseen": lambda _: report_levels("The same for unseen kinds of table", groupless.UNSEEN, 1, seed=3),
        "curves": lambda _: all_curves(),
        "power": lambda _: power(),
        "labelled": labelled,
        "studies": studies,
        "speed": speed,
    }
    for name in sys.argv[2:] or parts:
        (parts | {"umap": umap})[name](Path(sys.argv[1]))


if __name__ == "__main__":
    main()
