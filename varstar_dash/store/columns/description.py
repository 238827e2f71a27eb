"""The one description of a column, from which every menu, table and export is made."""

import json
import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from varstar_dash.resources import data_toml

ColumnKind = Literal["number", "magnitude", "text", "flag"]

OWN_FILE = "columns.json"
"""In a collection's folder, the descriptions of the stored columns that are not standard."""

EXPRESSION = "expression"
"""The origin of a column that someone defined."""

COMPONENT = re.compile(r"(pc|ic)([1-9][0-9]{0,2})")


@dataclass(frozen=True)
class Column:
    """The label, title and `needs` follow from the name and the unit, unless they are given."""

    name: str
    kind: ColumnKind = "number"
    unit: str = ""
    origin: str = "catalogue"
    """catalogue, photometry, measured, derived, fit, expression, or a joined table's name."""
    formula: str = ""
    simulated: bool = False
    """Whether it was joined from a table that is marked as simulated."""
    label: str = ""
    title: str = ""
    """Of an axis."""
    needs: str = ""
    """What a star without a value lacks."""
    reverse: bool = False
    """Whether an axis grows down or to the left, as every magnitude's does."""
    format: str = ".3f"
    logarithmic: bool = False
    """Whether it is clustered on as its logarithm."""
    offered: bool = True
    """Whether menus list it."""
    place: int = 0
    """Its order among the standard columns of a fit's table, if it is one of them."""
    listed: int = 0
    """Its order in the page's list of stars, if it is always there."""
    row: str = ""
    """The line of the inspector that a standard column is on."""

    def __post_init__(self) -> None:
        label = self.label or (f"{self.name} (simulated)" if self.simulated else self.name)
        shows_unit = not self.unit or label.endswith((f"({self.unit})", f"[{self.unit}]"))
        filled = {
            "label": label,
            "title": self.title or (label if shows_unit else f"{label} ({self.unit})"),
            "needs": self.needs or label,
            "reverse": self.reverse or self.kind == "magnitude",
        }
        for name, value in filled.items():
            object.__setattr__(self, name, value)

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "magnitude")

    def text(self, value: Any) -> str:
        """Write one value for a reader."""
        if pd.isna(value):
            return "–"
        if self.kind == "flag":
            return "yes" if value else "no"
        return format(value, self.format) if self.is_numeric else str(value)

    def as_dict(self) -> dict[str, str | bool]:
        """Return what is stored of a column that is not standard. `own_column` takes it back."""
        stored = {key: getattr(self, key) for key in ("name", "kind", "unit", "origin", "formula")}
        stored |= {} if self.offered else {"offered": False}
        return stored | {"simulated": True} if self.simulated else stored


def own_column(**stored: Any) -> Column:
    """Describe a column that is not standard, ignoring what a later release may have stored."""
    known = {field.name for field in fields(Column)}
    column = Column(**{key: value for key, value in stored.items() if key in known})
    if column.kind == "magnitude":
        return column
    return replace(column, format=".6g" if column.formula else "")


def described(name: str, values: pd.Series, *, unit: str = "", origin: str = "catalogue") -> Column:
    """Describe a column of a user's table by its values, its unit and its name."""
    kind: ColumnKind = "text"
    if pd.api.types.is_bool_dtype(values):
        kind = "flag"
    elif pd.api.types.is_numeric_dtype(values):
        kind = "magnitude" if _is_magnitude(name, unit, values) else "number"
    unit = "mag" if kind == "magnitude" else unit
    return own_column(name=name, kind=kind, unit=unit, origin=origin)


def band_column(band: str) -> Column:
    """Describe the mean magnitude in a band of a collection's photometry."""
    return own_column(name=band, kind="magnitude", unit="mag", origin="photometry")


@cache
def standard_columns() -> Mapping[str, Column]:
    entries = data_toml("star_columns.toml")["column"]
    return {name: Column(name, **entry) for name, entry in entries.items()}


def standard_column(name: str) -> Column:
    """Describe a standard column or any component."""
    if component := COMPONENT.fullmatch(name):
        first = standard_columns()[f"{component[1]}1"]
        return Column(name, label=name.upper(), origin=first.origin, format=first.format)
    return standard_columns()[name]


def is_reserved(name: str) -> bool:
    reserved = data_toml("star_columns.toml")["reserved"]
    return name in standard_columns() or name in reserved or bool(COMPONENT.fullmatch(name))


def free_name(name: str, taken: Container[str] = ()) -> str:
    """Return `name`, or `name_2`, `name_3`… if it is reserved or `taken`."""
    candidates = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(one for one in candidates if not is_reserved(one) and one not in taken)


def known_bands() -> list[str]:
    """From blue to red."""
    return data_toml("star_columns.toml")["bands"]


def by_wavelength(bands: Iterable[str]) -> list[str]:
    """Sort bands from blue to red, with those that we do not know last."""
    known = {band: at for at, band in enumerate(known_bands())}
    return sorted(bands, key=lambda band: known.get(band, len(known)))


def write_own(folder: Path, columns: Iterable[Column]) -> None:
    """Write `OWN_FILE`, if there are any such columns."""
    if entries := [column.as_dict() for column in columns]:
        (folder / OWN_FILE).write_text(json.dumps(entries))


def read_own(folder: Path, manifest_files: Container[str]) -> list[Column]:
    if OWN_FILE not in manifest_files:
        return []
    return [own_column(**entry) for entry in json.loads((folder / OWN_FILE).read_text())]


def _is_magnitude(name: str, unit: str, values: pd.Series) -> bool:
    """Errors, colours, extinctions and amplitudes are in magnitudes too, so the name decides."""
    bare = re.sub(r"\s*[(\[]mag[)\]]$", "", name)
    if unit not in ("", "mag") or re.search(r"(?i)^(e_|d_?mag)|err|sig|std|amp|diff|-", bare):
        return False
    if re.search(r"(?i)(^|_)mag|mag($|_)", bare):
        return True
    # A z may be a redshift and a b a latitude, unless the values are those of magnitudes.
    is_band = bare.strip("<>") in known_bands()
    return is_band and (
        unit == "mag" or bool(values[values.abs() < 90].between(3, 30).mean() > 0.9)
    )
