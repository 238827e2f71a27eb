import io
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord

from tests.sources.ogle_archive import cepheids, write_folder, write_tar
from varstar_dash.classes import UNKNOWN
from varstar_dash.errors import VarstarError
from varstar_dash.formats.ogle.photometry import read_photometry
from varstar_dash.formats.ogle.tables import read_folder
from varstar_dash.formats.ogle.tar_stream import archived_files

ECL_README = """The OGLE-III Catalog of Variable Stars
Format of the file ecl.dat:
--------------------------------------------
 Bytes  Format Units   Description
--------------------------------------------
  1- 18  A18   ---     Star's ID
 20- 30  F11.6 days    Orbital period
 32- 41  F10.5 days    Time of the primary minimum (HJD-2450000)
 43- 48  F6.3  mag     I-band magnitude at maximum light
 50- 55  F6.3  mag     V-I colour
--------------------------------------------
"""


def read(folder):
    return read_folder(folder, shown_as=Path())


@pytest.mark.parametrize("style", ["%.5f", "%12.3f", "%+.1f", "%.8e"])
def test_the_parser_gives_loadtxts_numbers_to_the_bit(style):
    text = io.BytesIO()
    np.savetxt(text, np.random.default_rng(0).uniform(-80, 80, (500, 3)) * [100, 1, 0.01], style)
    points, _ = read_photometry(text.getvalue(), "x")
    expected = np.loadtxt(io.BytesIO(text.getvalue()))
    assert np.array_equal(np.column_stack([points.time, points.mag, points.err]), expected)


def test_photometry_as_an_editor_saves_it_is_read_and_each_full_date_reduced():
    text = (
        b"\xef\xbb\xbf# a note\r\n2455000.5\t15.1 .01\r\n\r\n5001.5 99.999 9.999\r 5002 15.2 0.02"
    )
    points, dropped = read_photometry(text, "x")
    assert (points.time.tolist(), points.mag.tolist(), dropped) == ([5000.5, 5002], [15.1, 15.2], 1)


@pytest.mark.parametrize(
    "line", ["1 2", "1 2 3 4", "1 2,5 3", "1 - 3", "1 2.3.4 5", "<html>", "1e"]
)
def test_a_bad_line_of_photometry_is_named(line):
    with pytest.raises(VarstarError, match=r"a\.dat, line 2"):
        read_photometry(f"1 2 3\n{line}\n1 2 3".encode(), "a.dat")


@pytest.mark.parametrize("dialect", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_the_archive_reader_returns_what_tarfile_wrote(tmp_path, dialect):
    rng = np.random.default_rng(0)
    sizes = {"a": 0, "é/b": 512, "skip": 3_000_000, "long/" * 30 + "c": 700, "big": 2000, "d": 1}
    files = {name: rng.bytes(size) for name, size in sizes.items()}
    write_tar(tmp_path / "x.tar.gz", files, dialect=dialect)
    found = dict(archived_files(tmp_path / "x.tar.gz", "skip".__ne__, largest=1000))
    del files["skip"]
    assert found == files | {"big": None}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:-3],
        lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:],
        lambda data: b"<html>Not found</html>",
        lambda data: b"",
    ],
)
def test_a_damaged_archive_is_refused(tmp_path, spoil):
    path = tmp_path / "phot.tar.gz"
    write_tar(path, {"a": np.random.default_rng(0).bytes(20_000)})
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(VarstarError, match=r"phot\.tar\.gz.*Download it again"):
        list(archived_files(path, bool, largest=10**6))


