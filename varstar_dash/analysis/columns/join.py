"""Adding the columns of a user's table to a collection: first the match, then keeping it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from varstar_dash.analysis.columns.matching import MatchBy, RowMatches, match_rows
from varstar_dash.errors import VarstarError
from varstar_dash.formats.catalogue import catalogue_names
from varstar_dash.formats.curves.columns import is_simulated
from varstar_dash.formats.source import MANY_STARS, ONE_FILE, Limits, Source
from varstar_dash.formats.tables.cells import NUMBER, Table
from varstar_dash.formats.tables.reader import read_table
from varstar_dash.formats.tables.typed import typed_column, without_placeholders
from varstar_dash.store.collection import Collection
from varstar_dash.store.columns.adding import LONGEST_NAME, keep_joined
from varstar_dash.store.columns.description import Column, described, free_name, own_column
from varstar_dash.words import counted, first_few, listed, shorten

SEPARATION = "separation"
_SIMULATED = "simulated_values"
_EXAMPLES = 3


@dataclass(frozen=True, eq=False, repr=False)
class Join:
    """A table matched to a collection. Its `rows` are `matched`, `unmatched` or `ambiguous`.

    A row that only repeats another is `repeated`. Nothing is stored until `keep_join`.
    """

    table: str
    collection: str
    rows: int
    unmatched: int
    ambiguous: int
    id_column: str | None
    """None for a match by position."""
    radius: float
    ids: pd.Series
    """Of the matched stars."""
    values: pd.DataFrame
    """A row for each of `ids`, under the table's own column names."""
    units: dict[str, str]
    separations: np.ndarray
    """In arcseconds, for each of `ids`. Empty for a match by id."""
    simulated: bool
    notes: tuple[str, ...]
    columns: tuple[Column, ...] = ()
    """One for each column of `values`, with the name that it gets."""
    replaces: tuple[str, ...] = ()
    """The columns from an earlier join of the same table."""

    @property
    def matched(self) -> int:
        return len(self.ids)

    @property
    def repeated(self) -> int:
        return self.rows - self.matched - self.unmatched - self.ambiguous

    @property
    def report(self) -> list[str]:
        """What was found, and what keeping it does, in plain sentences."""
        how = f"by position, within {self.radius:g}″"
        if self.id_column is not None:
            how = f"by the ids in its column {shorten(self.id_column)}"
        lines = [
            f"{self.table} matches {counted(self.matched, 'star')} of {self.collection} {how}.",
            f"Of its {counted(self.rows, 'row', simulated=self.simulated)}: {self.matched:,} "
            f"matched, {self.unmatched:,} unmatched, {self.ambiguous:,} ambiguous"
            + (f", {self.repeated:,} repeated." if self.repeated else "."),
        ]
        if len(self.separations):
            median, most, largest = np.percentile(self.separations, [50, 90, 100])
            lines.append(
                f"Half of the separations are within {median:.2f}″, 90% within {most:.2f}″ and "
                f"all within {largest:.2f}″."
            )
        lines += self.notes
        if self.matched:
            names = [
                given if given == column.name else f"{given} (as {column.name})"
                for given, column in zip(self.values, self.columns, strict=True)
            ]
            lines.append(f"It adds {counted(len(names), 'column')}: {listed(names, 40)}.")
        if self.matched and self.replaces:
            lines.append("They replace the columns that this table added before.")
        return lines

    def __repr__(self) -> str:
        return "\n".join(self.report)


def attach(
    collection: Collection,
    table: Source | pd.DataFrame,
    *,
    radius: float = 1.0,
    by: MatchBy | None = None,
    id_column: str | None = None,
) -> Join:
    """Add the columns of a `table` to `collection`, and return the report of the match.

    Rows are matched by id if a column has the collection's ids, and otherwise by position within
    `radius` arcseconds. `by` allows only one of the two, and `id_column` says where the ids are.
    """
    if isinstance(table, pd.DataFrame):
        table = "DataFrame", table.rename(columns=str).to_parquet(index=False)
    join = match_table(
        collection, table, radius=radius, by=by, id_column=id_column, limits=MANY_STARS
    )
    return keep_join(collection, join)


