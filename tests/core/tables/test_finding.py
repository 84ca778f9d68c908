"""Tables among other lines, laid out as loggers, instruments and agencies do it."""

import numpy as np
import pytest

from core.tables import AmbiguousTable, ReadOptions, UnreadTable

X = np.random.default_rng(0).uniform(1, 9, (1500, 3)).round(2)
NAMES, UNNAMED = ["push", "pull", "twist"], ["Column 1", "Column 2", "Column 3"]


def rows(n=12, form="{},{},{}", start=0):
    return "".join(form.format(*(f"{x:.2f}" for x in row), k=k) + "\n" for k, row in enumerate(X[start:n], start))


TABS, SPACES, ALIGNED = "{}\t{}\t{}", "{} {} {}", "{:>8}{:>8}{:>8}"
HEAD = "push,pull,twist\n"
SEGMENT = "Channels,3\nSamples,6,6\nDelta_X,0.5,0.5\n***End_of_Header***\n"
RESULTS = "\nResults\n,1,2\nA,0.5,0.7\n,0:10:00,0:20:00\nB,0.4,0.6\n"

FILES = {
    "a ragged preamble, padded": ("PLACE,Hill,2,\nLIMITS,1,2,3\nPERIODS,1,1,\n" + rows(form="{},{},{},"), UNNAMED),
    "a count of dimensions": ("3\n" + rows(form=SPACES), UNNAMED),
    "rows and columns counted": ("12,3,0\n" + rows(), UNNAMED),
    "a marker before the names": (
        "#path\tconn\n#fields\tpush\tpull\ttwist\n#types\ttime\tport\tcount\n" + rows(form=TABS),
        NAMES,
    ),
    "a marker and spaces": ("#Fields: push pull twist\n" + rows(form=SPACES), NAMES),
    "a caption that names too few": ("#  gauge readings\n#   mean level\n" + rows(form=SPACES), UNNAMED),
    "a sentence with as many words": ("# taken by Ann\n" + rows(form=SPACES), UNNAMED),
    "a ragged preamble": ("PLACE,Hill,12.5,3\nLIMITS,1,2,3,4,5\nSEASONS,2,dry,wet\nPERIODS,1\n" + rows(), UNNAMED),
    "settings with spaces": (
        "Lamp test\nTaken on: Monday\nScans: 3 (P7)\n>>> data <<<\n" + rows(form=TABS) + ">>> end <<<\n",
        UNNAMED,
    ),
    "more comments than data": ("# a remark, and more\n#\n" * 80 + HEAD + rows(), NAMES),
    "more settings than data": ("".join(f"Gain {k},{k}\n" for k in range(90)) + HEAD + rows(), NAMES),
    "an open quote in the preamble": ('Probe,"5 inch\n' + HEAD + rows(), NAMES),
    "questions and codes below the names": (HEAD + "How hard?,How far?,How much?\n{a},{b},{c}\n" + rows(), NAMES),
    "types and flags below the names": (HEAD + "c,c,continuous\n,,class\n" + rows(), NAMES),
    "units and codes below the names": (HEAD + "N,N,deg\nf_x,f_y,m_z\n" + rows(), NAMES),
    "a title as wide as the table, set apart": ("Rig,2 May,Ann\n\n" + HEAD + rows(), NAMES),
    "counts and classes in the first line": ("12,3,oak\n" + rows(), UNNAMED),
    "a rule below the names": ("    push    pull   twist\n  ------  ------  ------\n" + rows(form=ALIGNED), NAMES),
    "line breaks in the names": ('"push\n",pull,"\ntwist"\n' + rows(), NAMES),
    "a marker between names and data": (HEAD + "data\n" + rows() + "end data\n", NAMES),
    "each row in quotes": ('"push,""pull"",twist"\n' + rows(form='"{},""{}"",{}"'), NAMES),
    "remarks after some rows": ("push pull twist\n" + rows(9, SPACES) + rows(12, SPACES + "  Provisional", 9), NAMES),
    "segments with their own preambles": (SEGMENT + HEAD + rows(6) + "\n" + SEGMENT + HEAD + rows(12, start=6), NAMES),
    "a message among the rows": (HEAD + rows(5) + "Battery low,3.2\n" + rows(12, start=5), NAMES),
    "blank lines between the rows": (HEAD + rows(form="{},{},{}\n"), NAMES),
    "stubs and results below": (HEAD + rows() + "0:00:00\n" * 300 + RESULTS, NAMES),
    "padded stubs below": (HEAD + rows() + "0,,\n" * 40, NAMES),
    "a second table below": (HEAD + rows() + "\nlow,mid,high\n1,2,3\n4,5,6\n", NAMES),
    "a second table directly below": (HEAD + rows() + "low,mid,high\n1,2,3\n4,5,6\n", NAMES),
    "a small table above": ("low,mid,high\n1,2,3\n4,5,6\n\n" + HEAD + rows(), NAMES),
    "a wider table below": (HEAD + rows() + "\n1,2,3,4,5\n6,7,8,9,9\n5,4,3,2,1\n", NAMES),
}


@pytest.mark.parametrize("kind", FILES)
def test_the_table_is_found(read, kind):
    text, names = FILES[kind]
    frame = read(text).frame
    assert list(frame) == names
    np.testing.assert_array_equal(frame, X[:12])


@pytest.mark.parametrize(
    "below", [RESULTS, "\nlow,mid,high\n1,2,3\n4,5,6\n", "low,mid,high\n1,2,3\n", "0:00:00\n" * 99]
)
def test_a_long_table_ends_too(read, below):
    table = read(HEAD + rows(1500) + below)
    np.testing.assert_array_equal(table.frame, X)
    assert "Not part of the table" in table.reading.notes[-1]


