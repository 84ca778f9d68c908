"""Reading several files into one table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from core.errors import InputError
from core.tables import Join, ReadOptions, Stack, Table, UnreadTable, read_table
from core.tables.combining import have_same_columns, list_of_columns, possible_joins
from core.tables.frames import is_numeric, numeric_names, unique_names
from core.tables.roles import describe_columns
from core.tables.turning import turning_question
from core.text import cell_text, percent_text, quoted

Link = Join | Literal["stack"]
SURE_SHARE = 0.5
MOST_JOINS_OFFERED = 4


@dataclass(frozen=True)
class Incoming:
    """A file to read. Without a `link`, how it belongs to the others is worked out."""

    path: Path
    name: str
    options: ReadOptions = field(default_factory=ReadOptions)
    link: Link | None = None


class UnclearLink(UnreadTable):
    """A further file that can belong to the table in several ways, or in none. `links` are the answers."""

    links: Sequence[tuple[str, Link]] = ()


@dataclass(frozen=True, eq=False)
class Part:
    """A file that has been read. `number` is its place among those that came together."""

    number: int
    file: Incoming
    table: Table

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """What goes wrong inside is shown beside this file's lines."""
        try:
            yield
        except InputError as error:
            unread = error if isinstance(error, UnreadTable) else UnreadTable(str(error))
            unread.number, unread.reading, unread.excerpt = self.number, self.table.reading, self.table.excerpt
            raise unread from None


@dataclass(frozen=True, eq=False)
class Linked:
    part: Part
    link: Stack | Join
    report: list[str]


def read_parts(incoming: Sequence[Incoming]) -> list[Part]:
    parts = []
    for number, file in enumerate(incoming):
        try:
            parts.append(Part(number, file, read_table(file.path, file.options, to_train_on=False)))
        except InputError as error:
            if len(incoming) == 1 and not isinstance(error, UnreadTable):
                raise
            unread = error if isinstance(error, UnreadTable) else UnreadTable(str(error))
            unread.number = number
            raise unread from None
    return parts


def main_part(parts: list[Part]) -> Part:
    """The first file, unless another kind of table has more measurements, as when a list of samples comes first."""
    first, widest = parts[0], max(parts, key=lambda part: sum(column.numeric for column in part.table.columns))
    main = first if first is widest or have_same_columns(first.table.frame, widest.table.frame) else widest
    frame, options = main.table.frame, main.file.options
    for part in parts if options.turned is None else ():
        if part is not main and (column := list_of_columns(frame, part.table.frame)):
            sign = f"{quoted(column)} in {quoted(part.file.name)} lists them"
            with main.blamed():
                raise turning_question(sign, len(numeric_names(frame)), cell_text(frame.iat[-1, 0]), options)
    return main


def combined(table: Table, name: str, parts: list[Part], file_column: str | None = None) -> tuple[Table, list[Linked]]:
    """`table` with the `parts` stacked below it, and then joined to it. An earlier stacking made `file_column`."""
    if not parts:
        return table, []
    linked: list[Linked] = []
    frame, written, names = table.frame, table.written, [name]
    names += frame[file_column].dropna().unique().tolist() if file_column else []
    units = {column.name: column.unit for column in table.columns}

    def is_stacked(part: Part) -> bool:
        link = part.file.link
        return link == "stack" or (not link and have_same_columns(table.frame, part.table.frame, file_column))

    for part in [*filter(is_stacked, parts), *(part for part in parts if not is_stacked(part))]:
        other, own_units = part.table.frame, {column.name: column.unit for column in part.table.columns}
        with part.blamed():
            link: Stack | Join
            if is_stacked(part):
                names.append(unique_names([*dict.fromkeys(names), part.file.name])[-1])
                made = [each.link.column for each in linked if isinstance(each.link, Stack)]
                column = next(iter(filter(None, [file_column, *made])), None)
                fresh = unique_names([*frame.columns.union(other.columns), "File"])[-1]
                link = Stack(column or fresh, names[-1], None if column else name)
            else:
                link = (
                    part.file.link
                    if isinstance(part.file.link, Join)
                    else _likeliest_join(replace(table, frame=frame), part)
                )
                own_units = {new: own_units[old] for old, new in link.names(frame, other).items()}
            clashes = [
                f"{quoted(column)} is in {unit} here, but in {units[column]} above. Nothing is converted."
                for column, unit in own_units.items()
                if unit and units.get(column) not in (None, "", unit)
            ]
            linked.append(Linked(part, link, link.report(frame, other) + clashes[:10]))
            frame, written = link(frame, other), link.written(frame, other, written, part.table.written)
        units = own_units | {column: unit for column, unit in units.items() if unit}
    return replace(table, frame=frame, written=written, columns=describe_columns(frame, units, table.label)), linked


def _likeliest_join(table: Table, part: Part) -> Join:
    """Small whole numbers match by chance, so those are trusted only under one name."""
    frame, other = table.frame, part.table.frame
    joins = possible_joins(frame, other)
    for share, join in joins:
        if share >= SURE_SHARE and (
            join.key.casefold() == join.other_key.casefold() or not is_numeric(frame[join.key])
        ):
            return join
    if column := list_of_columns(frame, other):
        raise UnclearLink(
            f"{quoted(column)} in this file lists the table's columns. If those are its samples, turn the table "
            "round first, under “Change how it is read”."
        )
    links: list[tuple[str, Link]] = [
        (f"Join its {quoted(join.other_key)} to {quoted(join.key)}: {percent_text(share)} match", join)
        for share, join in joins[:MOST_JOINS_OFFERED]
    ]
    if len(shared := frame.columns.intersection(other.columns)):
        links.append((f"Stack it below: {len(shared):,} of its {other.shape[1]:,} columns are the table's", "stack"))
    error = UnclearLink(
        "This file has other columns than the table. How does it belong to it?"
        if links
        else "This file shares no column's name and no ID with the table, so it can be neither stacked nor joined. "
        "If one of the two has its samples in columns, turn that one round first."
    )
    error.links = links
    raise error
