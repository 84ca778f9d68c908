"""The part of a project's state that says what is normal, and which rows are watched."""

from typing import Annotated

from pydantic import Field

from core.project.table_state import Model, Name

UNCLEAN, TABLE, STRETCH, GROUP, CLASS = "none", "table", "stretch", "group:", "class:"
FEWEST_ALARMS, MOST_ALARMS = 0.0001, 0.2

Position = Annotated[int, Field(ge=0, lt=2**31)]


class Monitoring(Model):
    """`reference` is UNCLEAN, TABLE, STRETCH, GROUP and a group's id, or CLASS and a class of the label.

    The stretch runs from position `start` to before `stop` among the table's rows in time order. A `reference` that is
    not there, and an `ordered` of None, leave the choice to the table. `path` joins the watched rows in pictures.
    """

    reference: Name = ""
    start: Position = 0
    stop: Position = 0
    ordered: bool | None = None
    watches_new_rows: bool = True
    false_alarms: Annotated[float, Field(ge=FEWEST_ALARMS, le=MOST_ALARMS)] = 0.01
    path: bool = False
