"""Download a choice of galaxies and classes from the OGLE archive, and import it."""

import re
import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from isal import igzip, isal_zlib
from rich.filesize import decimal

from varstar_dash.classes import OGLE_CLASSES
from varstar_dash.errors import VarstarError
from varstar_dash.formats.ogle.tables import TABLES, read_folder
from varstar_dash.progress import Progress, silent
from varstar_dash.resources import data_rows
from varstar_dash.sources.fetch.download import (
    NOT_FOUND,
    Downloader,
    FetchFailure,
    Remote,
    public_address,
    require_space,
)
from varstar_dash.sources.fetch.folder import Download, resumable
from varstar_dash.sources.ogle.importing import import_ogle
from varstar_dash.store.collection import Collection
from varstar_dash.store.registry import require_free
from varstar_dash.words import spelt

ARCHIVE = "https://www.astrouw.edu.pl/ogle/"

_SURVEYS = {4: "ogle4/OCVS", 3: "ogle3/OIII-CVS"}
_FIELDS = {"LMC": ["lmc"], "SMC": ["smc"], "MW": ["blg", "gd"], "BLG": ["blg"], "GD": ["gd"]}
_BYTES_PER_STAR = 20_000  # of text, in two bands
_STORED_PER_STAR = 8_000  # two curves of 1,000 float32
_STORED_PER_PACKED_BYTE = 3  # raw points, in Parquet
_TRIAL_STARS = 6


@dataclass(frozen=True)
class _Folder:
    """One folder of the archive, and the tables wanted from it."""

    path: str
    tables: tuple[str, ...]
    photometry: str


def fetch_ogle(
    *,
    name: str = "ogle",
    galaxies: Sequence[str] | None = None,
    classes: Sequence[str] | None = None,
    survey: int | None = None,
    base_url: str = ARCHIVE,
    replace: bool = False,
    progress: Progress = silent,
) -> Collection:
    """Build the collection `name` from whatever of the choice the archive delivers.

    The galaxies default to LMC and SMC; the classes to all, or with no choice at all to the
    classical Cepheids. `survey` (3 or 4) is used where it has a class, and the other elsewhere.
    """
    require_free(name, replace=replace)
    source = public_address(base_url)
    if galaxies is None and classes is None:
        classes = ["FU", "FO"]
    choices = _choose_folders(
        spelt(galaxies or ["LMC", "SMC"], _FIELDS, owner="OGLE", what="galaxy"),
        spelt(classes or OGLE_CLASSES, OGLE_CLASSES, owner="OGLE", what="class"),
        survey,
    )
    with resumable(source, choices) as download, closing(Downloader(progress)) as downloader:
        archive = _Archive(base_url.rstrip("/"), download, downloader)
        stars: dict[_Folder, list[str]] = {}
        for done, folders in enumerate(choices):
            progress("Tables", done, len(choices))
            stars |= archive.get_tables(folders)
        progress("Tables", len(choices), len(choices))
        if not archive.get_photometry(stars):
            raise VarstarError(
                f"Nothing could be downloaded from {source}. {download.missing()} Check the "
                "address, which should end above ogle3/ and ogle4/, and the network."
            )
        download.spare(name)
        provenance = {
            "Source": f"The OGLE archive at {source}",
            "Folders": ", ".join(folder.path for folder in stars),
        }
        return import_ogle(
            download.folder,
            name=name,
            replace=replace,
            progress=progress,
            provenance=provenance | download.provenance(),
        )


def _choose_folders(
    galaxies: list[str], classes: list[str], survey: int | None
) -> list[list[_Folder]]:
    """For each field and kind of star, list the folders that hold it, the preferred first."""
    rows = sorted(
        data_rows("ogle_archive.csv"), key=lambda row: int(row["survey"]) != (survey or 4)
    )
    fields = {field for galaxy in galaxies for field in _FIELDS[galaxy]}
    choices: dict[tuple[str, str], list[_Folder]] = {}
    for row in rows:
        wanted = set(classes).intersection(row["classes"].split())
        tables = tuple(table for table, label in TABLES.items() if label in wanted)
        for field in fields.intersection(row["field"].split() if tables else ()):
            path = f"{_SURVEYS[int(row['survey'])]}/{field}/{row['folder']}"
            folder = _Folder(path, tables, row["photometry"])
            choices.setdefault((field, row["folder"]), []).append(folder)
    return [folders for _, folders in sorted(choices.items())]


