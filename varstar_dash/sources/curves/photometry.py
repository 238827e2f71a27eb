"""The light curves of a catalogue's stars: in a folder, one long table or nested Parquet."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from varstar_dash.errors import VarstarError
from varstar_dash.formats.catalogue import Catalogue, find_id
from varstar_dash.formats.curves.columns import is_simulated, known_names, needed_names
from varstar_dash.formats.curves.reader import CurveTable
from varstar_dash.formats.nested import NestedFile, own_photometry
from varstar_dash.formats.source import MANY_STARS
from varstar_dash.formats.tables.arrays import unnest
from varstar_dash.formats.tables.cells import Table, match_names, name_key
from varstar_dash.formats.tables.reader import read_table
from varstar_dash.sources.curves.files import match_files, read_files
from varstar_dash.sources.curves.stars import Bands, read_bands
from varstar_dash.words import shorten

ChosenColumns = Mapping[str, str | None]
"""The user's choice of `time`, `mag` and `err`."""


@dataclass(frozen=True)
class FoundCurves:
    """Each catalogue row that has photometry, and the names of photometry that has no row."""

    rows: Iterator[tuple[int, Bands | Callable[[], Bands]]]
    strays: list[str]
    simulated: bool = False
    about: Mapping[str, Any] = field(default_factory=dict)  # what one of our exports says of itself


def find_curves(
    path: Path, listing: Catalogue, columns: ChosenColumns, *, beside: Path
) -> FoundCurves:
    """Match the photometry at `path` to the catalogue that was read from `beside`."""
    if path.is_dir():
        files, strays = match_files(path, listing.stars)
        ids = listing.stars["id"].tolist()
        rows = sorted(files, key=ids.__getitem__)
        return FoundCurves(
            ((row, partial(read_files, ids[row], files[row], columns)) for row in rows),
            [str(stray.relative_to(path)) for stray in strays if stray != beside],
        )
    if nested := NestedFile.at(path):
        return _in_nested(nested, listing, columns, is_catalogue=path == beside)
    chosen = [listing.id_column, *filter(None, columns.values())]
    expected = known_names() + chosen
    table = read_table(path, expect=expected, only=needed_names(chosen), limits=MANY_STARS)
    shared = table.find(listing.id_column) if table.has_header else None
    if shared and len(table.categories(shared)[1]) == len(table):
        shared = None  # here it numbers the points
    return in_long_table(CurveTable(table, star_column=shared, **columns), listing)


def in_long_table(curves: CurveTable, listing: Catalogue) -> FoundCurves:
    """Match the stars of a table that has a row for each point."""
    names = list(curves.stars)
    if curves.star_column:
        rows = _rows(names, listing)
    elif len(listing.stars) == 1:
        rows = dict.fromkeys(names, 0)
    else:
        raise VarstarError(
            f"{curves.table.name} has no column that tells the stars apart. Add one called "
            f"{shorten(listing.id_column)}, as in the catalogue."
        )
    return FoundCurves(
        ((rows[star], read_bands(curves, star)) for star in sorted(rows)),
        [star or "(no id)" for star in names if star not in rows],
        curves.simulated,
    )


def _rows(names: list[str], listing: Catalogue) -> dict[str, int]:
    """Return the catalogue's row for each of `names` that has one."""
    found = match_names(names, listing.stars["id"].tolist()).tolist()
    return {name: row for name, row in zip(names, found, strict=True) if row >= 0}


def _in_nested(
    file: NestedFile, listing: Catalogue, columns: ChosenColumns, *, is_catalogue: bool
) -> FoundCurves:
    plain = file.stars()
    id_column = plain.find(listing.id_column) or find_id(plain)
    ids = plain.text(id_column).tolist()
    rows = {name_key(star): row for star, row in _rows(ids, listing).items()}
    strays = [star for star in ids if name_key(star) not in rows]
    lists_its_means = is_catalogue and "columns" in file.about

    def each() -> Iterator[tuple[int, Bands]]:
        for batch in file.batches(id_column):
            if file.is_ours:
                names = batch[id_column].to_pylist()
                bands = (
                    Bands(
                        dict(points),
                        settled=True,
                        without_mean=frozenset(points if lists_its_means else ()),
                    )
                    for points in own_photometry(batch)
                )
            elif len(table := Table(file.path.name, unnest(batch))):
                curves = CurveTable(table, star_column=id_column, **columns)
                names = list(curves.stars)
                bands = (read_bands(curves, star) for star in names)
            else:
                continue
            for star, found in zip(names, bands, strict=True):
                if (row := rows.pop(name_key(str(star)), None)) is not None:
                    yield row, found

    simulated = is_simulated(plain) or bool(file.about.get("simulated"))
    return FoundCurves(each(), strays, simulated, file.about)
