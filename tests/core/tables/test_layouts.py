import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.tables import delimited

HEADER = "x,y,kind\n"
BODY = "1.5,2.5,a\n3.5,1.25,b\n0.5,7.5,a\n2.5,3.5,b\n"
PLAIN = HEADER + BODY
COLUMNS = {"x": [1.5, 3.5, 0.5, 2.5], "y": [2.5, 1.25, 7.5, 3.5], "kind": list("abab")}

SAME_TABLE = {
    "semicolons and decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "names and units, both as comments": "#x,y,kind\n#yr,m/s,code\n" + BODY,
    "field widths below the names": HEADER + "5n,14n,10s\n" + BODY,
    "tabs": PLAIN.replace(",", "\t"),
    "some tabs doubled": PLAIN.replace(",", "\t").replace("3.5\t1", "3.5\t\t1"),
    "bars": PLAIN.replace(",", "|"),
    "runs of spaces": PLAIN.replace(",", "   ").replace("\n0", "\n  0"),
    "spaces and a commented header": "# " + PLAIN.replace(",", " "),
    "space after each separator": PLAIN.replace(",", ", ").replace("a\n", '"a"\n'),
    "Windows line ends": PLAIN.replace("\n", "\r\n"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "no final line end": PLAIN.rstrip(),
    "byte-order mark": "\ufeff" + PLAIN,
    "Excel's separator line": "sep=:\n" + PLAIN.replace(",", ":"),
    "title": "Trial of 3 May,,\n\n" + PLAIN,
    "title as wide as the table": "Run 1,Site A,Spring\n" + PLAIN,
    "comments": "# by hand, on site, twice\n" + HEADER + "# start\n" + BODY + "# end\n",
    "settings": "Rate,100\nGain:,2\n" + PLAIN,
    "a long preamble": "".join(f"setting {k},{k}\n" for k in range(60)) + "\n" + HEADER + BODY * 40,
    "units": HEADER + "s,kg,\n" + BODY,
    "dashes as units": HEADER + "-,-,\n" + BODY,
    "two rows of units": HEADER + "(s),(m/s),\nSmp,Avg,\n" + BODY,
    "empty rows and columns": ",,,,\n" + "".join(f",{line},\n \n" for line in PLAIN.splitlines()) + ",,,,\n",
    "totals and a source": PLAIN + "Total,14.75,\n\nSource: our own survey\n",
    "totals without a word": PLAIN + "8,14.75,\n",
    "repeated header": PLAIN.replace("0.5,", HEADER + "0.5,"),
}


@pytest.mark.parametrize("kind", SAME_TABLE)
def test_the_same_table_comes_out(read, kind):
    copies = 40 if kind == "a long preamble" else 1
    assert read(SAME_TABLE[kind]).frame.to_dict("list") == {k: v * copies for k, v in COLUMNS.items()}


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        (BODY, ["Column 1", "Column 2", "Column 3"], 4),
        ("A title\n?,2.5,c\n" + BODY, ["Column 1", "Column 2", "Column 3"], 5),
        ("1,2,3\n4,5,6\n7,8,9\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("x\n1,5\n2,25\n", ["x"], 2),
        ('"","a","b"\n"Fiat",1.5,2\n"Ford",2.5,3\n', ["Unnamed: 0", "a", "b"], 2),
        ('"a" "b"\n"1" 1.5 2\n"2" 2.5 3\n', ["Unnamed: 0", "a", "b"], 2),
        ("a,a,,a (2)\n1,2,3,4\n5,6,7,9\n", ["a", "a (3)", "Unnamed: 2", "a (2)"], 2),
        ("Left,,Right,\nx,y,x,y\n1,2,3,4\n5,1,2,2\n", ["Left x", "Left y", "Right x", "Right y"], 2),
        ("Time (s)  Load (N)\n0.1  2.5\n0.2  3.5\n", ["Time (s)", "Load (N)"], 2),
        ("% fat,# of cubs\n1.5,2\n2.5,1\n", ["% fat", "# of cubs"], 2),
        ("Device,XYZ\nRate,100\n\nt,v\n0.1,2\n0.2,3\n0.3,5\n", ["t", "v"], 3),
        ("name,city,n\nAl,Rome,?\nBo,Oslo,2\nCy,Bern,3\n", ["name", "city", "n"], 3),
        (HEADER + "err,err,c\n" + BODY, ["x", "y", "kind"], 5),
        ("country,2019,2020\nA,1.5,2\nB,3,4\n", ["country", "2019", "2020"], 2),
        (",0,1\n0,.5,.2\n1,.3,.1\n2,.7,.9\n", ["Unnamed: 0", "0", "1"], 3),
        ("kind,n\nsmall,1\nTotal,5\nlarge,3\n", ["kind", "n"], 3),
    ],
)
def test_header_is_found(read, text, names, n_rows):
    frame = read(text).frame
    assert (list(frame), len(frame)) == (names, n_rows)


