"""From the project.json of each released format to that of the next. Stored runs are upgraded as they are read."""

from typing import Any

Fields = dict[str, Any]

_FIRST_FIGURES = {"projection": "projection", "map": "grid"}


def upgraded(fields: Fields) -> Fields:
    if fields.get("format_version") == 1:
        try:
            fields = _from_format_1(fields)
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError("this is not a project of format 1") from error
    # Format 3 adds the recipe's `one_log_unit`, whose default is what format 2 did.
    return fields | {"format_version": 3} if fields.get("format_version") == 2 else fields


def _from_format_1(old: Fields) -> Fields:
    new: Fields = old | {"format_version": 2, "arrangements": {}}
    for family, figure in _FIRST_FIGURES.items():
        if family in old:
            new[family], new["arrangements"][family] = _page(old[family], figure, old.get("preparation"))
    new["pins"] = [{"id": str(number), "run": pin} for number, pin in enumerate(old.get("pins", []))]
    new["groups"] = _groups(old.get("groups", []))
    new["earlier_groups"] = [_groups(groups) for groups in old.get("earlier_groups", [])]
    ids = {group["rows"]: group["id"] for group in new["groups"]}
    new["trail"] = [step | {"group": ids.get(step["rows"])} for step in old.get("trail", [])]
    return new | {"depth": len(new["trail"])}


def _page(old: Fields, figure: str, preparation: str | None) -> tuple[Fields, Fields]:
    """The page, and its arrangement, which format 1 kept in the display."""
    page, display = dict(old), dict(old.get("display", {}))
    title, zoom, hidden = display.pop("title", ""), display.pop("zoom", None), display.pop("hidden", [])
    page["chosen"] = page.pop("setting")
    if page["chosen"]["values"].get("n_components", 3) < 3:
        display["layout"] = "pair"  # as it was drawn, whatever the switch said
    zooms = {figure: zoom | {"axes": f"{zoom['axes']} in {preparation}"}} if zoom else {}
    return page | {"display": display}, {"hidden": hidden, "titles": {figure: title} if title else {}, "zooms": zooms}


def _groups(groups: list[Fields]) -> list[Fields]:
    """Format 1 noted the run on screen, but not whether a group was lassoed or suggested in it."""
    origin = {"way": "picture"}
    kept = ("name", "rows", "style")
    return [{key: group[key] for key in kept} | {"id": str(group["style"]), "origin": origin} for group in groups]
