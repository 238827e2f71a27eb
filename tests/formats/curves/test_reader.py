import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.reader import read_light_curve

TIME = np.round(5000.25 + 1.37 * np.arange(30), 5)
MAG = np.round(15 + 0.4 * np.sin(TIME), 3)
ERR = np.round(0.02 + 0.001 * (np.arange(30) % 7), 3)
FRAME = pd.DataFrame({"time": TIME, "mag": MAG, "magerr": ERR})
CLEAN = FRAME.to_csv(index=False)


def read(content, **options):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    data = content if isinstance(content, bytes) else content.encode()
    return read_light_curve(("star.csv", data), **options)


def written(form):
    buffer = io.StringIO() if form.startswith("ascii") else io.BytesIO()
    Table.from_pandas(FRAME).write(buffer, format=form)
    return buffer.getvalue()


def assert_is_the_star(curve, *, offset=0.0):
    np.testing.assert_allclose(curve.photometry.time - offset, TIME, rtol=0, atol=1e-8)
    np.testing.assert_allclose(curve.photometry.mag, MAG, atol=1e-9)
    np.testing.assert_allclose(curve.photometry.err, ERR, atol=1e-9)


SAVED = {
    "semicolons": FRAME.to_csv(index=False, sep=";"),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "decimal commas between spaces": FRAME.to_csv(index=False, sep=" ", decimal=","),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "aligned": FRAME.to_string(index=False),
    "CRLF and BOM": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "full-width digits": CLEAN.replace("5001.62", "５００１.６２"),
    "capitals": CLEAN.upper(),
    "blank rows": CLEAN.replace("\n", "\n\n"),
    "title": "Light curve of star 12\n" + CLEAN,
    "no header": FRAME.to_csv(index=False, header=False, sep=" "),
    "title and no header": "Time series\n" + FRAME.to_csv(index=False, header=False, sep=" "),
    "names with spaces": FRAME.to_string(index=False, header=["JD - 2450000", " V mag", " Error"]),
    "remarks": FRAME.to_csv(index=False, sep=" ").replace("0.023\n", "0.023 # thin cloud\n"),
    "cut short": CLEAN + "6000.5,1",
    "unknown header": CLEAN.replace("time,mag,magerr", "Zeit,Helligkeit,Fehler"),
    "units in the header": CLEAN.replace("time,mag,magerr", "HJD-2450000 (d),V [mag],e_V"),
    "pandas's index": FRAME.to_csv(),
    "pandas's unnamed columns": FRAME.to_csv(index=False, header=["0", "1", "2"]),
    "row numbers": FRAME.to_csv(index_label="id"),
    "reversed columns": FRAME.iloc[:, ::-1],
    "unsorted": FRAME.sample(frac=1, random_state=0),
    "repeated": pd.concat([FRAME, FRAME[5:20]]),
    "gzip": gzip.compress(CLEAN.encode()),
    "Parquet": FRAME.to_parquet(),
    **{form: written(form) for form in ("fits", "votable", "ascii.ecsv", "ascii.ipac")},
}


@pytest.mark.parametrize("form", SAVED)
def test_a_light_curve_reads_the_same_however_it_was_saved(form):
    assert_is_the_star(read(SAVED[form]))


@pytest.mark.parametrize("offset", [-5000, 50000, 2450000])
def test_times_keep_the_files_offset(offset):
    assert_is_the_star(read(FRAME.assign(time=TIME + offset)), offset=offset)


def test_calendar_dates_become_julian_dates():
    dates = pd.to_datetime(TIME + 2450000, unit="D", origin="julian")
    curve = read(FRAME.assign(time=dates.strftime("%Y-%m-%dT%H:%M:%S.%f")))
    assert_is_the_star(curve, offset=2450000)


def test_flux_becomes_magnitude():
    flux = 10 ** (-0.4 * (MAG - 23.9))
    curve = read(
        pd.DataFrame({"mjd": TIME, "flux (uJy)": flux, "flux_err": flux * ERR / 1.0857362})
    )
    np.testing.assert_allclose(curve.photometry.mag, MAG)
    np.testing.assert_allclose(curve.photometry.err, ERR, rtol=1e-6)


def test_limits_placeholders_and_flagged_points_are_dropped_and_counted():
    bad = "1,>15.6,0.1,0\n2,<9,,0\n3,99.99,0.1,0\n4,15,99.9,0\n5,0,0,0\n6,null,,0\n#N/A,15,0.1,0\n"
    curve = read(FRAME.assign(catflags=0).to_csv(index=False) + bad + "7,15,0.1,32768\n")
    assert_is_the_star(curve)
    assert curve.dropped == {
        "upper limit": 2,
        "placeholder value": 3,
        "no number in mag": 1,
        "no number in time": 1,
        "flagged in catflags": 1,
    }


