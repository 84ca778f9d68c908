import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core.errors import InputError
from core.tables import read_table, write_csv, write_xlsx, writing

FRAME = pd.DataFrame(
    {
        "=name": ["=1+1", "Ωμέγα", 'Жук, "б"\n<b>&', "'@x", "-a", None],
        "βάρος": [-1.5, np.nan, 1 / 3, 1e-20, 1.234, 2e30],
        "n": [-3, 0, 7, 2, 10**12, 5],
        "code": ["007", "010", "_x0041_", "-5", "+", "a"],
    }
)


@pytest.mark.parametrize("write", [write_csv, lambda frame, *rest: write_xlsx({"Data": frame}, *rest)])
def test_what_is_written_reads_back(tmp_path, monkeypatch, write):
    monkeypatch.setattr(writing, "BATCH_CELLS", 1)
    frame, shares = pd.concat([FRAME] * 400, ignore_index=True), []
    write(frame, tmp_path / "out", shares.append)
    pd.testing.assert_frame_equal(read_table(tmp_path / "out").frame, frame, check_exact=True)
    assert (len(shares), shares[-1]) == (3, 1)


def test_csv_is_safe_and_legible_in_excel(tmp_path):
    write_csv(FRAME, tmp_path / "out")
    with (tmp_path / "out").open(encoding="utf-8", newline="") as file:
        assert file.read(1) == "\ufeff"
        rows = list(csv.reader(file))
    assert rows[:2] == [["'=name", "βάρος", "n", "code"], ["'=1+1", "-1.5", "-3", "007"]]


def test_workbook_keeps_types_and_mends_sheet_names(tmp_path):
    odd = pd.DataFrame({"id": [2**60], "bell": "a\x07", "kind": pd.Categorical(["k"]), "x": np.inf})
    write_xlsx({"a/b": FRAME, "A:B": odd, "Empty": FRAME[:0]}, tmp_path / "out.xlsx")
    first, second, third = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [(c.value, c.data_type) for c in first[2]] == [("=1+1", "s"), (-1.5, "n"), (-3, "n"), ("007", "s")]
    assert [cell.value for cell in second[2]] == [str(2**60), "a\ufffd", "k", None]
    assert (first.title, second.title, third.max_row, first["A1"].data_type) == ("a b", "A B (2)", 1, "s")


@pytest.mark.parametrize("frame", [pd.DataFrame({"a": np.zeros(2**20)}), pd.DataFrame({"a": ["x" * 40_000]})])
def test_past_the_limits_of_excel(tmp_path, frame):
    with pytest.raises(InputError, match="as CSV"):
        write_xlsx({"Data": frame}, tmp_path / "out.xlsx")
