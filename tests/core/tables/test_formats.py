import datetime
import decimal
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core.errors import InputError
from core.tables import limits, reading, table_from_frame, workbook

ROWS = [["id", "day", "mass", "kind"]] + [
    [f"00{k}", datetime.date(2024, 1, k), k + 0.234, "ab"[k % 2]] for k in range(1, 7)
]


def xlsx(far_cell=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if far_cell:
            sheet[far_cell] = 1
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def zipped():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("table.csv", "a,b\n1,2\n3,4\n")
    return content.getvalue()


def test_workbook_opens_on_the_sheet_with_data(read):
    offset = [[], [], [None, "Harvest"], *([None, *row] for row in ROWS)]
    content = xlsx(Notes=[["Made in", 2024]], Data=offset, More=[["z"], [1.5], [2.5]])
    table = read(content)
    assert table.reading.sheets == ("Notes", "Data", "More")
    assert (table.reading.options.sheet, table.reading.options.header_row) == ("Data", 4)
    assert table.frame.iloc[0].tolist() == ["001", "2024-01-01", 1.234, "b"]
    assert [column.role for column in table.columns] == ["identifier", "time", "feature", "label"]
    assert read(content, sheet="More").features == ["z"]
    with pytest.raises(InputError, match="no sheet “Less”"):
        read(content, sheet="Less")


def test_true_numbers_in_a_workbook_ignore_the_decimal_mark_of_its_text(read):
    table = read(xlsx(Data=[["a", "b", "c"], [1.234, "2,5", 0.5], [2.345, "1.234,5", 7], [3.456, "3", 2.5]]))
    assert table.frame.to_dict("list") == {"a": [1.234, 2.345, 3.456], "b": [2.5, 1234.5, 3], "c": [0.5, 7, 2.5]}


def test_arff(read):
    table = read(
        "% a comment\n@RELATION r\n@attribute 'leaf size' REAL\n@attribute n integer\n"
        "@attribute seen date 'yyyy-MM-dd'\n@attribute class {0, 1}\n@data\n"
        "1.5,2,2024-01-01,0\n?,3,2024-01-02,1\n2.5,9,2024-01-03,1\n"
    )
    assert (table.features, table.label) == (["leaf size", "n"], "class")
    np.testing.assert_array_equal(table.frame["leaf size"], [1.5, np.nan, 2.5])


def test_arff_with_an_unclosed_list_of_levels(read):
    table = read("@relation r\n@attribute a real\n@attribute k {x" + ",y" * 60 + "\n@data\n1.5,x\n2,y\n")
    assert table.frame.to_dict("list") == {"a": [1.5, 2], "k": ["x", "y"]}


def test_parquet_of_every_type_becomes_plain_and_survives_a_round_trip(read):
    frame = pd.DataFrame(
        {
            "small": np.array([1.5, np.inf, 2], np.float32),
            "nullable": pd.array([1, None, 3], "Int64"),
            "money": [decimal.Decimal("1.10"), None, decimal.Decimal("2.5")],
            "flag": [True, False, True],
            "coded": pd.Categorical([1, 2, None]),
            "lists": [[1], [2, 3], None],
            "when": pd.date_range("2024-01-01", periods=3, tz="UTC"),
        },
        index=["p", "q", "r"],
    )
    table = read(frame.to_parquet())
    assert table.frame["Unnamed: 0"].tolist() == ["p", "q", "r"]
    assert table.features[:3] == ["small", "nullable", "money"]
    assert [column.gaps for column in table.columns] == [0, 1, 1, 1, 0, 1, 1, 0]
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(table.frame.to_parquet())), table.frame)


def test_table_from_frame_takes_a_label_and_names_columns():
    table = table_from_frame(pd.DataFrame([[0.5, 1.5], [2.5, 0.1], [1.5, 0.7]], index=[7, 3, 5]), label="1")
    assert (table.features, table.label, list(table.frame.index)) == (["0"], "1", [0, 1, 2])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"a,b\n", "no rows"),
        (b"a,b\n1,2\n", "only one row"),
        (b"a,b\nx,y\nz,w\n", "No column holds numbers"),
        (b"\x89PNG\r\n\x1a\n" + bytes(40), "a picture"),
        (b"%PDF-1.7\n1 0 obj\n", "PDF"),
        (b'[{"a": 1,\n"b": 2},\n{"a": 3,\n"b": 4}]', "JSON"),
        (b"<!DOCTYPE html><table>", "web page"),
        (zipped(), "zip archive"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0), "compressed"),
        (bytes(range(256)) * 8, "binary"),
        (xlsx(Data=ROWS)[:900], "workbook is damaged"),
        (xlsx(Data=[]), "empty"),
        (xlsx(Data=ROWS, far_cell="XFD1048576"), "column 16,384"),
        (b"PAR1\x15\x00 cut short", "Parquet file is damaged"),
        (b"@relation r\n@attribute a numeric\n@data\n1\n2,3\n", "line 5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_usable_table_gets_a_plain_message(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (reading, "MAX_BYTES", "The file is"),
        (workbook, "MAX_UNPACKED_BYTES", "Unpacked"),
        (limits, "MAX_ROWS", "more than 3 rows"),
        (limits, "MAX_COLUMNS", "more than 3 columns"),
        (limits, "MAX_CELLS", "more than 3 cells"),
    ],
)
def test_limits(read, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(InputError, match=message):
        read(xlsx(Data=ROWS))
