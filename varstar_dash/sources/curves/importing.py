"""Import a user's own catalogue, with its photometry in files, one long table or nested Parquet."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from varstar_dash.errors import VarstarError
from varstar_dash.formats.catalogue import Catalogue, catalogue_names, read_catalogue
from varstar_dash.formats.curves.columns import is_simulated, known_names
from varstar_dash.formats.curves.reader import CurveTable
from varstar_dash.formats.nested import NestedFile, own_photometry
from varstar_dash.formats.source import MANY_STARS
from varstar_dash.formats.tables.arrays import unnest
from varstar_dash.formats.tables.cells import Table, name_key
from varstar_dash.formats.tables.reader import read_table
from varstar_dash.progress import Progress, silent
from varstar_dash.sources.curves.files import match_files, read_files
from varstar_dash.sources.curves.stars import BandChoice, Bands, ListedStar, read_bands, series_of
from varstar_dash.sources.pipeline.build import build_collection
from varstar_dash.sources.pipeline.chunks import Chunk
from varstar_dash.store.collection import Collection
from varstar_dash.store.manifest import Origin
from varstar_dash.store.registry import require_free
from varstar_dash.words import listed, shorten

"""For a catalogue or a long table, which is held in memory. Nested Parquet has no limit."""

_SAMPLE = 50  # stars that decide the usual band
_CHUNK_STARS, _CHUNK_SEARCHES = 128, 16
# A long table that is its own catalogue: its other columns describe points, not stars.
_OF_A_STAR = "id", "period", "class", "subtype", "galaxy"

_Columns = Mapping[str, str | None]


@dataclass(frozen=True)
class _Matched:
    """Each catalogue row that has photometry, and the names of photometry that has no row."""

    rows: Iterator[tuple[int, Bands | Callable[[], Bands]]]
    strays: list[str]
    simulated: bool = False
    about: Mapping = field(default_factory=dict)  # what one of our exports says of itself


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

    A missing period is searched for, and a missing class or galaxy is "unknown". `band` is the
    band to take curves from, or "any"; `time`, `mag` and `err` name the photometry's columns.
    """
    require_free(name, replace=replace)
    table_path = Path(catalogue).expanduser().absolute()
    path = table_path if photometry is None else Path(photometry).expanduser().absolute()
    columns = {"time": time, "mag": mag, "err": err}

    progress("Reading the tables", 0, 1)
    if nested := NestedFile.at(table_path):
        table = nested.stars()
    else:
        expected = catalogue_names() + known_names() * (path == table_path)
        table = read_table(table_path, expect=expected, limits=MANY_STARS)
    is_long = path == table_path and not nested
    listing = read_catalogue(table, only=_OF_A_STAR if is_long else None)
    if is_long:
        found = _from_long_table(table, listing, columns, is_catalogue=True)
    else:
        found = _find_photometry(path, listing, columns, beside=table_path)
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
    progress("Reading the tables", 1, 1)

    origin = Origin(
        _provenance(table_path, path, listing, found),
        tuple(found.about.get("citations", ())),
        simulated=is_simulated(table) or found.simulated or any(r.simulated for r in readings),
    )
    return build_collection(
        name,
        listing.stars.assign(table=table.name),
        _chunks(chain(sample, stars), BandChoice.of(band, readings)),
        origin=origin,
        replace=replace,
        progress=progress,
        scheduler=scheduler,
    )


def _find_photometry(
    path: Path, listing: Catalogue, columns: _Columns, *, beside: Path
) -> _Matched:
    if path.is_dir():
        files, strays = match_files(path, listing.stars)
        ids = listing.stars["id"].tolist()
        rows = sorted(files, key=ids.__getitem__)
        return _Matched(
            ((row, partial(read_files, ids[row], files[row], columns)) for row in rows),
            [str(stray.relative_to(path)) for stray in strays if stray != beside],
        )
    if nested := NestedFile.at(path):
        return _from_nested(nested, listing, columns)
    expected = [*known_names(), listing.id_column, *filter(None, columns.values())]
    return _from_long_table(read_table(path, expect=expected, limits=MANY_STARS), listing, columns)


def _rows_by_id(listing: Catalogue) -> dict[str, int]:
    return {name_key(star): row for row, star in enumerate(listing.stars["id"].tolist())}


def _from_long_table(
    table: Table, listing: Catalogue, columns: _Columns, *, is_catalogue: bool = False
) -> _Matched:
    shared = table.find(listing.id_column) if table.has_header else None
    if shared and not is_catalogue and len(table.categories(shared)[1]) == len(table):
        shared = None  # here it numbers the points
    try:
        curves = CurveTable(table, star_column=shared, **columns)
    except VarstarError as error:
        if not is_catalogue:
            raise
        raise VarstarError(
            f"{table.name} holds no light curves that can be read, so give them with "
            f"--photometry: a folder of files or one long table. ({error})"
        ) from error
    rows = _rows_by_id(listing)
    if curves.star_column is None:
        if len(rows) > 1:
            raise VarstarError(
                f"{table.name} has no column that tells the stars apart. Add one called "
                f"{shorten(listing.id_column)}, as in the catalogue."
            )
        rows = dict.fromkeys(map(name_key, curves.stars), 0)
    known = sorted(star for star in curves.stars if name_key(star) in rows)
    return _Matched(
        ((rows[name_key(star)], read_bands(curves, star)) for star in known),
        [star or "(no id)" for star in curves.stars if name_key(star) not in rows],
        curves.simulated,
    )


def _from_nested(file: NestedFile, listing: Catalogue, columns: _Columns) -> _Matched:
    plain, rows = file.stars(), _rows_by_id(listing)
    id_column = plain.find(listing.id_column) or read_catalogue(plain, only=["id"]).id_column
    ids = plain.text(id_column)
    strays = [star for star in ids if name_key(star) not in rows]

    def each() -> Iterator[tuple[int, Bands]]:
        for batch in file.batches(id_column):
            if file.is_ours:
                names = batch[id_column].to_pylist()
                bands = (Bands(dict(points), settled=True) for points in own_photometry(batch))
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
    return _Matched(each(), strays, simulated, file.about)


def _stars(catalogue: pd.DataFrame, found: _Matched) -> Iterator[ListedStar]:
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


def _provenance(table: Path, path: Path, listing: Catalogue, found: _Matched) -> dict[str, str]:
    notes = {"Source": f"The catalogue {table}" + f", with photometry in {path}" * (path != table)}
    if found.about and path == table:
        notes["Source"] = f"{path}, an export of the collection {found.about.get('name')}"
    else:
        notes |= listing.notes
    if first := found.about.get("source"):
        notes["Its source"] = str(first)
    if times := found.about.get("times"):
        notes["Times"] = str(times)
    if found.strays:
        notes["Not in the catalogue, so not read"] = listed(found.strays, 4)
    return notes
