"""The Identify page on real files. `test_identify_demo.py` needs none."""

import tarfile

import pytest

from tests.browser.identifying import drop, period, star_class

ZTF = "ztf_irsa_dde60_zr.csv"
DDE_60 = 1.7764


@pytest.fixture
def files(real_data):
    return real_data / "lightcurve-files"


@pytest.fixture
def tab(visit, ogle):
    return visit("identify?collection=ogle")


def test_a_ztf_file_gets_its_period_and_class(tab, files):
    assert "Balanced accuracy 9" in tab.page.inner_text("#identify-confusion")
    drop(tab, files / ZTF)
    assert period(tab) == pytest.approx(DDE_60, abs=5e-5)
    assert star_class(tab) == "EB"
    assert "differs from the reference's, I" in tab.page.inner_text("#identify-verdict")
    assert "flagged in catflags (59)" in tab.page.inner_text("#identify-read")
    assert tab.page.locator(".thumb").count() == 6
    assert "Highest peak" in tab.words("identify-residuals")


def test_a_real_spectrum_is_told_from_a_light_curve(tab, sdss, real_data):
    with tarfile.open(real_data / "sdss" / "spectra.tar.gz") as archive:
        member = next(one for one in archive if one.isfile() and "cv/" in one.name)
        drop(tab, ("nova.txt", archive.extractfile(member).read()))
    assert star_class(tab) == "CV"
    assert "sdss" in tab.page.inner_text("#identify-score")
