"""From a search or a picture to groups in the project, made only where there is evidence or the user asks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.errors import InputError
from core.groups import Evidence, FoundGroups, Verdict, search_groups
from core.groups.evidence import FEWEST_TO_DENY
from core.project.dataset import Dataset
from core.project.group_state import Finding, Origin, Source
from core.project.grouping import MOST_GROUPS, replace_suggestion
from core.project.judging import gap_test, scale_of
from core.project.memory import derived, fingerprint
from core.project.project import Project
from core.project.settings import show_by_hand
from core.projections import LinearRun
from core.text import all_text, counted

PARTING_VIEW = "The view chosen to part"
"""How the caption of a search's picture begins."""


@dataclass(frozen=True)
class Suggestion:
    """`codes` has a group for each row in use, and `evidence` an entry for each group: none if none is to be made."""

    source: Source
    origin: Origin
    scope: str
    codes: np.ndarray
    evidence: Sequence[Evidence]
    is_real: bool
    sentence: str
    view: LinearRun | None = None

    @property
    def nouns(self) -> list[str]:
        return ["Group" if self.is_real and each.verdict is not Verdict.SLICE else "Slice" for each in self.evidence]

    @property
    def tally(self) -> str:
        """Such as "2 real groups, 3 slices and 1 too small to tell"."""
        if not self.is_real:
            return counted(len(self.evidence), "slice")
        counts = Counter(each.verdict for each in self.evidence)
        words = {
            Verdict.REAL: counted(counts[Verdict.REAL], "real group"),
            Verdict.SLICE: counted(counts[Verdict.SLICE], "slice"),
            Verdict.TOO_FEW: f"{counts[Verdict.TOO_FEW]} too small to tell",
        }
        return all_text([text for verdict, text in words.items() if counts[verdict]])


def _scope(project: Project) -> str:
    return fingerprint(project.scope, scale_of(project))


def current_finding(project: Project) -> Finding | None:
    """The last search's outcome, while the rows and columns in use are those that it saw."""
    finding = project.state.finding
    return finding if finding and finding.scope == _scope(project) else None


@derived()
def _searched(dataset: Dataset, scale: str) -> FoundGroups:
    return search_groups(dataset.matrix, dataset.training(scale))


def by_search(project: Project, count: int | None = None) -> Suggestion:
    """The best split of the rows in use. Without evidence it is suggested only if a `count` is asked for."""
    dataset, scale = project.dataset, scale_of(project)
    found = _searched(dataset, scale)
    if count or found.n_groups_ > MOST_GROUPS:
        found = found.with_count(count or MOST_GROUPS)
    is_real, sentence = found.evidence_.is_real, found.evidence_.sentence
    evidence = found.group_evidence_ if (is_real or count) and found.n_groups_ > 1 else []
    view = LinearRun.by_hand(dataset.training(scale), found.weights_) if evidence else None
    origin = Origin(way="search", detail="the number was set by hand" if count else "")
    return Suggestion("search", origin, _scope(project), found.labels_, evidence, is_real, sentence, view)


def from_picture(project: Project, source: Source, caption: str, codes: np.ndarray) -> Suggestion:
    """For the `codes` that were cut from a projection or a map."""
    evidence = gap_test(project.dataset, scale_of(project)).of_groups(codes) if codes.max() > 0 else []
    is_real = any(each.is_real for each in evidence)
    denial = "nothing stands out from noise" if len(codes) >= 2 * FEWEST_TO_DENY else "the rows are too few to tell"
    sentence = f"In the picture “{caption}”, {'a real gap parts groups' if is_real else denial}."
    origin = Origin(way="picture", detail=caption)
    return Suggestion(source, origin, _scope(project), codes, evidence, is_real, sentence)


def take(project: Project, suggestion: Suggestion) -> None:
    """Make its groups in the place of the last suggestion's, and show its view."""
    if suggestion.scope != _scope(project):
        raise InputError("The rows or columns in use changed during the search. Press Find groups again.")
    state, ids, view = project.state, project.dataset.ids, suggestion.view
    found = [(noun, ids[suggestion.codes == code]) for code, noun in enumerate(suggestion.nouns)]
    left = len(found) - replace_suggestion(project, found, suggestion.origin)
    if view and not view.flaw:
        parted = "the groups" if suggestion.is_real else "slices of one cloud, with no real gap"
        show_by_hand(project, view, f"{PARTING_VIEW} {parted}")
        state.arrangement("projection").zooms.pop("projection", None)
    elif suggestion.source == "search" and shows_parting_view(project):
        state.projection.run = None
    sentences = [f"{suggestion.tally}."] * bool(found) + [suggestion.sentence]
    if suggestion.is_real and len(found) > 2 and not any(each.is_real for each in suggestion.evidence):
        sentences.append("None of these can show it alone: press Fewer.")
    elif suggestion.is_real and "Slice" in suggestion.nouns:
        sentences.append("A slice touches a neighbour.")
    if left:
        sentences.append(f"Your own groups are kept, and stand for {left} of these.")
    state.explained = ""
    state.finding = Finding(
        source=suggestion.source,
        scope=suggestion.scope,
        count=max(1, len(found)),
        is_real=suggestion.is_real,
        text=" ".join(sentences),
    )


def shows_parting_view(project: Project) -> bool:
    stored = project.stored(project.state.projection.setting)
    return bool(stored and stored.by_hand.startswith(PARTING_VIEW))
