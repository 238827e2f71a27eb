"""Import a user's own catalogue, with its photometry in files, one long table or nested Parquet."""

import math
from collections.abc import Iterator
from dataclasses import replace as changed
from functools import partial
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from varstar_dash.errors import VarstarError
from varstar_dash.formats.catalogue import catalogue_names, find_id, read_catalogue
from varstar_dash.formats.curves.columns import is_simulated, known_names
from varstar_dash.formats.curves.reader import CurveTable
from varstar_dash.formats.long_table import star_rows
from varstar_dash.formats.nested import NestedFile
from varstar_dash.formats.source import MANY_STARS
from varstar_dash.formats.tables.cells import Table
from varstar_dash.formats.tables.reader import read_table
from varstar_dash.progress import Progress, silent
from varstar_dash.sources.curves.epochs import epochs_miss
from varstar_dash.sources.curves.exported import Exported
from varstar_dash.sources.curves.own_columns import own_columns
from varstar_dash.sources.curves.photometry import (
    ChosenColumns,
    FoundCurves,
    find_curves,
    in_long_table,
)
from varstar_dash.sources.curves.stars import BandChoice, ListedStar, series_of
from varstar_dash.sources.pipeline.build import build_collection
from varstar_dash.sources.pipeline.chunks import Chunk
from varstar_dash.store.collection import Collection
from varstar_dash.store.manifest import Origin
from varstar_dash.store.registry import require_free
from varstar_dash.words import listed, shorten

_SAMPLE = 50  # stars that decide the usual band
_CHUNK_STARS, _CHUNK_SEARCHES = 128, 16


def import_curves(
    catalogue: str | Path,
    photometry: str | Path | None = None,
    *,
    name: str,
    band: str | None = None,
    time: str | None = None,
    mag: str | None = None,
    err: str | None = None,
    replace: bool = False,
    progress: Progress = silent,
    scheduler: str | None = None,
) -> Collection:
    """Build `name` from a table of stars and their `photometry`, by default in the same file.

    Every column of the catalogue is kept, and each band gets a column of mean magnitudes.
    A missing period is searched for, and a missing class or galaxy is "unknown". `band` is the
    band to take curves from, or "any"; `time`, `mag` and `err` name the photometry's columns.
    """
    require_free(name, replace=replace)
    table_path = Path(catalogue).expanduser().absolute()
    path = table_path if photometry is None else Path(photometry).expanduser().absolute()
    columns = {"time": time, "mag": mag, "err": err}

    progress("Reading the tables", 0, 1)
    if nested := NestedFile.at(table_path):
        table = nested.stars(is_photometry=path == table_path)
    else:
        expected = catalogue_names() + known_names() if path == table_path else catalogue_names()
        table = read_table(table_path, expect=expected, limits=MANY_STARS)
    exported = Exported.of(nested.about if nested else {}, table, name)
    if path == table_path and not nested:
        curves = _own_curves(table, columns)
        listing = read_catalogue(star_rows(table, find_id(table), curves.point_columns))
        found = in_long_table(curves, listing)
    else:
        listing = read_catalogue(table, leave=exported.names)
        found = find_curves(path, listing, columns, beside=table_path)
    stars = _stars(listing.stars, found)
    sample = list(islice(stars, _SAMPLE))
    if not sample:
        examples = f", such as {listed(found.strays, 3)}," if found.strays else ""
        raise VarstarError(
            f"No star of {table.name}, such as {shorten(listing.stars['id'][0])}, is among the "
            f"light curves{examples} in {path}. Name each file by its star's id, or give a "
            "long table the catalogue's id column."
        )
    readings = [star.read() for star in sample]
    choice = BandChoice.of(band, readings)
    bands = {one or choice.band for reading in readings for one in reading.points} - {""}
    own, notes = own_columns(listing.rest.without(exported.names), sorted(bands), exported.names)
    stars = chain(sample, stars)
    if epochs_miss(sample, readings, choice):
        stars = (changed(star, epoch=math.nan) for star in stars)
        notes["Epoch measured for every star"] = (
            "Most of the catalogue's fall on neither maximum nor minimum light. They may be on "
            "another time offset than the points."
        )
    progress("Reading the tables", 1, 1)

    origin = Origin(
        _provenance(table_path, path, listing.notes | notes, found) | exported.notes,
        tuple(found.about.get("citations", ())),
        simulated=is_simulated(table) or found.simulated or any(r.simulated for r in readings),
    )
    collection = build_collection(
        name,
        listing.stars.assign(table=table.name),
        _chunks(stars, choice),
        origin=origin,
        own=exported.own(listing.rest, same_bands=band is None) | own,
        replace=replace,
        progress=progress,
        scheduler=scheduler,
    )
    exported.add_to(collection, listing.stars["id"], listing.rest)
    return collection


def _own_curves(table: Table, columns: ChosenColumns) -> CurveTable:
    star_column = find_id(table)
    try:
        return CurveTable(table, star_column=star_column, **columns)
    except VarstarError as error:
        raise VarstarError(
            f"{table.name} holds no light curves that can be read, so give them with "
            f"--photometry: a folder of files or one long table. ({error})"
        ) from error


def _stars(catalogue: pd.DataFrame, found: FoundCurves) -> Iterator[ListedStar]:
    period, epoch = (catalogue[column].to_numpy(float) for column in ("period", "epoch"))
    return (
        ListedStar(row, float(period[row]), float(epoch[row]), source) for row, source in found.rows
    )


def _chunks(stars: Iterator[ListedStar], choice: BandChoice) -> Iterator[Chunk]:
    batch, searches = [], 0
    for star in stars:
        batch.append(star)
        searches += pd.isna(star.period)
        if len(batch) == _CHUNK_STARS or searches == _CHUNK_SEARCHES:
            yield partial(series_of, batch, choice)
            batch, searches = [], 0
    if batch:
        yield partial(series_of, batch, choice)


def _provenance(
    table: Path, path: Path, how_read: dict[str, str], found: FoundCurves
) -> dict[str, str]:
    if path != table:
        notes = {"Source": f"The catalogue {table}, with photometry in {path}", **how_read}
    elif found.about:
        notes = {"Source": f"{path}, an export of the collection {found.about.get('name')}"}
    else:
        notes = {"Source": f"The catalogue {table}", **how_read}
    if first := found.about.get("source"):
        notes["Its source"] = str(first)
    if times := found.about.get("times"):
        notes["Times"] = str(times)
    if found.strays:
        notes["Not in the catalogue, so not read"] = listed(found.strays, 4)
    return notes
