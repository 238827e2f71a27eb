"""Download the SDSS spectra of listed CVs and of other objects on their plates."""

import hashlib
import random
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from astropy.io import fits
from astropy.utils.exceptions import AstropyUserWarning
from rich.filesize import decimal

from varstar_dash.errors import VarstarError
from varstar_dash.formats.tables.reader import read_table
from varstar_dash.progress import Progress, silent
from varstar_dash.sources.fetch.download import Downloader, Remote, public_address, require_space
from varstar_dash.sources.fetch.folder import Download, resumable
from varstar_dash.sources.spectra.importing import CITATIONS, MOST_FILES, import_spectra
from varstar_dash.store.manifest import Origin
from varstar_dash.store.registry import require_free
from varstar_dash.store.spectra import SpectraCollection

ARCHIVE = "https://data.sdss.org/sas/dr17/"
CV_LIST = (
    "https://raw.githubusercontent.com/QingBingWe/The-First-Systematic-Parameter-Estimation-of-"
    "Quiescent-Accretion-Disks-in-Cataclysmic-Variables/"
    "fff678ae08ea99050c20e7d38480ee3bb0e53bcc/parameter_sdss_and_lamost.csv"
)
_CV_LIST_SHA256 = "9608aace17179c21fe603735f383880834c19feb8045c178c890a1d938f77633"
_CITATIONS = (
    CITATIONS["SDSS"],
    "SDSS DR17: Abdurro'uf et al. 2022, ApJS 259, 35",
    "The acknowledgement that SDSS asks for at sdss.org",
)

_FIBRES = 640
_FIRST_BOSS_PLATE = 3510
_BYTES_PER_SPECTRUM = 200_000
_FITS_BLOCK = 2880
_SPEC = re.compile(r"(?:^|[/\\]|spec-)(\d{1,5})-(5\d{4})-(\d{1,4})(?!\d|\.\d)", re.IGNORECASE)
_DR7_SPEC = re.compile(r"spSpec-(5\d{4})-(\d{1,5})-(\d{1,4})(?!\d)", re.IGNORECASE)
_NUMBERS = ("plate", "plateid"), ("mjd",), ("fiber", "fibre", "fiberid", "fibreid")
_NAMES = "name", "file", "filename", "spectrum", "id"


class Fibre(NamedTuple):
    """What names an SDSS spectrum."""

    plate: int
    mjd: int
    number: int

    @property
    def file(self) -> str:
        return f"spec-{self.plate:04d}-{self.mjd}-{self.number:04d}.fits"


def fetch_sdss(
    *,
    name: str = "sdss",
    cv_list: str | Path = CV_LIST,
    comparison: int = 2,
    base_url: str = ARCHIVE,
    replace: bool = False,
    progress: Progress = silent,
) -> SpectraCollection:
    """Build `name` from the CVs in `cv_list` (a file or an address) and their plates.

    Each CV brings `comparison` other fibres of its plate, always the same ones, which their own
    headers label.
    """
    require_free(name, replace=replace)
    source = public_address(base_url)
    with (
        warnings.catch_warnings(action="ignore", category=AstropyUserWarning),  # on a cut file
        resumable(source, str(cv_list), comparison) as download,
        closing(Downloader(progress)) as downloader,
    ):
        path, shown = _get_list(str(cv_list), download, downloader)
        listed, other_rows = read_list(path)
        folder = download.folder / "spectra"

        def get(fibres: Iterable[Fibre], kind: str, task: str) -> list[Fibre]:
            remotes = {
                one: Remote(_urls(base_url, one), folder / kind / one.file, _is_whole_fits)
                for one in fibres
            }
            size = decimal(len(remotes) * _BYTES_PER_SPECTRUM)
            failed = downloader.get([*remotes.values()], f"{len(remotes):,} {task}, about {size}")
            download.record(failed)
            return [fibre for fibre, remote in remotes.items() if remote not in failed]

        most = len(listed) + len(comparison_fibres(listed, listed, comparison))
        if most > MOST_FILES:
            raise VarstarError(
                f"That is {most:,} spectra, and one collection takes {MOST_FILES:,}. Lower "
                "--comparison, or shorten the list."
            )
        require_space(download.folder, 1.2 * most * _BYTES_PER_SPECTRUM)
        cvs = get(listed, "cv", "CV spectra")
        if not cvs:
            raise VarstarError(
                f"No spectrum could be downloaded from {source}. {download.missing()} Check the "
                "address, which should end above sdss/ and eboss/, and the network."
            )
        others = get(comparison_fibres(cvs, listed, comparison), "other", "comparison spectra")
        download.spare(name)

        # The list may have changed since an earlier run filled this folder.
        wanted = {f"cv/{one.file}" for one in cvs} | {f"other/{one.file}" for one in others}
        for file in folder.glob("*/*.fits"):
            if file.relative_to(folder).as_posix() not in wanted:
                file.unlink()
        (folder / "labels.csv").write_text(
            "file,class\n" + "".join(f"cv/{f.file},CV\n" for f in cvs)
        )
        left_out = defaultdict(list)
        for lost, failure in download.failures.items():
            left_out[f"was not downloaded: {failure.reason}"].append(lost.removeprefix("spectra/"))
        left_out["is in the list, but does not name an SDSS spectrum"] = other_rows
        provenance = {
            "Source": f"The SDSS archive at {source}",
            "CVs": f"Listed in {shown}",
            "Comparison": f"{comparison} other fibres of each CV's plate, labelled by the headers",
        }
        return import_spectra(
            folder,
            name=name,
            replace=replace,
            progress=progress,
            origin=Origin(provenance | download.provenance(), _CITATIONS),
            left_out=left_out,
        )


