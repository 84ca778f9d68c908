"""The main job in a second browser. Playwright drives only its own build of Firefox, so this uses Mozilla's client."""

import os
import shutil
import socket

import numpy as np
import pandas as pd
import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from pypdf import PdfReader

from benchmarks.driver import MAIN, ROW_PLACES
from core.project.project import Project
from tests.support import eventually

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
AT_REST = '[data-live][data-busy="false"]:not([data-stale="true"])'


@pytest.fixture
def firefox(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path), "pdfjs.disabled": True}
    browser = Marionette(bin=FIREFOX, port=port, headless=True, prefs=downloads, gecko_log=str(tmp_path / "log"))
    browser.start_session()
    browser.timeout.implicit = 60
    browser.set_window_rect(width=1366, height=860)
    yield browser
    browser.cleanup()


def drag(firefox, element, *moves):
    pointer = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    pointer.pointer_move(*moves[0], origin=element).pointer_down()
    for move in moves[1:]:
        pointer.pointer_move(*move, duration=150, origin=element)
    pointer.pointer_up().perform()


@pytest.mark.skipif(not FIREFOX and not os.environ.get("CI"), reason="Firefox is not installed")
def test_upload_drag_select_and_save_a_figure(firefox, server, blobs_csv, tmp_path):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    firefox.navigate(server.url)
    find("input[type=file]").send_keys(str(blobs_csv))
    files = server.files_of(find('.page:not([data-project=""])').get_attribute("data-project"))
    for page in ("map", "projection"):
        find(f'header a[href^="/{page}"]').click()
        find(f'[data-live="{page}"]{AT_REST}')
        drag(firefox, find('[data-param="alpha"] .track'), (-20, 0), (0, 0), (15, 0))
        find(AT_REST)
        alpha = float(find('[data-param="alpha"] [role=slider]').get_attribute("aria-valuenow"))
        assert files.read().page(page).setting.values["alpha"] == alpha != 3

    project = Project(files)
    script = f"({ROW_PLACES})(document.querySelector('{MAIN}'))"
    drawn = (
        pd.DataFrame(firefox.execute_script("return window.eval(arguments[0])", [script], sandbox=None))
        .set_index(0)
        .sort_index()
    )
    np.testing.assert_allclose(drawn, project.projection_run().project(project.dataset.matrix), atol=1e-4)

    drag(firefox, find(f"{MAIN} .nsewdrag"), (-280, -190), (0, -190), (0, 190), (-280, 190))
    Wait(firefox, 60).until(lambda _: "selected" in find('[data-text="selection"]').text)
    assert 0 < Project(files).selected.sum() < 300
    find('[data-export="pdf"]').click()
    saved = eventually(lambda: next((path for path in tmp_path.glob("*.pdf") if path.stat().st_size), None))
    assert "Component 1" in PdfReader(saved).pages[0].extract_text()
