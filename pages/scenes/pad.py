"""The α × β pad: what is worked out for it in the background, and what assets/pad.js is told to draw."""

from dataclasses import replace

import numpy as np

from core.analysis.pad import TICKS, MapPad, ProjectionPad, map_pad, projection_pad
from core.families import training_seconds
from core.flaws import Flaw
from core.progress import Progress
from core.project.footprint import require_affordable
from core.project.project import Project
from core.project.state import Display, Page, Setting
from core.training_set import TrainingSet
from pages.figures.scatter import as_thumbnail
from pages.scenes.controls import PAD_AXES
from pages.scenes.runs import scene_of
from pages.scenes.scene import Viewing
from pages.services import cache
from pages.services.access import user_folder
from pages.services.jobs import Order, job_of

UNASKED_SECONDS = 8
"""The most work that is done for a pad that nobody has asked for."""

PREVIEW_ROWS = 700
REGION_TINTS = ("#b5d5ee", "#f8d7a4", "#bfe3c0", "#e1c8ea", "#f6c3c0", "#d9dc9c")
OTHER_TINT = "#eef0f3"
QUALITY_TINTS = ("#5aa9dd", "#8cc2e7", "#b7d9f0", "#d9eaf7", "#f3f7fb")
QUALITY_STEPS = (0.02, 0.05, 0.1, 0.25)
"""Where one tint gives way to the next, as shares above the least cost. Fixed, so that noise hardly shows."""

Drawing = dict[str, object]


def pad_reply(project: Project, page: Page, asked: bool) -> Drawing:
    """The pad's drawing, or the `job` that is at work on it, or an `offer` to start a long one."""
    setting = page.setting
    outputs = page.display.outputs(int(setting.values["n_components"])) if setting.family == "projection" else []
    others = {name: value for name, value in setting.values.items() if name not in PAD_AXES}
    key = cache.key_of("pad", project.files.id, project.scope, setting.method, others, sorted(outputs))
    job = job_of(user_folder(), project.files.id, f"{setting.family}-pad")
    if (found := cache.get(key)) is None and (found := job.result(key)):
        cache.put(key, found)
    if isinstance(found, MapPad):
        return _quality(found)
    if found:
        return _regions(project, page, found)

    training = project.dataset.training(setting.scale)
    training = training.spanned if setting.family == "map" else training  # a map's cells are judged there
    seconds = training_seconds(setting.family, setting.method, setting.values, training.standard.shape)
    slow = len(TICKS) ** 2 * seconds > UNASKED_SECONDS
    order = Order(key=key, label="Trying α and β", quiet=not slow)
    if slow and not asked and (job.order != order or job.status()["state"] != "running"):
        job.cancel()
        return {"offer": True, "note": f"Filling it in takes {len(TICKS) ** 2} trainings, which are slow here."}
    require_affordable(project, setting)
    job.start(order, _try_all, setting, training, outputs)
    return {"job": job.name, "quiet": order.quiet, "note": "Trying α and β…"}


def _try_all(setting: Setting, training: TrainingSet, outputs: list[int], progress: Progress) -> MapPad | ProjectionPad:
    if setting.family == "map":
        return map_pad(setting.method, setting.values, training, progress)
    found = projection_pad(setting.method, setting.values, training, outputs, progress)
    previewed = found.regions[: len(REGION_TINTS)]
    return replace(found, regions=[replace(each, run=replace(each.run, learning=None)) for each in previewed])


def _regions(project: Project, page: Page, found: ProjectionPad) -> Drawing:
    """A cell's tint is None where it collapses."""
    viewing = Viewing(moving=True, thumbnail_rows=PREVIEW_ROWS)
    display = Display(across=page.display.across, up=page.display.up)
    regions = [
        {
            "alpha": region.run.values["alpha"],
            "beta": region.run.values["beta"],
            "tint": tint,
            "figure": as_thumbnail(scene_of(project, page.setting, region.run, viewing, display).rows_figure()),
        }
        for region, tint in zip(found.regions, REGION_TINTS, strict=False)
    ]
    n_pictures = int(found.cells.max()) + 1
    tints = np.array([*REGION_TINTS, *[OTHER_TINT] * n_pictures, None])[found.cells]
    if n_pictures > len(regions):
        note = f"{n_pictures} pictures. The {len(regions)} widest have a colour."
    elif n_pictures != 1:
        note = f"{n_pictures} pictures, one to a colour." if n_pictures else ""
    elif int(page.setting.values["sphere"]) >= project.dataset.matrix.shape[1]:
        note = "One picture, whatever α and β are."
    else:
        note = "One picture only. For more, raise Sphered components."
    return _drawing(tints, note, "Hatched: it collapses.") | {"regions": regions}


def _quality(found: MapPad) -> Drawing:
    sound = np.array([[flaw is None for flaw in line] for line in found.flaws])
    cost = np.where(sound, found.cost, np.inf)
    beta, alpha = np.unravel_index(cost.argmin(), cost.shape)
    grades = np.searchsorted(cost.min() * (1 + np.array(QUALITY_STEPS)), cost)
    tints = np.array([*QUALITY_TINTS, None])[np.where(sound, grades, -1)]
    collapsed_only = {flaw for line in found.flaws for flaw in line} <= {None, Flaw.COLLAPSED}
    hatched = "Hatched: it collapses." if collapsed_only else "Hatched: it collapses, or is worse than untrained."
    if not sound.any():
        return _drawing(tints, "", hatched)
    steps = [f"within {step:.0%}" for step in QUALITY_STEPS]
    return _drawing(tints, "Darker: a closer, tidier map.", hatched) | {
        "best": {"alpha": TICKS[alpha], "beta": TICKS[beta]},
        "key": list(zip(QUALITY_TINTS, [*steps, "worse"], strict=True)),
    }


def _drawing(tints: np.ndarray, note: str, hatched: str) -> Drawing:
    return {"tints": tints.tolist(), "note": f"{note} {hatched}".strip() if None in tints else note}
