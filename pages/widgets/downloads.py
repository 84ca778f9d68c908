"""The Export menu: the size of figures, and everything else that can be taken away."""

from dash import Input, Output, State, clientside_callback, html

from core.errors import InputError
from core.project.atomic import new_id
from core.project.project import Project
from pages.exports import DOWNLOADS, make_file
from pages.exports.report import SECTIONS
from pages.services import access
from pages.services.jobs import Order, job_of
from pages.widgets.actions import action, button, start_job
from pages.widgets.cards import data
from pages.widgets.controls import field, remembered, switch, tick_boxes

SIZES = {"screen": "As on screen", "column": "One column", "page": "Two columns", "slide": "Slide"}
QUICK_CELLS = 30_000


def start_download(project: Project, kind: str, choice: object = None) -> None:
    if kind not in DOWNLOADS:
        raise InputError("There is no such download.")
    state, name = project.state, f"download-{kind}"
    order = Order(key=new_id(), label=f"Making the {DOWNLOADS[kind].label}", then="download")
    path = job_of(access.user_folder(), project.files.id, name).file(order.key, "file")
    quick = state.n_rows * len(state.columns) <= QUICK_CELLS and not _must_train_long(project)
    start_job(project, name, order, make_file, kind, path, choice, quick=quick)


@action(State("report-sections", "value"))
def download(project_id: str, kind: str, sections: list[str]) -> None:
    start_download(access.project(project_id), kind, sections)


def _must_train_long(project: Project) -> bool:
    settings = (project.state.projection.setting, project.state.map.setting)
    return bool(project.state.preparation) and any(project.is_slow(each) for each in settings)


def csv_button() -> html.Button:
    title = "Download your table with each row's coordinates, map unit, error and group"
    return button("CSV", download, "csv", place="figure", title=title, **data(export="csv"))


def export_menu() -> html.Details:
    def offers(**labels: str) -> html.Div:
        return html.Div([button(label, download, kind) for kind, label in labels.items()], className="row")

    panel = [
        html.H3("Figures"),
        html.P(
            "Each figure has its own buttons to preview and save it, and a title that you can type over.",
            className="help",
        ),
        field("Size", remembered(switch("figure-size", SIZES, "screen")), "Columns are 89 and 183 mm wide."),
        field(
            "PNG resolution",
            remembered(switch("figure-dpi", {dpi: f"{dpi} dpi" for dpi in (150, 300, 600, 1200)}, 300)),
        ),
        html.H3("Data"),
        html.P("Every row, with its coordinates, map unit, error and group.", className="help"),
        offers(csv="Table (CSV)", xlsx="All as Excel", weights="Weights", codebook="Codebook"),
        html.H3("Report"),
        field("Include", tick_boxes("report-sections", SECTIONS, list(SECTIONS))),
        offers(report="Report (HTML)", script="Python script"),
        html.H3("Project"),
        html.P("Your work is saved here as you go. The file takes it to another computer.", className="help"),
        offers(project="Save project file"),
    ]
    return html.Details([html.Summary("Export"), html.Div(panel)], id="export", className="menu export")


clientside_callback(
    "(size, dpi) => JSON.stringify({ size, dpi })",
    Output("export", "data-figures"),
    Input("figure-size", "value"),
    Input("figure-dpi", "value"),
)
