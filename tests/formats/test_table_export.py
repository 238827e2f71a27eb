import csv
import io

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from astropy.table import Table

from varstar_dash.errors import VarstarError
from varstar_dash.formats.table_export import FORMATS, Export

PARAMETERS = {
    "method": "linear",
    "components": np.int64(3),
    "classes": ("FU", "δ Sct"),
    "period": None,
    "longest": float("inf"),
    "naxis1": "a long text, " * 12 + "and so on",
}
CITATIONS = ["Soszyński et al. 2015, Acta Astronomica 65, 297: " + "the title " * 9 + "ends"]


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "id": ["4651234567890123456", 'a, "b"', "c"],
            "class": pd.Categorical(["FU", None, "FO"]),
            "period": [3.1122334455667788, np.nan, -1e-7],
            "pc1": np.float32([0.1, -2.5, 3]),
            "cluster": np.int16([1, 2, 1]),
        },
        index=[7, 3, 9],
    )


def export(frame, format, simulated=False):
    file = io.BytesIO()
    Export(frame, PARAMETERS, CITATIONS, simulated).write(file, format)
    return file.getvalue()


def read(data, format):
    if format == "fits":
        return Table.read(io.BytesIO(data))
    return Table.read(data.decode(), format=f"ascii.{format}")


@pytest.mark.parametrize("batch", [2, 1000])
@pytest.mark.parametrize("format", FORMATS)
def test_values_come_back_to_the_last_digit(frame, format, batch, monkeypatch):
    monkeypatch.setattr("varstar_dash.formats.table_export._BATCH", batch)
    table = read(export(frame, format), format)
    assert table.colnames == list(frame.columns)
    assert list(table["id"]) == list(frame["id"])
    assert table["class"].mask.tolist() == [False, True, False]
    np.testing.assert_array_equal(table["period"].filled(np.nan), frame["period"])
    np.testing.assert_array_equal(np.float32(table["pc1"]), frame["pc1"])
    assert list(table["cluster"]) == [1, 2, 1]


@pytest.mark.parametrize("format", FORMATS)
def test_simulated_data_are_marked_in_every_row(frame, format):
    assert [*map(str, read(export(frame, format, True), format)["simulated"])] == ["True"] * 3


@pytest.mark.parametrize("format", FORMATS)
def test_an_empty_table_keeps_its_columns(frame, format):
    assert read(export(frame.iloc[:0], format), format).colnames == list(frame.columns)


def test_ecsv_carries_parameters_citations_and_units(frame):
    table = read(export(frame.assign(id="δ Cep", φ=1), "ecsv", True), "ecsv")
    assert table.meta["parameters"] == {**PARAMETERS, "classes": ["FU", "δ Sct"]}
    assert table.meta["citations"] == CITATIONS
    assert table.meta["simulated"] is True
    assert (table["period"].unit, table["id"][0]) == ("d", "δ Cep")


def test_fits_is_valid_and_escapes_what_is_not_ascii(frame):
    with fits.open(io.BytesIO(export(frame.assign(id="δ Cep"), "fits"))) as file:
        file.verify("exception")
        header = file[1].header
        assert header["VARSTAR COMPONENTS"] == 3
        assert header["VARSTAR NAXIS1"] == PARAMETERS["naxis1"]
        assert header["CITE1"].encode().decode("unicode_escape") == CITATIONS[0]
        assert header["SIMULATE"] is False
        assert file[1].data["id"][0] == r"\u03b4 Cep"


def test_no_text_in_a_csv_is_a_formula():
    names = ["=1+1", "+1", "-A1", "@SUM(A1)", "\tx", " =2"]
    frame = pd.DataFrame({"=id": names, "class": pd.Categorical(names), "x": -1.5})
    header, *rows = csv.reader(io.StringIO(export(frame, "csv").decode()))
    assert header == ["'=id", "class", "x"]
    assert rows == [[f"'{name}", f"'{name}", "-1.5"] for name in names]


@pytest.mark.parametrize(
    ("name", "cause"), [("x.xlsx", "end it in .csv"), ("nowhere/x.csv", "no folder")]
)
def test_a_bad_path_is_explained_and_leaves_nothing(frame, tmp_path, name, cause):
    with pytest.raises(VarstarError, match=cause):
        Export(frame, {}, (), simulated=False).save(tmp_path / name)
    assert not list(tmp_path.iterdir())
