import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_wine

from core.tables import table_from_frame

N = 300
rng = np.random.default_rng(0)
NOISE = pd.DataFrame(rng.normal(size=(N, 3)), columns=["u", "v", "w"])
COUNT = np.arange(N)


def described(name, values):
    return table_from_frame(pd.concat([pd.DataFrame({name: values}), NOISE], axis=1)).columns[0]


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("a", COUNT + 1, "identifier"),
        ("a", rng.permutation(N), "identifier"),
        ("a", np.sort(rng.choice(400, N, replace=False)), "identifier"),
        ("PatientID", rng.integers(0, 90, N), "identifier"),
        ("subject", COUNT // 10, "identifier"),
        ("Column 1", rng.integers(10**5, 10**7, N), "identifier"),
        ("name", [f"n{k}" for k in COUNT], "identifier"),
        ("wavelength", COUNT + 401, "feature"),
        ("Column 1", COUNT + 400, "feature"),
        ("a", COUNT * 0.5, "feature"),
        ("income", rng.integers(10**4, 10**6, N), "feature"),
        ("NO", rng.integers(0, 90, N), "feature"),
        ("HR", rng.integers(50, 120, N), "feature"),
        ("Id", rng.normal(size=N), "feature"),
        ("cylinders", rng.choice([4, 6, 8], N), "feature"),
        ("reaction time", rng.random(N), "feature"),
        ("T (K)", 280 + COUNT / 7, "feature"),
        ("target", rng.normal(size=N), "feature"),
        ("Time (s)", COUNT / 10, "time"),
        ("a", 1.7e9 + COUNT * 60, "time"),
        ("a", 20240101 + COUNT % 28, "time"),
        ("Year", 2000 + COUNT % 5, "time"),
        ("a", ["31/01/2024 10:00", "1 Feb 2024", "12:30:05"] * 100, "time"),
        ("begin_yr", 1990 + COUNT % 3, "time"),
        ("day_nu", 1 + COUNT % 28, "time"),
        ("MST", COUNT % 24 * 100 + 30, "time"),
        ("X_Value", COUNT * 0.37, "time"),
        ("Sample date/time", 45_000 + COUNT * 5 // 4, "time"),
        ("a", 45_000 + COUNT / 24, "time"),
        ("Column 1", 1.6e9 + rng.random(N) * 100, "time"),
        ("income", 45_000 + rng.random(N) * 1000, "feature"),
        ("mm", rng.integers(1, 12, N), "feature"),
        ("hours per week", rng.integers(1, 24, N), "feature"),
        ("time", rng.integers(1, 60, N), "feature"),
        ("a", 240_000 + 17 * COUNT, "identifier"),
        ("townid", COUNT // 7, "identifier"),
        ("lipid", rng.integers(50, 90, N), "feature"),
        ("id.resp_p", rng.choice([53, 80], N), "identifier"),
        ("port_dst", rng.choice([53, 80], N), "identifier"),
        ("anomaly", COUNT // 200, "label"),
        ("changepoint", (COUNT == 200) * 1, "ignored"),
        ("a", [7] * N, "ignored"),
        ("a", np.where(COUNT < 5, COUNT, np.nan), "ignored"),
        ("class", COUNT % 50, "label"),
        ("class", ["only"] * N, "label"),
        ("cluster_id", COUNT % 4, "label"),
        ("colour", ["red", "blue"] * 150, "label"),
    ],
)
def test_role(name, values, role):
    column = described(name, values)
    assert (column.role, bool(column.reason)) == (role, True)


def test_network_flows(read):
    flows = pd.DataFrame(
        {
            "Flow ID": rng.integers(0, 10**9, N),
            "Timestamp": pd.date_range("2024-03-01", periods=N, freq="s"),
            "first_seen": rng.integers(1_700_000_000_000, 1_700_000_900_000, N),
            "Src IP": [f"10.0.0.{k % 9}" for k in COUNT],
            "L4_DST_PORT": rng.choice([22, 80, 443], N),
            "Protocol": rng.choice([6, 17], N),
            "service": rng.choice(["dns", "http"], N),
            "duration": np.where(COUNT % 9, rng.random(N), np.nan),
            "bytes": rng.lognormal(7, 2, N).round(),
            "Label": np.where(COUNT % 40, "benign", "scan"),
        }
    )
    table = read(flows.to_csv(sep=";", decimal=",", index=False))
    assert (table.features, table.label) == (["duration", "bytes"], "Label")
    assert [column.name for column in table.columns if column.skewed] == ["bytes"]


def test_a_tail_that_a_logarithm_would_not_shorten_asks_for_none(read):
    tail = np.random.default_rng(0).random(N) + 5 * (COUNT % 20 == 0)
    table = read(pd.DataFrame({"raw": tail, "already logged": tail + 6}).to_csv(index=False))
    assert [column.name for column in table.columns if column.skewed] == ["raw"]


@pytest.mark.parametrize("load", [load_digits, load_wine])
@pytest.mark.parametrize("label_first", [False, True])
def test_coded_classes_are_found_without_a_header(read, load, label_first):
    X, y = load(return_X_y=True)
    frame = pd.DataFrame(np.c_[y, X] if label_first else np.c_[X, y])
    table = read(frame.to_csv(header=False, index=False))
    np.testing.assert_array_equal(table.frame[table.label], y)
    assert len(table.features) == np.count_nonzero(X.std(axis=0))


def test_answers_on_one_scale_have_no_label(read):
    assert read(pd.DataFrame(rng.integers(1, 6, (N, 8))).to_csv(header=False, index=False)).label is None


@pytest.mark.parametrize(
    ("values", "suspect", "sure"),
    [
        (np.where(COUNT % 10, rng.normal(size=N), -999), -999, (-999,)),
        (np.where(COUNT % 10, rng.integers(2, 1500, N), -200), -200, (-200,)),
        (np.where(COUNT % 10, rng.uniform(-500, 900, N), -999), -999, (-999,)),
        (np.where(COUNT % 10, rng.random(N), 9999), 9999, (9999,)),
        (np.r_[-7999, 7999, rng.random(N - 2)], -7999, (-7999, 7999)),
        (np.where(COUNT % 10, rng.uniform(1, 600, N), 999), 999, ()),
        (np.where(COUNT % 10, rng.uniform(1, 600, N), -1), -1, ()),
        (np.linspace(-200, 200, N), None, ()),
        (np.linspace(0, 999, N), None, ()),
        (COUNT % 3 * 200 - 200, None, ()),
        (COUNT % 3 - 1, None, ()),
    ],
)
def test_codes_for_missing(values, suspect, sure):
    column = described("mass", values)
    assert (column.suspect_code, column.codes) == (suspect, sure)


def test_a_code_among_the_labels_classes_is_only_pointed_out():
    column = described("class", np.where(COUNT % 10, COUNT % 3, -999))
    assert (column.role, column.suspect_code, column.codes) == ("label", -999, ())


def test_text_classes_beat_a_trailing_score(read):
    frame = NOISE.assign(kind=rng.choice(["normal", "scan"], N), score=rng.integers(15, 22, N))
    table = read(frame.to_csv(header=False, index=False))
    assert (table.label, len(table.features)) == ("Column 4", 3)


def test_columns_unlike_the_many_beside_them_are_colours():
    def set_aside(frame, **more):
        return [column.name for column in table_from_frame(frame.assign(**more)).columns if column.role == "ignored"]

    spectra = pd.DataFrame(rng.normal(size=(N, 1)) + rng.normal(0, 0.01, (N, 30)), columns=range(850, 880))
    answers = pd.DataFrame(rng.integers(1, 7, (N, 20))).add_prefix("Q")
    sensors = pd.DataFrame(rng.normal(size=(N, 30))).add_prefix("sensor ")
    assert set_aside(spectra, fat=rng.random(N)) == ["fat"]
    assert set_aside(answers, Q20=rng.integers(2, 6, N), gender=COUNT % 2, years=rng.integers(18, 80, N)) == [
        "gender",
        "years",
    ]
    genes = pd.DataFrame(rng.normal(np.linspace(5, 10, 60), size=(N, 60))).add_suffix("_at")
    assert set_aside(genes, actin=rng.normal(9, size=N), age=rng.integers(20, 70, N)) == ["age"]
    assert set_aside(sensors, flow=rng.random(N)) == []
    counts = pd.DataFrame(rng.poisson(rng.lognormal(3, 1, 1200), (N, 1200)))
    symbols = ["".join(chr(65 + int(digit)) for digit in f"{number:04d}") for number in counts]
    assert set_aside(counts.add_prefix("ENSG"), ACTB=counts[0], visit_age=rng.integers(20, 70, N)) == ["visit_age"]
    assert set_aside(counts.set_axis(symbols, axis=1), Age=rng.integers(20, 70, N), BMI1=counts[0]) == ["Age"]


def test_classes_that_differ_in_case_or_spacing():
    column = described("class", ["low dose", "low dose", "Low  dose", "lowdose", "high"] * 60)
    assert column.variants == (("low dose", "Low  dose", "lowdose"),)


def test_histogram_gaps_and_distinct_values():
    values = np.where(COUNT < 20, np.nan, rng.normal(size=N))
    column = described("a", values)
    assert (column.gaps, column.distinct) == (20, 280)
    assert column.histogram == tuple(np.histogram(values[20:], 16)[0])
