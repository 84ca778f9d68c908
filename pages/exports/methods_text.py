"""The methods paragraph for a paper, written from the declarations."""

from core.families import Run
from core.maps import MapRun
from core.project.project import Project
from core.project.state import Setting
from core.projections import LinearRun, ProjectionRun
from core.scaling import WILD_RANGES
from core.text import counted
from core.version import VERSION
from pages.scenes.captions import value_texts


def methods_paragraph(project: Project, runs: list[tuple[Setting, Run]]) -> str:
    state, dataset = project.state, project.dataset
    sentences = [f"Of the table's {counted(state.n_rows, 'row')}, {len(dataset.ids):,} were analysed."]
    sentences += [f"{len(rows):,} were left out ({reason})." for reason, rows in dataset.left_out.items()]
    sentences.append(dataset.preparation.describe())
    sentences.append("Columns were centred and scaled as stated below; any that held only 0 and 1 were only centred.")
    if wild := int(dataset.wild.sum()):
        sentences.append(
            f"{counted(wild, 'row')} lying more than {WILD_RANGES:g} 1–99% ranges from a column's median "
            "had no part in scaling or training, but were placed."
        )
    if (learned := len(dataset.training().rows)) + wild < len(dataset.ids):
        sentences.append(f"Training drew on a random sample of {learned:,} rows.")
    sentences += [_run_sentence(setting, run) for setting, run in runs]
    sentences.append(f"All results were computed with Betascope {VERSION}.")
    return " ".join(sentences)


def _run_sentence(setting: Setting, run: Run) -> str:
    method = setting.declared
    verb = "projected" if isinstance(run, ProjectionRun) else "mapped"
    text = (
        f"The rows were {verb} by {method.label} [{method.citation}], with {'; '.join(value_texts(setting).values())}."
    )
    learning = run if isinstance(run, MapRun) else run.learning if isinstance(run, LinearRun) else None
    if learning and learning.raw_learning_rate is not None:
        text += f" The learning rate equals η = {learning.raw_learning_rate:.3g} for the unscaled rule."
    if isinstance(run, ProjectionRun) and run.note:
        text += f" {run.note}"
    return text
