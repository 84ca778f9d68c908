import numpy as np
import openpyxl
import pandas as pd
import pytest

from core.errors import InputError
from core.project import grouping, mending, preparing, results, timing
from core.project.importing import add_new_rows, import_file, read_again
from core.project.project import Project
from core.project.written import as_written
from core.tables import Preparation, ReadOptions, read_table, write_csv, write_xlsx

N = 60


def lab_frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(1, 9, (N, 3)).round(2), columns=["crp", "urea", "salt"]).astype(object)
    frame["diet"], frame["class"] = ["fish", "meat", "fish"] * 20, ["ill", "well"] * 30
    frame.loc[1:5, "crp"] = ["<0.3", "haemolysed", "8.2 p", -999, "NA"]
    frame.loc[7, "class"], frame.loc[8, "diet"] = "Well", "Fish"
    return frame


@pytest.fixture
def load(user_folder, tmp_path):
    def load(frame, **options):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return import_file(user_folder, tmp_path / "table.csv", "table.csv", ReadOptions(**options))

    return load


def annotated(project):
    state = project.state
    return results.annotated_table(project, project.run(state.projection.setting), project.run(state.map.setting))


def test_the_annotated_table_gives_back_every_cell_and_marks_filled_rows(load, tmp_path):
    project = Project(load(lab_frame()))
    middle = np.median([0.3, 8.2, *lab_frame()["crp"].drop(range(1, 6))])
    assert project.dataset.matrix[1:6, 0].tolist() == [0.3, middle, 8.2, middle, middle]
    table = annotated(project)
    assert table.index[table["Status"] == results.FILLED].tolist() == [2, 4, 5]
    assert table["Filled features"].sum() == 3
    write_csv(table, tmp_path / "out.csv")
    back = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert back["crp"].tolist() == [str(cell).removesuffix(".0") for cell in lab_frame()["crp"]]
    write_xlsx({"Data": table}, tmp_path / "out.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx")["Data"]["A"]][1:] == [
        *lab_frame()["crp"]
    ]


def test_new_rows_say_what_was_filled_and_get_no_group_from_too_little(load, tmp_path):
    files = load(lab_frame())
    with Project.editing(files) as project:
        preparing.set_role(project, ["diet"], "feature")
        grouping.add_groups(project, [("all", np.arange(N))], None)
    (tmp_path / "new.csv").write_text(
        "crp,urea,salt,diet\n5,5,5,fish\n<1,-9999,5,fish\nlost,,5,\n5,5,5,nuts\n4,4,4,meat\n3,3,3,meat\n"
    )
    add_new_rows(files, tmp_path / "new.csv", "new.csv")
    project = Project(files)
    table = results.annotated_new_rows(project, project.run(project.state.projection.setting))[:4]
    assert (table["crp"].tolist(), table["urea"][1]) == ([5, "<1", "lost", 5], "-9999")
    assert table["Filled features"].tolist() == [0, 1, 3, 0]
    assert [status[:12] for status in table["Status"]] == ["used", "used, with g", "no group: mo", "used, with a"]
    assert table["Group"].isna().tolist() == table["Unusual"].isna().tolist() == [False, False, True, False]
    assert table["Unusual"][3] == "yes"


def test_the_codebook_stays_within_the_data(load):
    project = Project(load(lab_frame()))
    run = project.run(project.state.map.setting)
    run.weights[0] = -5
    assert results.codebook_table(project.dataset, run)["crp"].min() == 0.3


def test_a_code_applies_to_the_chosen_columns_and_can_be_taken_back(load):
    files = load(lab_frame().assign(dose=np.arange(N) % 15, given=np.arange(N) % 2))
    with Project.editing(files) as project:
        mending.add_code(project, ["dose", "urea"], mending.code_from(" 0,0"))
        mending.add_code(project, ["diet"], mending.code_from("meat"))
        with pytest.raises(InputError, match="“7777”"):
            mending.add_code(project, ["dose"], 7777.0)
    assert mending.codes_in_use(Project(files)) == {-999: {"crp": 1}, 0: {"dose": 4}, "meat": {"diet": 20}}
    with Project.editing(files) as project:
        mending.remove_code(project, -999.0)
    project = Project(files)
    assert project.dataset.matrix[4, 0] == -999 and mending.suspected_codes(project) == {-999: ["crp"]}
    assert project.files.record(Preparation, project.state.preparation).recipe == project.state.recipe


