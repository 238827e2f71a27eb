"""Text tables as people save them: any separator, title lines, comments, blank rows."""

import io
import re
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import CELL_BYTES, Limits
from varstar_dash.formats.tables.cells import Table, column_key
from varstar_dash.formats.tables.ecsv import read_ecsv_header, split_arrays
from varstar_dash.formats.tables.journal import find_description, read_byte_by_byte
from varstar_dash.formats.tables.layout import (
    COMMENT,
    MOST_COMMENTS,
    RULE,
    SPACES,
    Layout,
    find_layout,
    first_lines,
)

_SETTING = re.compile(r"#+\s*(\w+)\s*[=:]\s*(.+)")
_MOST_STRAYS = 20_000
_CHUNK_CELLS = 200_000  # held as Python strings at once


def read_text_table(name: str, data: bytes, expect: Collection[str], limits: Limits) -> Table:
    """Parse `data`. The header is the line with most of the `expect`ed column keys."""
    if b"\0" in data or re.search(rb"[\x01-\x08\x0e-\x19]", data[:4096]):
        raise VarstarError(
            f"{name} is binary or UTF-16, not a table that can be read. Save it as UTF-8 text "
            "(CSV), VOTable, FITS or Parquet."
        )
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace").read()
    if (lines := text.count("\n")) > limits.rows + MOST_COMMENTS:
        limits.check_shape(name, lines)
    if re.match(r'\s*\[?\s*\{\s*"', text):
        raise VarstarError(f"{name} is JSON. Save the table as CSV, VOTable, FITS or Parquet.")
    if described := find_description(text):
        return read_byte_by_byte(name, text, described, limits)
    if text.startswith("# %ECSV"):
        layout, (_, arrays, meta, _) = read_ecsv_header(name, text)
    else:
        head = first_lines(name, text)
        layout, arrays = find_layout(name, head, expect), []
        settings = (_SETTING.match(line) for line in head[: layout.first_line])
        meta = {column_key(found[1]): found[2].strip() for found in settings if found}
    limits.check_shape(name, 0, layout.widest)
    limits.check_memory(
        name, CELL_BYTES * lines * layout.widest
    )  # as if every row were written in full

    body = _body(text, layout)
    del text  # a long table runs to hundreds of megabytes
    try:
        cells, line_numbers = _rows(name, body, layout)
    except VarstarError:
        if (mended := _without_stray_quotes(body, layout)) == body:
            raise
        cells, line_numbers = _rows(name, mended, layout)
    limits.check_shape(name, cells.num_rows)
    given = layout.names or [""] * layout.width
    names = [column or str(position + 1) for position, column in enumerate(given)]
    for position in arrays:
        if values := pc.sum(pc.count_substring(cells[position], ",")).as_py():
            limits.check_shape(name, values)
        cells = cells.set_column(position, "", split_arrays(cells[position]))
    return Table(
        name,
        cells.rename_columns(names),
        lines=line_numbers,
        has_header=layout.names is not None,
        decimal_comma=layout.decimal_comma,
        units=dict(zip(names, layout.units, strict=False)),
        meta=meta,
    )


def _body(text: str, layout: Layout) -> bytes:
    """Return the rows, with comments blanked, under a row 0 that sets the parser's width."""
    # One cell too many then gets a clearer message than the parser's.
    above = re.match(rf"(?:.*\n?){{{layout.first_line}}}+", text)
    first = layout.separator.join("x" * (layout.widest + 1)) + "\n"
    text = text.replace(above[0] if above else "", first, 1)
    text = re.sub(rf"(?m)\n(?:(?={COMMENT})(?!{layout.hashed_row}).*|(?!$){RULE})", "\n", text)
    if layout.separator == SPACES and "#" in text:
        text = re.sub(f"(?m){layout.remarked_row}", r"\1", text)
    return text.encode()


def _without_stray_quotes(body: bytes, layout: Layout) -> bytes:
    """Take as text a quotation mark that opens a cell of a full row and does not close it.

    AAVSO does not escape those in observers' comments.
    """
    if layout.separator == SPACES or b'"' not in body:
        return body
    apart = re.escape(layout.separator).encode()
    stray = re.compile(rb'(?<=%b) *"[^%b]*+(?<!")' % (apart, apart))

    def mend(line: re.Match[bytes]) -> bytes:
        if line[0].count(layout.separator.encode()) != layout.width - 1:
            return line[0]
        return stray.sub(lambda cell: b'"%b"' % cell[0].replace(b'"', b'""'), line[0])

    return re.sub(
        rb'(?m)^[^"\n]++"(?:[^"\n]*+"[^"\n]*+")*+[^"\n]*+$', mend, body, count=_MOST_STRAYS
    )


