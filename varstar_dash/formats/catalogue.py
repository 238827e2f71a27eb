"""A user's table of stars, in the columns, units and class names of a collection."""

import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.classes import UNKNOWN
from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.columns import aliases
from varstar_dash.formats.sexagesimal import sexagesimal_degrees
from varstar_dash.formats.spellings import standard_names
from varstar_dash.formats.tables.cells import MISSING, Table, name_key
from varstar_dash.words import listed, shorten

_MARKS = "epoch_measured", "period_searched"  # in the tables that we export
_MAGNITUDES = "i", "v", "i_mag", "v_mag", "mag_i", "mag_v", "mean_i", "mean_v"


@dataclass(frozen=True)
class Catalogue:
    """`stars` has the standard columns but for magnitudes, and `file` if the table names files."""

    stars: pd.DataFrame
    id_column: str
    notes: dict[str, str]  # how the table was read, for the provenance
    rest: Table  # its other columns, with the rows of `stars`


def catalogue_names() -> list[str]:
    """Return the names by which the header of a catalogue is recognised."""
    return [*(name for names in aliases()["catalogue"].values() for name in names), *_MAGNITUDES]


def find_roles(table: Table, roles: Iterable[str]) -> dict[str, str]:
    """Return the column of each of our `roles` that the table has."""
    names = aliases()["catalogue"]
    table = table.without([f"_{name}" for name in table.columns])  # VizieR adds _RAJ2000 to RAJ2000
    return {role: found for role in roles if (found := table.find(*names.get(role, [role])))}


def find_id(table: Table) -> str:
    """Return the column that names the stars."""
    if len(table.columns) == 1 and not table.has_header:
        return "1"
    found = find_roles(table, ["id"]) or find_roles(table, ["file"])
    return next(iter(found.values()), None) or table.require("id")


def read_catalogue(table: Table, *, leave: Collection[str] = ()) -> Catalogue:
    """Interpret `table`, of which all but the id may be missing. `leave` go to the `rest`."""
    searched = table.without(leave)
    columns = {"id": find_id(searched)} | find_roles(searched, [*aliases()["catalogue"], *_MARKS])
    stars = pd.DataFrame({role: _column(table, role, name) for role, name in columns.items()})
    if (stars["id"] == "").any():
        row = int(np.argmax(stars["id"] == ""))
        raise VarstarError(f"{table.where(row)}: the star has no id. Give it one, or remove it.")

    notes = {"Columns": ", ".join(f"{role} from {name!r}" for role, name in columns.items())}
    if all(role == name for role, name in columns.items()):
        notes = {"Columns": ", ".join(columns)}
    if renamed := standard_names(stars):
        notes["Names"] = listed([f"{given} is {ours}" for given, ours in renamed.items()])
    stars = stars.reindex(columns=stars.columns.union(["period", "epoch"], sort=False))
    if "epoch_measured" in stars:
        stars["epoch"] = stars["epoch"].mask(stars.pop("epoch_measured"))
    rest = _rest(table, columns.values())
    if (rows := _each_once(stars, rest)) is not None:
        stars, rest = stars.iloc[rows].reset_index(drop=True), rest.take(rows)
    return Catalogue(stars, columns["id"], notes, rest)


def _rest(table: Table, used: Collection[str]) -> Table:
    """Drop the `used` columns, nameless padding and row numbers. Raw bytes go unread."""
    dropped, unread = [*used], []
    for position, (header, cells) in enumerate(
        zip(table.columns, table.cells.columns, strict=True)
    ):
        if _holds_bytes(cells):
            unread.append(header)
        elif header == str(position + 1) or header.startswith(("Unnamed: ", "__index_level_")):
            pattern = r"^\d*$" if position == 0 or header.startswith("__") else "^$"
            if pc.all(pc.match_substring_regex(table.strings(header), pattern)).as_py():
                dropped.append(header)
    return replace(table.without(dropped + unread), unread=(*table.unread, *unread))


def _holds_bytes(cells: pa.ChunkedArray) -> bool:
    try:
        if not pa.types.is_primitive(cells.type):
            cells.cast(pa.string())
    except pa.ArrowException:
        return True
    return False


def read_positions(table: Table) -> tuple[np.ndarray, np.ndarray] | None:
    """Return RA and Dec in degrees, if `table` has both."""
    if len(found := find_roles(table, ["ra", "dec"])) < 2:
        return None
    return _degrees(table, found["ra"], is_ra=True), _degrees(table, found["dec"], is_ra=False)


def _column(table: Table, role: str, column: str) -> np.ndarray:
    if role == "period":
        period = table.days(column)
        return np.where(period > 0, period, np.nan)  # 0 and -99 stand for none
    if role == "epoch":
        return table.days(column)
    if role in ("ra", "dec"):
        return _degrees(table, column, is_ra=role == "ra")
    if role in _MARKS:
        return table.booleans(column)
    codes, names = table.categories(column)
    if role == "id":  # as it would be typed
        names = [unicodedata.normalize("NFC", name) for name in names]
    elif role != "file":
        names = [UNKNOWN if name.lower() in MISSING else name for name in names]
    return np.array(names, dtype=object)[codes]


def _degrees(table: Table, column: str, *, is_ra: bool) -> np.ndarray:
    """Read decimal degrees, or sexagesimal hours (RA) and degrees (Dec)."""
    cells = table.strings(column)
    if not np.isnan(sexagesimal_degrees(cells[:1000], is_ra=is_ra)).all():
        values = sexagesimal_degrees(cells, is_ra=is_ra)
        for row in np.flatnonzero(np.isnan(values)).tolist():
            if (cell := cells[row].as_py()).lower() not in MISSING:
                raise VarstarError(
                    f"{table.where(row)}: {shorten(cell)} in column {shorten(column)} is not "
                    "sexagesimal like the others. Write all positions the same way."
                )
    else:
        unit = table.unit(column).lower()
        scale = {"h": 15, "hours": 15, "hourangle": 15, "rad": 180 / np.pi}.get(unit, 1)
        values = table.numbers(column) * scale
    low, high = (0, 360) if is_ra else (-90, 90)
    if (outside := (values < low) | (values > high)).any():
        row = int(np.argmax(outside))
        raise VarstarError(
            f"{table.where(row)}: {values[row]:g}° in column {shorten(column)} is not between "
            f"{low}° and {high}°. Give degrees, or leave the cell empty."
        )
    return values


def _each_once(stars: pd.DataFrame, rest: Table) -> np.ndarray | None:
    """Return the rows to keep if some repeat others, and refuse rows that contradict one."""
    keyed = stars.assign(id=[name_key(star) for star in stars["id"].tolist()])
    if keyed["id"].is_unique:
        return None
    others = [rest.cells[column].to_pandas().rename(column) for column in rest.columns]
    keyed = pd.concat([keyed, *others], axis=1).drop_duplicates()
    ids = keyed.iloc[:, 0]
    if (again := ids.duplicated()).any():
        row = again.idxmax()
        first = ids.eq(ids[row]).idxmax()
        column = keyed.loc[[first, row]].nunique(dropna=False).idxmax()
        raise VarstarError(
            f"{rest.where(row)}: {shorten(stars['id'][row])} is also in {rest.where(first)}, "
            f"with another {shorten(column)}. Keep one of the two rows."
        )
    return keyed.index.to_numpy()
