"""A user without a browser: the requests that the page's scripts would send."""

import base64
import time

import numpy as np

from benchmarks.generated import blobs
from core.families import METHODS
from core.project.project import Project
from core.project.settings import keep_run


def blobs_bytes(n_rows=300, n_columns=6, seed=0):
    return blobs(n_rows, n_columns, n_classes=3, seed=seed).to_csv(index=False).encode()


def settle(files, *families):
    """Train and store each page's run, as opening the page would."""
    with Project.editing(files) as project:
        for family in families or ("projection", "map"):
            setting = project.state.page(family).setting
            keep_run(project, setting, project.run(setting))
    return Project(files)


def unpacked(reply):
    """A reply as the browser has it, with arrays for packed ones and each part's value in its place."""
    parts = {}

    def revive(entry):
        if "part" in entry:
            return parts.setdefault(entry["part"], entry.get("value"))
        return np.frombuffer(base64.b64decode(entry["bdata"]), entry["dtype"]) if "bdata" in entry else entry

    assert reply.status_code == 200, reply.text
    return reply.json(object_hook=revive)


def places(layer):
    basis = np.array(layer["basis"])
    return np.column_stack(layer["columns"]) @ basis[:-1] + basis[-1]


def point_layers(figure):
    return [layer for layer in figure["layers"] if layer["kind"] == "points"]


def drawn_rows(figure):
    """Row number → its outputs, for each row that the figure holds."""
    return {
        int(row) + 1: tuple(place)
        for layer in point_layers(figure)
        for row, place in zip(layer["ids"], places(layer).tolist(), strict=True)
    }


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.03)
    return outcome


class Visitor:
    """Works over a `requests` session. `url` may be changed to reach another process with the same cookie."""

    def __init__(self, session, url):
        self.session, self.url = session, url
        session.trust_env = False
        self.get("/")

    def get(self, path, **more):
        return self.session.get(self.url + path, timeout=90, **more)

    def post(self, path, **more):
        return self.session.post(self.url + path, timeout=90, **more)

    def wait_for(self, job):
        def ended():
            status = self.get(f"/api/jobs/{job}").json()
            return status["state"] != "running" and status

        return eventually(ended)

    def upload(self, content, name="table.csv"):
        status = self.wait_for(self.post("/api/upload", params={"name": name}, data=content).json()["job"])
        self.project = self.current_project()
        return status

    def page(self, path="/"):
        outputs = [{"id": "_pages_content", "property": "children"}, {"id": "_pages_store", "property": "data"}]
        inputs = [
            {"id": "_pages_location", "property": "pathname", "value": path},
            {"id": "_pages_location", "property": "search", "value": ""},
            {"id": "revision", "property": "data"},
        ]
        body = {"output": ".._pages_content.children..._pages_store.data..", "outputs": outputs, "inputs": inputs}
        body["state"] = [{"id": "tab-project", "property": "data"}]
        return self.post("/_dash-update-component", json=body).json()["response"]["_pages_content"]["children"]

    def current_project(self):
        return self.page()["props"]["children"]["props"]["data-project"]

    def ask(self, page, changes=None, slots=("main",), **more):
        sizes = {slot: [600, 500] for slot in slots}
        ask = {"project": self.project, "page": page, "changes": changes or {}, "slots": sizes, **more}
        return self.post("/api/live", json=ask)

    def live(self, family="projection", method=None, values=None, changes=None, **more):
        """Asks for the method's default setting, but for `values`."""
        method = method or next(iter(METHODS[family]))
        values = {p.name: p.default for p in METHODS[family][method].parameters} | (values or {})
        outputs_first = sorted(values, key=lambda name: name != "n_components")
        setting = {"method": method} | {f"param.{name}": values[name] for name in outputs_first}
        return self.ask(family, setting | (changes or {}), **more)

    def picture(self, *arguments, **more):
        return drawn_rows(unpacked(self.live(*arguments, **more))["slots"]["main"]["figure"])
