import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import Limits
from varstar_dash.formats.tables.reader import read_table

CLEAN = "id,period,class\nV 12 Cyg,0.5,RRab\n007,,FU\n5813181197970338561,12.25,\n"


def read(content, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return read_table(("stars.csv", data), expect=["id", "period", "class", "file"], **options)


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "BOM": "\ufeff" + CLEAN,
    "capitals": CLEAN.replace("id,period,class", "ID, Period (d) ,CLASS"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": "My stars, 2024\n\n" + CLEAN,
    "a number as the title": "2024\n" + CLEAN,
    "padded title": "Name,My stars,\n,,\n" + CLEAN,
    "commented header": "# made by a script\n#" + CLEAN,
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "units": CLEAN.replace("class\n", "class\n,d,\n--,--,--\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "joined files": CLEAN.replace("007", "id,period,class\n007"),
    "spaces": 'id period class\n"V 12 Cyg"  0.5 RRab\n007 - FU\n 5813181197970338561 12.25 -\n',
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(a=CLEAN),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(form):
    table = read(SAVED[form])
    assert list(table.text(table.require("id"))) == ["V 12 Cyg", "007", "5813181197970338561"]
    np.testing.assert_array_equal(table.numbers(table.require("period")), [0.5, np.nan, 12.25])
    assert list(table.text(table.require("class"))[:2]) == ["RRab", "FU"]


def test_random_tables_read_back_cell_for_cell_and_line_for_line(monkeypatch):
    monkeypatch.setattr("varstar_dash.formats.tables.text._CHUNK_CELLS", 40)
    rng = np.random.default_rng(0)
    for _ in range(60):
        separator = rng.choice([",", ";", "\t", "|", " ", ", ", "   "])
        order = rng.permutation(3)
        rows = [[f"s{n}", f"{rng.uniform(0, 900):.4f}", "FU"] for n in range(rng.integers(1, 90))]
        lines = [*rng.choice(["Stars of 2024", "# id and so on", "", "12"], rng.integers(3))]
        numbers = []
        for row in [["id", "period", "class"], *rows]:
            lines.append(separator.join(row[column] for column in order))
            numbers.append(len(lines))
            lines += [rng.choice(["", " ", "# cloud"])] * rng.choice([0, 0, 0, 1, 40])
        table = read(rng.choice(["\n", "\r\n"]).join(lines))
        assert sorted(table.columns) == ["class", "id", "period"], lines[:9]
        assert np.c_[*map(table.text, ["id", "period", "class"])].tolist() == rows
        assert table.lines.tolist() == numbers[1:]


def test_a_header_is_found_in_a_table_without_numbers():
    table = read("Labels for the spectra\nFile;Class\na.fits;CV\nb.fits;STAR\n")
    assert list(table.text(table.require("class"))) == ["CV", "STAR"]


def test_a_list_of_names_keeps_its_spaces():
    assert list(read("id\nV 12 Cyg\nRR Lyr\n").text("id")) == ["V 12 Cyg", "RR Lyr"]


def test_columns_lined_up_with_tabs_stay_under_their_names():
    table = read("id\t\tperiod\tclass\nlong-name-1\t0.5\tRRab\nb\t\t0.6\tRRc\n")
    assert list(table.numbers("period")) == [0.5, 0.6]


def test_periods_in_hours_become_days():
    table = read("id,period [h]\na,12\nb,6\n")
    assert list(table.days(table.require("period"))) == [0.5, 0.25]


def test_lines_are_counted_through_titles_comments_and_cells_of_several_lines():
    table = read('Title\n\nid,period,note\na,1.5,"two\nlines"\n# b,2,\n\nc,soon,\n')
    with pytest.raises(VarstarError, match=r"stars.csv, line 8: 'soon' in column 'period'"):
        table.numbers("period")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,period\na,1.5\nb,2,5\nc,3.5\n", "line 3: 3 cells"),
        ("id,period\n" + "a,1.5\n" * 99 + "b,2,2,2,2\n", "line 101: too many cells"),
        ("id period x\na 1.5 2\nb 2\nc 3.5 2\n", "line 3: 2 cells"),
        ('id,period\na,1.5\n"b,2.5\nc,3.5\n', "line 3: a quotation mark"),
        ('id,period\na,1.5\n"b,2.5\nc",3.5\nd,4.5\n', "line 3: a quotation mark"),
        ("id;period\na;1.5\nb;1,234\n", "line 3: '1,234'"),
        ("id,period,period\na,1,2\n", "2 columns that mean 'period'"),
        ("id,other\na,1\n", "no column called 'period'. Its columns are id, other"),
        (b"id,period\n\xe9ta,1\n", "line 2.*Save the file as UTF-8"),
        ("id,period\n", "no rows"),
        ("# nothing\n", "only comments"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (zipped(**{"[Content_Types].xml": "", "xl/a": ""}), "Save the table as CSV"),
        (zipped(a=CLEAN, b=CLEAN), "archive of 2 files"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (b"SIMPLE  = nonsense", "cannot be read as FITS"),
        (b"PAR1 nonsense", "cannot be read as Parquet"),
        ("<?xml version='1.0'?><VOTABLE><RESOURCE>", "cannot be read as VOTable"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused_by_cause(content, message):
    def use():
        table = read(content)
        return table.numbers(table.require("period")), table.text("id")

    with pytest.raises(VarstarError, match=message):
        use()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lambda data: zipped(a=data)])
def test_the_size_limit_counts_unpacked_bytes(pack):
    with pytest.raises(VarstarError, match="more than 1 MB"):
        read(pack(b"1,2\n" * 300_000), limits=Limits(megabytes=1))


def test_the_row_limit_counts_nested_points():
    buffer = io.BytesIO()
    pq.write_table(pa.table({"id": ["a"], "period": [[1.0] * 101]}), buffer)
    assert len(read(buffer.getvalue())) == 101
    with pytest.raises(VarstarError, match="101 rows"):
        read(buffer.getvalue(), limits=Limits(rows=100))


def test_a_votable_cannot_make_the_reader_open_another_file(tmp_path):
    other = tmp_path / "other.bin"
    other.write_bytes(bytes(80))
    content = (
        '<VOTABLE><RESOURCE><TABLE><FIELD name="period" datatype="double"/><DATA><BINARY>'
        f'<STREAM href="{other.as_uri()}"/></BINARY></DATA></TABLE></RESOURCE></VOTABLE>'
    )
    with pytest.raises(VarstarError, match="held elsewhere"):
        read(content)