def test_errors_are_optional():
    assert read(FRAME[["time", "mag"]]).photometry.err is None
    assert read(FRAME.assign(magerr=0)).photometry.err is None
    assert read(FRAME, err="none").photometry.err is None
    one_lacking = read(FRAME.assign(magerr=[np.nan, *ERR[1:]]))
    assert one_lacking.photometry.err[0] == np.median(ERR[1:])
    assert "median error" in one_lacking.notes[0]


@pytest.mark.parametrize("heading", ["filter", "Filtre", None])
def test_bands_are_never_mixed(heading):
    both = pd.concat([FRAME[:10].assign(mag=MAG[:10] + 1, b="R"), FRAME.assign(b="r")])
    content = both.to_csv(index=False, header=bool(heading) and [*FRAME, heading])
    curve = read(content)
    assert_is_the_star(curve)
    assert (curve.band, curve.bands) == ("r", {"r": 30, "R": 10})
    assert "only r was read" in curve.notes[0]
    assert len(read(content, band="R").photometry) == 10
    with pytest.raises(VarstarError, match=r"no band 'V'\. It has r, R"):
        read(content, band="V")


def test_numbered_bands_in_a_file_without_a_header_are_not_mixed():
    both = pd.concat([FRAME.assign(b=1), FRAME[:10].assign(mag=MAG[:10] + 1, b=2)])
    assert_is_the_star(read(both.to_csv(index=False, header=False, sep=" ")))


def test_stars_are_never_mixed_even_when_ids_differ_in_the_nineteenth_digit():
    first, second = 5813181197970338560, 5813181197970338561
    both = pd.concat([FRAME[:10].assign(source_id=first), FRAME.assign(source_id=second)])
    for content in both, both.to_parquet():
        assert read(content).stars == {str(second): 30, str(first): 10}
        assert len(read(content, star=str(first)).photometry) == 10


def test_the_user_can_name_the_columns():
    frame = FRAME.rename(columns={"time": "when", "mag": "ap2", "magerr": "s2"}).assign(mag=1.0)
    assert_is_the_star(read(frame, time="WHEN", mag="ap2", err="s2"))
    headless = FRAME.iloc[:, ::-1].to_csv(index=False, header=False)
    assert_is_the_star(read(headless, time="3", mag="2", err="1"))