def test_units_under_some_columns_go_by_their_place(read):
    table = read("Site 4\n    push    pull   twist\n            degC      mm\n" + rows(form=ALIGNED))
    assert [(column.name, column.unit) for column in table.columns] == [("push", ""), ("pull", "degC"), ("twist", "mm")]
    assert [c.unit for c in read("push pull twist\ndegC mm\n" + rows(form=SPACES)).columns] == [""] * 3


def test_a_blank_cell_in_aligned_text_is_a_gap(read):
    frame = read("    push    pull   twist\n" + rows(form=ALIGNED) + ALIGNED.format(1.5, "", 2.5) + "\n").frame
    np.testing.assert_array_equal(frame.iloc[-1], [1.5, np.nan, 2.5])


def test_aligned_cells_may_hold_spaces(read):
    text = "Place         Mean push\n" + "".join(
        f"{place:<14}{k}.5\n" for k, place in enumerate(["New York", "Ohio"] * 4)
    )
    assert read(text).frame[:2].to_dict("list") == {"Place": ["New York", "Ohio"], "Mean push": [0.5, 1.5]}


def test_names_that_carry_units_are_not_taken_for_units(read):
    assert list(read("Rig,North,Ann\nTime/s,Temp °C,Level\n" + rows()).frame) == ["Time/s", "Temp °C", "Level"]
    assert list(read(HEAD + "mmol/L,cells/mL,counts/s\n" + rows()).frame) == NAMES


def test_columns_that_are_added_later_leave_gaps_above(read):
    frame = read("push,pull\n" + rows(4, "{},{}") + HEAD + rows(12, start=4)).frame
    assert (list(frame), len(frame), frame["twist"].isna().sum()) == (NAMES, 12, 4)


def test_a_header_one_name_short(read):
    assert list(read("#n push pull twist\n" + rows(form=SPACES + " oak")).frame) == [*NAMES, "Unnamed: 3"]
    assert list(read(HEAD + rows(form="{},{},{},0")).frame) == [*NAMES, "Unnamed: 3"]
    assert list(read(HEAD + rows(form="gene{k},{},{},{}")).frame) == ["Unnamed: 0", *NAMES]
    with pytest.raises(AmbiguousTable) as doubt:
        read(HEAD + rows(form="{k},{},{},{}"))
    firsts = [read(HEAD + rows(form="{k},{},{},{}"), **vars(o)).frame.columns[0] for _, o in doubt.value.choices]
    assert firsts == ["push", "Unnamed: 0", "Column 1"]


def test_two_tables_of_one_size_are_asked_about(read):
    text = HEAD + rows() + "\nlow,mid,high\n" + rows(24, start=12)
    with pytest.raises(AmbiguousTable, match="several tables") as doubt:
        read(text)
    for (_, options), expected in zip(doubt.value.choices, (X[:12], X[12:24]), strict=True):
        np.testing.assert_array_equal(read(text, **vars(options)).frame, expected)


def test_lines_can_be_pointed_at(read):
    text = HEAD + "a,b,c\n" + rows()
    table = read(text, header_row=1, units_row=2, first_row=4, last_row=8)
    assert [(column.name, column.unit) for column in table.columns] == list(zip(NAMES, "abc", strict=True))
    np.testing.assert_array_equal(table.frame, X[1:6])
    assert [line.use for line in table.excerpt[:9]] == ["names", "units", "ignored", *["data"] * 5, "ignored"]
    assert len(read(HEAD + rows(1500) + "\nx;y\n1.5;2\n2.5;3\n", header_row=1503).frame) == 2


def test_what_follows_the_last_row_cannot_spoil_the_table(read):
    np.testing.assert_array_equal(read(HEAD + rows() + '"cut off\n1,2\n', last_row=13).frame, X[:12])


def test_a_refusal_shows_the_lines(read):
    with pytest.raises(UnreadTable) as refusal:
        read("name,town\nAl,Rome\nBo,Oslo\n")
    assert [line.cells for line in refusal.value.excerpt] == [("name", "town"), ("Al", "Rome"), ("Bo", "Oslo")]


def test_a_change_of_options_drops_what_rested_on_the_old_ones():
    options = ReadOptions(",", ".", 3, "utf-8", sheet="A", first_row=5, last_row=9)
    assert options.changed({"sheet": "B"}) == ReadOptions(",", encoding="utf-8", sheet="B")
    assert options.changed({"header_row": 20}) == ReadOptions(",", ".", 20, "utf-8", sheet="A")
    assert options.changed({"first_row": 3}).header_row == 0


@pytest.mark.parametrize(
    "head",
    [
        "Sample,S1,S2,S3,S4,S5,S6\nLabel,ctl,ctl,ctl,ko,ko,ko\n",
        ",877,884,969,774,809,865\nState,ctl,ctl,ctl,ko,ko,ko\n",
        "gene,S1,S2,S3,S4,S5,S6\n",
    ],
)
def test_samples_in_columns_are_asked_about_and_turned(read, head):
    values = X[:16].reshape(8, 6)
    text = head + "".join(f"m{k},{','.join(map(str, row))}\n" for k, row in enumerate(values))
    with pytest.raises(AmbiguousTable, match="samples in columns") as doubt:
        read(text)
    turned, as_it_is = (read(text, **vars(options)) for _, options in doubt.value.choices)
    np.testing.assert_array_equal(turned.frame[[f"m{k}" for k in range(8)]], values.T)
    np.testing.assert_array_equal(as_it_is.frame.iloc[:, 1:], values)
    assert turned.features == [f"m{k}" for k in range(8)]
    if "ctl" in head:
        assert turned.frame[turned.label].tolist() == ["ctl"] * 3 + ["ko"] * 3
