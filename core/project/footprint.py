"""What a training will take in memory and on disk, known before it starts.

Only maps need this. Their size is the user's choice, whereas a projection stays within that of its training set.
"""

import psutil

from core.errors import InputError
from core.maps.run import FRAME_CELLS, FRAMES
from core.project.files import SMALL_BYTES
from core.project.project import Project
from core.project.state import Setting

MOST_BYTES = min(2 * 10**9, psutil.virtual_memory().total // 4)

# For each weight that a run keeps. Training holds it in both scales and precisions, and then a copy to hand over.
PEAK_BYTES, STORED_BYTES = 32, 8

SMALLER = "a smaller grid, fewer columns or fewer members"


def kept_weights(setting: Setting, n_columns: int, watch: bool = False) -> int:
    """How many numbers a map's run holds: its own weights, its members', and with `watch` its frames'."""
    one_map = int(setting.values["rows"]) * int(setting.values["columns"]) * n_columns
    n_members = int(setting.values.get("n_members", 0))
    n_frames = min(FRAMES, max(4, FRAME_CELLS // (one_map * max(1, n_members)))) if watch else 0
    return one_map * (1 + n_members + n_frames)


def require_affordable(project: Project, setting: Setting, watch: bool = False) -> None:
    """Refuse a setting that would take too much memory to train, or more than the quota to store."""
    if setting.family != "map" or (not watch and project.stored(setting)):
        return
    n_columns = project.dataset.matrix.shape[1]
    weights = kept_weights(setting, n_columns, watch)
    if PEAK_BYTES * weights > MOST_BYTES:
        what = "Playing this map's training" if watch else "This map"
        raise InputError(
            f"{what} would take about {PEAK_BYTES * weights / 1e9:,.1f} GB of memory for {n_columns:,} columns, "
            f"and one training may take {MOST_BYTES / 1e9:.1f} GB. Use {SMALLER}."
        )
    if STORED_BYTES * weights <= SMALL_BYTES:
        return
    try:
        project.files.require_quota(STORED_BYTES * weights)
    except InputError as full:
        size = f"This map would take {STORED_BYTES * weights / 1e6:,.0f} MB."
        raise InputError(f"{size} {full} Or use {SMALLER}.") from full
