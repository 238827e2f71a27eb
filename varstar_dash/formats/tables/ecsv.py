"""ECSV: a text table under a YAML header that gives its names, units and arrays."""

import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.formats.tables.cells import column_key
from varstar_dash.formats.tables.layout import Layout

LONGEST_YAML = 250_000  # characters; YAML is slow to read


def read_ecsv_header(name: str, text: str) -> tuple[Layout, dict[str, str], list[int]]:
    """Return the layout, the header's values, and the positions of the columns of arrays."""
    lines = text[:LONGEST_YAML].split("\n")
    end = next((n for n, line in enumerate(lines[:-1]) if line.strip()[:1] not in "#"), None)
    if end is None:
        raise VarstarError(
            f"{name} has no rows in its first {LONGEST_YAML:,} characters. Save it as CSV."
        )
    try:
        header = read_yaml([line[2:] for line in lines[1:end] if not line.startswith("##")])
        columns = header["datatype"]
        names = [str(column["name"]) for column in columns]
        units = [str(column.get("unit") or "") for column in columns]
        arrays = [n for n, one in enumerate(columns) if "[" in str(one.get("subtype"))]
        values = dict(header.get("meta") or {}).items()
        separator = {" ": " ", ",": ",", "\t": "\t"}[header.get("delimiter", " ")]
        if re.sub(r"\W", "", lines[end]) != re.sub(r"\W", "", "".join(names)):
            raise ValueError("the line of names differs")
    except Exception as error:  # YAML may hold anything
        raise VarstarError(
            f"{name} has an ECSV header that is damaged or does not describe its columns. Remove "
            "the lines that start with #, or export it again."
        ) from error
    meta = {column_key(str(k)): str(v) for k, v in values if isinstance(v, str | int | float)}
    layout = Layout(separator, names, len(names), len(names), end + 1, units, starts_with_id=True)
    return layout, meta, arrays


def read_yaml(lines: list[str]) -> dict[str, Any]:
    """Read astropy's description of a table."""
    from astropy.table.meta import get_header_from_yaml  # slow to import

    return get_header_from_yaml(lines)


def split_arrays(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Turn cells such as `[1.5,null]` into lists of text."""
    bare = pc.replace_substring_regex(cells, r'[\[\]" ]', "")
    is_empty = pc.is_in(bare, pa.array(["", "null"]))
    return pc.split_pattern(pc.if_else(is_empty, None, bare), ",")
