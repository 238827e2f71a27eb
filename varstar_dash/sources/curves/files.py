"""Which files in a folder belong to which star of a catalogue."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pandas as pd

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.columns import band_names
from varstar_dash.formats.curves.reader import CurveTable
from varstar_dash.formats.tables.cells import match_names
from varstar_dash.sources.curves.stars import Bands, read_bands
from varstar_dash.sources.walking import is_hidden, walk

_EXTENSIONS = re.compile(r"(\.[a-z][a-z0-9]{0,6})?(\.(gz|bz2|xz|zip))?$", re.IGNORECASE)


class StarFile(NamedTuple):
    """A file, and the band that its name or its folder gives."""

    path: Path
    band: str


def match_files(folder: Path, stars: pd.DataFrame) -> tuple[dict[int, list[StarFile]], list[Path]]:
    """Return the files of each catalogue row, and the files of none.

    A star's files are `ID.ext`, `ID_V.ext`, `V/ID.ext` or `ID/V.ext` at any depth, unless the
    catalogue has a `file` column.
    """
    named = stars["file"].tolist() if "file" in stars else [""] * len(stars)
    by_id = {star: row for row, star in enumerate(stars["id"].tolist()) if not named[row]}
    by_file = defaultdict(list)
    for row, file in enumerate(named):
        if file:
            by_file[PurePosixPath(file.replace("\\", "/")).as_posix()].append(row)

    paths = _files_under(folder)
    readings = {path: _readings(path) for path in paths}
    ids = _matches({name for one in readings.values() for name, _ in one}, by_id)
    endings = {path: _endings(path) if by_file else [] for path in paths}
    listed = _matches({ending for one in endings.values() for ending in one}, by_file)

    files, strays = defaultdict(list), []
    for path in paths:
        rows = (
            row for ending in endings[path] if ending in listed for row in by_file[listed[ending]]
        )
        found = [(row, _folder_band(path)) for row in rows]
        found += [(by_id[ids[name]], band) for name, band in readings[path] if name in ids][:1]
        for row, band in found:
            files[row].append(StarFile(path, band))
        if not found:
            strays.append(path)
    return files, strays


def _matches(given: Collection[str], known: Collection[str]) -> dict[str, str]:
    """Return the `known` spelling of each name that has one: `rr_lyr` finds `RR Lyr`."""
    spellings = list(known)
    found = match_names(*([name.replace("_", " ") for name in names] for names in (given, known)))
    # An exact name comes first, as A_1 and "A 1" may be two stars.
    return {
        name: name if name in known else spellings[at]
        for name, at in zip(given, found.tolist(), strict=True)
        if at >= 0
    }


def _folder_band(path: Path) -> str:
    return path.parent.name if path.parent.name.lower() in band_names() else ""


def _readings(path: Path) -> list[tuple[str, str]]:
    """Return each id and band that a path could stand for, the likeliest first."""
    bands, stem = band_names(), _EXTENSIONS.sub("", path.name, count=1)
    readings = [(stem, _folder_band(path)), (path.name, _folder_band(path))]
    if (split := re.fullmatch(r"(.+)[-_. ](.+)", stem)) and split[2].lower() in bands:
        readings.append((split[1], split[2]))
    if stem.lower() in bands:
        readings.append((path.parent.name, stem))
    # ID.V has no extension, but a band.
    if path.suffix[1:].lower() in bands:
        readings.insert(0, (path.stem, path.suffix[1:]))
    return readings


def _endings(path: Path) -> list[str]:
    return [PurePosixPath(*path.parts[start:]).as_posix() for start in range(len(path.parts))]


def read_files(star: str, files: list[StarFile], columns: Mapping[str, str | None]) -> Bands:
    """Read one star's files. `columns` holds the user's choice of time, mag and err."""
    merged = Bands({})
    origins: dict[str, Path] = {}
    for path, unnamed in files:
        try:
            bands = _read_file(star, path, unnamed, columns)
        except VarstarError as error:
            if not unnamed:
                raise
            bands = Bands({unnamed: str(error)})
        for band in bands.points:
            if origins.setdefault(band, path) != path:
                raise VarstarError(
                    f"{origins[band]} and {path} are both this star in one band. Remove one, or "
                    "name the file in a column `file` of the catalogue."
                )
        merged = Bands(
            merged.points | bands.points,
            merged.dropped | bands.dropped,
            merged.remarks + bands.remarks,
            merged.simulated or bands.simulated,
            without_mean=merged.without_mean | bands.without_mean,
        )
    return merged


def _read_file(star: str, path: Path, unnamed: str, columns: Mapping[str, str | None]) -> Bands:
    curves = CurveTable.read(path, **columns)
    several = len(curves.stars) > 1
    own = _matches(curves.stars, [star]) if several else {}
    bands = read_bands(curves, next(iter(own or curves.stars)), unnamed=unnamed)
    if several and not own:
        return replace(bands, remarks=("The best observed of several stars in its file",))
    return bands


def _files_under(folder: Path) -> list[Path]:
    found = []
    for top, below, names in walk(folder):
        below[:] = [name for name in below if not is_hidden(name)]
        found += [top / name for name in names if not is_hidden(name)]
    return found
