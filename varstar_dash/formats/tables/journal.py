"""A journal's machine-readable table (AAS MRT, CDS): fixed columns, described byte by byte."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import CELL_BYTES, Limits
from varstar_dash.formats.tables.cells import NUMBER, Table

_LONGEST_HEADER = 500_000  # characters
_DESCRIPTION = re.compile(
    r"(?im)^byte-by-byte description.*\n(?:.*\n){0,3}? *bytes +format.*\n.*\n"
)
_RULE = re.compile(r"(?m)^(?:-{40,}|={40,}) *$")
_COLUMN = re.compile(r"(?m)^ {0,12}(\d+)(?: *- *(\d+))? +\d*[AIFED]\d+(?:\.\d+)? +(\S+) +(\S+)(.*)")
_NO_VALUE = re.compile(r"\?=(\S+)")
_POSITIONS = {"RA": ("RAh", "RAm", "RAs"), "Dec": ("DEd", "DEm", "DEs")}


def find_description(text: str) -> int | None:
    """Return where the description of the columns starts, if `text` is such a table."""
    found = _DESCRIPTION.search(text, 0, _LONGEST_HEADER)
    return found.end() if found else None


def read_byte_by_byte(name: str, text: str, start: int, limits: Limits) -> Table:
    """Cut the rows into the columns that are described from `start` on."""
    rules = list(_RULE.finditer(text, start, _LONGEST_HEADER))
    # The last rule ends the notes, unless it closes the file.
    if len(rules) > 1 and not text[rules[-1].end() :].strip():
        text = text[: rules.pop().start()]
    body = text[rules[-1].end() :] if rules else ""
    described = _COLUMN.findall(text, start, rules[0].start()) if rules else []
    if not described or not body.strip() or re.search(r"(?m)^\(End\)", body):
        raise VarstarError(
            f"{name} describes a table but does not hold it. Give the journal's machine-readable "
            "table, or download the table from VizieR as VOTable or FITS."
        )
    limits.check_shape(name, body.count("\n") - 1)
    rows = pc.split_pattern(pa.array([body]), "\n").flatten()
    filled = pc.not_equal(pc.utf8_trim_whitespace(rows), "")
    lines = np.flatnonzero(filled) + text.count("\n", 0, rules[-1].end()) + 1
    rows = rows.filter(filled)
    spans = [(max(int(first) - 1, 0), int(last or first)) for first, last, *_ in described]
    limits.check_shape(name, len(rows), len(spans))
    widths = (max(end - begin, CELL_BYTES) for begin, end in spans)
    limits.check_memory(name, len(rows) * sum(widths))

    columns, units = {}, {}
    for n, (*_, unit, label, explanation) in enumerate(described):
        title = label if label.strip("-") and label not in columns else str(n + 1)
        cells = pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(rows, *spans[n]))
        columns[title] = _without_placeholder(cells, explanation)
        units[title] = "" if unit in ("---", "-", "[---]", "[-]") else unit
    # Positions for another equinox must not pass for J2000.
    if not any(row[3] == "RAh" and re.search(r"1[89]\d\d", row[4]) for row in described):
        _join_positions(columns)
    return Table(name, pa.table(columns), lines=lines, units=units)


def _without_placeholder(cells: pa.Array, explanation: str) -> pa.Array:
    """Empty the cells that hold what the explanation gives as `?=-9.99`."""
    if not (found := _NO_VALUE.search(explanation)):
        return cells
    is_missing = pc.equal(cells, found[1])
    if re.fullmatch(NUMBER, found[1]):  # ?=0 also stands for 0.00
        numbers = pc.if_else(pc.match_substring_regex(cells, f"^{NUMBER}$"), cells, None)
        is_missing = pc.equal(numbers.cast(pa.float64()), float(found[1])).fill_null(False)
    elif not found[1].strip("-"):
        is_missing = pc.match_substring_regex(cells, "^-+$")
    return pc.if_else(is_missing, "", cells)


def _join_positions(columns: dict[str, pa.Array]) -> None:
    """Replace the seven parts of a sexagesimal position by the columns RA and Dec."""
    parts = {part for three in _POSITIONS.values() for part in three} | {"DE-"}
    if not parts <= columns.keys() or columns.keys() & {*_POSITIONS, "RAdeg"}:
        return
    columns["DEd"] = pc.binary_join_element_wise(columns.pop("DE-"), columns["DEd"], "")
    for title, three in _POSITIONS.items():
        joined = pc.binary_join_element_wise(*map(columns.pop, three), ":")
        columns[title] = pc.replace_substring_regex(joined, "^[-+]?::$", "")
