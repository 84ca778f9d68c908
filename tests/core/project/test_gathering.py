import subprocess
import sys
from io import StringIO

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.project import importing
from core.project.archive import open_project, save_project
from core.project.gathering import Incoming, UnclearLink
from core.project.project import Project
from core.project.repair import repair
from core.project.script import recomputing_script
from core.tables import Join, ReadOptions

VALUES = np.random.default_rng(0).normal(size=(20, 3)).round(2)
TABLE = pd.DataFrame(VALUES, columns=list("abc")).assign(id=[f"S{k}" for k in range(20)])
FACTS = pd.DataFrame({"sample": [f"S{k}" for k in range(21, 1, -1)], "tissue": ["liver", "colon"] * 10})


@pytest.fixture
def incoming(tmp_path):
    def write(name, frame, **options):
        frame.to_csv(tmp_path / name, index=False)
        return Incoming(tmp_path / name, name, ReadOptions(**options))

    return write


def test_files_with_the_same_columns_are_stacked(user_folder, incoming):
    files = [incoming("x.csv", TABLE[:8]), incoming("y.csv", TABLE[8:15][[*"cba", "id"]])]
    stacked = importing.import_files(user_folder, files)
    importing.add_files(user_folder, stacked, [incoming("y.csv", TABLE[15:])])
    frame = Project(stacked).frame
    np.testing.assert_array_equal(frame[list("abc")], VALUES)
    assert frame["File"].tolist() == ["x.csv"] * 8 + ["y.csv"] * 7 + ["y.csv (2)"] * 5


def test_a_join_keeps_every_row_in_place_and_says_what_did_not_match(user_folder, incoming):
    project = Project(importing.import_files(user_folder, [incoming("f.csv", FACTS), incoming("t.csv", TABLE)]))
    expected = TABLE.merge(FACTS, "left", left_on="id", right_on="sample").drop(columns="sample")
    pd.testing.assert_frame_equal(project.frame, expected)
    matched, missing, unused = project.state.added[0].report
    assert "18 of 20 rows" in matched and "“S0”, “S1”" in missing and "“S21”, “S20”" in unused
    assert project.state.label == "tissue"


def test_rows_stacked_after_a_join_are_joined_too(user_folder, incoming):
    files = importing.import_files(user_folder, [incoming("x.csv", TABLE[:10]), incoming("f.csv", FACTS)])
    importing.add_files(user_folder, files, [incoming("y.csv", TABLE[10:])])
    assert Project(files).frame["tissue"].count() == 18


def test_numbers_that_match_by_chance_are_asked_about(user_folder, incoming):
    table = incoming("t.csv", TABLE.drop(columns="id").assign(plot=range(20)))
    with pytest.raises(UnclearLink) as doubt:
        importing.import_files(user_folder, [table, incoming("f.csv", FACTS.assign(sample=range(20)))])
    assert (doubt.value.number, doubt.value.links[0][1]) == (1, Join("plot", "sample"))
    with pytest.raises(UnclearLink, match="neither stacked nor joined"):
        importing.import_files(user_folder, [table, incoming("f.csv", FACTS)])


def test_an_id_that_is_in_two_rows_is_refused():
    with pytest.raises(InputError, match="“S21” is in several rows"):
        Join("id", "sample")(TABLE, pd.concat([FACTS, FACTS], ignore_index=True))


def test_the_script_recomputes_a_turned_and_joined_table(user_folder, incoming, tmp_path):
    genes = TABLE.set_index("id").T.rename_axis(index="gene", columns=None).reset_index()
    given = [incoming("genes.csv", genes, turned=True), incoming("facts.csv", FACTS)]
    (tmp_path / "joined.py").write_text(
        recomputing_script(Project(importing.import_files(user_folder, given))), "utf-8"
    )
    plain = incoming("plain.csv", TABLE)
    (tmp_path / "plain.py").write_text(
        recomputing_script(Project(importing.import_files(user_folder, [plain]))), "utf-8"
    )
    results = [
        subprocess.check_output(
            [sys.executable, "-", *(file.path for file in files)], input=(tmp_path / name).read_bytes()
        )
        for name, files in (("joined.py", given), ("plain.py", [plain]))
    ]
    assert results[0] == results[1] and len(pd.read_csv(StringIO(results[0].decode()))) == 20


def test_a_saved_project_holds_no_upload_and_can_still_take_a_file(user_folder, incoming, tmp_path):
    files = importing.import_files(user_folder, [incoming("x.csv", TABLE[:10]), incoming("y.csv", TABLE[10:])])
    importing.add_new_rows(files, tmp_path / "y.csv", "y.csv")
    assert len(files.read().originals()) == 4  # two files, each with its excerpt
    save_project(files, tmp_path / "saved")
    opened = open_project(user_folder, tmp_path / "saved")
    assert not opened.read().originals()
    importing.add_files(user_folder, opened, [incoming("f.csv", FACTS)])
    assert list(Project(opened).frame) == [*TABLE, "File", "tissue"]


def test_a_lost_table_is_gathered_again(user_folder, incoming):
    given = [incoming("x.csv", TABLE[:10]), incoming("f.csv", FACTS), incoming("y.csv", TABLE[10:])]
    files = importing.import_files(user_folder, given)
    before = files.frame(files.read().table)
    files.path(files.read().table).unlink()
    repair(files)
    pd.testing.assert_frame_equal(files.frame(files.read().table), before)


def test_rows_count_as_moved_even_if_there_are_as_many():
    assert importing._keeps_rows(TABLE, TABLE.assign(a=TABLE["a"] * 1000, b=TABLE["b"].mask(TABLE["b"] > 1)))
    assert not importing._keeps_rows(TABLE[:-1], TABLE[1:].reset_index(drop=True))
