import csv
import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from astropy.table import Table

from varstar_dash.errors import VarstarError
from varstar_dash.formats.table_export import FORMATS, Export
from varstar_dash.formats.tables.reader import read_table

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
    monkeypatch.setattr("varstar_dash.formats.fits_table._BATCH", batch)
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


def unescaped(text):
    return text.encode().decode("unicode_escape")


def test_fits_rows_are_those_that_astropy_writes(frame):
    frame = frame.assign(flag=[True, False, True], **{"class": ["FU", "", "RRab"]})
    expected = io.BytesIO()
    Table(
        {
            name: np.array(v.tolist(), v.dtype if v.dtype.kind != "O" else "S")
            for name, v in frame.items()
        }
    ).write(expected, format="fits")
    assert export(frame, "fits")[-2880:] == expected.getvalue()[-2880:]


@pytest.mark.filterwarnings("ignore::astropy.utils.exceptions.AstropyWarning")
@pytest.mark.parametrize("format", FORMATS)
def test_a_users_own_columns_come_back(format):
    columns = {
        "#": ["4651234567890123456", None, "0012"],
        "[Fe/H]": pd.array([-1.5, None, 0.25], "Float64"),
        "E(B-V)": [0.5, 0.25, None],
        "I": pd.array([2**63 - 1, None, -5], "Int64"),
        "i": pd.array([-(2**15), None, 7], "Int16"),
        'it\'s, "n"': np.uint8([255, 0, 1]),
        "small": np.int8([-128, 0, 1]),
        "flag": pd.array([True, None, False], "boolean"),
        "loose": [True, None, False],
        "nothing": pd.array([None] * 3, "Int32"),
        "note": ["a", None, "b"],
    }
    table = read(export(pd.DataFrame(columns), format), format)
    assert table.colnames == list(columns)
    if format == "csv":  # it has no types
        columns |= {"#": [4651234567890123456, None, 12]}
        columns |= dict.fromkeys(["flag", "loose"], ("True", None, "False"))
    for name, values in columns.items():
        found = [None if cell is np.ma.masked else cell for cell in table[name]]
        assert found == [None if pd.isna(v) else v for v in values], name


@pytest.mark.parametrize("format", FORMATS)
def test_a_lone_column_keeps_its_missing_rows(format):
    frame = pd.DataFrame({"x": [None, 1.5, None]})
    assert read(export(frame, format), format)["x"].tolist() == [None, 1.5, None]


@pytest.mark.filterwarnings("ignore::astropy.utils.exceptions.AstropyWarning")
def test_a_name_too_long_for_fits_is_shortened_and_kept_in_full_beside():
    names = ["p_Цефеида классическая", "p_Цефеида классическая II", "'" * 40, "x" * 68]
    data = export(pd.DataFrame([[1, 2, 3, 4]], columns=names), "fits")
    assert list(read(data, "fits")[0]) == [1, 2, 3, 4]
    header = fits.getheader(io.BytesIO(data), 1)
    assert [unescaped(header[f"TCOMM{n}"]) for n in (1, 2, 3)] == names[:3]
    assert header["TTYPE4"] == names[3]


def test_a_line_break_leaves_an_ecsv_whole():
    cells = ["a\nb", "a\n#b", "a\n\nb", "a\r\nb", "a\u2028b", "last"]
    table = read(export(pd.DataFrame({"p_a\nb": cells, "n ": range(6), "n": 0}), "ecsv"), "ecsv")
    assert table.colnames == [r"p_a\nb", "n_", "n"]
    assert table["n_"].tolist() == [*range(6)]
    assert table.columns[0][0] == "a\nb"
    assert [*map(unescaped, table.columns[0])] == cells


@pytest.mark.filterwarnings("ignore::astropy.utils.exceptions.AstropyWarning")
@pytest.mark.parametrize("format", ["ecsv", "fits"])
def test_any_text_anywhere_gives_a_table_that_reads_back(format):
    rng = np.random.default_rng(0)

    def texts(count):
        signs = [*"aI Ж𝛿'\"\\,#=&/:%{[\n\r\t\u2028\x85"]
        return ["".join(rng.choice(signs, rng.integers(0, 60))) for _ in range(count)]

    for _ in range(25):
        frame = pd.DataFrame({name: texts(3) for name in texts(3)}).assign(row=[1, 2, 3])
        parameters = {"where": f"{texts(1)[0]}.", **dict(zip(texts(2), texts(2), strict=True))}
        file = io.BytesIO()
        Export(frame, parameters, texts(2), simulated=False).write(file, format)
        table = read(file.getvalue(), format)
        assert (table["row"].tolist(), len(table.columns)) == ([1, 2, 3], len(frame.columns))
        if format == "ecsv":
            # astropy's reader folds some line breaks in a header into spaces.
            assert table.meta["parameters"]["where"].split() == parameters["where"].split()
        else:
            assert unescaped(table.meta["VARSTAR WHERE"]) == parameters["where"]


@pytest.mark.filterwarnings("ignore::astropy.utils.exceptions.AstropyWarning")
@pytest.mark.parametrize("format", ["ecsv", "fits"])
def test_units_are_the_given_ones_and_else_the_standard_ones(format):
    frame = pd.DataFrame([[1.0] * 6], columns=["period", "W", "ra", "λ", "rv", "feh"])
    units, file = {"ra": "", "λ": "Å", "rv": "km/s", "feh": "[Sun]"}, io.BytesIO()
    Export(frame, {}, (), simulated=False, units=units).write(file, format)
    found = [
        column.unit and str(column.unit) for column in read(file.getvalue(), format).itercols()
    ]
    assert found == ["d", "mag", None, "Angstrom", "km / s", "[Sun]"]


def test_writing_fits_holds_no_copy_of_the_table(frame, tmp_path, monkeypatch):
    monkeypatch.setattr("varstar_dash.formats.fits_table._BATCH", 5000)
    export(frame, "fits")  # loads astropy
    large, path = frame.iloc[np.arange(300_000) % 3], tmp_path / "large.fits"
    tracemalloc.start()
    Export(large, {}, (), simulated=False).save(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 2


def test_too_many_columns_for_fits_are_explained():
    with pytest.raises(VarstarError, match="Save it as ECSV"):
        export(pd.DataFrame(np.zeros((1, 1000))), "fits")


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


def test_our_own_fits_tables_are_read_back_as_they_were(tmp_path):
    frame = pd.DataFrame({"id": ["α, Cen", "a\\u0394"], "Δφ": [1.0, 2.0]})
    Export(frame, {}, [], simulated=False).save(tmp_path / "own.fits")
    assert read_table(tmp_path / "own.fits").cells.to_pydict() == frame.to_dict("list")
