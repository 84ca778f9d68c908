"""The sentences of the methods paragraph on how the groups were made, and whether they are real."""

from collections import defaultdict

from core.groups import Verdict
from core.groups.gaps import LEVEL
from core.project.group_state import Group
from core.project.judging import evidence_of_groups
from core.project.project import Project
from core.project.suggesting import current_finding, shows_parting_view
from core.text import all_text, quoted
from pages.scenes.group import how_made

MOST_NAMED = 6
SEARCH = (
    "found without labels, by choosing among k-means, Gaussian-mixture and spectral splits of the leading principal "
    "components"
)
TEST = (
    "Gaps were tested as valleys in the density along lines between the sets of rows, against one hump of any shape, "
    f"at the {LEVEL:.0%} level, with a penalty for the search that was calibrated by simulation."
)
VIEW = (
    "The projection's weights are Fisher's discriminants of the sets of rows that the search gave. That view is chosen "
    "to part them, so it is no evidence for them."
)


def groups_sentences(project: Project, with_view: bool = True) -> list[str]:
    state, finding = project.state, current_finding(project)
    fruitless = finding and finding.source == "search" and not finding.is_real
    sentences = ["A search of the analysed rows found no groups that stand out from noise."] if fruitless else []
    alike: dict[str, list[Group]] = defaultdict(list)
    for group in state.groups:
        within = f", within {quoted(state.lineage(group.parent)[-1].name)}" if group.parent else ""
        alike[_making(group) + within].append(group)
    sentences += [f"{_names(groups)} {'were' if groups[1:] else 'was'} {how}." for how, groups in alike.items()]
    sentences += [VIEW] * (with_view and shows_parting_view(project))
    return [*sentences, TEST, *_verdicts(project)] if sentences else []


def _making(group: Group) -> str:
    origin = group.origin
    return SEARCH + (f" ({origin.detail})" if origin.detail else "") if origin.way == "search" else how_made(origin)


def _verdicts(project: Project) -> list[str]:
    evidence, sentences = evidence_of_groups(project), []
    real, slices, few = (
        [group for group in project.state.groups if evidence[group.id].verdict is verdict]
        for verdict in (Verdict.REAL, Verdict.SLICE, Verdict.TOO_FEW)
    )
    if real:
        named = [f"{quoted(group.name)} ({_p_text(evidence[group.id].p_value)})" for group in real]
        which = all_text(named) if len(real) <= MOST_NAMED else f"{_names(real)} (each p ≤ {LEVEL})"
        sentences.append(f"A gap parted {which} from all other rows.")
    if slices:
        what = "they are slices" if slices[1:] else "it is a slice"
        sentences.append(f"No gap beyond chance parted {_names(slices)} from all neighbours, so {what} of a cloud.")
    if few:
        sentences.append(f"For {_names(few)}, the rows were too few to tell.")
    if any(group.parent for group in project.state.groups):
        sentences.append("Each subgroup was tested only among the rows of the group that holds it.")
    return sentences


def _p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def _names(groups: list[Group]) -> str:
    """Many are only counted: the report's table names them."""
    names = [quoted(group.name) for group in groups]
    return all_text(names) if len(names) <= MOST_NAMED else f"{len(names)} sets of rows"
