import datetime
import decimal
import gzip
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter
from scipy.io import savemat

from core.errors import InputError
from core.tables import limits, packed, reading, table_from_frame, workbook_parts

FRAME = pd.DataFrame({"a": [1.5, -2.25, 4.0], "b": [0.5, 7.0, 2.5], "kind": list("uvu")})
CSV = FRAME.to_csv(index=False)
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


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def ods(rows):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    sheet = f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document {spaces}><office:body>{sheet}</office:body></office:document>",
        }
    )


def ods_row(cells, row="", cell=""):
    def written(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell {cell} office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    return f"<table:table-row {row}>{''.join(map(written, cells))}</table:table-row>"


def saved(write, tmp_path):
    write(str(tmp_path / "saved"))
    return (tmp_path / "saved").read_bytes()


PLAIN_FILES = {
    "gz": lambda path: Path(path).write_bytes(gzip.compress(CSV.encode())),
    "bz2": lambda path: FRAME.to_csv(path, index=False, compression="bz2"),
    "xz": lambda path: FRAME.to_csv(path, index=False, compression="xz"),
    "zip": lambda path: Path(path).write_bytes(zipped({"t.csv": CSV, "__MACOSX/._t.csv": "x" * 999})),
    "JSON lines": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "JSON list": lambda path: FRAME.to_json(path, orient="records", indent=1),
    "SPSS": lambda path: pyreadstat.write_sav(
        FRAME.assign(kind=[1, 2, 1]), path, variable_value_labels={"kind": {1: "u", 2: "v"}}
    ),
    "Stata": lambda path: FRAME.astype({"kind": "category"}).to_stata(path, write_index=False),
    "MATLAB": lambda path: savemat(path, {k: np.array(v) for k, v in FRAME.to_dict("list").items()}, appendmat=False),
    "ods": lambda path: Path(path).write_bytes(ods("".join(map(ods_row, [list(FRAME), *FRAME.to_numpy()])))),
}


@pytest.mark.parametrize("kind", PLAIN_FILES)
def test_every_format_gives_the_same_table(read, tmp_path, kind):
    assert read(saved(PLAIN_FILES[kind], tmp_path)).frame.to_dict("list") == FRAME.to_dict("list")


def test_an_archive_opens_on_its_largest_file_and_names_the_others(read):
    content = zipped({"small.csv": "x\n1.5\n2.5\n", "large.csv": CSV})
    assert "“small.csv”" in read(content).reading.notes[0]
    assert list(read(content, member="small.csv").frame) == ["x"]


def test_a_matrix_takes_the_vectors_beside_it_and_can_be_turned(read, tmp_path):
    X = np.arange(12.0).reshape(4, 3) ** 2 + 0.5
    content = saved(lambda path: savemat(path, {"s": {"X": X}, "y": [0, 1, 1, 0], "nm": [4, 5, 6]}, False), tmp_path)
    table = read(content)
    assert list(table.frame) == ["s.X 1", "s.X 2", "s.X 3", "y"] and "“nm”" in table.reading.notes[0]
    np.testing.assert_array_equal(read(content, turned=True).frame.iloc[:3, 1:], X.T)


def test_json_is_flattened_and_numbers_among_words_stay_numbers(read):
    lines = [json.dumps({"at": {"x": k + 0.5 if k else "NA"}, "v": [k, -k]}) for k in range(3)]
    frame = read("\n".join(lines)).frame
    assert list(frame) == ["at.x", "v 1", "v 2"]
    np.testing.assert_array_equal(frame, [[np.nan, 0, 0], [1.5, 1, -1], [2.5, 2, -2]])


def test_vectors_in_parquet_become_columns(read):
    frame = read(pd.DataFrame({"v": [[1.5, 2], None, [3, 4.5]], "k": list("aba")}).to_parquet()).frame
    assert list(frame) == ["v 1", "v 2", "k"]
    np.testing.assert_array_equal(frame["v 2"], [2, np.nan, 4.5])


def test_merged_classes_are_filled_down_and_hidden_rows_are_mentioned(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Cover"
    sheet = book.create_sheet("Data")
    for k, cells in enumerate([["Group", "a"], *([{0: "ctl", 3: "high"}.get(k), k * k + 0.5] for k in range(6))], 2):
        sheet.cell(k, 2, cells[0]), sheet.cell(k, 3, cells[1])
    sheet.merge_cells("B3:B5"), sheet.merge_cells("B6:B8")
    sheet.row_dimensions[4].hidden = True
    table = read(saved(book.save, tmp_path))
    assert table.frame["Group"].tolist() == ["ctl"] * 3 + ["high"] * 3
    assert "1 row hidden in the sheet is read too: line 4." in table.reading.notes
    rows = ods_row(["a"]) + ods_row([1.5]) + ods_row([2.5], 'table:visibility="collapse"')
    assert "line 3" in read(ods(rows)).reading.notes[0]


def test_arff_as_weka_allows_it(read):
    table = read(
        "@relation\tr\n@attribute\t'it\\'s'\treal % size\n@attribute k {'a b', 'c\\'d'}\n@data\n"
        "1.5\t'a b' % first\n2.5, 'c\\'d', {3}\n{0 4.5}\n{1 'c\\'d'}, {2}\n"
    )
    assert table.frame.to_dict("list") == {"it's": [1.5, 2.5, 4.5, 0], "k": ["a b", "c'd", "a b", "c'd"]}


def repeated_text():
    texts = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 50_000])
    content = io.BytesIO()
    pq.write_table(pa.table({"text": texts}), content, store_schema=False, compression="zstd")
    return content.getvalue()


def shared_text():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet().write_column(0, 0, ["x" * 32_000] * 40_000)
    return content.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        repeated_text,
        shared_text,
        lambda: ods(ods_row([1], 'table:number-rows-repeated="1000000"', 'table:number-columns-repeated="900"')),
    ],
)
def test_a_small_file_that_unpacks_to_gigabytes_is_refused(read, make):
    with pytest.raises(InputError, match=r"Unpacked|more than 50,000,000 cells"):
        read(make())


@pytest.mark.parametrize("kind", ["gz", "zip"])
def test_the_limit_holds_for_the_unpacked_size(read, monkeypatch, tmp_path, kind):
    monkeypatch.setattr(packed, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="Unpacked, the file is larger than"):
        read(saved(PLAIN_FILES[kind], tmp_path))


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
        (b'{"a": 1,\n"b": 2}', "Line 1 is not a whole JSON object"),
        (b"<!DOCTYPE html><table>", "web page"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "a document"),
        (gzip.compress(CSV.encode() * 9, mtime=0)[:30], "archive is damaged"),
        (gzip.compress(gzip.compress(CSV.encode(), mtime=0), mtime=0), "another archive"),
        (b"MATLAB 7.3 MAT-file" + bytes(200), "save -v7"),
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
        (workbook_parts, "MAX_UNPACKED_BYTES", "Unpacked"),
        (limits, "MAX_ROWS", "more than 3 rows"),
        (limits, "MAX_COLUMNS", "more than 3 columns"),
        (limits, "MAX_CELLS", "more than 3 cells"),
    ],
)
def test_limits(read, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(InputError, match=message):
        read(xlsx(Data=ROWS))