def read_list(path: Path) -> tuple[list[Fibre], list[str]]:
    """Return the spectra that a table names, and its rows that name none.

    It has plate, mjd and fiber columns, or names such as `spec-0272-51941-0461.fits`.
    """
    table = read_table(path, expect=[*_NAMES, "source", *(n for ns in _NUMBERS for n in ns)])
    columns = [column for aliases in _NUMBERS if (column := table.find(*aliases))]
    if not table.has_header and len(table.columns) == 3:
        columns = table.columns
    rows = list(zip(*map(table.text, table.columns), strict=True))
    if len(columns) == 3:
        numbers = zip(*(table.numbers(column, strict=False) for column in columns), strict=True)
        numbered = ("-".join(f"{number:g}" for number in row) for row in numbers)
        rows = [(text, *row) for text, row in zip(numbered, rows, strict=True)]
    fibres = [next(filter(None, map(_fibre, row)), None) for row in rows]
    if not any(fibres):
        raise VarstarError(
            f"{table.where(0)}: this row names no SDSS spectrum, and no other "
            "row does. Give columns plate, mjd and fiber, or names such as "
            "spec-0272-51941-0461.fits or spSpec-51941-0272-461.fit."
        )
    others = [table.where(row) for row, fibre in enumerate(fibres) if fibre is None]
    return sorted(set(filter(None, fibres))), others


def comparison_fibres(cvs: list[Fibre], listed: list[Fibre], count: int) -> list[Fibre]:
    """Draw `count` fibres for each CV from its plate, never one that holds a `listed` CV."""
    chosen = []
    for (plate, mjd), on_plate in Counter((one.plate, one.mjd) for one in cvs).items():
        taken = {one.number for one in listed if one.plate == plate}
        free = [number for number in range(1, _FIBRES + 1) if number not in taken]
        random.Random(f"{plate}-{mjd}").shuffle(free)
        chosen += [Fibre(plate, mjd, number) for number in free[: count * on_plate]]
    return chosen


def _fibre(text: str) -> Fibre | None:
    if found := _DR7_SPEC.search(text):
        return Fibre(int(found[2]), int(found[1]), int(found[3]))
    found = _SPEC.search(text)
    return Fibre(*map(int, found.groups())) if found else None


def _urls(base_url: str, fibre: Fibre) -> tuple[str, ...]:
    """Nothing in a name tells which reduction holds a plate, so the likeliest comes first."""
    runs = [f"sdss/spectro/redux/{run}" for run in (26, 103, 104)]
    runs.insert(0 if fibre.plate >= _FIRST_BOSS_PLATE else 3, "eboss/spectro/redux/v5_13_2")
    base = base_url.rstrip("/")
    return tuple(f"{base}/{run}/spectra/lite/{fibre.plate:04d}/{fibre.file}" for run in runs)


def _get_list(address: str, download: Download, downloader: Downloader) -> tuple[Path, str]:
    """Return the list's file, and how to refer to it."""
    if "://" not in address:
        return Path(address), Path(address).name
    shown = public_address(address)

    def is_the_known_list(path: Path) -> bool:
        return hashlib.sha256(path.read_bytes()).hexdigest() == _CV_LIST_SHA256

    check = is_the_known_list if address == CV_LIST else None
    remote = Remote((address,), download.folder / "list.csv", check)
    remote.path.unlink(missing_ok=True)
    if failed := downloader.get([remote], "The list of CVs"):
        raise VarstarError(
            f"The list of CVs at {shown} cannot be had: {failed[remote].reason}. Download it by "
            "hand, or make your own, and give it with --list."
        )
    return remote.path, shown


def _is_whole_fits(path: Path) -> bool:
    """Tell whether each header and its data are all there."""
    if path.stat().st_size % _FITS_BLOCK:
        return False
    try:
        with path.open("rb") as raw, fits.open(raw) as file:
            last = file[-1].fileinfo()
            return len(file) > 2 and last["datLoc"] + last["datSpan"] == path.stat().st_size
    except (OSError, ValueError, TypeError, KeyError):
        return False
