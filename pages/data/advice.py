"""What the Data page points out about the columns, and the edit that each remark offers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from core.project import mending, preparing, preprocessing, timing
from core.project.project import Project
from core.project.state import COLUMN
from core.tables.columns import CHOSEN, COLOUR_ONLY
from core.tables.dates import ORDERS
from core.tables.roles import MOST_CLASSES
from core.text import cell_text, counted, quoted


@dataclass(frozen=True)
class Offer:
    label: str
    key: str  # tells it from the page's other offers; free of users' text
    take: Callable[[], None]


@dataclass(frozen=True)
class Advice:
    text: str
    offers: Sequence[Offer]
    open: bool = False  # whether the results may be wrong until the user acts


def advice_on(project: Project) -> list[Advice]:
    """Remarks that stay when followed come first, so that following one does not move them."""
    return [piece for kind in (_dates, _codes, _variants, _unused, _skew) for piece in kind(project)]


def _dates(project: Project) -> Iterator[Advice]:
    questions = {times.columns[0]: times for times in timing.open_questions(project)}
    for place, column in enumerate(project.state.columns):
        answer = partial(timing.set_date_order, project, column.name)
        if times := questions.get(column.name):
            offers = [
                Offer(f"{_day(seconds)} ({ORDERS[order]})", f"order {place} {order}", partial(answer, order))
                for order, seconds in times.choices.items()
            ]
            cell = project.frame[column.name].iat[times.example]
            yield Advice(f"Which day is {quoted(cell)} in {quoted(column.name)}?", offers, open=True)
        elif column.date_order in ORDERS:
            offer = Offer("Change", f"order {place}", partial(answer, ""))
            yield Advice(f"Dates in {quoted(column.name)} are read {ORDERS[column.date_order]}.", [offer])


def _day(seconds: float) -> str:
    day = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    return f"{day.day} {day:%B %Y}"


def _codes(project: Project) -> Iterator[Advice]:
    used, suspected = mending.codes_in_use(project), mending.suspected_codes(project)
    for code in sorted(used.keys() | suspected.keys(), key=str):
        shown = quoted(code) if isinstance(code, str) else cell_text(code).replace("-", "−")
        key = str(code).encode().hex()
        if counts := used.get(code):
            label = "Use as a value again" if isinstance(code, str) else "Use as a number again"
            yield Advice(
                f"{shown} counts as a gap in {_some(list(counts))} ({counted(sum(counts.values()), 'cell')}).",
                [Offer(label, f"value {key}", partial(mending.remove_code, project, code))],
            )
        if names := suspected.get(code):
            yield Advice(
                f"{shown} in {_some(names)} counts as a number, but looks like a code for “missing”.",
                [Offer("Treat as gaps", f"gap {key}", partial(mending.add_code, project, names, code))],
                open=True,
            )


def _variants(project: Project) -> Iterator[Advice]:
    for place, column in enumerate(project.state.columns):
        if not column.variants:
            continue
        merge = partial(mending.merge_variants, project, column.name)
        first, *others = column.variants
        spelt = " and ".join(map(quoted, first[:3])) + (f" (and {counted(len(others), 'more set')})" if others else "")
        if column.name in project.state.recipe.spellings:
            offer = Offer("Keep them apart", f"part {place}", partial(merge, False))
            yield Advice(f"In {quoted(column.name)}, {spelt} count as one class.", [offer])
        elif column.role != "ignored" or project.state.colour == COLUMN + column.name:
            offer = Offer("Merge them", f"merge {place}", partial(merge, True))
            yield Advice(f"In {quoted(column.name)}, {spelt} differ only in case or spacing.", [offer], open=True)


def _unused(project: Project) -> Iterator[Advice]:
    ignored = [column for column in project.state.columns if column.role == "ignored" and column.reason != CHOSEN]
    outsiders = [column for column in ignored if column.reason.endswith(COLOUR_ONLY)]
    categories = [column.name for column in ignored if not column.numeric and 1 < column.distinct <= MOST_CLASSES]

    def use(names: list[str], key: str) -> list[Offer]:
        label = "Use as features" if len(names) > 1 else "Use as a feature"
        return [Offer(label, key, partial(preparing.set_role, project, names, "feature"))]

    if names := [column.name for column in outsiders]:
        why = outsiders[0].reason.removesuffix(f": {COLOUR_ONLY}")
        yield Advice(f"{why}, so only for colouring: {_some(names)}.", use(names, "outsiders"))
    if categories:
        yield Advice(f"The categories in {_some(categories)} are not used.", use(categories, "categories"))


def _skew(project: Project) -> Iterator[Advice]:
    if names := preprocessing.worth_logging(project):
        offer = Offer("Use logarithms", "logarithms", partial(preparing.set_treatment, project, names, "logged"))
        yield Advice(f"A few large values dwarf the rest in {_some(names)}.", [offer], open=True)


def _some(names: list[str]) -> str:
    more = f" and {counted(len(names) - 3, 'more column')}" if len(names) > 3 else ""
    return ", ".join(map(quoted, names[:3])) + more