@dataclass(frozen=True)
class _Archive:
    """Copies parts of the archive's tree into a download's folder."""

    url: str
    download: Download
    downloader: Downloader

    def _remote(self, folder: _Folder, file: str) -> Remote:
        check = _is_whole_gzip if file.endswith(".gz") else None
        path = f"{folder.path}/{file}"
        return Remote((f"{self.url}/{path}",), self.download.folder / path, check)

    def get_tables(self, folders: list[_Folder]) -> dict[_Folder, list[str]]:
        """Get the tables from the first of `folders` that has them, and return its stars' ids."""
        for folder in folders:
            tables = [self._remote(folder, table) for table in folder.tables]
            failed = self.downloader.get(tables)
            if len(failed) < len(tables):
                self.download.record(failed)
                return self._read_tables(folder)
            self.download.record({table: why for table, why in failed.items() if why != NOT_FOUND})
            # A survey that is only out of reach is not exchanged for the other.
            if not all(failure.absent for failure in failed.values()):
                return {}
        self.download.failures[folders[0].path] = NOT_FOUND
        return {}

    def _read_tables(self, folder: _Folder) -> dict[_Folder, list[str]]:
        ident, readme = (self._remote(folder, file) for file in ("ident.dat", "README"))
        failed = self.downloader.get([ident, readme])
        if readme in failed and failed[readme].absent:
            del failed[readme]
        self.download.record(failed)
        path = self.download.folder / folder.path
        try:
            table, _ = read_folder(path, shown_as=Path(folder.path))
        except VarstarError as error:
            shutil.rmtree(path)
            self.download.failures[folder.path] = FetchFailure(str(error).rstrip("."))
            return {}
        # An id becomes the name of a file.
        return {folder: [id_ for id_ in table["id"].unique() if re.fullmatch(r"\w[\w+.-]*", id_)]}

    def get_photometry(self, stars: dict[_Folder, list[str]]) -> bool:
        """Get each folder's archive, or its stars one by one. Tell whether any arrived."""
        folders = list(stars)
        archives = {one: self._remote(one, f"{one.photometry}.tar.gz") for one in folders}
        answers = self.downloader.sizes([remote.urls[0] for remote in archives.values()])
        sizes = {
            f: 0 if isinstance(n, FetchFailure) else n
            for f, n in zip(folders, answers, strict=True)
        }
        # The archive of long-period variables holds fifty other stars for every Mira.
        singly = [
            folder
            for folder in folders
            if folder.path.endswith("lpv")
            and not 0 < sizes[folder] < _BYTES_PER_STAR * len(stars[folder])
        ]
        needed = 0
        for folder in folders:
            size = _BYTES_PER_STAR * len(stars[folder]) if folder in singly else sizes[folder]
            needed += size * (_STORED_PER_PACKED_BYTE + (not archives[folder].path.exists()))
            needed += _STORED_PER_STAR * len(stars[folder])
        require_space(self.download.folder, needed)

        arrived = {folder for folder in singly if self._get_singly(folder, stars[folder])}
        packed = [folder for folder in folders if folder not in arrived]
        size = sum(sizes[folder] for folder in packed)
        task = f"Light curves, {decimal(size)}" if size else "Light curves"
        failed = self.downloader.get([archives[folder] for folder in packed], task, size=size)
        for folder in packed:
            failure = failed.get(archives[folder])
            if failure and (folder in singly or not self._get_singly(folder, stars[folder])):
                self.download.record({archives[folder]: failure})
            else:
                arrived.add(folder)
        return bool(arrived)

    def _get_singly(self, folder: _Folder, stars: list[str]) -> bool:
        """Get one file for each star and band, unless a trial shows that the server has none."""

        def files(ids: list[str], bands: str) -> list[Remote]:
            names = (f"{folder.photometry}/{band}/{star}.dat" for band in bands for star in ids)
            return [self._remote(folder, name) for name in names]

        trial = files(stars[:: 1 + len(stars) // _TRIAL_STARS], "I")
        failed = self.downloader.get(trial)
        if len(failed) == len(trial):
            return False
        task = f"Light curves of {len(stars):,} stars in {folder.path}"
        failed = self.downloader.get(files(stars, "IV"), task)
        # Many stars have no V curve, and the import names those with no I curve.
        self.download.record({remote: why for remote, why in failed.items() if not why.absent})
        return True


def _is_whole_gzip(path: Path) -> bool:
    try:
        with igzip.open(path) as stream:
            while stream.read(1 << 20):
                pass
    except (EOFError, igzip.BadGzipFile, isal_zlib.error):  # type: ignore[misc]
        return False
    return True
