"""The text of project.json, whose first line describes the columns.

In a wide table that line is nearly all of the file, and it seldom changes. So it is read and written out only once.
"""

import hashlib
from collections import deque
from dataclasses import dataclass
from functools import cached_property

from core.project.state import State
from core.project.table_state import Model
from core.tables import Column, Recipe

ABOUT_COLUMNS = {"columns", "recipe"}
NO_COLUMNS = b'{"columns":[],"recipe":{"features":[]},'


class _AboutColumns(Model):
    columns: list[Column]
    recipe: Recipe


@dataclass(frozen=True)
class _Line:
    columns: list[Column]
    recipe: Recipe
    text: bytes

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(self.text).digest()


_recent: deque[_Line] = deque(maxlen=8)


def _line_of(state: State) -> _Line:
    for line in list(_recent):
        if line.recipe is state.recipe and line.columns == state.columns:
            return line
    text = state.model_dump_json(include=ABOUT_COLUMNS).encode()[:-1] + b",\n"
    _recent.appendleft(line := _Line(list(state.columns), state.recipe, text))
    return line


def _rest(state: State) -> bytes:
    return state.model_dump_json(exclude=ABOUT_COLUMNS).encode()[1:]


def text_of(state: State) -> bytes:
    return _line_of(state).text + _rest(state)


def outline_of(state: State) -> bytes:
    """Short, and equal for equal states."""
    return _line_of(state).digest + _rest(state)


def state_from(text: bytes) -> State:
    line = next((line for line in list(_recent) if text.startswith(line.text)), None)
    if not line:
        first = text[: text.find(b"\n") + 1]
        if not (first.startswith(b'{"columns":') and first.endswith(b"},\n")):  # as format 1 wrote it
            return State.model_validate_json(text)
        read = _AboutColumns.model_validate_json(first[:-2] + b"}")
        _recent.appendleft(line := _Line(read.columns, read.recipe, first))
    state = State.model_validate_json(NO_COLUMNS + text[len(line.text) :])
    return state.model_copy(update={"columns": list(line.columns), "recipe": line.recipe})
