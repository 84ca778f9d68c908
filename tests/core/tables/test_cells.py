import numpy as np
import pytest

from core.tables import AmbiguousTable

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
        (["1.5", "<0.1", "2.5", "<0.1", "<0.2", "3.5"], [1.5, nan, 2.5, nan, nan, 3.5]),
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


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Température de l'été (°C)"),
        ("cp1251", "Температура воздуха утром"),
        ("cp1253", "Θερμοκρασία του αέρα"),
        ("cp932", "空気の温度です"),
        ("utf-16", "Größe"),
        ("utf-16-le", "Größe"),
    ],
)
def test_encodings(read, encoding, name):
    assert read(f"{name},b\n1.5,2\n2.5,3\n".encode(encoding)).frame.columns[0] == name


def test_encoding_can_be_chosen(read):
    assert read("ř,b\n1.5,2\n2.5,3\n".encode("cp1250"), encoding="cp1250").frame.columns[0] == "ř"
