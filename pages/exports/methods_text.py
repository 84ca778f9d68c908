"""The methods paragraph for a paper, written from what each run did."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from core.families import METHODS, Run
from core.maps import MapRun
from core.project.dataset import Dataset
from core.project.project import Project
from core.project.state import Setting
from core.projections import LinearRun
from core.projections.run import BY_HAND
from core.scaling import FAR_OUT_RANGES
from core.text import counted
from core.version import VERSION


def methods_paragraph(project: Project, runs: list[tuple[Setting, Run]], further: Sequence[str] = ()) -> str:
    """`further` sentences follow those on the runs."""
    state, dataset = project.state, project.dataset
    sentences = [f"Of the table's {counted(state.n_rows, 'row')}, {len(dataset.ids):,} were analysed."]
    sentences += [f"{len(rows):,} were left out ({reason})." for reason, rows in dataset.left_out.items()]
    sentences.append(dataset.preparation.describe())
    by_scale = [list(alike) for _, alike in groupby((run for _, run in runs), lambda run: run.values["scale"])]
    for alike in by_scale:
        purpose = f"For the {'map' if isinstance(alike[0], MapRun) else 'projection'}, the" if by_scale[1:] else "The"
        sentences += [f"{purpose} columns were {_scaling(dataset, alike[0])}.", *_far_out(dataset, alike[0])]
        for run in alike:
            sentences += [*_method(run), *_rows_learned_from(dataset, run)]
            if run.flaw:
                sentences.append(f"The result was judged {run.flaw.lower()}.")
    sentences += [*further, f"All results were computed with Betascope {VERSION}."]
    return " ".join(sentences)


def _scaling(dataset: Dataset, run: Run) -> str:
    if run.values["scale"] == "common":
        return "centred and divided by one common scale, the root mean square of their standard deviations"
    undivided = dataset.matrix[np.ix_(dataset.training("columns").rows, np.flatnonzero(run.scaling.spread == 1))]
    count = int(np.isin(undivided, (0, 1)).all(axis=0).sum())
    if count == len(run.scaling.spread):
        return "only centred, since they held only 0 and 1"
    exception = f", except that {counted(count, 'column')} of 0 and 1 {_was(count)} only centred"
    return "centred and each divided by its standard deviation" + (exception if count else "")


def _far_out(dataset: Dataset, run: Run) -> list[str]:
    count = int(run.scaling.far_out(dataset.matrix).sum())
    sentence = (
        f"{counted(count, 'far-out row')}, lying more than {FAR_OUT_RANGES:g} times a column's 1–99% range from its "
        f"median, had no part in scaling or training, but {_was(count)} placed."
    )
    return [sentence] if count else []


def _method(run: Run) -> list[str]:
    if run.method == BY_HAND:
        return ["The rows were projected linearly, with weights that no learning rule trained."]
    method = METHODS["map" if isinstance(run, MapRun) else "projection"][run.method]
    unused = {"scale", *method.inapplicable(run.values)}
    values = [
        f"{p.label[0].lower()}{p.label[1:]} = {p.text(run.values[p.name])}"
        for p in method.parameters
        if p.name not in unused
    ]
    verb = "mapped" if isinstance(run, MapRun) else "projected"
    sentences = [f"The rows were {verb} by {method.label} [{method.citation}], with {'; '.join(values)}."]
    learning = run if isinstance(run, MapRun) else run.learning if isinstance(run, LinearRun) else None
    if learning and learning.raw_learning_rate is not None:
        sentences.append(f"The learning rate equals η = {learning.raw_learning_rate:.3g} for the unscaled rule.")
    return sentences


def _rows_learned_from(dataset: Dataset, run: Run) -> list[str]:
    if isinstance(run, MapRun):
        training = dataset.training(str(run.values["scale"]))
        return [f"Training drew on a random sample of {len(training.rows):,} rows."] if training.is_sample else []
    return [run.note] if run.note else []


def _was(count: int) -> str:
    return "was" if count == 1 else "were"