def test_the_original_bulge_and_disk_tables_are_read_whole(tmp_path, real_data):
    with tarfile.open(real_data / "ogle-catalogues.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    for field, counts in {"blg": {"RRc": 19079}, "gd": {"RRab": 7819, "RRc": 2242}}.items():
        folder = tmp_path / "ogle4/OCVS" / field / "rrlyr"
        stars, left_out = read(folder)
        assert (stars["class"].value_counts().to_dict(), left_out) == (counts, {})
        assert {*zip(stars["galaxy"], stars["field"], strict=True)} == {("MW", field.upper())}
        listed = pd.concat(
            pd.read_csv(folder / f"{name}.dat", sep=r"\s+", header=None, na_values="-")
            for name in counts
        )[[1, 2, 3, 5]].replace(99999.99999, np.nan)
        np.testing.assert_allclose(stars[["i_mag", "v_mag", "period", "epoch"]], listed, rtol=1e-14)
    assert (stars["subtype"] == stars["class"]).all()
    lines = [line.split() for line in (folder / "ident.dat").read_text().splitlines()[::100]]
    places = SkyCoord([f"{line[2]} {line[3]}" for line in lines], unit=("hourangle", "deg"))
    found = stars.set_index("id").reindex([line[0] for line in lines])[["ra", "dec"]].to_numpy()
    known = ~np.isnan(found[:, 0])
    assert known.mean() > 0.95
    np.testing.assert_allclose(found[known], np.c_[places.ra.deg, places.dec.deg][known])


def test_a_row_keeps_its_gaps_and_a_southern_zero_its_sign(tmp_path):
    stars, _ = read(write_folder(tmp_path, cepheids(1, field="BLG", offset=2_450_000)))
    star = stars.iloc[0]
    assert star[["galaxy", "survey", "subtype"]].tolist() == ["MW", "OGLE-IV", "F"]
    assert star[["epoch", "ra", "dec"]].tolist() == [6000, 67.5, -0.5]
    assert np.isnan(star["v_mag"])


def with_ident(folder, ident):
    ids = [line.split()[0] for line in ident.splitlines()]
    table = "".join(f"{star} 16.1 - 0.55 0.0001 5000.1 0.5 - - - -\n" for star in ids)
    return read(write_folder(folder, {"RRab.dat": table, "ident.dat": ident}))[0]


def test_a_row_without_a_star_number_keeps_its_subtype(real_data, tmp_path):
    stars = with_ident(tmp_path, (real_data / "cases" / "ident_blank_number.dat").read_text())
    assert stars["subtype"].tolist() == ["RRab", "RRab", "RRab", "RRc"]


@pytest.mark.parametrize("subtype", ["RRab", "1O", "F/1O", ""])
@pytest.mark.parametrize("before", ["BLG365.1 88143", "BLG365.1", "88143", "-99.99 -99.99", ""])
def test_the_subtype_is_found_whatever_is_blank_before_it(tmp_path, before, subtype):
    stars = with_ident(tmp_path, f"OGLE-BLG-RRLYR-00121 {before} {subtype} 17:10:51.2 -32:12:32")
    assert stars["subtype"].tolist() == [subtype or UNKNOWN]


def test_a_bad_row_is_left_out_with_its_line(tmp_path):
    rows = cepheids(3)["cepF.dat"].replace("2.2739726", "2,27").replace("2.4109589", "")
    stars, left_out = read(write_folder(tmp_path, {"CEPF.DAT": "# a note\r\n\r\n" + rows}))
    assert stars["id"].tolist() == ["OGLE-LMC-CEP-0001"]
    assert left_out == {
        "CEPF.DAT, line 4: '2,27' is not a number.": ["OGLE-LMC-CEP-0002"],
        "CEPF.DAT, line 5: expected 11 columns, but found 10.": ["OGLE-LMC-CEP-0003"],
    }


@pytest.mark.parametrize("name", ["cepF.dat", "ident.dat"])
def test_a_web_page_in_place_of_a_table_is_refused(tmp_path, name):
    with pytest.raises(VarstarError, match=f"{name}, line 1"):
        read(write_folder(tmp_path, cepheids(2) | {name: "<html>Not found</html>"}))


def test_an_empty_table_does_not_pass_for_a_class_with_no_stars(tmp_path):
    with pytest.raises(VarstarError, match=r"cep1O\.dat is empty"):
        read(write_folder(tmp_path, cepheids(2) | {"cep1O.dat": ""}))


def test_ogle_iii_binaries_take_their_columns_from_the_readme_or_are_refused(tmp_path):
    table = {"ecl.dat": "OGLE-SMC-ECL-0001 3.5 2100.25 17.2 0.4"}
    folder = write_folder(tmp_path / "OIII-CVS/smc/ecl", table)
    with pytest.raises(VarstarError, match="README"):
        read(folder)
    (folder / "README").write_text(ECL_README)
    star = read(folder)[0].iloc[0]
    assert star[["period", "epoch", "i_mag"]].tolist() == [3.5, 2100.25, 17.2]
    assert np.isnan(star["v_mag"])
