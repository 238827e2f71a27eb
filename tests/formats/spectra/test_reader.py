import gzip
import io

import numpy as np
import pytest
from astropy.io import fits

from varstar_dash.errors import VarstarError
from varstar_dash.formats.spectra.reader import read_spectrum
from varstar_dash.science.spectra.grid import air_to_vacuum

WAVELENGTH = 3900 + 2.5 * np.arange(2100)
FLUX = 2 + np.sin(WAVELENGTH / 300)
REFUSED = {
    "multispec_equispec.fits": "multispec",
    "sn2009ip_halpha.fits": "no wavelength solution",
    "txhugem4004": "6425.7–6726.3 Å and covers 5%",
}


def text(header="", row="{w} {f}", wavelength=WAVELENGTH):
    rows = (row.format(w=w, f=f) for w, f in zip(wavelength, FLUX, strict=True))
    return "\n".join([header, *rows]).encode()


def packed(*hdus):
    buffer = io.BytesIO()
    fits.HDUList(list(hdus)).writeto(buffer)
    return buffer.getvalue()


def image(data=FLUX, **cards):
    linear = {"CRVAL1": 3925.0, "CRPIX1": 11, "CDELT1": 2.5}
    return packed(fits.PrimaryHDU(data, fits.Header(list((linear | cards).items()))))


def test_every_real_file_reads_or_names_its_cause(real_data):
    paths = sorted((real_data / "spectrum-files").glob("*/*"))
    assert len(paths) == 21
    for path in paths:
        if path.name in REFUSED:
            with pytest.raises(VarstarError, match=f"{path.name}.*{REFUSED[path.name]}"):
                read_spectrum(path).on_grid()
        else:
            flux = read_spectrum(path).on_grid()
            assert np.isfinite(flux).mean() > 0.75
            assert np.nanmean(flux) > 0


@pytest.mark.parametrize(
    "name",
    [
        "iraf_wcs/hr2421.fit",
        "lamost_image/spec-55862-B6212_sp06-250.fits",
        "lamost_image/spec-57287-KP193637N444141V03_sp10-161.fits.gz",
        "sdss_spec_lite/spec-0861-52318-0352.fits",
        "text/1237656495115010166.spec",
    ],
)
def test_hot_stars_absorb_at_h_beta(real_data, name):
    spectrum = read_spectrum(real_data / "spectrum-files" / name)
    near = np.abs(spectrum.wavelength - 4863) < 80
    assert spectrum.wavelength[near][spectrum.flux[near].argmin()] == pytest.approx(4863, abs=9)


def test_one_spectrum_agrees_in_its_two_formats(real_data):
    folder = real_data / "spectrum-files"
    old = read_spectrum(folder / "sdss_dr7_spSpec" / "spSpec-52591-1070-072.fit")
    new = read_spectrum(folder / "sdss_spec_lite" / "spec-1070-52591-0072.fits")
    # The newer file's log λ is float32, which moves a pixel by up to a thousandth of its width.
    np.testing.assert_allclose(old.on_grid(), new.on_grid(), rtol=2e-3)
    assert old.raw.label == new.raw.label == "GALAXY"
    assert old.raw.position == new.raw.position


def test_sdss_classes_are_those_astropy_reads_but_cv_is_not_trusted(real_data):
    for path in (real_data / "spectrum-files").glob("[bs]*_spec*/spec-*"):
        raw, summary = read_spectrum(path).raw, fits.getdata(path, 2)[0]
        subclass = summary["SUBCLASS"]
        assert raw.label == summary["CLASS"]
        assert raw.subclass == ("CV by the pipeline, not trusted" if subclass == "CV" else subclass)


