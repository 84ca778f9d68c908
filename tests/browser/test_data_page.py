import pandas as pd
import pytest
from playwright.sync_api import expect

from core.tables import write_xlsx

BAD_FILES = {
    "empty.csv": b"",
    "words.csv": b"name,town\nabc,def\nghi,jkl\nmno,pqr\n",
    "one-row.csv": b"a,b,c\n1,2,3\n",
    "picture.csv": b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9,
    "damaged.betascope": b"PK\x03\x04 and nothing more",
}


def test_bad_files_get_a_plain_message_and_the_table_stays(user, tmp_path):
    for name, content in BAD_FILES.items():
        (tmp_path / name).write_bytes(content)
        user.page.locator("input[type=file]").set_input_files(tmp_path / name)
        message = user.page.locator(".toast.alert, .question .warning").inner_text()
        assert len(message) > 20 and "went wrong" not in message
        user.open()
        expect(user.page.locator(".current")).to_contain_text("blobs.csv")


@pytest.mark.parametrize("path", ["/projection", "/map", "/groups", "/compare"])
def test_a_browser_without_a_table_is_offered_examples_and_sees_no_one_elses(user, new_user, path):
    other = new_user()
    other.open(path)
    expect(other.page.get_by_text("Iris flowers")).to_be_visible()
    expect(other.page.get_by_text("blobs.csv")).to_have_count(0)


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


def point_at(user, line, answer):
    user.page.get_by_label(f"Line {line}", exact=True).click()
    with user.new_page_shown():
        user.button(answer).click()


def test_a_refused_file_is_rescued_by_pointing_at_its_header(new_user, tmp_path):
    log = "".join(f"2024-03-{day:02};08:{day:02};door opened\n" for day in range(1, 29))
    (tmp_path / "rig.csv").write_text(f"{log}\nmass;length\n1.5;2.25\n2.5;0.75\n4.25;3.5\n0.5;1.5\n")
    user = new_user()
    user.upload(tmp_path / "rig.csv")
    expect(user.page.locator(".question .warning")).to_contain_text("No column holds numbers")
    point_at(user, 30, "These are the names")
    expect(user.page.locator(".reading")).to_contain_text("names on line 30: 4 rows, 2 columns")
    expect(user.page.locator(".excerpt .names")).to_contain_text("length")
    point_at(user, 33, "The data ends here")
    expect(user.page.locator(".current")).to_contain_text("3 rows")


def test_two_files_are_turned_and_joined(new_user, tmp_path):
    samples = [f"S{k:02}" for k in range(12)]
    genes = [f"G{g}," + ",".join(str((g + 2) * (k + 1) ** 2 % 23 + 0.5) for k in range(12)) for g in range(15)]
    (tmp_path / "levels.csv").write_text("\n".join([",".join(["gene", *samples]), *genes]))
    tissues = [f"{sample},{'liver' if k % 2 else 'colon'}" for k, sample in enumerate([*samples[1:], "S99"])]
    (tmp_path / "facts.csv").write_text("\n".join(["sample,tissue", *tissues]))
    user = new_user()
    user.upload([tmp_path / "facts.csv", tmp_path / "levels.csv"])
    with user.new_page_shown():
        user.page.locator(".question button", has_text="turn the table round").click()
    expect(user.page.locator(".sheet")).to_contain_text("11 of 12 rows matched")
    expect(user.page.locator(".sheet")).to_contain_text("“S99”")
    with user.new_page_shown():
        user.button("Remove").click()
    expect(user.page.get_by_text("rows matched")).to_have_count(0)
    with user.new_page_shown(), user.page.expect_file_chooser() as chooser:
        user.button("Add a file").click()
        chooser.value.set_files(tmp_path / "facts.csv")
    expect(user.page.locator(".sheet")).to_contain_text("11 of 12 rows matched")
    user.go("Projection")
    assert len(user.points()) == 12


def test_an_upload_in_a_second_tab_leaves_the_first_tab_its_question(user, tmp_path):
    (tmp_path / "odd.csv").write_text("a;b\n1,234;2,345\n3,456;4,567\n5,678;1,111\n")
    (tmp_path / "plain.csv").write_text("a,b\n1.5,2\n2.5,7\n4.5,1\n")
    user.upload(tmp_path / "odd.csv")
    first, user.page = user.page, user.context.new_page()
    user.open()
    user.upload(tmp_path / "plain.csv")
    expect(user.page.locator("h1")).to_have_text("plain.csv")
    user.page = first
    with user.new_page_shown():
        user.page.locator(".question button", has_text="ecimal").first.click()
    expect(user.page.locator("h1")).to_have_text("odd.csv")


def test_new_rows_say_which_sheet_they_are_from_and_can_be_read_again(user, blobs_csv, tmp_path):
    table = pd.read_csv(blobs_csv)
    write_xlsx({"May": table[:70], "June": table[70:75]}, tmp_path / "new.xlsx")
    user.go("Map")
    user.page.get_by_text("New rows", exact=True).click()
    user.upload(tmp_path / "new.xlsx")
    expect(user.page.get_by_text("The workbook also has “June”")).to_be_visible()
    user.page.get_by_text("Change how it is read").click()
    user.choose("Sheet", "June")
    with user.new_page_shown():
        user.button("Read again").click()
    expect(user.page.locator(".reading")).to_contain_text(": 5 rows")
    assert "/map" in user.page.url


def test_recent_projects_reopen_and_are_renamed_and_deleted_for_good(user, server):
    project = user.page.locator(".page").get_attribute("data-project")
    user.example("Iris flowers")
    user.go("Data")
    with user.new_page_shown():
        user.page.locator(".recent .tile", has_text="blobs.csv").click()
    expect(user.page.locator("h1")).to_have_text("blobs.csv")
    user.page.get_by_label("Rename the project").click()
    user.page.locator("#project-name").fill("Spring trial")
    with user.new_page_shown():
        user.page.keyboard.press("Enter")
    user.page.get_by_label("Delete Spring trial").click()
    expect(user.page.get_by_text("Delete Spring trial? This cannot be undone.")).to_be_visible()
    with user.new_page_shown():
        user.button("Delete for good").first.click()
    expect(user.page.get_by_text("Spring trial")).to_have_count(0)
    assert not list(server.data_dir.rglob(f"*{project}*"))
