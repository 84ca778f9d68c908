"""After any action, the controls, the captions, the picture and the stored project agree."""

import random

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.driver import MAIN
from core.project.project import Project
from pages.scenes.captions import rows_used
from pages.scenes.changes import described
from pages.scenes.runs import stored_scene
from pages.scenes.scene import LIVE_PAGES

STEPS = 22
METHODS = {"projection": ["PCA", "FastICA", "Beta Hebbian Learning", "Neural PCA"], "map": ["SOM", "Beta-SIM", "SIM"]}
SHOWN_VALUES = """() => Object.fromEntries([...document.querySelectorAll("[data-control]")].map((field) => {
    const [list, thumb, radio] = ["select", "[role=slider]", "[type=radio]:checked"].map((s) => field.querySelector(s));
    const shown = list?.selectedOptions[0].text ?? radio?.parentElement.textContent ?? +thumb?.ariaValueNow;
    return [field.dataset.control, shown];
}))"""


class Walk:
    def __init__(self, user, server, seed):
        self.user, self.page, self.dice = user, user.page, random.Random(seed)
        self.files = server.files_of(self.page.locator(".page").get_attribute("data-project"))

    @property
    def family(self):
        return self.page.locator("[data-live]").get_attribute("data-live")

    def enabled(self, selector):
        found = self.page.locator(selector).filter(visible=True).all()
        return self.dice.choice(found) if found else None

    def method(self):
        self.user.choose("Method", self.dice.choice(METHODS[self.family]))

    def layout_or_axis(self):
        if self.dice.random() < 0.5 and (axis := self.enabled('[data-controls="axes"] select')):
            axis.select_option(index=self.dice.randrange(axis.locator("option").count()))
        elif layout := self.enabled('[data-control="display.layout"] label:has(:enabled)'):
            layout.click()

    def slider(self):
        if control := self.enabled('[data-controls="main"] [data-param]:has([role=slider][aria-disabled=false])'):
            self.user.drag(control.get_attribute("data-param"), self.dice.uniform(0.1, 0.5), steps=3)

    def play_and_pause(self):
        if self.user.button("Play training").is_enabled():
            self.user.button("Play training").click()
            expect(self.page.locator(".player .caption")).to_contain_text("Step")
            self.page.locator(".player .play").click()

    def zoom(self):
        self.page.locator(f'{MAIN} [data-title="{self.dice.choice(["Zoom in", "Reset the zoom"])}"]').click()

    def select(self):
        self.page.locator(f'{MAIN} [data-title="Lasso Select"]').click()
        right = self.dice.uniform(0.6, 0.99)
        self.user.lasso([(0.01, 0.01), (right, 0.01), (right, 0.99), (0.01, 0.99)])

    def drill_down(self):
        self.select()
        selected = Project(self.files).selected
        if selected is not None and selected.sum() > 20:
            with self.user.new_page_shown():
                self.user.button("Drill down").click()

    def other_page(self):
        self.user.go("Map" if self.family == "projection" else "Projection")

    def reload(self):
        with self.user.new_page_shown():
            self.page.reload()

    def back(self):
        if self.page.evaluate("/projection|map/.test(navigation.entries()[navigation.currentEntry.index - 1].url)"):
            with self.user.new_page_shown():
                self.page.go_back()

    def offline(self):
        self.page.evaluate("Promise.all(['blur'].map((name) => document.activeElement[name]()))")
        self.user.context.set_offline(True)
        self.method()
        self.layout_or_axis()
        expect(self.page.get_by_text("The connection to Betascope is lost")).to_be_visible()
        self.user.context.set_offline(False)
        expect(self.page.get_by_text("The connection to Betascope is lost")).to_have_count(0)
        self.user.complaints[:] = [each for each in self.user.complaints if "fetch" not in each and "ERR_" not in each]

    def check(self):
        page, project = self.page, Project(self.files)
        scene, state = stored_scene(project, self.family), project.state
        stored = described(project, LIVE_PAGES[self.family])
        labels = {control["name"]: dict(control["options"]) for control in stored["controls"]}
        expected = {
            name: options.get(stored["values"][name], stored["values"][name])
            for name, options in labels.items()
            if not isinstance(stored["values"][name], list | None)
        }
        assert {name: value for name, value in page.evaluate(SHOWN_VALUES).items() if name in expected} == expected

        expect(page.locator(".stage .title input")).to_have_attribute("placeholder", scene.summary())
        expect(self.user.text("rows_used")).to_have_text(rows_used(project, scene.setting.scale))
        asides = dict(
            page.locator(".aside[data-text]").evaluate_all("(all) => all.map((a) => [a.dataset.text, a.textContent])")
        )
        assert asides == {name: scene.texts().get(name, "") for name in asides}
        expect(self.user.text("selection")).to_have_text(scene.texts()["selection"])
        assert page.locator(".breadcrumb a").count() == state.depth and f"depth={state.depth}" in page.url

        caption = page.locator(".player .caption").inner_text()
        step = caption.removeprefix("Step ") if caption.startswith("Step") else ""
        expect(page.locator(f"{MAIN} .stamp")).to_have_text(step and f"In training, at step {step}")
        shown = page.locator(MAIN).evaluate(
            "(e) => (({ figure, zoom }) => [!!figure.cube, !!figure.panels, !!zoom])(pictureIn(e))"
        )
        layout = scene.display.layout
        assert shown == [layout == "3d", layout == "matrix", scene.zoom is not None]
        if layout == "pair" and not step:
            points = self.user.points()
            assert sorted(points) == (project.dataset.ids + 1).tolist()
            np.testing.assert_allclose([points[row] for row in sorted(points)], scene.coordinates, atol=1e-4)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_random_walk_keeps_everything_in_agreement(user, server, seed):
    user.go("Projection")
    walk = Walk(user, server, seed)
    actions = [walk.method, walk.layout_or_axis, walk.slider, walk.play_and_pause, walk.zoom, walk.select]
    actions += [walk.drill_down, walk.other_page, walk.reload, walk.back, walk.offline]
    for act in walk.dice.sample(actions * (STEPS // len(actions)), STEPS):
        print(act.__name__)
        act()
        user.settle()
        walk.check()


def test_back_leaves_a_drill_down_and_forward_enters_it_again(user, server):
    user.go("Projection")
    Walk(user, server, 0).drill_down()
    inside = len(user.points())
    for go, expected in ((user.page.go_back, 300), (user.page.go_forward, inside)):
        with user.new_page_shown():
            go()
        assert len(user.points()) == expected
    assert inside < 300


def test_a_gap_rule_chosen_while_the_server_is_away_does_not_pass_for_set(user):
    expect(user.page.locator('.rows [row-index="0"]').first).to_be_visible()
    user.context.set_offline(True)
    user.page.get_by_text("Leave out their rows").click()
    expect(user.page.get_by_text("The connection to Betascope is lost")).to_be_visible()
    with user.new_page_shown():
        user.context.set_offline(False)
    expect(user.page.get_by_role("radio", name="Fill them")).to_be_checked()
    user.complaints.clear()
