"""A survey's table is read by its own entry. The values are simulated, the layouts are real."""

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.reader import read_light_curve

TIME = np.round(1650.25 + 1.37 * np.arange(30), 5)
MAG = np.round(15 + 0.4 * np.sin(TIME), 3)
RELATIVE = 10 ** (-0.4 * (MAG - 15))
NJY = 10 ** (-0.4 * (MAG - 31.4))
FIRST_THREE = np.arange(30) < 3


def read(content, **options):
    if isinstance(content, dict | pd.DataFrame):
        content = pd.DataFrame(content).to_csv(index=False)
    data = content if isinstance(content, bytes) else content.encode()
    return read_light_curve(("star.csv", data), **options)


def assert_varies_as_the_star(curve):
    np.testing.assert_allclose(
        curve.photometry.mag - curve.photometry.mag[0], MAG - MAG[0], atol=1e-9
    )


@pytest.mark.parametrize("filtered", ["KSPSAP_FLUX", "DET_FLUX"])
def test_qlp_gives_the_flux_that_still_varies(filtered):
    columns = {"TIME": TIME, filtered: 1 + TIME * 1e-6, f"{filtered}_ERR": 0.001}
    curve = read(columns | {"SAP_FLUX": RELATIVE})
    assert_varies_as_the_star(curve)
    np.testing.assert_allclose(curve.photometry.err, 0.001086 / RELATIVE, rtol=1e-3)
    assert (curve.survey, curve.time_offset) == ("TESS QLP", 2457000)
    with pytest.raises(VarstarError, match="variation filtered out"):
        read(columns)
    assert read(columns, mag=filtered).err_column == f"{filtered}_ERR"


def test_lightkurve_gives_its_stitched_flux():
    stepped = RELATIVE * np.where(TIME > 1670, 2e4, 1e4)
    columns = {"time": TIME, "flux": RELATIVE, "sap_flux": stepped, "pdcsap_flux": stepped}
    assert_varies_as_the_star(read(columns))


def test_rubins_difference_flux_is_never_the_stars():
    columns = {"diaSourceId": range(30), "midpointMjdTai": TIME, "psfFlux": NJY - 0.9 * NJY.min()}
    whole = columns | {"scienceFlux": NJY, "scienceFluxErr": 300}
    np.testing.assert_allclose(read(whole).photometry.mag, MAG)
    with pytest.raises(VarstarError, match=r"difference image.*Export scienceFlux"):
        read(columns)
    with pytest.raises(VarstarError, match=r"difference image.*Use scienceFlux"):
        read(whole, mag="psfFlux")


@pytest.mark.parametrize("time", ["midpointMjdTai", "expMidptMJD"])
def test_rubins_forced_photometry_keeps_objects_apart_and_drops_flagged_points(time):
    one = pd.DataFrame({time: TIME + 59000, "psfFlux": NJY, "pixelFlags_saturated": FIRST_THREE})
    first = 614435753623027782
    curve = read(pd.concat([one.assign(diaObjectId=first), one[:20].assign(diaObjectId=first + 1)]))
    assert curve.stars == {str(first): 27, str(first + 1): 17}
    np.testing.assert_allclose(curve.photometry.mag, MAG[3:])
    assert curve.time_offset == 2400000.5


def test_alerces_error_of_100_marks_no_bad_point():
    columns = {"mjd": TIME, "fid": 2, "magpsf": 18.0, "isdiffpos": 1, "magpsf_corr": MAG}
    columns["sigmapsf_corr"] = np.where(FIRST_THREE, 100, 0.01)
    for more, err in ({}, 0.01), ({"sigmapsf_corr_ext": 0.02}, 0.02):
        curve = read(columns | more)
        assert (curve.band, curve.photometry.err.tolist()) == ("r", [err] * 30)


def test_ztf_forced_photometry_gets_its_reference_star_back():
    zero = 26 + 0.01 * np.arange(30)
    flux = 10 ** (0.4 * (zero - MAG)) - 10 ** (0.4 * (zero - 15.1))
    columns = {"index": range(30), "zpdiff": zero, "jd": TIME, "forcediffimflux": flux}
    frame = pd.DataFrame(columns).assign(dnearestrefsrc=0.1 + 3 * FIRST_THREE, nearestrefmag=15.1)
    text = f"# Order:\n {', '.join(frame)}\n#\n" + frame.to_csv(sep=" ", index=False, header=False)
    curve = read(text)
    np.testing.assert_allclose(curve.photometry.mag, MAG[3:])
    assert (curve.time_column, curve.dropped) == ("jd", {"no reference star within 1″": 3})
    with pytest.raises(VarstarError, match="Keep the columns zpdiff and nearestrefmag"):
        read(columns)