@pytest.mark.parametrize("with_names", [False, True])
def test_wavelengths_are_a_header(read, with_names):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((12, 80)).cumsum(axis=1), columns=np.linspace(900, 1700, 80).round(2))
    if with_names:
        frame = frame.assign(variety=list("ab") * 6).rename_axis("sample")
    table = read(frame.to_csv(index=with_names))
    assert len(table.frame) == 12
    assert table.features == [str(name) for name in frame.columns[:80]]


def test_logger_file(read):
    table = read(
        '"TOA5","mast","CR1000","123"\n"TIMESTAMP","RECORD","Batt","T"\n"TS","RN","Volts","Deg C"\n'
        '"","","Smp","Avg"\n' + "".join(f'"2024-01-01 00:0{k}:00",{k},12.{k % 3},{k}.5\n' for k in range(6))
    )
    assert [(column.role, column.unit) for column in table.columns] == [
        ("time", "TS"),
        ("identifier", "RN"),
        ("feature", "Volts"),
        ("feature", "Deg C"),
    ]
    assert table.reading.options.header_row == 2


def test_options_overrule_the_guess(read):
    assert list(read(BODY, header_row=1).frame) == ["1.5", "2.5", "a"]
    assert len(read(PLAIN, header_row=0).frame) == 5
    assert read(PLAIN.replace(",", ":"), separator=":").frame.to_dict("list") == COLUMNS
    with pytest.raises(InputError, match="Line 40"):
        read(PLAIN, header_row=40)


@pytest.mark.parametrize("block", [60, delimited.BLOCK_CHARACTERS])
def test_rows_of_the_wrong_length_are_reported_by_line(read, monkeypatch, block):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", block)
    table = read(PLAIN + '1,2,"two\nlines"\n\n' + BODY * 5 + "1,2,a,9\n" + BODY + "4,5\n")
    assert len(table.frame) == 30
    assert table.frame["kind"][4] == "two\nlines"
    assert "more than 3 fields: line 29." in table.reading.notes[0]
    assert "line 34" in table.reading.notes[1]
    assert "1 line with the wrong number of fields" in table.reading.summary


def test_a_short_row_between_spaces_is_not_shifted(read):
    table = read("a b c\n" + "1.5 2 3\n" * 3 + "2.5   9\n" + "3.5 4 5\n" * 3)
    assert 9 not in table.frame["b"].tolist()
    assert "line 5" in table.reading.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,5,2,3\n2,5,3,1\n4,2,1,1\n", "lines 2–4"),
        ("a,b\n1,5,2\n2,5,3\n2,2,1\n", "lines 2–4"),
        (PLAIN + '1,2,"a\n' + BODY, "Line 6 has a quotation mark"),
    ],
)
def test_rows_are_never_swallowed(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@settings(max_examples=120, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    seed=st.integers(0, 10**6),
    shape=st.tuples(st.integers(6, 40), st.integers(2, 7)),
    separator=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    gap=st.sampled_from(["", "NA", "?", "n/a", "#DIV/0!"]),
    title=st.sampled_from(["", "Results", "# exported on 3 May, 12:00"]),
    header=st.booleans(),
)
def test_random_tables_in_random_dialects(
    read, seed, shape, separator, decimal, line_end, quoting, encoding, gap, title, header
):
    rng = np.random.default_rng(seed)
    numbers = (rng.normal(size=shape) * 10.0 ** rng.integers(0, 5, shape[1])).round(2)
    numbers[rng.integers(shape[0], size=2), rng.integers(shape[1], size=2)] = np.nan
    words = rng.choice(["añil", "b, c", 'say "d"', "e;f", "None"], shape[0]).tolist()
    names = [f"größe {j}" for j in range(shape[1])] + ["kind"]
    gap = gap or "NA" * (separator == " ")
    text = io.StringIO(newline="")
    text.write(title + line_end if title else "")
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([names] * header)
    for row, word in zip(numbers, words, strict=True):
        writer.writerow([gap if np.isnan(x) else str(x).replace(".", decimal) for x in row] + [word])

    frame = read(text.getvalue().encode(encoding)).frame
    np.testing.assert_array_equal(frame.iloc[:, :-1], numbers)
    assert frame.iloc[:, -1].tolist() == words
    assert (list(frame) == names) == header
