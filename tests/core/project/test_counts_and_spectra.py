"""A table of counts as R writes it, and spectra with narrow peaks, from their files on."""

import csv

import numpy as np
import pandas as pd
import pytest

from core.analysis.explain import explain
from core.analysis.overview import effects_by_group
from core.project.arrows import arrows_of
from core.project.gathering import Incoming, UnclearLink
from core.project.importing import add_files, add_new_rows, import_file, import_files
from core.project.monitoring import verdict_of
from core.project.preparing import set_treatment
from core.project.preprocessing import set_steps, worth_logging
from core.project.project import Project
from core.tables import AmbiguousTable, Preparation, ReadOptions, Recipe, read_table

TURNED = ReadOptions(turned=True)
N_GENES, N_SAMPLES, MARKERS = 3000, 36, 150


def as_r_writes(frame, path):
    frame.to_csv(path, quoting=csv.QUOTE_NONNUMERIC)
    return path


@pytest.fixture
def counts():
    """Genes × samples. The first genes mark three tissues, and the last 1,100 are never counted."""
    rng = np.random.default_rng(0)
    levels = rng.normal(4, 2, (N_GENES, 1)) + np.zeros(N_SAMPLES)
    levels[:MARKERS] = 6 + rng.permuted(np.tile([-1.5, 0, 1.5], (MARKERS, 1)), axis=1)[:, np.arange(N_SAMPLES) % 3]
    values = rng.poisson(rng.gamma(10, np.exp(levels) / 10) * rng.uniform(1, 3, N_SAMPLES))
    values[-1100:] = 0
    return pd.DataFrame(values, [f"ENSG{n:011d}" for n in range(N_GENES)], [f"S{n + 1:02d}" for n in range(N_SAMPLES)])


