"""Small files that unpack to gigabytes, and the largest valid ones: time and peak memory of each.

Every file is read by a fresh process whose address space is limited, so this is safe to run on
any version of the readers.
"""

import bz2
import gzip
import io
import json
import lzma
import resource
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from astropy.io import fits

ADDRESS_SPACE = 4 * 2**30
MB = 10**6


def curve(rows: int) -> dict[str, np.ndarray]:
    days = 5000 + 0.01 * np.arange(rows)
    return {"time": days, "mag": np.round(15 + np.sin(days), 2)}


def csv(rows: int) -> bytes:
    lines = map("{:.2f},{},0.02\n".format, *(values.tolist() for values in curve(rows).values()))
    return ("time,mag,err\n" + "".join(lines)).encode()


def zipped(packed: bytes, method: int, declared: int) -> bytes:
    """A zip archive whose one member is the stream `packed`, said to hold `declared` bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("star.csv", packed)
        archive.filelist[0].compress_type, archive.filelist[0].file_size = method, declared
    return buffer.getvalue()


def packed_zeros(compressor, megabytes: int) -> bytes:
    return b"".join(compressor.compress(bytes(MB)) for _ in range(megabytes)) + compressor.flush()


def parquet(columns: dict, **options) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer, compression="zstd", store_schema=False, **options)
    return buffer.getvalue()


def repeated(text: str, rows: int) -> pa.Array:
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [text])


def constant_columns(value: object, rows: int = 500_000, count: int = 900) -> bytes:
    cells = repeated(value, rows) if isinstance(value, str) else pa.array(np.full(rows, value))
    return parquet(curve(rows) | {f"c{n}": cells for n in range(count)})


def nested(rows: int, **columns: pa.Array) -> bytes:
    lists = {name: pa.array(values) for name, values in curve(rows).items()} | columns
    star = {name: pa.ListArray.from_arrays([0, rows], cells) for name, cells in lists.items()}
    return parquet(star | {"id": ["a" if columns else "a" * 10_000]})


def prefixed_strings(rows: int = 20_000) -> bytes:
    text = pa.chunked_array([pa.array(["x" * 100_000] * 100)] * (rows // 100))
    encoding = {"band": "DELTA_BYTE_ARRAY"}
    return parquet(curve(rows) | {"band": text}, use_dictionary=False, column_encoding=encoding)


def votable(field: str, rows: int, cell: str = "<TD/>") -> bytes:
    fields = '<FIELD name="time" datatype="double"/><FIELD name="mag" datatype="double"/>' + field
    body = "".join(f"<TR><TD>{n}</TD><TD>{n % 7}</TD>{cell}</TR>" for n in range(rows))
    table = f"<TABLE>{fields}<DATA><TABLEDATA>{body}</TABLEDATA></DATA></TABLE>"
    return f"<VOTABLE><RESOURCE>{table}</RESOURCE></VOTABLE>".encode()


def wide_field(kind: str, size: str = "8000") -> str:
    return f'<FIELD name="note" datatype="{kind}" arraysize="{size}"/>'


def hdu(cards: dict, data: bytes = b"") -> bytes:
    return fits.Header(cards).tostring().encode() + data + bytes(-len(data) % 2880)


PRIMARY = {"SIMPLE": True, "BITPIX": 8, "NAXIS": 0}
SOLUTION = {"CRVAL1": 4000.0, "CDELT1": 0.001}


def fits_table(forms: dict[str, str], width: int, rows: int, data: bytes, **more) -> bytes:
    cards = {"XTENSION": "BINTABLE", "BITPIX": 8, "NAXIS": 2, "NAXIS1": width, "NAXIS2": rows}
    cards |= {"PCOUNT": len(data) - width * rows, "GCOUNT": 1, "TFIELDS": len(forms)}
    for n, (name, form) in enumerate(forms.items(), start=1):
        cards |= {f"TTYPE{n}": name, f"TFORM{n}": form}
    return hdu(PRIMARY) + hdu(cards | more, data)


def shared_heap(*names: str, rows: int = 5000, values: int = 100_000) -> bytes:
    """Every cell of every row is the same long array."""
    data = struct.pack(">ii", values, 0) * len(names) * rows + bytes(8 * values)
    return fits_table(dict.fromkeys(names, f"PD({values})"), 8 * len(names), rows, data)


def tiled_image(tiles: int = 1000, width: int = MB) -> bytes:
    tile = gzip.compress(bytes(width))
    cards = {"ZIMAGE": True, "ZCMPTYPE": "GZIP_1", "ZBITPIX": 8, "ZNAXIS": 2, "ZNAXIS1": width}
    cards |= {"ZNAXIS2": tiles, "ZTILE1": width, "ZTILE2": 1, **SOLUTION}
    data = struct.pack(">ii", len(tile), 0) * tiles + tile
    return fits_table({"COMPRESSED_DATA": "PB"}, 8, tiles, data, **cards)


def long_image(pixels: int = 45 * MB) -> bytes:
    return hdu(PRIMARY | {"NAXIS": 1, "NAXIS1": pixels} | SOLUTION, b"\1\2" * (pixels // 2))


def letters(columns: int) -> bytes:
    forms = {"time": "B", "mag": "B"} | {f"c{n}": "A" for n in range(columns - 2)}
    return fits_table(forms, columns, MB, b"a" * columns * MB)


def many_extensions(count: int = 17_000) -> bytes:
    return hdu(PRIMARY) + fits_table({"a": "D"}, 8, 0, b"")[2880:] * count


def long_header(cards: int = 500_000) -> bytes:
    primary, table = hdu(PRIMARY), fits_table({"time": "D", "mag": "D"}, 16, 0, b"")[2880:]
    filler = b"".join(f"K{n:07}= 1".ljust(80).encode() for n in range(cards // 36 * 36))
    return primary + table[:960] + filler + table[960:]


def text_of(header: str, line: str, megabytes: int = 45) -> bytes:
    return gzip.compress((header + line * (megabytes * MB // len(line))).encode(), 1)


def labelled(column: str) -> bytes:
    rows = "".join(f"s{n // 2},{n % 999},{n % 7}\n" for n in range(1_800_000))
    return gzip.compress(f"{column},time,mag\n{rows}".encode(), 1)


GOOD_ROWS = "time mag\n" + "".join(f"{n}.5 {n % 7}\n" for n in range(99))
FILES: dict[str, Callable[[], bytes]] = {
    "An ordinary light curve": lambda: csv(1000),
    "CSV of 2 million rows": lambda: csv(2_000_000),
    "Parquet of 2 million rows": lambda: parquet(curve(2_000_000)),
    "VOTable of 900,000 values": lambda: votable(
        '<FIELD name="x" datatype="double"/>' * 22, 37_500, "<TD>1.5</TD>" * 22
    ),
    "zip, bzip2, 1 GB": lambda: zipped(packed_zeros(bz2.BZ2Compressor(), 1000), 12, 10**9),
    "zip, bzip2, size understated": lambda: zipped(packed_zeros(bz2.BZ2Compressor(), 1000), 12, 9),
    "gzip, 1 GB": lambda: gzip.compress(bytes(100 * MB)) * 10,
    "gzip, 2 million empty parts": lambda: gzip.compress(b"") * 2_000_000,
    "xz, 1 GB": lambda: lzma.compress(bytes(100 * MB), preset=0) * 10,
    "Parquet, 900 constant columns": lambda: constant_columns(1.5),
    "Parquet, 900 constant columns of text": lambda: constant_columns("text"),
    "Parquet, a long repeated string": lambda: parquet(
        curve(MB) | {"band": repeated("x" * 3000, MB)}
    ),
    "Parquet, strings stored as prefixes": prefixed_strings,
    "Nested Parquet, a long id": lambda: nested(MB),
    "Nested Parquet, a long repeated string": lambda: nested(MB, band=repeated("x" * 3000, MB)),
    "VOTable, text of arraysize 8000": lambda: votable(wide_field("char"), 120_000),
    "VOTable, numbers of arraysize 8000": lambda: votable(wide_field("double"), 120_000),
    "VOTable, 9 million cells": lambda: votable(
        wide_field("char", "*") * 900, 10_000, "<TD/>" * 900
    ),
    "VOTable, an array of 20 million": lambda: votable(
        wide_field("double", "*"), 1, f"<TD>{'1 ' * 20 * MB}</TD>"
    ),
    "FITS, one array in every cell": lambda: shared_heap("time", "mag"),
    "FITS, 360 million bits": lambda: fits_table({"time": "8000X"}, 1000, 45_000, bytes(45 * MB)),
    "FITS, 45 million letters": lambda: letters(45),
    "FITS, 12 million letters": lambda: letters(12),
    "FITS, 17,000 extensions": many_extensions,
    "FITS, 500,000 header cards": long_header,
    "Text, 900 columns": lambda: text_of("time,mag" + ",c" * 898 + "\n", "1," * 899 + "2\n"),
    "Text, 12 million cells": lambda: text_of("time,mag" + ",c" * 18 + "\n", "1," * 19 + "2\n", 24),
    "Text, 900,000 bands": lambda: labelled("band"),
    "Text, 900,000 stars": lambda: labelled("star"),
    "Text, 1.8 million dates": lambda: text_of("date,mag\n", "13 Jan 2024 13:08:41,12\n"),
    "Text, one long line": lambda: text_of(GOOD_ROWS, "1 "),
    "Text, long comments": lambda: text_of("", "#" + "a " * 5000 + "\n"),
    "ECSV, an array of 20 million": lambda: text_of(
        "# %ECSV 1.0\n# ---\n# datatype:\n# - {name: time, subtype: 'int8[null]'}\ntime\n", "1,"
    ),
    "Spectrum, one array in every cell": lambda: shared_heap("wave", "flux"),
    "Spectrum, tiles of 1 GB": tiled_image,
    "Spectrum, 45 million pixels": long_image,
}


def read_once(path: Path, *, is_spectrum: bool) -> dict:
    import astropy.io.votable  # noqa: F401, so that no file is charged for imports

    from varstar_dash.errors import VarstarError
    from varstar_dash.formats.curves.reader import read_light_curve
    from varstar_dash.formats.spectra.reader import read_spectrum

    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
    start, outcome = time.process_time(), "read"
    try:
        (read_spectrum if is_spectrum else read_light_curve)(path)
    except VarstarError as error:
        outcome = f"refused: {error}"
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2]
    return {
        "seconds": time.process_time() - start,
        "mb": int(peak.split()[0]) / 1e3,
        "outcome": outcome,
    }


def main(words: list[str]) -> None:
    print("| File | Size | CPU time | Peak memory | Outcome |\n|---|--:|--:|--:|---|")
    for name, make in FILES.items():
        if words and not any(word in name for word in words):
            continue
        with tempfile.TemporaryDirectory() as folder:
            size = (path := Path(folder, "file")).write_bytes(make())
            command = [sys.executable, __file__, "--read", path, name]
            answer = subprocess.run(command, capture_output=True, check=False)
        cells = "| | ran out of time or memory"
        if answer.returncode == 0:
            cells = "{seconds:.1f} s | {mb:,.0f} MB | {outcome:.70}".format(
                **json.loads(answer.stdout)
            )
        print(f"| {name} | {size / 1e3:,.0f} kB | {cells} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--read"]:
        print(json.dumps(read_once(Path(sys.argv[2]), is_spectrum="Spectrum" in sys.argv[3])))
    else:
        main(sys.argv[1:])
