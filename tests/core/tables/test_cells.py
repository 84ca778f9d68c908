import numpy as np
import pandas as pd
import pytest

from core.tables import AmbiguousTable, read_table, write_xlsx

nan = np.nan


def column_of(*cells):
    return "v\tw\n" + "".join(f"{cell}\t{k % 7}\n" for k, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "12", "2,000,000"], [1234.5, 12, 2e6]),
        (["1.234,5", "12", "-0,25"], [1234.5, 12, -0.25]),
        (["1\xa0234,5", "1 000", "3,5"], [1234.5, 1000, 3.5]),
        (["1'234.5", "3", "1,00,000"], [1234.5, 3, 1e5]),
        (["950", "12,500", "1,234"], [950, 12500, 1234]),
        (["1.234", "2.345", "3.456"], [1.234, 2.345, 3.456]),
        (["1,5e3", "2,5E-1", "3"], [1500, 0.25, 3]),
        (["3 kg", "4.5 kg", "NA", "12kg"], [3, 4.5, nan, 12]),
        (["-3,5 °C", "21,25 °C", "4 °C"], [-3.5, 21.25, 4]),
        (["-24%", "+13 %", "0.5%"], [-24, 13, 0.5]),
        (["$1,200.50", "-$3", "($4.25)"], [1200.5, -3, -4.25]),
        (["−1.5", "2.5-", "３"], [-1.5, -2.5, 3]),
        ([" 1.5 ", "NA", "?", "n/a", "#N/A", "#DIV/0!", "inf", "-", "2"], [1.5, *[nan] * 7, 2]),
        (["1", "NaN", "NaN", "NaN", "2"], [1, nan, nan, nan, 2]),
        (["1.5", "<0.1", "2.5", "<0.1", "<0.2", "3.5"], [1.5, 0.1, 2.5, 0.1, 0.2, 3.5]),
        (["12", ">500", "≤ 2", ">=40"], [12, 500, 2, 40]),
        (["<0,3 mg", "1,25 mg", "2,5 mg"], [0.3, 1.25, 2.5]),
        (["<0.1", "<0.2", "<0.1"], [0.1, 0.2, 0.1]),
        (["n.d.", "<LOD", "ND", "n.d.", "BDL", "0.4", "0.7"], [*[nan] * 5, 0.4, 0.7]),
        (["74 b", "82 p", "60", "88 ep", ":"], [74, 82, 60, 88, nan]),
        (["4.1*", "3.2", "5.0e", "~2", "1.5 ± 0.2", "7.5 (p)"], [4.1, 3.2, 5, 2, 1.5, 7.5]),
        (["1.5", "2.5", "5k", "450 g", "3.5", "4.5"], [1.5, 2.5, nan, nan, 3.5, 4.5]),
        (["1.5", "2,25", "3.75"], [1.5, 2.25, 3.75]),
    ],
)
def test_numbers_as_people_write_them(read, cells, numbers):
    np.testing.assert_array_equal(read(column_of(*cells)).frame["v"], numbers)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "010", "123"],
        ["3 kg", "450 g", "2 kg"],
        ["12345678901234567890", "12345678901234567891", "5"],
        ["NA", "None", "EU", "NA"],
        ["192.168.100.200", "192.168.100.201", "172.116.100.100"],
        ["01.02.2024", "02.02.2024", "03.02.2024"],
        ["2", "3", "4", "more"] * 10,
        ["<=50", ">50", ">50"],
        ["<18", "18-40", "40-65", ">65"] * 5,
        ["12a", "12b", "13a", "14"],
        ["5 a", "5 b", "6 a"] * 5,
        ["=1+1", "<a href='x'>", "%{x}"],
    ],
)
def test_text_stays_text(read, cells):
    assert read(column_of(*cells)).frame["v"].tolist() == cells


def test_stray_cells_are_listed_by_row(read):
    cells = [f"{k}.5" for k in range(3000)]
    cells[700], cells[2500] = "about 7", "ERR"
    table = read(column_of(*cells))
    assert table.columns[0].gaps == 2
    assert "row 701 (“about 7”), row 2501 (“ERR”)" in table.reading.notes[0]


