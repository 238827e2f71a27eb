"""A small file cannot unpack to a large one. These are small versions of the benchmark's files."""

import base64
import bz2
import gzip
import io
import lzma
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks import oversized as files
from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.reader import CurveTable, read_light_curve
from varstar_dash.formats.source import Limits, read_source
from varstar_dash.formats.spectra.reader import read_spectrum
from varstar_dash.formats.tables.parquet_pages import pages
from varstar_dash.formats.tables.reader import read_table

SMALL = Limits(megabytes=1)
MEMORY = "would unpack to .* limit for one file is 4 MB"
VALUES = "limits for a VOTable"


def zipped(content, method):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.writestr("star.csv", content)
    return buffer.getvalue()


def binary_votable(field, content):
    stream = f'<STREAM encoding="base64">{base64.b64encode(content).decode()}</STREAM>'
    table = f"<TABLE>{field}<DATA><BINARY>{stream}</BINARY></DATA></TABLE>"
    return f"<VOTABLE><RESOURCE>{table}</RESOURCE></VOTABLE>".encode()


@pytest.mark.parametrize("declared", [9, 30 * 10**6])
def test_a_bzip2_zip_is_unpacked_no_further_than_the_limit(declared):
    content = files.zipped(bz2.compress(bytes(30 * 10**6)), zipfile.ZIP_BZIP2, declared)
    tracemalloc.start()
    try:
        with pytest.raises(VarstarError, match="more than 1 MB"):
            read_source(("star.zip", content), SMALL)
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("method", [0, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_every_kind_of_zip_still_unpacks(method):
    content = files.csv(5000)
    assert read_source(("star.zip", zipped(content, method)))[1] == content


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_a_file_packed_in_parts_is_read_whole(pack):
    content = files.csv(5000)
    parts = pack(content[:50_000]) + pack(b"") + pack(content[50_000:]) + bytes(12)
    assert read_source(("star", parts))[1] == content
    with pytest.raises(VarstarError, match="cut short"):
        read_source(("star", parts[:-30]))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gzip.compress(b"") * 21_000, "20,000 parts"),
        (lambda: lzma.compress(bytes(2 * 10**6)), "more than 1 MB"),
        (lambda: files.constant_columns(1.5, 5000, 200), MEMORY),
        (lambda: files.constant_columns("text", 5000, 200), MEMORY),
        (
            lambda: files.parquet(files.curve(5000) | {"a": files.repeated("x" * 3000, 5000)}),
            MEMORY,
        ),
        (lambda: files.prefixed_strings(100), MEMORY),
        (lambda: files.nested(5000), MEMORY),
        (lambda: files.nested(5000, band=files.repeated("x" * 3000, 5000)), MEMORY),
        (lambda: files.votable(files.wide_field("char"), 500), MEMORY),
        (lambda: files.votable(files.wide_field("double", "&#56;000"), 500), MEMORY),
        (lambda: files.votable("", 6000, ""), VALUES),
        (
            lambda: files.votable(files.wide_field("int", "*"), 1, f"<TD>{'1 ' * 30_000}</TD>"),
            VALUES,
        ),
        (lambda: binary_votable(files.wide_field("char", "8000*"), bytes(4000)), MEMORY),
        (lambda: binary_votable(files.wide_field("char", "0"), bytes(4000)), VALUES),
        (lambda: files.shared_heap("time", "mag", rows=100, values=5000), MEMORY),
        (lambda: files.fits_table({"time": "8000X"}, 1000, 500, bytes(500_000)), MEMORY),
        (lambda: ("time,mag" + ",c" * 98 + "\n" + ("1," * 99 + "2\n") * 4000).encode(), MEMORY),
    ],
)
def test_a_table_is_refused_by_what_it_would_unpack_to(make, message):
    with pytest.raises(VarstarError, match=message):
        read_table(("star", make()), expect=["time"], limits=SMALL)


