"""Sentences that several pages share."""

from core.errors import InputError
from core.project.project import Project
from core.project.state import Setting
from core.text import counted


def rows_used(project: Project) -> str:
    """How many rows and columns the methods see, and why they do not see the others."""
    try:
        dataset = project.dataset
    except InputError as problem:
        return str(problem)
    parts = [f"{len(dataset.ids):,} of {counted(project.state.n_rows, 'row')} used"]
    parts += [f"{len(rows):,} left out ({reason})" for reason, rows in dataset.left_out.items()]
    parts.append(counted(len(dataset.preparation.recipe.features), "feature"))
    if dataset.filled:
        parts.append(f"{counted(dataset.filled, 'gap')} filled")
    if wild := int(dataset.wild.sum()):
        parts.append(f"{counted(wild, 'row')} far out: shown, but not trained on")
    return " · ".join(parts)


def value_texts(setting: Setting) -> dict[str, str]:
    """Each parameter's name and its label and value, as in "α = 3"."""
    return {
        p.name: f"{p.label[0].lower()}{p.label[1:]} = {p.text(setting.values[p.name])}"
        for p in setting.declared.parameters
    }


def setting_summary(setting: Setting) -> str:
    """The method, with its rule's parameters and any other that is off its default."""
    texts = value_texts(setting)
    shown = [
        texts[p.name]
        for p in setting.declared.parameters
        if p.name in ("alpha", "beta", "p") or setting.values[p.name] != p.default
    ]
    return setting.declared.label + (f" ({', '.join(shown)})" if shown else "")
