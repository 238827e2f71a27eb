"""A user's table of stars, in the columns, units and class names of a collection."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varstar_dash.classes import UNKNOWN
from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.columns import FAINTEST, aliases
from varstar_dash.formats.sexagesimal import sexagesimal_degrees
from varstar_dash.formats.spellings import standard_names
from varstar_dash.formats.tables.cells import MISSING, Table, name_key
from varstar_dash.words import listed, shorten

_MARKS = "epoch_measured", "period_searched"  # in the tables that we export


@dataclass(frozen=True)
class Catalogue:
    """`stars` has the columns of `build_collection`, and `file` if the table names the files."""

    stars: pd.DataFrame
    id_column: str
    notes: dict[str, str]  # how the table was read, for the provenance


def catalogue_names() -> list[str]:
    """Return the names by which the header of a catalogue is recognised."""
    return [name for names in aliases()["catalogue"].values() for name in names]


def read_catalogue(table: Table, *, only: Collection[str] | None = None) -> Catalogue:
    """Interpret `table`, or `only` some of our columns in it. All but the id may be missing."""
    roles = aliases()["catalogue"] | {mark: [mark] for mark in _MARKS}
    roles = {role: names for role, names in roles.items() if only is None or role in only}
    columns = {role: column for role, names in roles.items() if (column := table.find(*names))}
    if "id" not in columns:
        is_list = len(table.columns) == 1 and not table.has_header
        columns["id"] = "1" if is_list else columns.get("file") or table.require("id")
    stars = pd.DataFrame({role: _column(table, role, name) for role, name in columns.items()})
    if (stars["id"] == "").any():
        row = int(np.argmax(stars["id"] == ""))
        raise VarstarError(f"{table.where(row)}: the star has no id. Give it one, or remove it.")

    notes = {"Columns": ", ".join(f"{role} from {name!r}" for role, name in columns.items())}
    if all(role == name for role, name in columns.items()):
        notes = {"Columns": ", ".join(columns)}
    unused = [c for c in table.columns if c not in columns.values() and not c.isdecimal()]
    if unused and only is None:
        notes["Columns not used"] = listed(unused)
    if renamed := standard_names(stars):
        notes["Names"] = listed([f"{given} is {ours}" for given, ours in renamed.items()])
    stars = stars.reindex(columns=stars.columns.union(["period", "epoch"], sort=False))
    if "epoch_measured" in stars:
        stars["epoch"] = stars["epoch"].mask(stars.pop("epoch_measured"))
    return Catalogue(_each_once(table, stars), columns["id"], notes)


def read_positions(table: Table) -> tuple[np.ndarray, np.ndarray] | None:
    """Return RA and Dec in degrees, if `table` has both. VizieR repeats them as `_RAJ2000`."""
    names = [name for name in table.columns if name[:1] != "_" or name[1:] not in table.columns]
    table = replace(table, cells=table.cells.select(names))
    ra, dec = (table.find(*aliases()["catalogue"][role]) for role in ("ra", "dec"))
    if ra is None or dec is None:
        return None
    return _degrees(table, ra, is_ra=True), _degrees(table, dec, is_ra=False)


def _column(table: Table, role: str, column: str) -> np.ndarray:
    if role == "period":
        period = table.days(column)
        return np.where(period > 0, period, np.nan)  # 0 and -99 stand for none
    if role == "epoch":
        return table.days(column)
    if role in ("i_mag", "v_mag"):
        mag = table.numbers(column)
        return np.where(np.abs(mag) < FAINTEST, mag, np.nan)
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


def _each_once(table: Table, stars: pd.DataFrame) -> pd.DataFrame:
    """Drop rows that repeat another, and refuse rows that contradict one."""
    keyed = stars.assign(id=[name_key(star) for star in stars["id"].tolist()])
    if keyed["id"].is_unique:
        return stars
    keyed = keyed.drop_duplicates()
    if (again := keyed["id"].duplicated()).any():
        row = again.idxmax()
        first = keyed["id"].eq(keyed["id"][row]).idxmax()
        raise VarstarError(
            f"{table.where(row)}: {shorten(stars['id'][row])} is also in {table.where(first)}, "
            "with other values. Keep one of the two rows."
        )
    return stars.loc[keyed.index].reset_index(drop=True)
