"""A short program that recomputes a project's coordinates, map units and unusual rows through `core`."""

from pprint import pformat

from core.project.dataset import mask_of
from core.project.monitor_script import MONITOR_IMPORTS, monitor_lines, packed_mask
from core.project.project import Project
from core.projections import LinearRun
from core.version import VERSION

_SCRIPT = '''"""Recomputes coordinates, map units and unusual rows as Betascope {version} did, and prints them as CSV.

Run it where Betascope is installed:  python THIS_FILE{argument}
"""

{imports}

import numpy as np
import pandas as pd

{own_imports}from core.maps import train_map
{monitor_imports}from core.projections import {projection_import}
from core.tables import {table_imports}
from core.training_set import TrainingSet

{frame}
recipe = {recipe}
preparation = Preparation.fit(frame, recipe)
prepared = preparation.transform(frame)
X, row_numbers = prepared.matrix, frame.index[prepared.rows] + 1

{projection}
result = pd.DataFrame(view.project(X), row_numbers, view.axis_names)

values = {map_values}
grid = train_map({map.method!r}, values, TrainingSet(X, values["scale"]))
result["Map unit"] = grid.assign(X).units + 1
{monitor}
result.to_csv(sys.stdout, index_label="Row", lineterminator="\\n")
'''


def _projection(project: Project) -> tuple[str, str]:
    """What to import, and the lines that make the `view`."""
    setting = project.state.projection.setting
    stored = project.stored(setting)
    if stored and stored.by_hand and isinstance(run := project.load(stored), LinearRun):
        return "LinearRun", (
            f"# {stored.by_hand!r}: its weights on the standardised columns, a list for each axis.\n"
            f"weights = {pformat(run.weights.tolist(), width=100, compact=True)}\n"
            f"view = LinearRun.by_hand(TrainingSet(X, {setting.scale!r}), np.array(weights))"
        )
    return "train_projection", (
        f"values = {pformat(setting.values, width=100, sort_dicts=False)}\n"
        f'view = train_projection({setting.method!r}, values, TrainingSet(X, values["scale"]))'
    )


def recomputing_script(project: Project) -> str:
    """Users' text enters it only through `repr`, so it stays text."""
    state = project.state
    own_imports, table_imports = "", "Preparation, ReadOptions, Recipe, read_table"
    frame = f"frame = read_table(sys.argv[1], {state.reading.options!r}, to_train_on=False).frame"
    if state.example:
        own_imports = "from core.examples import EXAMPLES, EXPERIMENTS\n"
        frame = f"frame = (EXAMPLES | EXPERIMENTS)[{state.example!r}].make()"
    for number, added in enumerate(state.added, 1 if state.example else 2):
        frame += (
            f"\nother = read_table(sys.argv[{number}], {added.reading.options!r}, to_train_on=False).frame"
            f"\nframe = {added.link!r}(frame, other)"
        )
    if state.added:
        table_imports = "Join, Preparation, ReadOptions, Recipe, Stack, read_table"
        names = [state.file_name or state.name] * (not state.example) + [added.name for added in state.added]
        frame = f"# The files, in this order: {', '.join(map(repr, names))}\n{frame}"
    if not state.example:
        warning = f"The project has {state.n_rows} rows, so these results and row numbers are not the project's."
        frame += f"\nif len(frame) != {state.n_rows}:\n    print({warning!r}, file=sys.stderr)"
    if state.subset:
        drilled = packed_mask(mask_of(project.files.rows(state.subset), state.n_rows))
        frame += f"\n# The rows of the drill-down, one bit each.\ntable, frame = frame, frame[{drilled}]"
    projection_import, projection = _projection(project)
    monitor = monitor_lines(project, (1 if state.example else 2) + len(state.added))
    if takes_second_file := "argv" in monitor:
        table_imports = table_imports.replace("read_table", "mended, new_codes, read_table")
    imports = ["base64", "sys", "zlib"] if state.subset or "zlib." in monitor else ["sys"]
    return _SCRIPT.format(
        version=VERSION,
        argument=" YOUR_TABLE" * (not state.example)
        + " FURTHER_FILE" * len(state.added)
        + " [SECOND_FILE]" * takes_second_file,
        monitor_imports=MONITOR_IMPORTS * bool(monitor),
        monitor=monitor,
        imports="\n".join(f"import {name}" for name in imports),
        own_imports=own_imports,
        table_imports=table_imports,
        frame=frame,
        recipe=pformat(state.recipe, width=100, compact=True),
        projection_import=projection_import,
        projection=projection,
        map=state.map.setting,
        map_values=pformat(state.map.setting.values, width=100, sort_dicts=False),
    )
