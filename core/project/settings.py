"""Edits to a page's method, its display, its trained run and the pinned runs."""

from core.declarations import method_named
from core.errors import InputError
from core.families import METHODS, Family, Run, starting_values
from core.project.atomic import new_id
from core.project.project import Project
from core.project.state import Display, Page, Pin, Setting, State, StoredRun
from core.projections import LinearRun

MOST_PINS = 12
AXES = ("across", "up", "depth")
SUITED = ("sphere", "n_steps")


def setting_for(state: State, family: Family, key: object) -> Setting:
    """The page's chosen setting under another method.

    Parameters that mean the same in both methods keep their values; the others are as they were left.
    """
    page = state.page(family)
    old, new = page.chosen.declared, method_named(METHODS[family], key)
    shared = {p.name: page.chosen.values[p.name] for p in new.parameters if p in old.parameters}
    return Setting.checked(family, key, page.earlier.get(new.key, {}) | shared)


def set_method(state: State, family: Family, key: object) -> None:
    state.page(family).setting = setting_for(state, family, key)
    if family == "projection":  # a map's backdrop stays where it is
        state.arrangement(family).zooms.pop(family, None)


def set_parameter(page: Page, name: str, value: object) -> None:
    """A parameter that the method lacks is passed over: its control was moved as the method changed."""
    chosen = page.chosen
    setting = Setting.checked(chosen.family, chosen.method, {**chosen.values, name: value})
    if name == "n_components" and name in chosen.values:
        setting = chosen.with_outputs(int(setting.values[name]))
    automatic = page.automatic and name not in SUITED
    page.setting = setting
    page.automatic = automatic


def suit_the_table(project: Project) -> None:
    """Choose what the user has left automatic. It then holds still while α and β move, and in a drill-down."""
    page = project.state.projection
    if page.automatic and project.state.preparation and not project.state.subset:
        given = {name: value for name, value in page.chosen.values.items() if name not in SUITED}
        values = starting_values("projection", page.chosen.method, project.dataset.training(page.chosen.scale), given)
        page.chosen = Setting.checked("projection", page.chosen.method, values)


def set_display(page: Page, name: str, value: object) -> None:
    """Choosing for one axis the output that another shows swaps the two."""
    changes = {name: value}
    if name in AXES:
        shown = dict(zip(AXES, page.display.axes(int(page.setting.values.get("n_components", 2))), strict=False))
        changes = {axis: shown.get(name, 0) if output == value else output for axis, output in shown.items()} | changes
    page.display = Display.model_validate(page.display.model_dump() | changes)


def show_view(page: Page, setting: Setting) -> None:
    """Go to a view that was offered as a picture of its first two outputs."""
    page.setting = setting
    page.display = page.display.model_copy(update={"layout": "pair", "across": 0, "up": 1, "depth": 2})


def show_by_hand(project: Project, run: LinearRun, caption: str) -> None:
    """Show a view that no setting gives, until a setting is changed. It needs the page's scale.

    The setting stays as it is, so that the trained view can be returned to.
    """
    page = project.state.projection
    set_display(page, "layout", "pair")
    project.state.arrangement("projection").zooms.pop("projection", None)
    record = project.files.put_record(run)
    page.run = StoredRun(setting=page.setting, scope=project.scope, record=record, by_hand=caption)


def keep_run(project: Project, setting: Setting, run: Run) -> None:
    """Store the trained weights, so that this picture comes back whatever becomes of the algorithm."""
    project.state.page(setting.family).run = project.stored(setting) or StoredRun(
        setting=setting, scope=project.scope, record=project.files.put_record(run)
    )


def current_run(project: Project, family: Family) -> StoredRun:
    stored = project.stored(project.state.page(family).setting)
    if not stored:
        raise InputError(f"The {family} is not trained yet. Wait for its picture, then try again.")
    return stored


def pin(project: Project, family: Family) -> None:
    state = project.state
    run, display = current_run(project, family), state.page(family).display
    backdrop = None
    if display.backdrop == "projection":
        page = state.projection
        backdrop = Page(chosen=page.setting, display=page.display.model_copy(), run=project.stored(page.setting))
    new = Pin(id=new_id(), run=run, display=display.model_copy(), backdrop=backdrop, colour=state.colour)
    if any(pin.model_copy(update={"id": new.id}) == new for pin in state.pins):
        raise InputError("This picture is pinned already.")
    if len(state.pins) >= MOST_PINS:
        raise InputError(f"At most {MOST_PINS} runs can be pinned. Unpin one on the Compare page first.")
    state.pins.append(new)