def test_a_difference_flux_is_refused_even_if_it_is_mostly_positive():
    with pytest.raises(VarstarError, match="difference"):
        read({"time": TIME, "flux": RELATIVE - np.quantile(RELATIVE, 0.2), "flux_err": 1e-4})


@pytest.mark.parametrize(
    ("name", "values", "error"),
    [
        ("flux [ppm]", (RELATIVE - 1) * 1e6, 1000),
        ("flux [ppm]", RELATIVE * 1e6, 1000),
        ("flux_ppt", (RELATIVE - 1) * 1e3, 1),
        ("flux (%)", (RELATIVE - 1) * 100, 0.1),
        ("delta_mag [mmag]", (MAG - 15) * 1e3, 2.5 / np.log(10) / RELATIVE),
    ],
)
def test_the_unit_gives_the_scale_of_a_relative_brightness(name, values, error):
    curve = read({"time": TIME, name: values, "error": error})
    assert_varies_as_the_star(curve)
    np.testing.assert_allclose(curve.photometry.err, 0.001086 / RELATIVE, rtol=1e-3)


@pytest.mark.parametrize("form", ["ascii.ecsv", "votable", "fits", "parquet"])
def test_a_row_may_hold_a_stars_arrays(form, tmp_path):
    def ragged(*cells):
        return np.array([np.array(cell, float) for cell in cells], object)

    columns = {"source_id": [7, 8], "g_transit_time": ragged(TIME, TIME[:9])}
    columns |= {"g_transit_mag": ragged(MAG, MAG[:9] + 1)}
    columns |= {"bp_obs_time": ragged([], TIME[:9]), "bp_mag": ragged([], MAG[:9] + 2)}
    Table(columns).write(tmp_path / "gaia", format=form)
    curve = read_light_curve(tmp_path / "gaia")
    assert (curve.stars, curve.time_offset) == ({"7": 30, "8": 18}, 2455197.5)
    np.testing.assert_allclose(curve.photometry.mag, MAG)
    blue = read_light_curve(tmp_path / "gaia", band="BP", star="8")
    np.testing.assert_allclose(blue.photometry.mag, MAG[:9] + 2)


@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize("quoted", [{0: '"hazy'}, {4: '"hazy', 9: '8" SCT'}, {4: '"a', 5: '"b'}])
def test_a_stray_quote_in_an_aavso_comment_loses_no_row(quoted, has_header):
    header = (
        "JD,Magnitude,Uncertainty,a,Band,b,c,d,e,f,Comments,g,h,Validation Flag,i,j,k,Star Name"
    )
    row = "{},{},0.02,,V,ABC,,110,120,X1,{},,1.2,Z,,,,XX TST"
    rows = [row.format(TIME[n], MAG[n], quoted.get(n, "")) for n in range(30)]
    assert_varies_as_the_star(read("\n".join([header, *rows] if has_header else rows)))


def test_u_her_is_not_capital_u_her():
    one = pd.DataFrame({"time": TIME, "mag": MAG})
    names = ["u Her"] * 20 + ["u HER"] * 10
    both = pd.concat([one.assign(star=names), one[:10].assign(star="U Her", mag=MAG[:10] + 1)])
    assert read(both).stars == {"u Her": 30, "U Her": 10}
    np.testing.assert_allclose(read(both, star="U HER").photometry.mag, MAG[:10] + 1)


@pytest.mark.parametrize(
    ("mag", "err"), [("{}", "e_{}"), ("{}mag", "e_{}mag"), ("mag_{}", "err_{}")]
)
def test_bands_r_and_capital_r_may_have_columns_side_by_side(mag, err):
    columns = {"time": TIME, mag.format("R"): MAG, mag.format("r"): MAG + 1, err.format("r"): 0.02}
    cousins, sloan = (read(columns, band=band).photometry for band in "Rr")
    np.testing.assert_allclose([cousins.mag, sloan.mag], [MAG, MAG + 1])
    assert (cousins.err, sloan.err[0]) == (None, 0.02)


@pytest.mark.parametrize(
    ("name", "shift", "offset"),
    [("HJD-2450000", 0, 2450000), ("btjd", 0, 2457000), ("jd", 2450000, 0), ("hjd", 0, None)],
)
def test_the_offset_of_the_times_is_known_only_where_the_file_says_it(name, shift, offset):
    assert read({name: TIME + shift, "mag": MAG}).time_offset == offset


DATES = pd.date_range("2024-01-03 00:10:20", periods=30, freq="29h")


