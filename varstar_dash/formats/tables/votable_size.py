"""What a VOTable would take to read. astropy sets aside whatever its fields declare."""

import math
import re
from dataclasses import dataclass
from xml.parsers import expat

from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import Limits, TooLarge

_VALUES_PER_MEGABYTE = 20_000  # of the limit; astropy reads them one at a time
_ROW_COST, _ARRAY_COST = 2, 3  # values that take as long as starting a row or an array
_MOST_DESCRIPTIONS = 10_000  # elements other than rows and cells
_STORED_BYTES = {"short": 2, "int": 4, "float": 4, "long": 8, "double": 8, "unicodeChar": 2}


@dataclass
class _Row:
    """What one row of a table holds at the least."""

    values: int = 0
    memory: int = 0
    stored: float = 0  # bytes in a binary stream
    has_arrays: bool = False

    def add(self, field: dict[str, str]) -> None:
        size, kind = field.get("arraysize", "1"), field.get("datatype", "char")
        count = math.prod(int(part[:20]) for part in re.findall(r"\d+", size))
        is_text = kind.lower().endswith(("char", "string"))
        self.values += 1 if is_text else count
        if "arraysize" in field and not is_text:
            self.values += _ARRAY_COST
        self.memory += (4 if is_text else 16) * count + 60 * size.count("*")
        self.stored += (
            4 if "*" in size else count * _STORED_BYTES.get(kind, 1 / 8 if kind == "bit" else 1)
        )
        self.has_arrays |= "*" in size and not is_text


def check_votable(name: str, data: bytes, limits: Limits) -> None:
    """Refuse a VOTable that is too large once read, or that points to data elsewhere."""
    most = _VALUES_PER_MEGABYTE * limits.megabytes
    too_many = TooLarge(
        f"{name} is beyond the limits for a VOTable: about {most:,} values, and "
        f"{_MOST_DESCRIPTIONS:,} descriptions. Save it as FITS, Parquet or CSV."
    )
    # astropy would follow a link, to the network or to a file on the server.
    elsewhere = VarstarError(f"{name} points to data held elsewhere. Save it with its rows inside.")
    if b"<!ENTITY" in data:
        raise elsewhere
    if data.count(b"<") - data.count(b"</") > most + _MOST_DESCRIPTIONS:
        raise too_many
    row, whole, named = _Row(), _Row(), dict[str, _Row]()
    descriptions, inside = 0, ""

    def add_rows(count: float) -> None:
        whole.values += math.ceil(count * (row.values + _ROW_COST))
        whole.memory += math.ceil(count * row.memory)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, descriptions, inside
        inside = tag.rpartition(":")[2]
        if inside == "TR":
            add_rows(1)
        elif inside != "TD" and (descriptions := descriptions + 1) > _MOST_DESCRIPTIONS:
            raise too_many
        elif inside == "TABLE":
            row = named.get(attributes.get("ref", ""), _Row())
            named[attributes.get("ID") or attributes.get("name", "")] = row
        elif inside in ("FIELD", "PARAM"):
            whole.add(attributes)
            if inside == "FIELD":
                row.add(attributes)
        elif inside == "STREAM" and any(key.endswith("href") for key in attributes):
            raise elsewhere

    def text(content: str) -> None:
        if inside == "STREAM":
            stored = 0.75 * len(content)
            add_rows(stored / max(row.stored, 8 * row.values * row.has_arrays, 1e-3))
        elif row.has_arrays and inside == "TD":
            whole.values += len(content.replace(",", " ").split(maxsplit=most)) - 1

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    parser.Parse(data, True)
    limits.check_memory(name, whole.memory)
    if whole.values > most:
        raise too_many
