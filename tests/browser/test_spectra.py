import numpy as np
import pandas as pd
from playwright.sync_api import expect

from core.examples import EXAMPLES


def test_steps_on_the_data_page_make_the_view_follow_a_number(user, tmp_path):
    frame = EXAMPLES["spectra"].make()
    frame["rapeseed share"] = (frame.pop("oil") == "rapeseed") + np.linspace(0, 0.01, len(frame))
    frame.to_csv(path := tmp_path / "oils.csv", index=False)
    user.open()
    user.upload(path)
    for step, choice, shown in ("Scatter correction", "SNV", "SNV"), ("Derivative", "2nd", "2nd derivative of SNV"):
        user.page.locator(f'[data-label="{step}"]').get_by_text(choice, exact=True).click()
        expect(user.page.locator('[data-figure="spectra-after"] .ytitle')).to_have_text(shown)
    user.go("Projection")
    user.choose("Colour by", "rapeseed share")
    expect(user.text("note")).to_contain_text("follows rapeseed share with R² = 0.9")
    expect(user.text("note")).to_contain_text("most through 13")


def test_any_column_of_a_wide_table_is_found_and_can_colour(user, tmp_path):
    values = np.random.default_rng(0).poisson(30, (20, 2500))
    pd.DataFrame(values).add_prefix("gene ").to_csv(path := tmp_path / "counts.csv", index=False)
    user.open()
    user.upload(path)
    expect(user.page.locator('[data-label="Row totals"]')).to_be_visible()
    user.page.locator("#column-search").fill("gene 2499")
    expect(user.page.locator("#columns-listed")).to_have_text("1 column found.")
    user.page.locator('#columns [row-id="2499"] input[type=checkbox]').check()
    user.button("Colour by the ticked one").click()
    expect(user.page.get_by_text("now coloured by")).to_be_visible()
    user.go("Projection")
    expect(user.page.locator('[data-label="Colour by"] option:checked')).to_have_text("gene 2499")


def test_a_range_is_moved_one_end_at_a_time_and_the_values_are_named(user):
    user.example("Made-up oil spectra")
    user.go("Data")
    for place, end, features in (0, 1200, 175), (1, 1400, 51), (0, 1640, 61), (1, 1800, 41):
        box = user.page.locator('[data-label="Range"] input').nth(place)
        box.fill(str(end))
        box.press("Enter")
        expect(user.page.locator("#advice")).to_contain_text(f"{features} features")
        user.settle()
    user.choose("Values are", "Absorbance")
    expect(user.page.locator('[data-figure="spectra-before"] .ytitle')).to_have_text("Absorbance")
    assert [box.input_value() for box in user.page.locator('[data-label="Range"] input').all()] == ["1640", "1800"]
