"""A user without a browser: the requests that the page's scripts would send."""

import base64
import time

import numpy as np

from benchmarks.generated import blobs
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


def unpacked(array):
    return np.frombuffer(base64.b64decode(array["bdata"]), array["dtype"])


def drawn_rows(figure):
    """Row number → (x, y) for each row that the figure draws as a point."""
    traces = [trace for trace in figure["data"] if "customdata" in trace]
    return {
        int(row): (float(x), float(y))
        for trace in traces
        for row, x, y in zip(*(unpacked(trace[key]) for key in ("customdata", "x", "y")), strict=True)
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

    def live(self, family="projection", method=None, values=None, **more):
        method = method or {"projection": "bhl", "map": "beta_sim"}[family]
        ask = {"project": self.project, "family": family, "method": method, "values": values or {}, **more}
        return self.post("/api/live", json=ask)

    def picture(self, *arguments, **more):
        reply = self.live(*arguments, **more)
        assert reply.status_code == 200, reply.text
        return drawn_rows(reply.json()["figures"]["main"])