@pytest.mark.parametrize("read", [read_light_curve, read_spectrum])
def test_fits_headers_are_counted_before_they_are_read(read):
    for content in files.many_extensions(600), files.long_header(21_000):
        with pytest.raises(VarstarError, match="more than 20,000 header cards"):
            read(("star.fits", content))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: files.tiled_image(30), "has 30,000,000 pixels"),
        (lambda: files.long_image(2_100_000), "has 2,100,000 pixels"),
        (lambda: files.shared_heap("wave", "flux", rows=200, values=50_000), "would unpack to"),
    ],
)
def test_a_spectrum_is_refused_by_what_it_would_unpack_to(make, message):
    with pytest.raises(VarstarError, match=f"^star.fits {message}"):
        read_spectrum(("star.fits", make()))


def test_a_light_curve_leaves_needless_parquet_columns_unread_until_they_are_chosen():
    spare = {f"c{n}": pa.array(np.full(50, 0.25)) for n in range(100)}
    source = "star.parquet", files.parquet(files.curve(50) | spare | {"mag_err": [0.5] * 50})
    assert len(CurveTable.read(source).table.columns) == 7
    curve = read_light_curve(source)
    assert (len(curve.columns), curve.photometry.err[0]) == (103, 0.5)
    assert read_light_curve(source, err="c99").photometry.err[0] == 0.25


def test_real_tables_give_the_same_points_when_only_needed_columns_are_read(real_data):
    folders = real_data / "cases", real_data / "lightcurve-files"
    for path in (path for folder in folders for path in folder.iterdir() if path.suffix != ".dat"):
        whole = CurveTable.read(path)
        cells = whole.table.cells
        columns = {f"spare{n}": np.zeros(len(cells)) for n in range(6)}
        for title in cells.column_names:
            try:
                columns[title] = pd.to_numeric(cells[title].to_pandas())
            except (ValueError, TypeError):
                columns[title] = cells[title]
        ours, theirs = whole.curve(), read_light_curve((path.name, files.parquet(columns)))
        assert (theirs.err_column, theirs.dropped) == (ours.err_column, ours.dropped), path.name


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("dictionary", [True, False])
def test_parquet_pages_hold_what_an_honest_footer_says(version, dictionary):
    columns = files.curve(3000) | {"id": [f"s{n // 9}" for n in range(3000)], "a": [[1, 2]] * 3000}
    options = {"data_page_size": 500, "row_group_size": 2000, "write_page_checksum": True}
    data = files.parquet(columns, data_page_version=version, use_dictionary=dictionary, **options)
    footer = pq.read_metadata(pa.BufferReader(data))
    for chunk in (footer.row_group(group).column(n) for group in range(2) for n in range(4)):
        found = list(pages(data, chunk))
        assert sum(page.values for page in found if not page.is_dictionary) == chunk.num_values
        headers = chunk.total_uncompressed_size - sum(page.size for page in found)
        assert 0 < headers < 100 * len(found)


def test_a_parquet_footer_that_understates_its_pages_is_not_believed():
    data = files.parquet({"id": ["x" * 1_500_000]}, use_dictionary=False)
    size = pq.read_metadata(pa.BufferReader(data)).row_group(0).total_byte_size
    written = bytes((2 * size >> 7 * n) & 127 | (128 if n < 3 else 0) for n in range(4))
    data = data.replace(written, b"\x82\x80\x80\x00")
    assert pq.read_metadata(pa.BufferReader(data)).row_group(0).total_byte_size == 1
    with pytest.raises(VarstarError, match="more than 1 MB"):
        read_table(("star", data), limits=SMALL)


@pytest.mark.parametrize(("column", "count"), [("band", 201), ("star", 100_001)])
def test_a_light_curve_file_holds_a_bounded_number_of_bands_and_stars(column, count):
    text = f"{column},time,mag\n" + "".join(f"s{n // 2},{n},12\n" for n in range(2 * count))
    with pytest.raises(VarstarError, match=f"has {count:,} {column}s in column"):
        read_light_curve(("star", text.encode()))


def test_columns_of_one_name_do_not_stop_a_light_curve():
    text = "time,mag,note,note\n" + "".join(f"{n},{n % 3},a,b\n" for n in range(9))
    assert read_light_curve(("star", text.encode())).columns[2:] == ("note (1)", "note (2)")
