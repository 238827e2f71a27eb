"""What `identify` makes of an epoch and of a spectrum. All files are simulated."""

import io

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from astropy.table import Table

import varstar_dash as vd
from tests.reference.periods import observe, sawtooth

PIXELS = np.geomspace(3800, 9200, 900)
SDSS_SUMMARY = {"MJD": [52145], "SPECTROFLUX": [3.0], "MAG": [17.0]}


@pytest.fixture(scope="module")
def reference(demo):
    return vd.train_reference(demo)


def star(column, start):
    points = observe(np.random.default_rng(0), sawtooth, 0.57)
    return pd.DataFrame({column: points.time + start, "mag": points.mag})


@pytest.mark.parametrize(
    ("column", "start", "given", "taken"),
    [
        ("mjd", 58000, 2458100.75, 58100.25),
        ("hmjd", 58000, 2436084.75, 36084.25),
        ("HJD-2450000", 5000, 2455100.75, 5100.75),
        ("btjd", 1400, 2458500.75, 1500.75),
        ("mjd", 58000, 58100.25, 58100.25),
        ("mjd", 58000, 40000.25, 40000.25),
        ("mjd", 58000, 0, 0),
        ("hjd", 2458000, 2425000.5, 2425000.5),
        ("HJD-2450000", 5000, 500.5, 500.5),
        ("btjd", 3000, 1400.5, 1400.5),
        ("time", 500, 7000.5, 7000.5),
    ],
)
def test_an_epoch_ends_on_the_scale_of_the_times(reference, column, start, given, taken):
    result = vd.identify(star(column, start), reference, period=0.57, epoch=given)
    assert result.epoch == taken
    assert any("on the file's scale" in text for text in result.warnings) == (given != taken)


@pytest.mark.parametrize(
    ("column", "start", "given", "cure"),
    [
        ("hjd", 2458000, 58100.25, "full Julian date"),  # MJD, or JD − 2400000?
        ("hjd", 2458000, 8100.25, "full Julian date"),
        ("mjd", 58000, 8100.25, "full Julian date"),
        ("btjd", 1400, 8500.25, "full Julian date"),
        ("mjd", 58000, 24581002.5, "full Julian date"),
        ("time", 58000, 2458100.75, "does not say"),
        ("hjd", 5000, 2455100.75, "does not say"),
        ("mjd", 5000, 2455100.75, "does not say"),  # mislabelled
        ("time", 5000, 55100.25, "does not say"),
    ],
)
def test_an_epoch_whose_offset_is_in_doubt_is_refused(reference, column, start, given, cure):
    with pytest.raises(vd.VarstarError, match=f"another offset than the times.*{cure}"):
        vd.identify(star(column, start), reference, period=0.57, epoch=given)


def test_the_command_converts_one_epoch_for_each_file(cli, demo, tmp_path):
    paths = [tmp_path / f"{column}.csv" for column in ("mjd", "time")]
    for path in paths:
        star(path.stem, 58000).to_csv(path, index=False)
    done = cli("identify", *paths, "--reference", "demo", "--epoch", 2458100.75)
    assert "Epoch      58100.25000" in done.stdout
    assert "time.csv: The epoch 2458100.75 seems to be on another offset" in done.stderr


def test_sloans_i_is_not_the_references_band(reference):
    same, other = vd.identify([star("mjd", 58000).assign(band=band) for band in "Ii"], reference)
    assert not any("band" in text for text in same.warnings)
    assert any("The band, i, differs" in text for text in other.warnings)


def text(*columns, header=""):
    np.savetxt(file := io.BytesIO(), np.column_stack(columns), header=header, comments="")
    return file.getvalue()


def as_fits(*hdus):
    fits.HDUList(list(hdus)).writeto(file := io.BytesIO())
    return file.getvalue()


def fits_table(*others, **columns):
    tables = [fits.table_to_hdu(Table(one)) for one in (columns, *others)]
    return as_fits(fits.PrimaryHDU(), *tables)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (text(PIXELS, PIXELS * 0 + 2, header="wavelength flux"), "same flux at every wavelength"),
        (text(PIXELS, PIXELS * 0 + 2), "same flux at every wavelength"),
        (text(np.tile(PIXELS, 2), np.arange(1800), header="wave flux"), "repeats its wavelengths"),
        (fits_table(loglam=np.log10(PIXELS), flux=PIXELS, ivar=PIXELS * 0), "fewer than two pix"),
        (fits_table(SDSS_SUMMARY, loglam=np.log10(PIXELS), flux=PIXELS), "looks like a spectrum"),
        (fits_table(SDSS_SUMMARY, loglam=np.log10(PIXELS), flux=PIXELS**0), "same flux at every"),
        (text(np.linspace(6426, 6726, 900), 99 * np.sin(PIXELS)), "looks like a spectrum"),
        (as_fits(fits.PrimaryHDU(PIXELS)), "no wavelength solution"),
        (text(PIXELS / 2000, PIXELS, header="wavelength(um) flux"), "looks like a spectrum"),
        (text(PIXELS, np.sin(PIXELS) + 2, header="lambda f"), "looks like a spectrum"),
        (text(PIXELS, PIXELS * 0 + 9, PIXELS, header="mjd mag wavelength"), "is constant"),
        (fits_table(when=PIXELS, mag=np.sin(PIXELS)), "no time column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_gets_the_reason_of_its_own_kind(reference, tmp_path, data, reason):
    (path := tmp_path / "file").write_bytes(data)
    with pytest.raises(vd.VarstarError, match=reason):
        vd.identify(path, reference)
