"""Ids and column names stay what the user wrote."""

import io
import tempfile
from pathlib import Path

import pytest
from astropy.io import fits
from astropy.table import MaskedColumn, Table

from varstar_dash.formats.tables.cells import match_names, name_key
from varstar_dash.formats.tables.reader import read_table

FORMATS = "ascii.csv", "ascii.ecsv", "ascii.mrt", "fits", "votable", "parquet"


def read(content, expect=("id", "period", "class", "file", "time", "mag")):
    data = content if isinstance(content, bytes) else content.encode()
    return read_table(("stars.csv", data), expect=expect)


def written(table, form, **options):
    with tempfile.TemporaryDirectory() as folder:
        table.write(f"{folder}/table", format=form, **options)
        return Path(folder, "table").read_bytes()


@pytest.mark.parametrize(
    ("given", "known", "positions"),
    [
        (["u Her", "U Her", "U HER"], ["U Her", "u Her"], [1, 0, 0]),
        (["u Her", "U Her"], ["U Her"], [-1, 0]),
        (["u her"], ["RR Lyr", "U Her"], [1]),
        (["a b"], ["A b", "a B"], [-1]),
        (["mu Cep", "MU Cep"], ["MU CEP"], [-1, 0]),
        (["rr  lyr", "RR LYR", "12.0", "x"], ["12", "RR Lyr"], [1, 1, 0, -1]),
        (["AB", "ab"], ["ab", "AB"], [1, 0]),
        ([], ["a"], []),
    ],
)
def test_another_letter_case_matches_only_where_it_is_unambiguous(given, known, positions):
    assert match_names(given, known).tolist() == positions


def test_the_case_of_a_letter_counts_and_that_of_a_word_does_not():
    assert len({name_key(name) for name in ("U Her", "u Her", "V* u Her", "V* U Her")}) == 4
    assert len({name_key(name) for name in ("RR Lyr", "rr lyr", " RR  LYR")}) == 1


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("id,period\na,1.5\n#2,2.5\n# a remark\n#no, more, rows\n#padded,\n", ["a", "#2"]),
        ("id,period\n#1,1.5\n#2,2.5\n", ["#1", "#2"]),
        ('id;period\n"#1";1,5\n2;2,5\n', ["#1", "2"]),
        ("#id,period\n#1,1.5\nb,2.5\n#id,period\n", ["#1", "b"]),
        ("#by me\nid period\n #1 1.5 #odd\n  b 2.5 # too\n#two words\n", ["#1", "b"]),
        ("period id\n1.5 #1\n2.5 b #odd\n", ["#1", "b"]),
        ("file,class\n#1.fits,CV\nb.fits,STAR\n", ["#1.fits", "b.fits"]),
        ("id\n#1\nb\n", ["#1", "b"]),
        ("#1 1.5\nb 2.5\nc 3.5\n", ["#1", "b", "c"]),
        ("id,period\n" + "a,1.5\n" * 99 + "#2,2.5\n", ["a"] * 99 + ["#2"]),
        (written(Table({"id": ["#1", "b"], "period": [1.5, 2.5]}), "ascii.ecsv"), ["#1", "b"]),
    ],
)
def test_an_id_may_start_with_a_hash(content, ids):
    table = read(content)
    assert list(table.text(table.find("id", "file", "1"))) == ids


def test_a_measurement_can_still_be_commented_out():
    assert list(read("time,mag\n1.5,12\n#2.5,13\n3.5,14\n").numbers("time")) == [1.5, 3.5]


@pytest.mark.parametrize("form", FORMATS)
def test_columns_that_differ_only_in_case_are_two(form):
    table = read(written(Table({"id": [1, 2], "I": [1.5, 2.5], "i": [3.5, 4.5]}), form))
    assert list(table.numbers(table.find("I"))) == [1.5, 2.5]
    assert list(table.numbers(table.require("i"))) == [3.5, 4.5]


@pytest.mark.parametrize(
    ("form", "options"),
    [*((form, {}) for form in FORMATS), ("votable", {"tabledata_format": "binary2"})],
)
def test_long_ids_stay_exact_beside_missing_ones(form, options):
    ids = MaskedColumn([5813181197970338561, 0, 4654159362336311041], mask=[False, True, False])
    table = read(written(Table({"id": ids, "period": [1.5, 2.5, 3.5]}), form, **options))
    assert list(table.text("id")) == ["5813181197970338561", "", "4654159362336311041"]


@pytest.mark.parametrize("form", [*FORMATS[1:], "ascii.ipac"])
def test_units_come_with_the_columns(form):
    columns = {"id": [1, 2], "period": [12.0, 6.0], "plx": [1.5, 2.5]}
    table = read(written(Table(columns, units={"period": "h", "plx": "mas"}), form))
    assert [table.unit(column) for column in table.columns] == ["", "h", "mas"]
    assert list(table.days("period")) == [0.5, 0.25]


def test_a_blank_id_in_a_fits_table_of_text_is_not_zero():
    ids = fits.Column("id", "I19", array=[5813181197970338561, 2222222222222222222])
    buffer = io.BytesIO()
    fits.TableHDU.from_columns([ids]).writeto(buffer)
    table = read(buffer.getvalue().replace(b"2" * 19, b" " * 19))
    assert list(table.text("id")) == ["5813181197970338561", ""]


def test_brackets_in_a_name_are_not_always_a_unit():
    table = read("id,E(B-V),[Fe/H],e_[Fe/H],flux(mJy),d (kpc)\na,1,2,3,4,5\n")
    assert [table.unit(column) for column in table.columns] == ["", "", "", "", "mJy", "kpc"]


def test_viziers_row_of_units_is_not_a_star():
    table = read("#RESOURCE=x\n\nid\tpm\n \tmas/yr\n--\t---\na\t1.5\nb\t2.5\n")
    assert (list(table.text("id")), table.unit("pm")) == (["a", "b"], "mas/yr")


@pytest.mark.parametrize("form", ["ascii.ecsv", "fits", "votable", "parquet"])
def test_an_array_that_nobody_asked_for_does_not_repeat_the_stars(form):
    table = read(written(Table({"id": [1, 2], "apertures": [[1.5, 2.5], [3.5, 4.5]]}), form))
    assert (list(table.text("id")), table.unread) == (["1", "2"], ("apertures",))