@pytest.mark.parametrize(
    "form",
    [
        "%Y/%m/%d %H:%M:%S",
        "%d/%m/%Y %H:%M:%S",
        "%-m/%-d/%Y %-I:%M:%S %p",
        "%d.%m.%Y %-H:%M:%S",
        "%d %b %Y %H:%M:%S",
        "%d-%b-%Y %H:%M:%S UT",
        "%B %-d, %Y %H:%M:%S",
        "%Y %b %d %H:%M:%S.%f",
        "%Y-%m-%dT%H:%M:%SZ",
    ],
)
def test_dates_read_the_same_however_they_are_written(form):
    curve = read({"Date": DATES.strftime(form), "Mag": MAG})
    np.testing.assert_allclose(curve.photometry.time, DATES.to_julian_date(), rtol=0, atol=1e-8)


def test_the_time_of_day_may_be_a_fraction_or_a_column_of_its_own():
    days = DATES.to_julian_date().to_numpy()
    fractions = DATES.strftime("%Y-%m-%d") + [f"{part:.7f}"[1:] for part in (days + 0.5) % 1]
    apart = {"Date": DATES.strftime("%d/%m/%Y"), "Time": DATES.strftime("%H:%M:%S")}
    for columns in {"UT Date": fractions}, apart:
        np.testing.assert_allclose(read(columns | {"mag": MAG}).photometry.time, days, 0, 1e-7)


def test_dates_with_no_day_above_12_are_refused_unless_there_are_julian_dates():
    columns = {"Date": DATES[:7].strftime("%d/%m/%Y %H:%M"), "mag": MAG[:7]}
    with pytest.raises(VarstarError, match="line 2: '03/01/2024 00:10' could have the day or"):
        read(columns)
    assert read(columns | {"JD": TIME[:7]}).time_column == "JD"


def fitted_range(points, period):
    """The range of a Fourier series that is fitted at `period`, and the scatter about it."""
    angles = 2 * np.pi * np.outer(points.time / period, np.arange(1, 7))
    design = np.c_[np.ones(len(angles)), np.sin(angles), np.cos(angles)]
    model = design @ np.linalg.lstsq(design, points.mag)[0]
    return np.ptp(model), np.std(points.mag - model)


@pytest.mark.parametrize(
    ("file", "star", "column", "points", "period", "amplitude"),
    [
        ("qlp.fits", None, "SAP_FLUX", 1300, 5.37, 0.65),
        ("lightkurve_stitched.csv", None, "flux", 2400, 0.6, 0.043),
        ("rubin_diasource.csv", None, "scienceFlux", 101, 0.55, 0.7),
        ("rubin_forced_two_objects.csv", "614435753623027782", "psfFlux", 96, 0.55, 0.7),
        ("rubin_forced_visit.csv", None, "psfFlux", 96, 0.55, 0.7),
        ("relative_flux_ppm.csv", None, "flux [ppm]", 972, 0.5668, 0.02),
    ],
)
def test_the_cases_fold_to_their_amplitudes(
    real_data, file, star, column, points, period, amplitude
):
    curve = read_light_curve(real_data / "cases" / file, star=star)
    found, scatter = fitted_range(curve.photometry, period)
    assert (curve.mag_column, len(curve.photometry)) == (column, points)
    assert found == pytest.approx(amplitude, rel=0.1)
    assert scatter < 0.1 * amplitude


def test_the_other_cases_give_their_points(real_data):
    def case(file):
        return read_light_curve(real_data / "cases" / file)

    assert list(case("rubin_forced_two_objects.csv").stars.values()) == [96, 96]
    assert case("ztf_alerce.csv").photometry.err.tolist() == [0.02] * 60
    forced = case("zfps.txt").photometry
    assert (len(forced), forced.mag[0]) == (50, pytest.approx(26.1 - 2.5 * np.log10(1e4 - 672.82)))
    assert len(case("aavso_stray_quote.csv").photometry) == 300
    bulk, one = case("gaia_bulk.ecsv"), case("gaia_arrays.xml")
    assert (len(bulk.stars), one.bands) == (3, {"G": 23, "BP": 22, "RP": 22})
    same = read_light_curve(real_data / "cases" / "gaia_bulk.ecsv", star=one.star)
    assert same.dropped == {"flagged in variability_flag_g_reject": 2}  # the VOTable has no flags
    assert set(same.photometry.mag) < set(one.photometry.mag)
    times = [case(path.name).photometry.time for path in (real_data / "cases").glob("date_*")]
    np.testing.assert_array_equal(times, [case("date_iso.csv").photometry.time] * 4)
