"""Map training beside numbasom, python-som and MiniSom: CPU time to reach each peer's quality.

    python -m benchmarks.peers [FOLDER]

The peers are the `peers` extra. Each CSV in FOLDER, with its class in the last column, is one more workload.
"""

import contextlib
import io
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import minisom
import numba
import numbasom
import numpy as np
import python_som
from sklearn.datasets import load_digits, load_wine, make_blobs
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from benchmarks.labelled import in_folder
from core.maps import MLHLSIM, SIM, SOM, BetaSIM, ViSOM
from core.maps.lattice import lattice_of
from core.maps.measures import quantization_error, topographic_error
from core.maps.tiles import Tiles
from core.training_set import TrainingSet

SEEDS = (0, 1, 2)
STEP_SHARES = (0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3)
FINAL_RADII = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.2, 1.5)


@dataclass(frozen=True)
class Workload:
    name: str
    X: np.ndarray
    side: int
    n_steps: int
    n_epochs: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.side, self.side


@dataclass(frozen=True)
class Outcome:
    seconds: float
    mqe: float
    te: float

    def matches(self, peer: "Outcome") -> bool:
        return self.mqe <= 1.01 * peer.mqe and self.te <= peer.te + 0.01

    def __str__(self) -> str:
        return f"{self.seconds:.4f} ({self.mqe:.3f} / {self.te:.3f})"


Trainer = Callable[[Workload, int], np.ndarray]


def standard_workloads() -> list[Workload]:
    blobs = make_blobs(100_000, 32, centers=10, random_state=0)[0]
    return [
        Workload("wine", scale(load_wine().data), 10, 20_000, 112),
        Workload("digits", scale(load_digits().data), 20, 100_000, 56),
        Workload("blobs", scale(blobs), 30, 200_000, 10),
    ]


def workloads_in(folder: Path) -> Iterator[Workload]:
    for name, (table, _) in in_folder(folder).items():
        X = scale(table.copy(order="C"))
        side = max(10, round(np.sqrt(5 * np.sqrt(len(X)))))
        yield Workload(name, X, side, 200 * side**2, max(10, 200 * side**2 // len(X)))


@numba.njit
def _seed_numba(seed: int) -> None:
    np.random.seed(seed)  # noqa: NPY002 - numbasom draws from numba's global generator


def train_numbasom(work: Workload, seed: int) -> np.ndarray:
    _seed_numba(seed)
    with contextlib.redirect_stdout(io.StringIO()):
        return numbasom.SOM(work.shape).train(work.X, work.n_steps)


def fitted_python_som(work: Workload, seed: int) -> Any:
    som = python_som.SOM(
        *work.shape,
        work.X.shape[1],
        neighborhood_radius=work.side / 4,
        neighborhood_radius_decay=lambda first, t, n: first * (0.8 / first) ** (t / max(n - 1, 1)),
        random_seed=seed,
    )
    som.weight_initialization("linear", data=work.X)
    som.train(work.X, work.n_epochs, mode="batch")
    return som


def train_python_som(work: Workload, seed: int) -> np.ndarray:
    return fitted_python_som(work, seed).get_weights()


def train_minisom(work: Workload, seed: int) -> np.ndarray:
    som = minisom.MiniSom(
        *work.shape,
        work.X.shape[1],
        sigma=work.side / 4,
        decay_function="linear_decay_to_zero",
        sigma_decay_function="linear_decay_to_one",
        random_seed=seed,
    )
    som.pca_weights_init(work.X)
    som.train(work.X, work.n_steps, random_order=True)
    return som.get_weights()


def train_ours(work: Workload, seed: int, n_steps: int, final_radius: float) -> np.ndarray:
    return SOM(work.shape, n_steps=n_steps, final_radius=final_radius, random_state=seed).fit(work.X).weights_


def timed(work: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> tuple[float, Any]:
    start = clock()
    outcome = work()
    return clock() - start, outcome


def best_time(work: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> float:
    return min(timed(work, clock)[0] for _ in range(5))


def run(train: Trainer, work: Workload, seeds: tuple[int, ...] = SEEDS) -> Outcome:
    """The least time over the seeds, which leaves out a peer's compilation, and the mean quality."""
    lattice, rows, results = lattice_of(work.shape, "rectangular"), work.X.astype("f4", order="C"), []
    for seed in seeds:
        seconds, weights = timed(partial(train, work, seed))
        found = Tiles(lattice, weights.reshape(lattice.n_units, -1)).assign(rows, "distance")
        results.append((seconds, quantization_error(found), topographic_error(found, lattice)))
    times, mqes, tes = np.transpose(results)
    return Outcome(times.min(), mqes.mean(), tes.mean())


def cheapest_match(work: Workload, peer: Outcome) -> str:
    """Table cells for the fewest steps at which some final radius reaches the peer's quality."""
    for n_steps in (round(share * work.n_steps) for share in STEP_SHARES):
        for radius in FINAL_RADII:
            ours = run(partial(train_ours, n_steps=n_steps, final_radius=radius), work)
            if ours.matches(peer):
                return f"{ours} | {n_steps:,}, {radius} | {peer.seconds / ours.seconds:.1f}×"
            if ours.mqe > 1.02 * peer.mqe:
                break
    return "not reached | |"


def header(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|{'---|' * len(names)}")


def compare_training(standard: list[Workload], further: list[Workload]) -> None:
    header("Workload", "Peer", "Peer: s (MQE / TE)", "SOM: s (MQE / TE)", "Steps, final radius", "Faster by")
    for work in [*standard, *further]:
        peers = {"numbasom": run(train_numbasom, work), "python-som": run(train_python_som, work)}
        if any(work is other for other in standard):
            peers["MiniSom"] = run(train_minisom, work, SEEDS[:1])
        for name, peer in peers.items():
            size = f"{work.name}, {work.side}×{work.side}"
            print(f"| {size} | {name} | {peer} | {cheapest_match(work, peer)} |", flush=True)


def compare_rules(workloads: list[Workload]) -> None:
    kinds = (SIM, MLHLSIM, BetaSIM, ViSOM)
    header("Workload", "SOM: ns a step", *(f"{kind.__name__} ÷ SOM" for kind in kinds))
    for work in workloads:
        training = TrainingSet(work.X)
        som, *others = (best_time(partial(kind(work.shape, n_steps=100_000).learn, training)) for kind in (SOM, *kinds))
        ratios = " | ".join(f"{seconds / som:.2f}" for seconds in others)
        print(f"| {work.name} | {som * 1e4:.0f} | {ratios} |", flush=True)


def compare_assigning(work: Workload) -> None:
    header("Assigning to units", "CPU s", "Elapsed s")
    ours, many = SOM(work.shape).fit(work.X), np.tile(work.X, (10, 1))
    for name, job in {
        f"python-som, {len(work.X):,} rows": partial(fitted_python_som(work, 0).predict, work.X),
        f"SOM, {len(work.X):,} rows": partial(ours.predict, work.X),
        f"SOM, {len(many):,} rows": partial(ours.predict, many),
    }.items():
        print(f"| {name} | {best_time(job):.3f} | {best_time(job, time.perf_counter):.3f} |")


def main() -> None:
    standard = standard_workloads()
    further = list(workloads_in(Path(sys.argv[1]))) if len(sys.argv) > 1 else []
    # python-som is faster without its numba kernel, and idle BLAS threads would count as its CPU time.
    with mock.patch("python_som._som.bmu_kernel", return_value=None), threadpool_limits(1):
        compare_training(standard, further)
        compare_rules(standard)
        compare_assigning(standard[-1])


if __name__ == "__main__":
    main()