def test_gaia_dr3_has_a_time_an_error_and_a_flag_for_each_band():
    columns = {"source_id": 42, "rejected_by_photometry": False}
    for n, (band, time, prefix) in enumerate(
        [("g", "g_transit_time", "g_transit"), ("bp", "bp_obs_time", "bp")]
    ):
        columns[time] = TIME + n
        columns[f"{prefix}_flux"] = 1e4
        columns[f"{prefix}_flux_over_error"] = 2.5 / np.log(10) / ERR
        columns[f"{prefix}_mag"] = MAG + n
        columns[f"variability_flag_{band}_reject"] = np.arange(30) < 3 * n
    frame = pd.DataFrame(columns)
    assert_is_the_star(read(frame))
    assert read(frame).bands == {"G": 30, "BP": 27}
    blue = read(frame, band="bp")
    np.testing.assert_allclose(blue.photometry.time, TIME[3:] + 1)
    np.testing.assert_allclose(blue.photometry.mag, MAG[3:] + 1)
    assert blue.dropped == {"flagged in variability_flag_bp_reject": 3}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (np.random.default_rng(0).bytes(5000), "is binary"),
        ("\n<!DOCTYPE html><html><body>Not found</body></html>", "is a web page"),
        ("Dear colleague\nsee below\n", "is not a light curve"),
        (FRAME[:1], "has 1 usable point\\."),
        ("5000.25 15.1 0.02\n", "has 1 usable point\\."),
        (FRAME.assign(mag=15.0), "is constant: column 'mag'"),
        (FRAME.assign(mag=99.99), r"0 usable points \(dropped: placeholder value \(30\)"),
        (FRAME.assign(mag=MAG * 1000), "cannot be a magnitude"),
        (FRAME.assign(time=[TIME[0] + 2450000, *TIME[1:]]), "line 2.*one offset"),
        (FRAME.rename(columns={"time": "phase"}), "no time column.*phase, mag, magerr"),
        (pd.DataFrame({"time": TIME, "flux": MAG - 15}), "difference"),
        (FRAME[["mag", "time"]].to_csv(index=False, header=False), "do not look like"),
        (FRAME.iloc[:, ::-1].to_csv(index=False, header=False), "do not look like"),
        (FRAME.assign(time="1/2/24"), "line 2: '1/2/24' in column 'time' is not a time"),
        (FRAME.rename(columns={"mag": "magpsf"}).assign(isdiffpos="t"), "difference image"),
        (pd.concat([FRAME, FRAME.assign(mag=MAG + 1)]).assign(oid="6.86103E+14"), "rounded"),
        (FRAME.to_json(), "is JSON"),
        ("1," * 100_000, "line 1 has over"),
        (("1," * 900 + "\n") * 99 + "1\n" * 100_000, "limit for one file is 200 MB"),
        (b"1 2\n" * 2_100_000, "limit for one file is 2,000,000"),
        (gzip.compress(b"1 2\n" * 13_000_000, 1), "more than 50 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_file_that_is_no_light_curve_gets_its_cause(content, message):
    with pytest.raises(VarstarError, match=f"star.csv.*{message}"):
        read(content)


def test_damage_to_a_file_never_crashes_the_reader():
    rng = np.random.default_rng(0)
    for form in "capitals", "aligned", "no header", "fits", "votable", "Parquet":
        whole = SAVED[form] if isinstance(SAVED[form], bytes) else SAVED[form].encode()
        for _ in range(25):
            data = bytearray(whole[: rng.integers(len(whole) // 2, 3 * len(whole))])
            for place in rng.integers(len(data), size=3):
                data[place] = rng.choice(list(b'",;\t\n #x-.\xff'))
            try:
                points = read(bytes(data)).photometry
            except VarstarError:
                continue
            assert np.isfinite([points.time, points.mag]).all()


# Points kept and dropped, in the band and star that are read by default.
REAL = {
    "aavso_chi_cyg.tsv": ("JD", "Magnitude", "Vis.", 3951, 350),
    "aavso_eta_aql.csv": ("JD", "Magnitude", "Visual", 13432, 237),
    "asas3_j1816_v.lc": ("HJD", "MAG_0", None, 824, 52),
    "asassn_photdb_u170.csv": ("hjd", "mag", None, 217, 0),
    "asassn_skypatrol1_dde60.csv": ("HJD", "mag", "g", 1262, 201),
    "atlas_forced_dde60.txt": ("MJD", "m", "o", 2326, 131),
    "catalina_short_dde60.csv": ("MJD", "Mag", None, 116, 0),
    "gaia_alerts_Gaia16ams.csv": ("JD(TCB)", "averagemag", None, 139, 19),
    "gaia_dr2_long_votable.xml": ("time", "mag", "G", 83, 2),
    "kplr011442793-2010009091648_llc.fits": ("TIME", "PDCSAP_FLUX", "Kepler", 955, 66),
    "linear_14752041.csv": ("t", "mag", None, 253, 0),
    "sdss_s82_rrab_4099.csv": ("time", "mag", "i", 62, 0),
    "tess_votable_TIC455790537.vot": ("obs_time", "phot", "TESS", 11356, 5361),
    "tess_vstar_text_TIC229887190.txt": ("time", "mag", "TESS data", 4552, 0),
    "ztf_irsa_dde60_zr.csv": ("hjd", "mag", "zr", 606, 59),
    "ztf_votable_ivoa.xml": ("hjd", "mag", "zg", 140, 7),
}


def test_every_real_file_gives_its_points(real_data):
    curves = map(read_light_curve, (real_data / "lightcurve-files").iterdir())
    assert {
        c.name: (c.time_column, c.mag_column, c.band, len(c.photometry), sum(c.dropped.values()))
        for c in curves
    } == REAL


@pytest.mark.parametrize(
    ("name", "separator", "columns", "wanted"),
    [
        ("ztf_irsa_dde60_zr.csv", ",", (2, 4), lambda row: row[6] == "0"),
        ("catalina_short_dde60.csv", ",", (5, 1), lambda row: row[6] == "0"),
        ("sdss_s82_rrab_4099.csv", ",", (0, 1), lambda row: row[3] == "i"),
        ("asassn_skypatrol1_dde60.csv", ",", (0, 5), lambda r: r[9] == "g" and r[6] != "99.990"),
        (
            "aavso_chi_cyg.tsv",
            "\t",
            (0, 1),
            lambda row: row[4] == "Vis." and row[13] != "D" and "<" not in row[1],
        ),
    ],
)
def test_real_points_equal_those_picked_line_by_line(real_data, name, separator, columns, wanted):
    path = real_data / "lightcurve-files" / name
    rows = csv.reader(path.read_text().splitlines(), delimiter=separator, quoting=csv.QUOTE_NONE)
    expected = {tuple(float(row[n]) for n in columns) for row in rows if wanted(row)}
    points = read_light_curve(path).photometry
    assert list(zip(points.time, points.mag, strict=True)) == sorted(expected)
