"""Importing a tree of the OGLE archive, or one folder of it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from varstar_dash.errors import VarstarError
from varstar_dash.formats.ogle.photometry import read_photometry
from varstar_dash.formats.ogle.tables import TABLES, read_folder, tables_in
from varstar_dash.formats.ogle.tar_stream import archived_files
from varstar_dash.progress import Progress, silent
from varstar_dash.sources.ogle.citations import citations_for, readmes
from varstar_dash.sources.pipeline.build import build_collection
from varstar_dash.sources.pipeline.chunks import Chunk, StarBand
from varstar_dash.sources.walking import walk
from varstar_dash.store.collection import Collection
from varstar_dash.store.manifest import Origin
from varstar_dash.store.registry import require_free

_BANDS = ("I", "V")
# A folder with phot_ogle4 keeps the earlier surveys' photometry apart, and so do we.
_PHOTOMETRY = ("phot_ogle4", "phot")
_CHUNK_FILES = 500
_CHUNK_BYTES = 2_000_000
_LARGEST_FILE = 100_000_000
"""Bytes. OGLE's longest light curves take under a million."""


class _File(NamedTuple):
    """A photometry file: its contents if they came out of an archive, or else its path."""

    row: int
    band: str
    name: str
    size: int
    source: bytes | Path


def import_ogle(
    path: str | Path,
    *,
    name: str,
    replace: bool = False,
    progress: Progress = silent,
    scheduler: str | None = None,
    provenance: Mapping[str, str] | None = None,
) -> Collection:
    """Import every star under `path` that is in a table of the seven classes and has I points.

    A star that both surveys list comes from OGLE-IV alone, if that has its light curve.
    `provenance` replaces the record of the path, for a caller that knows a better source.
    """
    require_free(name, replace=replace)
    root = Path(path).expanduser().resolve()
    folders = _find_folders(root)
    tables: dict[Path, pd.DataFrame] = {}
    left_out: dict[str, list[str]] = {}
    for done, folder in enumerate(folders):
        progress("Reading the tables", done, len(folders))
        shown = folder.relative_to(root)
        table, refused = read_folder(folder, shown_as=shown)
        left_out |= refused
        if _photometry_stem(folder):
            tables[folder] = table
        else:
            reason = f"There is no {shown / 'phot'}/ or {shown / 'phot.tar.gz'} beside its table."
            left_out[reason] = table["id"].tolist()
    progress("Reading the tables", len(folders), len(folders))
    if not tables:
        raise VarstarError(f"The tables in {root} have no phot/ or phot.tar.gz beside them.")
    folders = sorted(tables, key=lambda folder: not tables[folder]["survey"].eq("OGLE-IV").any())
    catalogue = pd.concat([tables.pop(f).assign(folder=at) for at, f in enumerate(folders)])
    catalogue = catalogue.reset_index(drop=True)
    files = (
        file
        for at, folder in enumerate(folders)
        for file in _files(folder, root, catalogue["id"][catalogue["folder"] == at])
    )
    readme = readmes(folders, root)
    origin = Origin(
        provenance=dict(provenance or {"Source": f"OGLE archive files in {root}"})
        | {"Times": "HJD − 2450000"}
        | ({"README": "Kept; `varstar-dash list NAME --readme` prints it."} if readme else {}),
        citations=citations_for(catalogue),
        readme=readme,
    )
    return build_collection(
        name,
        catalogue,
        _chunks(files),
        origin=origin,
        replace=replace,
        progress=progress,
        scheduler=scheduler,
        left_out=left_out,
    )


def _find_folders(root: Path) -> list[Path]:
    if not root.is_dir():
        problem = "is a file" if root.exists() else "does not exist"
        raise VarstarError(f"{root} {problem}. Give a folder of the OGLE archive, or one above it.")
    found = []
    for folder, below, _ in walk(root):
        if tables_in(folder):
            found.append(folder)
            below[:] = [name for name in below if not name.startswith(("phot", "fcharts"))]
    if not found:
        raise VarstarError(
            f"There is no OGLE table in or under {root}. Put one of {', '.join(TABLES)} beside "
            "its phot/ or phot.tar.gz."
        )
    return found


def _photometry_stem(folder: Path) -> str:
    present = (s for s in _PHOTOMETRY if (folder / s).is_dir() or (folder / f"{s}.tar.gz").exists())
    return next(present, "")


def _files(folder: Path, root: Path, ids: pd.Series) -> Iterator[_File]:
    """Yield each listed star's files once: from `phot/`, then what only the archive has."""
    rows = dict(zip(ids.tolist()[::-1], ids.index[::-1].tolist(), strict=True))  # the first wins
    wanted = {band: dict(rows) for band in _BANDS}
    stem = _photometry_stem(folder)
    shown, archive = folder.relative_to(root) / stem, folder / f"{stem}.tar.gz"
    yield from _loose_files(folder / stem, shown, wanted)
    if archive.is_file() and any(wanted.values()):
        yield from _archived_files(archive, shown, wanted)


def _loose_files(folder: Path, shown: Path, wanted: dict[str, dict[str, int]]) -> Iterator[_File]:
    for band, rows in wanted.items():
        for path in sorted((folder / band).glob("*.dat")):
            if path.stem in rows and path.is_file():
                name = f"{shown}/{band}/{path.name}"
                yield _File(rows.pop(path.stem), band, name, path.stat().st_size, path)


def _archived_files(path: Path, shown: Path, wanted: dict[str, dict[str, int]]) -> Iterator[_File]:
    def place(name: str) -> tuple[str, str]:
        *_, band, file = f"/{name}".split("/")
        return band, file.removesuffix(".dat")

    def is_wanted(name: str) -> bool:
        band, star = place(name)
        return star in wanted.get(band, ())

    for name, text in archived_files(path, is_wanted, largest=_LARGEST_FILE):
        band, star = place(name)
        size = _LARGEST_FILE + 1 if text is None else len(text)
        yield _File(wanted[band].pop(star), band, f"{shown}/{band}/{star}.dat", size, text or b"")


def _chunks(files: Iterable[_File]) -> Iterator[Chunk]:
    batch: list[_File] = []
    size = 0
    for file in files:
        batch.append(file)
        size += file.size
        if len(batch) == _CHUNK_FILES or size > _CHUNK_BYTES:
            yield partial(_read_files, batch)
            batch, size = [], 0
    if batch:
        yield partial(_read_files, batch)


def _read_files(files: list[_File]) -> Iterator[StarBand]:
    for row, band, name, size, source in files:
        try:
            if size > _LARGEST_FILE:
                raise VarstarError(f"{name} is over {_LARGEST_FILE // 10**6} MB.")
            text = source.read_bytes() if isinstance(source, Path) else source
            photometry, dropped = read_photometry(text, name)
        except FileNotFoundError as error:
            raise VarstarError(
                f"{source!s} was listed but cannot be opened. Keep the files in place during an "
                "import, and let every Dask worker see them at that path."
            ) from error
        except (VarstarError, PermissionError) as error:
            yield StarBand(row, band, str(error), main=band == "I")
        else:
            yield StarBand(row, band, photometry, main=band == "I", dropped=dropped)
