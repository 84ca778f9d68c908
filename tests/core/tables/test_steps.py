import numpy as np
import pandas as pd
import pytest
from scipy.signal import savgol_filter
from scipy.stats import zscore

from core.errors import InputError
from core.tables import Preparation, Recipe
from core.tables.bands import band_of_each, leading_bands, leading_names
from core.tables.spectra import Spectrum

EVEN = np.arange(900, 1100, 2.0)


def peak(x, centre, width=8):
    return np.exp(-(((x - centre) / width) ** 2) / 2)


def spectra(x=EVEN, name="{:g}", n_rows=30):
    rng = np.random.default_rng(0)
    values = rng.uniform(1, 2, (n_rows, 3)) @ [np.ones(len(x)), peak(x, 940), peak(x, 1040, 20)]
    return pd.DataFrame(values + rng.normal(0, 1e-3, values.shape), columns=[name.format(each) for each in x])


def fit(frame, **steps):
    return Preparation.fit(frame, Recipe(tuple(frame), **steps))


def matrix(frame, **steps):
    return fit(frame, **steps).transform(frame).matrix


@pytest.mark.parametrize(("name", "unit"), [("{:g}", ""), ("{:g} nm", "nm"), ("X{:.1f}", ""), ("{:g} cm-1", "cm⁻¹")])
@pytest.mark.parametrize("x", [EVEN, EVEN[::-1]])
def test_spectra_are_recognised_with_their_unit(name, unit, x):
    spectrum = fit(spectra(x, name)).spectrum
    assert spectrum.unit == unit
    np.testing.assert_array_equal(spectrum.wavelengths, x)


@pytest.mark.parametrize("name", ["{} nm", "{}"])
@pytest.mark.parametrize("peak_width", [1.0, 3.4])
def test_sharp_or_coarsely_sampled_peaks_are_a_spectrum_where_the_names_are_wavelengths(name, peak_width):
    channels = np.arange(60)
    peaks = np.exp(-((channels - np.linspace(6, 54, 5)[:, None]) ** 2) / (2 * peak_width**2))
    frame = pd.DataFrame(np.random.default_rng(0).uniform(0.7, 1, (20, 5)) @ peaks)
    assert fit(frame.set_axis([name.format(900 + 2 * n) for n in channels], axis=1)).spectrum


@pytest.mark.parametrize(("names", "title"), [(range(1960, 2020), "Year"), (range(1900, 2020, 2), "Wavelength")])
def test_years_are_not_called_wavelengths(names, title):
    walks = np.random.default_rng(0).normal(1, 1, (20, 60)).cumsum(axis=1)
    assert fit(pd.DataFrame(walks, columns=list(map(str, names)))).spectrum.axis_title == title


def test_curves_that_peak_together_name_different_bands():
    spectrum = fit(spectra()).spectrum
    x = np.arange(len(spectrum.channels))
    first, second = (pd.Series(np.exp(-(((x - at) / 4) ** 2)), spectrum.channels) for at in (20, 60))
    bands = band_of_each(spectrum, [first, 0.6 * second - first.shift(1, fill_value=0), first])
    assert [band.column for band in bands] == [spectrum.channels[20], spectrum.channels[60]]


def test_rising_product_codes_at_two_levels_are_no_spectrum():
    sales = np.repeat([20, 60], 15) + np.random.default_rng(0).normal(0, 10, (40, 30))
    assert fit(pd.DataFrame(sales, columns=[str(10010 + 7 * n) for n in range(30)])).spectrum is None


def test_numbered_genes_are_no_spectrum_even_when_sorted_by_level():
    rng = np.random.default_rng(0)
    levels = np.linspace(0, 15, 300) + rng.normal(0, 0.3, (40, 300)) + rng.normal(0, 1, (40, 1))
    assert fit(pd.DataFrame(levels).add_prefix("gene")).spectrum is None
    assert fit(pd.DataFrame(rng.normal(size=(40, 300))).rename(columns=str)).spectrum is None


