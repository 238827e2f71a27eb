"""Which survey wrote a table, and what `data/surveys.toml` says about reading it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from varstar_dash.formats.tables.cells import Table, column_key
from varstar_dash.resources import data_toml


@dataclass(frozen=True)
class Flag:
    """A column that marks bad points. With no test, any value but zero or false is bad."""

    column: str
    reason: str | None = None
    matches: str | None = None
    below: float | None = None
    above: float | None = None
    fainter_by: float | None = None


@dataclass(frozen=True)
class Survey:
    """An entry of `data/surveys.toml`, which explains the fields. An unknown table has no name."""

    name: str | None = None
    has: Sequence[str] = ()
    time: Sequence[str] = ()
    brightness: Sequence[str] = ()
    error: Sequence[str] = ()
    star: Sequence[str] = ()
    lacking: str = ""
    differences: Sequence[str] = ()
    reference: Mapping[str, str] = field(default_factory=dict)
    offset: float | None = None
    unit: str = ""
    no_error: float | None = None
    signed: bool = False
    bands: Mapping[str, str] = field(default_factory=dict)
    flags: Sequence[Flag] = ()
    headless: Sequence[str] = ()

    @property
    def columns(self) -> list[str]:
        """Every column that the entry speaks of."""
        marks = [name for either in self.has for name in either.split("|")]
        roles = *self.time, *self.brightness, *self.error, *self.star, *self.differences
        return [*marks, *roles, *self.reference.values(), *(flag.column for flag in self.flags)]


@cache
def surveys() -> tuple[Survey, ...]:
    """Return the known surveys, and last the entry that fits any table."""
    return tuple(
        Survey(**entry | {"flags": [Flag(**flag) for flag in entry.get("flags", [])]})
        for entry in data_toml("surveys.toml")["survey"]
    )


def recognise(table: Table) -> Survey:
    """Return the first entry whose columns `table` has."""
    keys = set(map(column_key, table.columns))
    return next(
        survey
        for survey in surveys()
        if all(keys.intersection(map(column_key, either.split("|"))) for either in survey.has)
    )


def is_among(column: str, names: Sequence[str]) -> bool:
    """Tell whether `column` goes by one of `names`."""
    return column_key(column) in map(column_key, names)