def match_table(
    collection: Collection,
    source: Source,
    *,
    radius: float = 1.0,
    by: MatchBy | None = None,
    id_column: str | None = None,
    limits: Limits = ONE_FILE,
) -> Join:
    """Do the first half of `attach`, which writes nothing."""
    if not isinstance(collection, Collection):
        raise VarstarError("A table can be attached only to a collection of light curves.")
    table = read_table(source, expect=catalogue_names(), limits=limits)
    found = match_rows(collection, table, radius, by, id_column)
    rows = np.flatnonzero((found.star >= 0) & ~found.ambiguous)
    stars, first = np.unique(found.star[rows], return_index=True)
    rows = rows[first]
    kept = table.take(rows)
    names = {
        _usable(name): name
        for name in table.columns
        # A separator at the end of each line makes a column with no name and no values.
        if name != found.id_column and not (name.isdecimal() and kept.categories(name)[1] == [""])
    }
    values = pd.DataFrame({name: typed_column(kept, given) for name, given in names.items()})
    units = {name: table.unit(given) for name, given in names.items()}
    blanked = _blank_placeholders(values, units)
    if simulated := is_simulated(table):
        values = values.rename(columns={table.require("simulated"): free_name(_SIMULATED, names)})
    separations = np.empty(0) if found.separation is None else found.separation[rows]
    if found.separation is not None:
        name = free_name(SEPARATION, names)
        values[name], units[name] = separations.round(4), "arcsec"
    elif not names:  # a list of ids is itself worth knowing
        values[f"in_{Path(table.name).stem}"] = np.ones(len(rows), bool)
    join = Join(
        table=table.name,
        collection=collection.name,
        rows=len(table),
        unmatched=int((found.star < 0).sum()),
        ambiguous=int(found.ambiguous.sum()),
        id_column=found.id_column,
        radius=radius,
        ids=collection.column("id").iloc[stars].reset_index(drop=True),
        values=values,
        units=units,
        separations=separations,
        simulated=simulated,
        notes=(*found.notes, *blanked, *_notes(collection, table, found), *_nearly_numbers(values)),
    )
    return _named(collection, join)


def keep_join(collection: Collection, join: Join) -> Join:
    """Store the columns of `join`, and return it as it was kept. Twice is the same as once."""
    if not join.matched:
        raise VarstarError(" ".join([*join.report, "Nothing was added."]))
    join = _named(collection, join)
    table = join.values.set_axis([column.name for column in join.columns], axis=1)
    keep_joined(collection, table.assign(id=join.ids), join.columns, replacing=join.replaces)
    return join


def _blank_placeholders(values: pd.DataFrame, units: dict[str, str]) -> list[str]:
    """Change the magnitudes in `values`, and return a note on each column that had any."""
    notes = []
    for name in units:
        if described(name, values[name], unit=units[name]).kind == "magnitude":
            values[name], blanked = without_placeholders(values[name])
            if blanked:
                cells = counted(blanked, "placeholder")
                notes.append(f"{name} has {cells} such as 99.999, taken for no magnitude.")
    return notes


def _usable(name: str) -> str:
    """A column that has only a number could not be told from that number in an expression."""
    name = " ".join(name.split())[:LONGEST_NAME]
    return f"column_{name}" if name.isdecimal() else name


def _notes(collection: Collection, table: Table, found: RowMatches) -> list[str]:
    notes = []
    if len(ambiguous := np.flatnonzero(found.ambiguous)):
        ids = collection.column("id").iloc[found.star[ambiguous[:_EXAMPLES]]]
        examples = [
            f"{table.where(row).removeprefix(f'{table.name}, ')} ({star})"
            for row, star in zip(ambiguous.tolist(), ids, strict=False)
        ]
        why = "its star has another row. Keep one row for each star"
        if found.id_column is None:
            why = "it is near two stars, or its star is near two rows. Try a smaller radius"
        notes.append(
            f"A row is ambiguous, and left out, if {why}. See "
            f"{first_few(examples + [''] * (len(ambiguous) - len(examples)), _EXAMPLES)}."
        )
    unplaced = int(collection.column("ra").isna().sum())
    if found.id_column is None and unplaced:
        notes.append(f"{collection.name} has no position for {counted(unplaced, 'star')}.")
    if table.unread:
        notes.append(f"Columns that hold arrays are left out: {listed(table.unread)}.")
    return notes