def test_notes_are_bounded(read):
    rows = [["oops" if k % 20 == 19 else f"{k}.5"] * 50 for k in range(310)]
    notes = read("\n".join(map(",".join, rows))).reading.notes
    assert len(notes) == 31
    assert "and 5 more" in notes[0]


def test_an_ambiguous_mark_is_asked_about(read):
    text = "a;b\n1,234;2,345\n3,456;4,567\n"
    with pytest.raises(AmbiguousTable, match="1,234") as question:
        read(text)
    answers = [read(text, **vars(options)).frame["a"][0] for _, options in question.value.choices]
    assert answers == [1234, 1.234]


def test_other_columns_and_late_rows_settle_the_mark(read):
    assert read("a;b\n1.234;2,5\n3.456;4,5\n").frame["a"].tolist() == [1234, 3456]
    assert read("a;b\n1,234;2.5\n3,456;4.5\n").frame["a"].tolist() == [1234, 3456]
    assert read(column_of(*["1,234"] * 700, "0,5", *["1,234"] * 2000)).frame["v"][0] == 1.234


def test_each_column_keeps_the_mark_that_it_proves(read):
    assert read("a;b\n1.5;2,5\n3.25;4,5\n").frame.to_dict("list") == {"a": [1.5, 3.25], "b": [2.5, 4.5]}


def test_missing_code(read):
    frame = read("a,b\n1.5,x\n-999.0,-999\n-999,y\n", missing_code="-999").frame
    assert frame.isna().sum().tolist() == [2, 1]


def test_text_that_looks_alike_is_one_class(read):
    assert read(column_of("café noir", "cafe\u0301 noir", " café\xa0noir ")).columns[0].distinct == 1


def test_bounds_and_flags_are_listed_and_kept_as_written(read):
    table = read(column_of("1.5", "<0.3", "82 p", "NA", "", "2"))
    assert table.written["v"].fillna("").tolist() == ["", "<0.3", "82 p", "NA", "", ""]
    assert ["row 2 (“<0.3”)" in table.reading.notes[0], "row 3 (“82 p”)" in table.reading.notes[1]] == [True] * 2
    assert read(column_of("1.5", "", "1,234.5")).written.empty


@pytest.mark.parametrize("bare", ["-999", "100"])
def test_one_bare_number_is_no_proof_of_thousands(read, bare):
    cells = [bare, *(f"{1 + k % 7},{110 + 10 * k}" for k in range(40))]
    with pytest.raises(AmbiguousTable):
        read("a;b\n" + "".join(f"{cell};{k % 3}\n" for k, cell in enumerate(cells)))
    assert read("a;b\n" + "".join(f"{cell};{k},5\n" for k, cell in enumerate(cells))).frame["a"][1] == 1.11


def test_a_code_for_the_whole_file_erases_no_class(read):
    rows = "".join(f"{k % 5 * 17},{k}.5,{k % 3}\n" for k in range(30))
    table = read(f"insulin,mass,outcome\n{rows}", missing_code="0")
    assert (table.frame.isna().sum().tolist(), table.label) == ([6, 0, 0], "outcome")
    assert table.written["insulin"][0] == "0" and "“outcome”" in table.reading.notes[0]


def test_well_codes_are_no_powers_of_ten(read):
    rows = "1E1,1.5\n2E2,2.5\n3E8,0.5\n"
    assert read(f"Well,od\n{rows}").frame["Well"].tolist() == ["1E1", "2E2", "3E8"]
    assert "powers of ten" in read(f"cells,od\n{rows}").reading.notes[0]


def test_numbers_that_a_workbook_stores_as_text(tmp_path):
    frame = pd.DataFrame({"a": ["1,25", 2.5, "3,125", 4.125], "b": [0.5, 1.5, 3.5, 2.5]})
    write_xlsx({"Data": frame}, tmp_path / "book")
    assert read_table(tmp_path / "book").frame["a"].tolist() == [1.25, 2.5, 3.125, 4.125]
