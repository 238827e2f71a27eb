"""What release 0.1.0 wrote opens whole, and gives the same numbers for the same options."""

import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest

import varstar_dash as vd
from tests.released import results


@pytest.fixture
def released(empty_home):
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(empty_home, filter="data")
    return json.loads((empty_home / "numbers.json").read_text())


def assert_same(found, expected):
    for name, values in expected.items():
        assert found[name] == pytest.approx(values, rel=1e-4, abs=1e-4, nan_ok=True), name


def assert_stored(collection, released, **tolerance):
    found, expected = pd.DataFrame(results.stored(collection)), pd.DataFrame(released["stored"])
    pd.testing.assert_frame_equal(found[list(expected)], expected, **tolerance)


def test_its_collections_verify_and_open_whole(released, cli):
    for name in ("stars", "spectra"):
        assert cli("verify", name).exit_code == 0
    stars, spectra = vd.open_collection("stars"), vd.open_collection("spectra")
    assert [stars.key, spectra.key] == released["keys"]
    assert (len(stars), len(spectra), stars.simulated, spectra.simulated) == (26, 12, True, True)
    assert_stored(stars, released, check_exact=True)
    arrays = stars.matrix("linear"), stars.matrix("smooth"), spectra.flux()
    assert results.digest(*arrays) == released["matrices"]


def test_its_light_curves_give_the_same_numbers(released):
    assert_same(results.of_curves(vd.open_collection("stars")), released["curves"])


def test_its_spectra_give_the_same_numbers(released):
    assert_same(results.of_spectra(vd.open_collection("spectra")), released["spectra"])


def test_its_export_imports_as_the_same_stars(released, empty_home):
    back = vd.import_curves(empty_home / "stars.parquet", name="back")
    assert back.simulated
    assert list(back.stars) == list(vd.open_collection("stars").stars)
    assert_stored(back, released, rtol=1e-4, atol=1e-4)
    assert_same(results.of_curves(back), released["curves"])
