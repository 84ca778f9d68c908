import pytest
from playwright.sync_api import expect

BAD_FILES = {
    "empty.csv": b"",
    "words.csv": b"name,town\nabc,def\nghi,jkl\nmno,pqr\n",
    "one-row.csv": b"a,b,c\n1,2,3\n",
    "picture.csv": b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9,
    "damaged.betascope": b"PK\x03\x04 and nothing more",
}


def advice(user):
    return user.page.locator("#advice")


def test_bad_files_get_a_plain_message_and_the_table_stays(user, tmp_path):
    for name, content in BAD_FILES.items():
        (tmp_path / name).write_bytes(content)
        user.page.locator("input[type=file]").set_input_files(tmp_path / name)
        message = user.page.locator(".toast.alert").inner_text()
        assert len(message) > 20 and "went wrong" not in message
        user.open()
        expect(user.page.locator(".current")).to_contain_text("blobs.csv")


@pytest.mark.parametrize("path", ["/projection", "/map", "/groups", "/compare"])
def test_a_browser_without_a_table_is_offered_examples_and_sees_no_one_elses(user, new_user, path):
    other = new_user()
    other.open(path)
    expect(other.page.get_by_text("Iris flowers")).to_be_visible()
    expect(other.page.get_by_text("blobs.csv")).to_have_count(0)


def test_roles_change_in_bulk_and_one_by_one(user):
    for index in (0, 1):
        user.page.locator(f'#columns [row-index="{index}"] input[type=checkbox]').click()
    user.page.wait_for_timeout(300)
    user.button("Ignored").click()
    expect(advice(user)).to_contain_text("4 features")
    user.page.locator('#columns [row-index="0"] [col-id="role"]').click()
    if not user.page.get_by_role("option", name="feature").count():
        user.page.locator("#columns .ag-picker-field-wrapper").first.click()
    user.page.get_by_role("option", name="feature").click()
    expect(advice(user)).to_contain_text("5 features")
    user.go("Map")
    expect(user.text("rows_used")).to_contain_text("5 features")


def test_a_missing_code_is_mended_in_one_click_and_every_page_says_what_is_left_out(new_user, tmp_path):
    lines = [f"{-999 if row % 10 == 0 else row * 7 % 31 + 0.5},{row * 5 % 17 + 0.25}" for row in range(100)]
    (tmp_path / "log.csv").write_text("\n".join(["level,flow", *lines]))
    user = new_user()
    user.upload(tmp_path / "log.csv")
    user.button("Treat as gaps").click()
    expect(advice(user)).to_contain_text("10 gaps filled")
    user.page.get_by_text("Leave out their rows").click()
    expect(advice(user)).to_contain_text("90 of 100 rows used")
    for page in ("Projection", "Map", "Groups", "Compare"):
        user.go(page)
        expect(user.page.get_by_text("10 left out (a gap in a feature)")).to_be_visible()


def test_an_ambiguous_file_is_asked_about_and_can_be_read_again(new_user, tmp_path):
    (tmp_path / "odd.csv").write_text(
        "a;b\n" + "".join(f"{row + 1},{234 + row * row};7,{500 - row**3}\n" for row in range(7))
    )
    user = new_user()
    user.upload(tmp_path / "odd.csv")
    with user.new_page_shown():
        user.page.locator(".question button", has_text="ecimal").first.click()
    first_cell = user.page.locator('.rows [row-index="0"] [col-id="c0"]')
    expect(first_cell).to_have_text("1.234")
    user.page.get_by_text("Change how it is read").click()
    user.choose("Decimal mark", "Point (1.5)")
    with user.new_page_shown():
        user.button("Read again").click()
    expect(first_cell).to_have_text("1234")


def test_recent_projects_reopen_and_are_deleted_for_good(user, server):
    project = user.page.locator(".page").get_attribute("data-project")
    user.example("Iris flowers")
    user.go("Data")
    with user.new_page_shown():
        user.page.locator(".recent .tile", has_text="blobs.csv").click()
    expect(user.page.locator("h1")).to_have_text("blobs.csv")
    user.page.get_by_label("Delete blobs.csv").click()
    with user.new_page_shown():
        user.button("Delete for good").first.click()
    expect(user.page.get_by_text("blobs.csv")).to_have_count(0)
    assert not list(server.data_dir.rglob(f"*{project}*"))