def _columns(name: str, body: bytes, layout: Layout) -> list[pa.ChunkedArray]:
    """Split `body` into columns of trimmed text, with a row for each line."""
    if layout.separator != SPACES and b'"' not in body:
        with suppress(pa.ArrowInvalid):  # rows of unequal length
            return _even_columns(body, layout)
    try:
        with pd.read_csv(
            io.BytesIO(body),
            sep=r"\s+" if layout.separator == SPACES else layout.separator,
            header=None,
            names=range(layout.widest + 1),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=_CHUNK_CELLS // layout.widest,
        ) as chunks:
            parts = [
                [pc.utf8_trim_whitespace(pa.array(cells, pa.string())) for cells in rows.values.T]
                for rows in chunks
            ]
    except pd.errors.ParserError as error:
        found = re.search(r"(line|row) (\d+)", str(error))  # from 1 and from 0
        line = f", line {int(found[2]) + layout.first_line - (found[1] == 'line')}" if found else ""
        cause = "a quotation mark is never closed" if "EOF" in str(error) else "too many cells"
        raise VarstarError(f"{name}{line}: {cause}. Correct or remove that line.") from error
    return [pa.chunked_array(part) for part in zip(*parts, strict=True)]


def _even_columns(body: bytes, layout: Layout) -> list[pa.ChunkedArray]:
    """Do `_columns` several times as fast, for full rows with no quotation marks."""
    names = list(map(str, range(layout.width)))
    cells = csv.read_csv(
        pa.BufferReader(b"\n" + body.partition(b"\n")[2]),
        csv.ReadOptions(column_names=names, use_threads=False),
        csv.ParseOptions(delimiter=layout.separator, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    return [pc.utf8_trim_whitespace(column) for column in cells.columns]


def _rows(name: str, body: bytes, layout: Layout) -> tuple[pa.Table, np.ndarray]:
    """Return the rows that hold data, as text, and the line of each."""
    columns = _columns(name, body, layout)
    filled = np.array([pc.binary_length(column).to_numpy() > 0 for column in columns])
    keep = np.logical_or.reduce(filled)
    keep[0] = False
    if layout.names:  # files that were joined repeat the header
        again = [pc.equal(c, n).to_numpy() for c, n in zip(columns, layout.names, strict=False)]
        keep &= ~np.all(again, axis=0)
    counts = (len(columns) - np.argmax(filled[::-1], axis=0)).astype(np.int32)
    lines = np.arange(len(keep), dtype=np.int32) + layout.first_line
    if len(keep) < body.count(b"\n") + (not body.endswith(b"\n")):
        lines = _past_line_breaks(name, columns, lines, layout)
    # Between spaces, nothing tells which cell of a short row is missing.
    short = (counts < layout.width) & (layout.separator == SPACES)
    wrong = keep & (short | (counts > layout.width))
    if wrong.any():
        row = np.argmax(wrong)
        raise VarstarError(
            f"{name}, line {lines[row]}: {counts[row]} cells, where the table has {layout.width} "
            "columns. Give every row one cell for each column, and put text or numbers that "
            "hold the separator in quotation marks."
        )
    names = list(map(str, range(layout.width)))
    cells = pa.table(columns[: layout.width], names=names)
    return cells[1:] if keep[1:].all() else cells.filter(keep), lines[keep]


def _past_line_breaks(
    name: str, columns: list[pa.ChunkedArray], lines: np.ndarray, layout: Layout
) -> np.ndarray:
    """Count the lines inside quoted cells, and refuse a cell that has swallowed rows."""

    def count(text: str) -> np.ndarray:
        return np.array([pc.count_substring(column, text).to_numpy() for column in columns])

    breaks = count("\n")
    lines = lines + np.cumsum(breaks.sum(axis=0)) - breaks.sum(axis=0)
    swallowed = ((breaks > 0) & (count(layout.separator) >= layout.width - 1)).any(axis=0)
    if swallowed.any():
        raise VarstarError(
            f"{name}, line {lines[np.argmax(swallowed)]}: a quotation mark opens here and takes "
            "in the rows below. Close or remove it."
        )
    return lines