def _nearly_numbers(values: pd.DataFrame) -> Iterator[str]:
    """Say which cell keeps a column of numbers from being one, as a limit such as <−2.5 does."""
    for name, column in values.items():
        if not pd.api.types.is_numeric_dtype(column):
            cells = column.dropna().astype("str")
            words = cells[~cells.str.fullmatch(NUMBER)]
            if 0 < len(words) < len(cells) / 2:
                yield (
                    f"{shorten(name)} is kept as text, because {shorten(words.iloc[0])} is not a "
                    "number. To plot it, empty such cells and attach the table again."
                )


def _named(collection: Collection, join: Join) -> Join:
    """Name the columns: as they were if this table was attached before, else by free names."""
    origin, earlier = _earlier(collection, join)
    taken = {*collection.columns, *collection.columns.added}
    names = dict(earlier)
    for given in sorted(set(join.values) - set(names), key=lambda name: (name in taken, name)):
        names[given] = free_name(given, taken)
        taken.add(names[given])
    columns = []
    for given, values in join.values.items():
        kind = described(str(given), values, unit=join.units.get(str(given), ""), origin=origin)
        stored = kind.as_dict() | {"name": names[str(given)], "simulated": join.simulated}
        columns.append(own_column(**stored))
    replaces = tuple(_joined_by_table(collection).get(origin, ()))
    return replace(join, columns=tuple(columns), replaces=replaces)


def _earlier(collection: Collection, join: Join) -> tuple[str, dict[str, str]]:
    """Return the origin to record and, if the table was attached before, its names then.

    It was if it has all the columns of an earlier table, and either its values, or its file name
    and all its stars.
    A file name alone does not tell, as every download from VizieR has the same one.
    """
    tables = _joined_by_table(collection)
    for origin, before in tables.items():
        names = {
            given: name
            for name in before
            for given in [name if name in join.values else re.sub(r"_\d+$", "", name)]
            if given in join.values
        }
        if any(not name.startswith(SEPARATION) for name in {*before} - {*names.values()}):
            continue
        is_same_file = re.sub(r" \(\d+\)$", "", origin) == join.table
        if (is_same_file and _covers(collection, join, before)) or _has_values(
            collection, join, names
        ):
            return origin, names
    origins = (join.table if number == 1 else f"{join.table} ({number})" for number in count(1))
    return next(origin for origin in origins if origin not in tables), {}


def _covers(collection: Collection, join: Join, names: list[str]) -> bool:
    """Tell whether `join` has every star that has a value in these columns."""
    others = ~collection.column("id").isin(join.ids).to_numpy()
    usable = (name for name in names if name in collection.columns)
    return not any(collection.column(name)[others].notna().any() for name in usable)


def _has_values(collection: Collection, join: Join, names: dict[str, str]) -> bool:
    """Tell whether the stored columns hold just what `join` would give them."""
    return bool(names) and all(
        name in collection.columns
        and _by_star(collection.column(name), collection.column("id"))
        == _by_star(join.values[given], join.ids)
        for given, name in names.items()
    )


def _by_star(values: pd.Series, ids: pd.Series) -> dict[str, object]:
    return dict(zip(ids[values.notna()].tolist(), values.dropna().tolist(), strict=True))


def _joined_by_table(collection: Collection) -> dict[str, list[str]]:
    tables: dict[str, list[str]] = {}
    for name, added in collection.columns.added.items():
        if added.file:
            tables.setdefault(added.column.origin, []).append(name)
    return tables
