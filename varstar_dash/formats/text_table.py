"""Text tables as people save them: any separator, title lines, comments, blank rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.formats.cells import COMMA_NUMBER, DAYS_IN, NUMBER, Table, column_key
from varstar_dash.formats.source import Limits

_SAMPLE = 60  # lines that decide the layout
_MOST_COMMENTS = 5_000  # above the table; ECSV describes every column there
_SPACES = " "
# A spreadsheet's error values begin like comments, but stand in rows of data.
_COMMENT = r'[ \t]*(?:"?#(?!N/A|[A-Z/0]+[!?])|\\|```|sep=.$)'
_RULE = r'[-=+|:,;" \t]*$'
_is_comment = re.compile(_COMMENT).match
_is_blank = re.compile(_RULE).match
_is_number = re.compile(f"[<>]?(?:{NUMBER}|{COMMA_NUMBER})").fullmatch
_is_unit = re.compile(
    rf"[(\[].*[)\]]|-*|units?|d|days?|[hbm]?jd|m?mag|deg|[mu]?jy|e-?/s|.*h:m:s.*|.*d:m:s.*"
    rf"|{'|'.join(DAYS_IN)}",
    re.IGNORECASE,
).fullmatch


@dataclass(frozen=True)
class _Layout:
    separator: str
    names: list[str] | None
    width: int
    first_line: int  # of data, counted from 0
    units: list[str]
    decimal_comma: bool


def read_text_table(name: str, data: bytes, expect: Collection[str], limits: Limits) -> Table:
    """Parse `data`. The header is the line with most of the `expect`ed column keys."""
    if b"\0" in data or re.search(rb"[\x01-\x08\x0e-\x19]", data[:4096]):
        raise VarstarError(
            f"{name} is binary or UTF-16, not a table that can be read. Save it as UTF-8 text "
            "(CSV), VOTable, FITS or Parquet."
        )
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace").read()
    if (lines := text.count("\n")) > limits.rows + _MOST_COMMENTS:
        limits.check_shape(name, lines)
    head = _first_lines(text)
    try:
        layout = _find_layout(name, head, expect)
    except csv.Error as error:
        raise VarstarError(f"{name} is not a table: its lines are too long.") from error
    limits.check_shape(name, 0, layout.width)

    cells, line_numbers = _parse(name, text, layout)
    limits.check_shape(name, cells.num_rows)
    given = layout.names or [""] * layout.width
    names = [column or str(position + 1) for position, column in enumerate(given)]
    settings = (re.match(r"#+\s*(\w+)\s*[=:]\s*(.+)", line) for line in head[: layout.first_line])
    return Table(
        name,
        cells.rename_columns(names),
        lines=line_numbers,
        has_header=layout.names is not None,
        decimal_comma=layout.decimal_comma,
        units=dict(zip(names, layout.units, strict=False)),
        meta={column_key(found[1]): found[2].strip() for found in settings if found},
    )


def _first_lines(text: str) -> list[str]:
    lines, content = [], 0
    for found in islice(re.finditer(r"(?m)^.*$", text), _MOST_COMMENTS):
        lines.append(found[0])
        content += not (_is_comment(found[0]) or _is_blank(found[0]))
        if content == _SAMPLE:
            break
    return lines


def _split(line: str, separator: str) -> list[str]:
    if separator == _SPACES:
        line = line.replace("\t", " ").strip()
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _count_numbers(cells: list[str]) -> int:
    return sum(1 for cell in cells if _is_number(cell))


def _find_separator(lines: list[str]) -> str:
    """Choose what splits most lines, and into the most numbers."""
    late = lines[len(lines) // 2 :][:8]  # titles are at the top
    split = {
        separator: [_split(line, separator) for line in late]
        for separator in "\t;|,"
        if 2 * sum(separator in line for line in late) > len(late)
    }
    if not split:
        return _SPACES
    best = max(split, key=lambda separator: sum(map(_count_numbers, split[separator])))
    words = [line.split() for line in late]
    # Spaces between numbers with decimal commas, or mixed with tabs.
    if all(_count_numbers(row) == len(row) > 1 for row in words) and any(
        " " in cell for row in split[best] for cell in row
    ):
        return _SPACES
    # Columns lined up by eye, with as many tabs as it took.
    ragged = len({line.rstrip().count("\t") for line in lines}) > 1
    if best == "\t" and ragged and len({len(line.split()) for line in lines}) == 1:
        return _SPACES
    return best


def _find_layout(name: str, head: list[str], expect: Collection[str]) -> _Layout:
    content = [n for n, line in enumerate(head) if not (_is_comment(line) or _is_blank(line))]
    if not content:
        raise VarstarError(f"{name} has no rows, only comments. Export or download it again.")
    separator = _find_separator([head[n] for n in content])
    rows = {n: _split(head[n], separator) for n in content}
    late = [rows[n] for n in content[len(content) // 2 :]]
    width = Counter(map(len, late)).most_common(1)[0][0]
    numbers = max(map(_count_numbers, late))

    def is_data(cells: list[str]) -> bool:
        if len(cells) > 1 and cells == list(map(str, range(width))):
            return False  # what pandas writes for unnamed columns
        signs = len(cells) == width, bool(_is_number(cells[0])), 2 * _count_numbers(cells) > numbers
        return sum(signs) >= 2

    start = next((n for n in content if is_data(rows[n])), len(head))
    header, names = _find_header(head[:start], separator, width, numbers, expect)
    units: list[str] = []
    if names is not None:
        after = [n for n in content if n > header]
        if separator == _SPACES:  # an IPAC table has lines of types and units between bars
            after = [n for n in after if not head[n].startswith("|")]
        if after and numbers and all(map(_is_unit, rows[after[0]])):
            units = [unit.strip("()[]") for unit in rows[after.pop(0)]]
        start, width = after[0] if after else len(head), len(names)
        if width == 1 and separator == _SPACES:
            separator = "\t"  # a list of names, which may hold spaces
    elif start == len(head):
        start = content[0]

    cells = [cell for n in content if n >= start for cell in rows[n] if _is_number(cell)]
    comma = any("," in cell for cell in cells) and not any("." in cell for cell in cells)
    return _Layout(separator, names, width, start, units, comma)


def _find_header(
    lines: list[str], separator: str, width: int, numbers: int, expect: Collection[str]
) -> tuple[int, list[str] | None]:
    """Return the header's line and names: the most expected, or else the last that fits.

    Rows of data have `width` cells, of which up to `numbers` are numbers.
    """
    best: tuple[int, list[str] | None] = -1, None
    best_score = (0, False)
    for n, line in enumerate(lines):
        commented = _is_comment(line) is not None
        bare = re.sub(r'^\s*("?)#+\s*(?:(?i:fields|columns)\s*[=:])?', r"\1", line)
        cells = _split(bare, separator)
        if (len(cells) != width or "|" in line) and (commented or separator == _SPACES):
            cells = re.findall(r"[^\s,;|(\[]+(?:\s*[(\[][^)\]]*[)\]])?", bare)
        fits = len(cells) == width
        if _is_blank(bare) or (commented and not fits):
            continue
        known = len({key for key in map(column_key, cells) if key in expect})
        # A spreadsheet pads a title with separators.
        is_title = numbers and (len(cells) < width or 2 * sum(map(bool, cells)) <= width)
        if separator == _SPACES and len(cells) == 1 and numbers < 2:
            is_title = False  # it heads a list of names that hold spaces
        if known < 2 and (is_title or _count_numbers(cells)):
            continue
        if known and (fits or known > 1 or separator != _SPACES or len(cells) == 1):
            if (known, fits) > best_score:
                best, best_score = (n, cells), (known, fits)
        elif numbers and fits and not (commented or best_score[0] or all(map(_is_unit, cells))):
            best = n, cells
    return best


def _parse(name: str, text: str, layout: _Layout) -> tuple[pa.Table, np.ndarray]:
    """Return the rows as text, and the line of each."""
    body = "".join(text.split("\n", layout.first_line)[layout.first_line :])
    body = re.sub(rf"(?m)\n(?:{_COMMENT}.*|{_RULE})", "\n", "\n" + body)
    spaces = layout.separator == _SPACES
    room = layout.width + 8  # for separators that trail a row
    offset = layout.first_line - 1  # the line of the parser's row 0, which sets the width
    try:
        with pd.read_csv(
            io.BytesIO((layout.separator.join("x" * room) + body).encode()),
            sep=r"\s+" if spaces else layout.separator,
            header=None,
            names=range(room),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=1 + 2_000_000 // room,
        ) as chunks:
            parts = [
                [pa.array(values, pa.string()) for values in chunk.to_numpy().T] for chunk in chunks
            ]
    except pd.errors.ParserError as error:
        found = re.search(r"(line|row) (\d+)", str(error))
        line = f", line {int(found[2]) + offset + (found[1] == 'row')}" if found else ""
        cause = "a quotation mark is never closed" if "EOF" in str(error) else "too many cells"
        raise VarstarError(f"{name}{line}: {cause}. Correct or remove that line.") from error

    columns = [pc.utf8_trim_whitespace(pa.chunked_array(part)) for part in zip(*parts, strict=True)]
    filled = np.array([pc.binary_length(column).to_numpy() > 0 for column in columns])
    keep = filled.sum(axis=0) > 0
    keep[0] = False
    if layout.names:  # files that were joined repeat the header
        again = [pc.equal(c, n).to_numpy() for c, n in zip(columns, layout.names, strict=False)]
        keep &= ~np.all(again, axis=0)
    counts = room - np.argmax(filled[::-1], axis=0)
    lines = np.arange(len(keep)) + offset + 1
    if len(keep) < body.count("\n") + (not body.endswith("\n")):
        lines = _past_line_breaks(name, columns, lines, layout)
    # Between spaces, nothing tells which cell of a short row is missing.
    wrong = keep & ((counts != layout.width) if spaces else (counts > layout.width))
    if wrong.any():
        row = np.argmax(wrong)
        raise VarstarError(
            f"{name}, line {lines[row]}: {counts[row]} cells, where the table has {layout.width} "
            "columns. Give every row one cell for each column, and put text or numbers that "
            "hold the separator in quotation marks."
        )
    names = list(map(str, range(layout.width)))
    return pa.table(columns[: layout.width], names=names).filter(keep), lines[keep]


def _past_line_breaks(
    name: str, columns: list[pa.ChunkedArray], lines: np.ndarray, layout: _Layout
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