def test_variants_merge_and_part_again(load, tmp_path):
    files = load(lab_frame())
    with Project.editing(files) as project:
        preparing.set_role(project, ["diet"], "feature")
        for name in ("class", "diet"):
            mending.merge_variants(project, name, True)
    project = Project(files)
    assert project.labels.names == ("ill", "well") and as_written(project)["class"][7] == "Well"
    # The recipe alone does the same for the exported script and for new rows.
    frame = read_table(tmp_path / "table.csv").frame
    assert Preparation.fit(frame, project.state.recipe).columns[3:] == ("diet = fish", "diet = meat")
    with Project.editing(files) as project:
        mending.merge_variants(project, "class", False)
    assert Project(files).frame["class"].tolist() == lab_frame()["class"].tolist()


@pytest.mark.parametrize(
    "detour", [ReadOptions(header_row=0), ReadOptions(header_row=12), ReadOptions(decimal=","), ReadOptions()]
)
def test_choices_outlast_readings_that_change_names_or_types(user_folder, load, detour):
    files = load(lab_frame().assign(**{"count": np.arange(N) ** 2 % 47}))
    with Project.editing(files) as project:
        preparing.set_role(project, ["salt"], "ignored")
        preparing.set_role(project, ["diet"], "label")
        preparing.set_treatment(project, ["urea"], "logged")
        mending.merge_variants(project, "diet", True)
        project.state.colour = "column:urea"
    before = files.read()
    read_again(user_folder, files, detour)
    read_again(user_folder, files, ReadOptions())
    after = files.read()
    assert (after.columns, after.recipe, after.colour) == (before.columns, before.recipe, "column:urea")
    assert after.table == before.table


def test_another_sheet_gets_its_own_codes_and_no_colour_stays_none(user_folder, tmp_path):
    frame = lab_frame().drop(columns="crp")
    sheets = {str(code): frame.assign(urea=frame["urea"].mask(frame.index < 5, code)) for code in (-999, -200)}
    write_xlsx(sheets, tmp_path / "book")
    files = import_file(user_folder, tmp_path / "book", "book", ReadOptions(sheet="-999"))
    with files.editing() as state:
        state.colour = "none"
    read_again(user_folder, files, ReadOptions(sheet="-200"))
    assert (files.read().recipe.missing_codes, files.read().colour) == ({"urea": -200}, "none")


def test_the_answer_on_day_and_month_is_stored_and_holds_for_new_rows(load, tmp_path):
    frame = lab_frame().assign(seen=[f"{1 + k * 5 % 12}/{1 + k * k % 11}/2024" for k in range(N)])
    files = load(frame)
    assert [times.columns for times in timing.open_questions(Project(files))] == [("seen",)]
    with Project.editing(files) as project:
        timing.set_date_order(project, "seen", "mdy")
    frame[10:14].to_csv(tmp_path / "new.csv", index=False)
    add_new_rows(files, tmp_path / "new.csv", "new.csv")
    project, expected = Project(files), pd.to_datetime(frame["seen"], format="%m/%d/%Y")
    assert not timing.open_questions(project)
    np.testing.assert_array_equal(timing.row_times(project).datetimes, expected)
    np.testing.assert_array_equal(timing.row_times(project, new_rows=True).datetimes, expected[10:14])


@pytest.mark.parametrize("treatment", ["plain", "logged"])
def test_the_widest_column_gives_finite_results(load, treatment):
    files = load(lab_frame().assign(crp=np.linspace(-1, 1, N) * 1.7e308))
    with Project.editing(files) as project:
        preparing.set_treatment(project, ["crp"], treatment)
    project = Project(files)
    for table in (annotated(project), results.codebook_table(project.dataset, project.run(project.state.map.setting))):
        assert np.isfinite(table.select_dtypes("number").to_numpy(float)).all()