@pytest.mark.parametrize("derivative", [0, 1, 2])
@pytest.mark.parametrize("direction", [1, -1])
def test_snv_and_the_filter_agree_with_scipy(derivative, direction):
    frame = spectra(EVEN[::direction])
    expected = savgol_filter(zscore(frame, axis=1, ddof=1), 9, 2, derivative, delta=2) * direction**derivative
    np.testing.assert_allclose(matrix(frame, snv=True, window=9, derivative=derivative), expected, atol=1e-10)


def test_derivatives_are_exact_for_parabolas_on_uneven_wavelengths_and_do_not_cross_a_break():
    x = np.round(np.r_[np.geomspace(400, 900, 40), np.geomspace(1500, 2500, 40)], 1)
    frame = pd.DataFrame(np.outer([1, 2, 3], x**2 + 1e6 * (x > 1000)), columns=[f"{each:g}" for each in x])
    np.testing.assert_allclose(matrix(frame, derivative=1), np.outer([1, 2, 3], 2 * x), rtol=1e-8)


def test_a_range_cuts_before_snv_and_other_features_are_left_alone():
    frame = spectra().assign(fat=np.arange(30.0))
    preparation = fit(frame, wavelengths=(920, 960), snv=True)
    new = frame.drop(columns="900")[::-1]
    expected = np.c_[zscore(new.loc[:, "920":"960"], axis=1, ddof=1), new.fat]
    np.testing.assert_allclose(preparation.transform(new).matrix, expected)
    np.testing.assert_allclose(preparation.preprocessed(frame)[::-1], expected)
    assert preparation.unit_names[-2:] == ("SNV(960)", "fat")
    assert "cut to 920–960 (21 channels), and fat" in preparation.describe()
    with pytest.raises(InputError, match="cover 900–1098"):
        fit(frame, wavelengths=(0, 10))


def test_a_gap_is_bridged_within_its_own_spectrum_and_stays_a_gap_for_explanations():
    frame = spectra()
    holed = frame.copy()
    holed.iloc[0, 45] = np.nan
    np.testing.assert_allclose(matrix(holed, derivative=2), matrix(frame, derivative=2), atol=1e-4)
    assert fit(holed, derivative=2).preprocessed(holed).isna().equals(holed.isna())


def test_row_totals_remove_the_depth_before_logarithms_and_the_most_variable_are_chosen():
    rng = np.random.default_rng(0)
    shares = np.tile(rng.uniform(50, 500, 40), (20, 1))
    shares[::2, [3, 7]] = 1, 9
    shares[1::2, [3, 7]] = 9, 1
    frame = pd.DataFrame(shares * rng.uniform(1, 100, (20, 1)), columns=[f"gene {n}" for n in range(40)])
    preparation = fit(frame, row_totals=True, logged=tuple(frame), most_variable=2)
    assert preparation.columns == ("gene 3", "gene 7")
    prepared = preparation.transform(pd.concat([frame * 7, frame[:1] * 0]))
    expected = shares[:, [3, 7]] / shares[0].sum() * frame.sum(axis=1).median()
    np.testing.assert_allclose(preparation.in_user_units(prepared.matrix), expected)
    np.testing.assert_allclose(preparation.preprocessed(frame), expected)
    assert prepared.left_out["no total above zero"].tolist() == [20]


def test_bands_reach_to_half_their_height_and_a_flank_is_no_band():
    spectrum = Spectrum(tuple(f"{each:g}" for each in EVEN), "nm")
    curve = pd.Series(peak(EVEN, 930, 6) - 0.4 * peak(EVEN, 1040, 4), spectrum.channels)
    assert [(band.name, band.column) for band in leading_bands(spectrum, curve)] == [
        ("924–936 nm", "930"),
        ("1036–1044 nm", "1040"),
    ]
    assert leading_names(spectrum, pd.concat([curve, pd.Series({"fat": 0.7})]), 2) == ["924–936 nm", "fat"]
    assert leading_bands(spectrum, 0 * curve) == []
