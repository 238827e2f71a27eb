"""Which files in a folder belong to which star of a catalogue."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pandas as pd

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.columns import band_names
from varstar_dash.formats.curves.reader import CurveTable
from varstar_dash.formats.tables.cells import name_key
from varstar_dash.sources.curves.stars import Bands, read_bands
from varstar_dash.sources.walking import is_hidden, walk

_EXTENSIONS = re.compile(r"(\.[a-z][a-z0-9]{0,6})?(\.(gz|bz2|xz|zip))?$", re.IGNORECASE)


class StarFile(NamedTuple):
    """A file, and the band that its name or its folder gives."""

    path: Path
    band: str


def id_key(name: str) -> str:
    """Reduce an id so that `RR Lyr` finds `rr_lyr`."""
    return name_key(name.replace("_", " ")).casefold()


def match_files(folder: Path, stars: pd.DataFrame) -> tuple[dict[int, list[StarFile]], list[Path]]:
    """Return the files of each catalogue row, and the files of none.

    A star's files are `ID.ext`, `ID_V.ext`, `V/ID.ext` or `ID/V.ext` at any depth, unless the
    catalogue has a `file` column.
    """
    named = stars["file"].tolist() if "file" in stars else [""] * len(stars)
    ids = stars["id"].tolist()
    by_id = {id_key(star): row for row, star in enumerate(ids) if not named[row]}
    # An exact id comes first, as A_1 and "A 1" may be two stars.
    by_id |= {star: row for row, star in enumerate(ids) if not named[row]}
    by_name = defaultdict(list)
    for row, file in enumerate(named):
        by_name[PurePosixPath(file.replace("\\", "/").casefold()).parts].append(row)

    bands = band_names()
    files, strays = defaultdict(list), []
    for path in _files_under(folder):
        stem, parent = _EXTENSIONS.sub("", path.name, count=1), path.parent.name
        in_folder = parent if parent.lower() in bands else ""
        readings = [(stem, in_folder), (path.name, in_folder)]
        if (split := re.fullmatch(r"(.+)[-_. ](.+)", stem)) and split[2].lower() in bands:
            readings.append((split[1], split[2]))
        if stem.lower() in bands:
            readings.append((parent, stem))
        # ID.V has no extension, but a band.
        if path.suffix[1:].lower() in bands:
            readings.insert(0, (path.stem, path.suffix[1:]))

        parts = tuple(part.casefold() for part in path.parts)
        found = [(row, in_folder) for n in range(len(parts)) for row in by_name.get(parts[n:], [])]
        rows = ((by_id.get(name, by_id.get(id_key(name))), band) for name, band in readings)
        found += [(row, band) for row, band in rows if row is not None][:1]
        for row, band in found:
            files[row].append(StarFile(path, band))
        if not found:
            strays.append(path)
    return files, strays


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
        )
    return merged


def _read_file(star: str, path: Path, unnamed: str, columns: Mapping[str, str | None]) -> Bands:
    curves = CurveTable.read(path, **columns)
    own = [name for name in curves.stars if id_key(name) == id_key(star)]
    bands = read_bands(curves, next(iter(own or curves.stars)), unnamed=unnamed)
    if not own and len(curves.stars) > 1:
        return replace(bands, remarks=("The best observed of several stars in its file",))
    return bands


def _files_under(folder: Path) -> list[Path]:
    found = []
    for top, below, names in walk(folder):
        below[:] = [name for name in below if not is_hidden(name)]
        found += [top / name for name in names if not is_hidden(name)]
    return found
