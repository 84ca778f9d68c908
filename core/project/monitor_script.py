"""The part of the exported script that recomputes the monitor's findings."""

import base64
import zlib

import numpy as np

from core.monitor.columns import FEWEST_ROWS
from core.project.dataset import mask_of
from core.project.monitor_rows import Series, watch_of
from core.project.project import Project

MONITOR_IMPORTS = """from core.monitor import Monitor
from core.monitor.tables import feature_cells, findings, in_time_order, table_scores
"""

_TABLE = """
cells = {cells}
reference = {reference}
monitor = Monitor(false_alarms={false_alarms!r}, ordered={ordered}, clean={clean}, logarithms=preparation.logarithms)
monitor.fit(cells[reference])
found = findings(monitor, cells, table_scores(monitor, cells, reference), monitor.limit_, reference & monitor.clean)
result = result.join(found.set_axis(found.index + 1))
"""

_NEW_ROWS = """
if len(sys.argv) > {argument}:  # the second file, whose rows follow the table's
    second = read_table(sys.argv[{argument}], {options!r}, to_train_on=False)
    frame = mended(second.frame, new_codes({whole}, second))
    cells = {cells}
    found = findings(monitor, cells, monitor.unusualness(cells), monitor.limit_).sort_index()
    result = pd.concat([result, found.set_axis([f"new {{row + 1}}" for row in found.index])])
"""


def packed_mask(mask: np.ndarray) -> str:
    """An expression for a mask of rows, one bit each."""
    bits = base64.b64encode(zlib.compress(np.packbits(mask).tobytes())).decode()
    return (
        f"np.unpackbits(np.frombuffer(zlib.decompress(base64.b64decode({bits!r})), np.uint8), count={len(mask)}) == 1"
    )


def monitor_lines(project: Project, argument: int) -> str:
    """They go on from the script's `frame`, `preparation` and `result`. A second file is its `argument`-th."""
    state, watch = project.state, watch_of(project)
    rows = np.flatnonzero(watch.reference)
    if len(rows) < FEWEST_ROWS:
        return ""
    frame = f"table[{packed_mask(mask_of(watch.table.ids, state.n_rows))}]" if state.subset else "frame"
    stretch = f"np.isin(np.arange(len(cells)), range({rows[0]}, {rows[-1] + 1}))"
    reference = stretch if rows[-1] - rows[0] + 1 == len(rows) else packed_mask(watch.reference)
    lines = _TABLE.format(
        cells=_cells(watch.table, frame),
        reference="np.ones(len(cells), bool)" if watch.reference.all() else reference,
        false_alarms=state.monitor.false_alarms,
        ordered=watch.ordered,
        clean=watch.clean,
    )
    if watch.new and state.new_rows:
        options = state.new_rows.reading.options if state.new_rows.reading else None
        whole = "table" if state.subset else "frame"
        lines += _NEW_ROWS.format(argument=argument, options=options, whole=whole, cells=_cells(watch.new, "frame"))
    return lines


def _cells(series: Series, frame: str) -> str:
    if not (times := series.times):
        return f"feature_cells({frame}, preparation)"
    return f"feature_cells(in_time_order({frame}, recipe, {times.columns!r}, {times.order!r}), preparation)"
