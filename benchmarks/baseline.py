"""A stock Dash app to compare with: the same kernels, and a whole plotly.express figure for every change."""

import argparse
import socket

import plotly.express as px
import waitress
from dash import Dash, Input, Output, dcc, html

from core import read_table
from core.maps import train_map
from core.projections import train_projection
from core.training_set import TrainingSet


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--table")
    parser.add_argument("--page")
    given, _ = parser.parse_known_args()
    table = read_table(given.table)
    X = table.frame[table.features].to_numpy(float)
    training = TrainingSet(X)
    backdrop = train_projection("pca", {}, training)

    app = Dash(__name__, assets_folder="none")
    slider = dcc.Slider(1.1, 20, 0.1, marks=None, value=3, id="alpha", updatemode="drag", allow_direct_input=False)
    attributes: dict = {"data-param": "alpha", "style": {"width": 180}}
    app.layout = html.Div([html.Div(slider, **attributes), dcc.Graph("graph", style={"width": 720, "height": 570})])

    @app.callback(Output("graph", "figure"), Input("alpha", "value"))
    def draw(alpha: float) -> object:
        view = backdrop if given.page == "map" else train_projection("bhl", {"alpha": alpha}, training)
        x, y = view.project(X).T
        figure = px.scatter(x=x, y=y, color=table.frame[table.label], title=f"{alpha:g}")
        if given.page == "map":
            units = view.project(train_map("beta_sim", {"alpha": alpha}, training).weights)
            figure.add_scatter(x=units[:, 0], y=units[:, 1], mode="markers")
        return figure

    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
    waitress.serve(app.server, sockets=[listener])


if __name__ == "__main__":
    main()
