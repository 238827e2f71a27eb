"""ECSV: a text table under a YAML header that gives its names, units and arrays."""

import re
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.formats.tables.cells import column_key
from varstar_dash.formats.tables.layout import Layout

LONGEST_YAML = 250_000  # characters; YAML is slow to read


class Description(NamedTuple):
    units: dict[str, str]  # of every column
    arrays: list[int]  # the positions of the columns that hold them
    meta: dict[str, str]
    separator: str


def read_ecsv_header(name: str, text: str) -> tuple[Layout, Description]:
    """Return where the rows are, and what the header says of them."""
    lines = text[:LONGEST_YAML].split("\n")
    end = next((n for n, line in enumerate(lines[:-1]) if line.strip()[:1] not in "#"), None)
    if end is None:
        raise VarstarError(
            f"{name} has no rows in its first {LONGEST_YAML:,} characters. Save it as CSV."
        )
    try:
        about = read_yaml([line[2:] for line in lines[1:end] if not line.startswith("##")])
        names = list(about.units)
        if re.sub(r"\W", "", lines[end]) != re.sub(r"\W", "", "".join(names)):
            raise ValueError("the line of names differs")
    except Exception as error:  # YAML may hold anything
        raise VarstarError(
            f"{name} has an ECSV header that is damaged or does not describe its columns. Remove "
            "the lines that start with #, or export it again."
        ) from error
    width, units = len(names), list(about.units.values())
    return Layout(about.separator, names, width, width, end + 1, units, starts_with_id=True), about


def read_yaml(lines: list[str]) -> Description:
    """Read astropy's description of a table."""
    from astropy.table.meta import get_header_from_yaml  # slow to import

    header = get_header_from_yaml(lines)
    columns, values = header["datatype"], dict(header.get("meta") or {}).items()
    return Description(
        {str(column["name"]): str(column.get("unit") or "") for column in columns},
        [n for n, column in enumerate(columns) if "[" in str(column.get("subtype"))],
        {column_key(str(k)): str(v) for k, v in values if isinstance(v, str | int | float)},
        {" ": " ", ",": ",", "\t": "\t"}[header.get("delimiter", " ")],
    )


def split_arrays(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Turn cells such as `[1.5,null]` into lists of text."""
    bare = pc.replace_substring_regex(cells, r'[\[\]" ]', "")
    is_empty = pc.is_in(bare, pa.array(["", "null"]))
    return pc.split_pattern(pc.if_else(is_empty, None, bare), ",")