@pytest.mark.parametrize(
    "data",
    [
        text(),
        gzip.compress(text("# my star")),
        text("Night 3\n\nWAVELENGTH;FLUX", "{w};{f}").replace(b".", b","),
        text("flux,wavelength", "{f},{w}"),
        text(",lambda,f_lambda", "7,{w},{f}"),
        text("Wavelength,Flux,BestFit,SkyFlux", "{w},{f},0,-1"),
        text("wavelength (nm),flux", "{w},{f}", WAVELENGTH / 10),
        text("loglam flux", wavelength=np.log10(WAVELENGTH)),
        b"\n".join(text().split(b"\n")[::-1]),
        image(),
        image(np.array([[FLUX], [FLUX * 0 + 9]])),
        image(CRVAL1=392.5, CDELT1=0.25, CUNIT1="nm"),
        packed(
            fits.PrimaryHDU(),
            fits.BinTableHDU(np.rec.fromarrays([FLUX, np.log10(WAVELENGTH)], names="FLUX,LOGLAM")),
        ),
    ],
    ids=lambda data: "",
)
def test_the_same_spectrum_reads_alike_however_it_is_saved(data):
    spectrum = read_spectrum(("star", data))
    np.testing.assert_allclose(spectrum.wavelength, WAVELENGTH)
    np.testing.assert_allclose(spectrum.flux, FLUX)


def test_a_logarithmic_solution_is_read():
    spectrum = read_spectrum(("a", image(CRVAL1=3.6, CRPIX1=1, CDELT1=1e-4, **{"DC-FLAG": 1})))
    np.testing.assert_allclose(np.log10(spectrum.wavelength), 3.6 + 1e-4 * np.arange(len(FLUX)))


@pytest.mark.parametrize(
    ("data", "told", "converted"),
    [
        (image(CTYPE1="AWAV"), False, True),
        (image(VACUUM=False), False, True),
        (text("wave_air flux"), False, True),
        (text("# Wavelengths are in air"), False, True),
        (text("# airmass 1.2"), False, False),
        (image(), False, False),
        (image(), True, True),
        (image(VACUUM=True), True, False),
    ],
    ids=lambda data: "",
)
def test_air_becomes_vacuum_where_it_is_declared(data, told, converted):
    expected = air_to_vacuum(WAVELENGTH) if converted else WAVELENGTH
    np.testing.assert_allclose(read_spectrum(("a", data), air=told).wavelength, expected)


def test_flux_per_frequency_becomes_flux_per_wavelength():
    ratio = read_spectrum(("a", image(BUNIT="mJy"))).flux / FLUX * WAVELENGTH**2
    np.testing.assert_allclose(ratio, ratio[0])


def test_bad_pixels_are_bridged():
    clean = text("wavelength flux ivar", "{w} {f} 1").split(b"\n")
    clean[500:502] = b"5147.5 9999 0", b"5150.0 nan 1"
    expected = read_spectrum(("a", text())).on_grid()
    np.testing.assert_allclose(read_spectrum(("a", b"\n".join(clean))).on_grid(), expected, 1e-4)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"<html>Not found</html>", "web page"),
        (image()[:5000], "cut-off"),
        (image(np.array([FLUX, FLUX])), "2 rows or apertures"),
        (image(CRVAL1=1.0, CDELT1=1.0), "no wavelength solution"),
        (text(wavelength=WAVELENGTH / 10), "name their unit"),
        (text("time,mag", "{w},{f}"), "needs a wavelength and a flux"),
        (text() + text(), "repeats its wavelengths"),
        (text(row="{w} 1.0"), "same flux"),
        (text().replace(b"\n5150.0 ", b"\n5150.0 x"), "line 502"),
        (text(wavelength=WAVELENGTH + 2500 * (WAVELENGTH > 5000)), "covers 49%"),
    ],
    ids=lambda data: data if isinstance(data, str) else "",
)
def test_an_unusable_file_is_named_with_its_cause(data, cause):
    with pytest.raises(VarstarError, match=f"^star.dat.*{cause}"):
        read_spectrum(("star.dat", data)).on_grid()