@pytest.fixture
def sheet(counts, tmp_path):
    tissues = {"sample": counts.columns, "tissue": ["liver", "heart", "kidney"] * (N_SAMPLES // 3)}
    return as_r_writes(pd.DataFrame(tissues, [str(n + 1) for n in range(N_SAMPLES)]), tmp_path / "samples.csv")


@pytest.fixture
def study(counts, sheet, user_folder, tmp_path):
    genes = Incoming(as_r_writes(counts, tmp_path / "counts.csv"), "counts.csv", TURNED)
    return import_files(user_folder, [genes, Incoming(sheet, "samples.csv")])


def test_names_over_text_beside_row_numbers_are_a_header(sheet):
    frame = read_table(sheet, to_train_on=False).frame
    assert frame.columns[1:].tolist() == ["sample", "tissue"] and len(frame) == N_SAMPLES


def test_accessions_down_the_side_raise_the_question_of_turning(counts, tmp_path):
    with pytest.raises(AmbiguousTable, match="as genes and probes are") as asked:
        read_table(as_r_writes(counts, tmp_path / "counts.csv"))
    assert read_table(tmp_path / "counts.csv", asked.value.choices[0][1]).frame.shape == (N_SAMPLES, N_GENES + 1)


def test_so_does_a_second_file_that_lists_the_columns(counts, sheet, user_folder, tmp_path):
    path = as_r_writes(counts.rename(lambda name: f"Tp{name[-4:]}"), tmp_path / "counts.csv")
    with pytest.raises(AmbiguousTable, match="lists them") as asked:
        import_files(user_folder, [Incoming(sheet, "samples.csv"), Incoming(path, "counts.csv")])
    assert asked.value.number == 1
    with pytest.raises(UnclearLink, match="turn the table round"):
        add_files(user_folder, import_file(user_folder, path, "counts.csv"), [Incoming(sheet, "samples.csv")])


def test_constant_genes_do_not_crowd_the_label_out_of_lists(study):
    offered = [column.name for column in study.read().offered_columns()]
    assert offered[0] == "tissue" and not [name for name in offered if name.startswith("ENSG00000002")]


def test_following_the_offers_keeps_the_genes_that_differ(study, counts):
    with Project.editing(study) as project:
        set_steps(project, row_totals=True)
        set_treatment(project, worth_logging(project), "logged")
        set_steps(project, most_variable=MARKERS)
    preparation = project.dataset.preparation
    assert not worth_logging(project) and len(set(preparation.logarithms.values())) == 1
    assert preparation.brief_names == preparation.columns == tuple(counts.index[:MARKERS])
    assert "was applied to every feature" in preparation.describe()
    assert verdict_of(project).scores.monitor.logarithms == preparation.logarithms


def test_new_rows_are_turned_like_the_table_and_a_count_of_999_is_a_count(counts, user_folder, tmp_path):
    counts.iloc[200:202] = np.arange(N_SAMPLES) % 7
    counts.iloc[200, 3] = counts.iloc[201, -1] = 999
    files = import_file(user_folder, as_r_writes(counts.iloc[:, :30], tmp_path / "old.csv"), "old.csv", TURNED)
    add_new_rows(files, as_r_writes(counts.iloc[:, 30:], tmp_path / "new.csv"), "new.csv")
    project = Project(files)
    assert not project.state.recipe.missing_codes and project.new_frame[counts.index[201]].iloc[-1] == 999


def test_new_rows_of_a_turned_table_may_also_come_as_rows(study, counts, tmp_path):
    add_new_rows(study, as_r_writes(counts.T[:5], tmp_path / "new.csv"), "new.csv")
    assert Project(study).new_dataset.matrix.shape[0] == 5


def test_a_code_that_repeats_or_is_negative_stays_a_code_among_counts(counts, tmp_path):
    table = counts.T.assign(age=np.arange(N_SAMPLES) + 30, days=np.arange(N_SAMPLES))
    table.loc["S01", "age"], table.loc[["S02", "S03"], "days"] = -999, 999
    assert read_table(as_r_writes(table, tmp_path / "t.csv")).recipe.missing_codes == {"age": -999, "days": 999}


def test_results_for_each_gene_and_classes_named_like_columns_raise_no_question(counts, user_folder, tmp_path):
    results = counts.iloc[:50, :6].set_axis(["baseMean", "log2FoldChange", "lfcSE", "stat", "pvalue", "padj"], axis=1)
    path = as_r_writes(results, tmp_path / "results.csv")
    assert len(read_table(path).frame) == 50
    largest = as_r_writes(results.idxmax(axis=1).rename("largest"), tmp_path / "largest.csv")
    files = import_files(user_folder, [Incoming(path, "results.csv"), Incoming(largest, "largest.csv")])
    assert "largest" in Project(files).frame


def test_a_row_that_lacks_its_one_measurement_is_no_header(tmp_path):
    (path := tmp_path / "towns.csv").write_text(
        ",Oslo,Norway\n" + "".join(f"{n * 7},Town {n},Peru\n" for n in range(2, 20))
    )
    assert "Oslo" not in read_table(path, to_train_on=False).frame


def test_logarithms_keep_their_own_units_in_a_recipe_that_does_not_ask_for_one(counts):
    frame = counts[:20].T
    units = Preparation.fit(frame, Recipe(tuple(frame), logged=tuple(frame), row_totals=True)).logarithms
    assert units == {name: float(f"{frame[name].min():.2g}") for name in frame}


def test_of_columns_without_overlap_the_furthest_apart_come_first():
    inside, shifts = np.arange(40) < 20, np.array([8, 30, 12, 20])
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)) + np.outer(inside, shifts), columns=list("abcd"))
    told = explain(frame, list(frame), np.flatnonzero(inside), np.flatnonzero(~inside))
    assert [each.column for each in told.differences] == told.effects["Column"].tolist() == list("bdca")
    assert effects_by_group(frame, list(frame), inside.astype(int), ["x", "y"]).columns.tolist() == list("bdca")


@pytest.fixture
def raman(user_folder, tmp_path):
    """Every other spectrum has a narrow peak at 1602, and one has a cosmic ray's spike."""
    rng, x = np.random.default_rng(0), np.arange(400.0, 2400)
    values = 500 + 300 * np.exp(-(((x - 1000) / 500) ** 2)) + rng.normal(0, 3, (40, len(x)))
    values[::2] += 200 / (1 + ((x - 1602) / 6) ** 2)
    values[11, 1300:1302] += 6000
    pd.DataFrame(values.round(1), columns=x.astype(int)).to_csv(path := tmp_path / "raman.csv", index=False)
    return import_file(user_folder, path, "raman.csv")


def test_a_spike_does_not_call_for_the_logarithm_of_its_channels(raman):
    assert any(column.skewed for column in raman.read().columns) and not worth_logging(Project(raman))


@pytest.mark.parametrize("derivative", [0, 1, 2])
def test_the_longest_arrow_names_a_narrow_peak_under_any_derivative(raman, derivative):
    with Project.editing(raman) as project:
        set_steps(project, derivative=derivative, window=21)
    arrows, axis = arrows_of(project.dataset), project.dataset.training("common").principal(1).axes
    lengths = np.abs(arrows.weights(axis)[0])
    ends = [float(end) for end in arrows.captions[lengths.argmax()].split("–")]
    assert np.abs(np.array(ends) - 1602).max() < 15 and np.linalg.norm(lengths) > 0.9
