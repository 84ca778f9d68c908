import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect


def advice(user):
    return user.page.locator("#advice")


def tick(user, *rows):
    for index in rows:
        user.page.locator(f'#columns [row-index="{index}"] input[type=checkbox]').click()
    user.page.wait_for_timeout(300)


@pytest.fixture
def biologist(new_user, tmp_path):
    row = np.arange(100)
    columns = {
        "level": np.where(row % 10, row * 7 % 31 + 0.5, -999),
        "flow": row * 5 % 20 * 1.25,
        "seen": [f"{1 + k * 5 % 12}/{1 + k * k % 11}/2024" for k in row],
        "soil": ["clay", "sand"] * 50,
        "class": ["control", "treated", "control", "treated", "Treated"] * 20,
    }
    pd.DataFrame(columns).to_csv(tmp_path / "log.csv", index=False)
    user = new_user()
    user.upload(tmp_path / "log.csv")
    return user


def test_roles_change_in_bulk_and_one_by_one_and_the_ticks_go(user):
    tick(user, 0, 1)
    user.button("Ignored").click()
    expect(advice(user)).to_contain_text("4 features")
    expect(user.page.locator("#columns .ag-row-selected")).to_have_count(0)
    tick(user, 2)
    user.button("Logarithms").click()
    expect(user.page.locator("#columns").get_by_text("logarithms")).to_have_count(1)
    expect(user.page.locator("#columns .ag-row-selected")).to_have_count(0)
    user.page.locator('#columns [row-index="0"] [col-id="role"]').click()
    if not user.page.get_by_role("option", name="feature").count():
        user.page.locator("#columns .ag-picker-field-wrapper").first.click()
    user.page.get_by_role("option", name="feature").click()
    expect(advice(user)).to_contain_text("5 features")
    user.go("Map")
    expect(user.text("rows_used")).to_contain_text("5 features")


def test_a_code_is_a_gap_from_the_start_and_every_page_says_what_is_left_out(biologist):
    user = biologist
    expect(advice(user)).to_contain_text("−999 counts as a gap in “level” (10 cells)")
    user.button("Use as a number again").click()
    expect(advice(user)).not_to_contain_text("gaps filled")
    user.button("Treat as gaps").click()
    expect(advice(user)).to_contain_text("10 gaps filled")
    tick(user, 1)
    user.page.locator("#missing-code").fill("0")
    user.button("Means missing").click()
    expect(advice(user)).to_contain_text("0 counts as a gap in “flow” (25 cells)")
    user.page.get_by_text("Leave out their rows").click()
    expect(advice(user)).to_contain_text("70 of 100 rows used")
    for page in ("Projection", "Map", "Groups", "Compare"):
        user.go(page)
        expect(user.page.get_by_text("30 left out (a gap in a feature)")).to_be_visible()


def test_dates_spellings_and_categories_take_one_click_each(biologist):
    user = biologist
    for click, said in {
        "2 June 2024 (month first)": "Dates in “seen” are read month first",
        "Merge them": "count as one class",
        "Use as a feature": "3 features",
    }.items():
        user.button(click).click()
        expect(advice(user)).to_contain_text(said)
    user.open()
    expect(advice(user)).to_contain_text("read month first")
