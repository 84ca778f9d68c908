"""Sentences that several pages share."""

from collections.abc import Collection

import numpy as np

from core.errors import InputError
from core.project.project import Project
from core.project.state import Setting
from core.text import counted

ALWAYS_SAID = ("alpha", "beta", "p")


def rows_used(project: Project, scale: str | None = None) -> str:
    """How many rows and columns the methods see, and why not the others. What is far out depends on `scale`."""
    try:
        dataset = project.dataset
    except InputError as problem:
        return str(problem)
    parts = [f"{len(dataset.ids):,} of {counted(project.state.n_rows, 'row')} used"]
    parts += [f"{len(rows):,} left out ({reason})" for reason, rows in dataset.left_out.items()]
    parts.append(counted(len(dataset.preparation.features), "feature"))
    if dataset.filled:
        parts.append(f"{counted(dataset.filled, 'gap')} filled")
    if far_out := int(np.count_nonzero(dataset.far_out(scale or project.state.projection.setting.scale))):
        parts.append(f"{counted(far_out, 'row')} far out: shown, but not trained on")
    return " · ".join(parts)


def value_title(project: Project, as_read: bool = False) -> str:
    """For the axis of spectra."""
    treated = "" if as_read else project.dataset.preparation.value_name
    return treated or project.state.labelling.value_name or "Value"


def value_note(project: Project, features: Collection[str] | None = None) -> str:
    """For a figure with the numbers of some features or of any, where the steps have changed them."""
    preparation = project.dataset.preparation
    name = preparation.value_name_of(preparation.features if features is None else features)
    return f"Values: {in_a_sentence(name)}" * bool(name)


def in_a_sentence(name: str) -> str:
    return name if name[:2].isupper() else name[:1].lower() + name[1:]


def value_texts(setting: Setting) -> dict[str, str]:
    """Each parameter's name and its label and value, as in "α = 3"."""
    return {
        p.name: f"{p.label[0].lower()}{p.label[1:]} = {p.text(setting.values[p.name])}"
        for p in setting.declared.parameters
    }


def setting_summary(setting: Setting, unsaid: Collection[str] = ()) -> str:
    """The method, with its rule's parameters and any other that is off its default and not `unsaid`."""
    texts = value_texts(setting)
    shown = [
        texts[p.name]
        for p in setting.declared.parameters
        if p.name in ALWAYS_SAID or (setting.values[p.name] != p.default and p.name not in unsaid)
    ]
    return setting.declared.label + (f" ({', '.join(shown)})" if shown else "")
