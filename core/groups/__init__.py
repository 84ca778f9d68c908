"""Finding groups of rows, and testing whether a real gap parts them."""

from core.groups.evidence import Evidence, GapTest, Verdict
from core.groups.finding import FoundGroups, find_groups, search_groups

__all__ = ["Evidence", "FoundGroups", "GapTest", "Verdict", "find_groups", "search_groups"]
