"""Import a folder or a tar archive of spectra."""

import lzma
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from varstar_dash.classes import UNKNOWN
from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import ONE_FILE, Source
from varstar_dash.formats.spectra.reader import Spectrum, read_spectrum
from varstar_dash.progress import Progress, silent
from varstar_dash.science.spectra.grid import PAPER_RANGE, Range, coverage, grid
from varstar_dash.sources.spectra.labels import apply_labels, group_objects, one_spelling
from varstar_dash.sources.walking import is_hidden
from varstar_dash.store.manifest import Origin
from varstar_dash.store.opening import open_spectra
from varstar_dash.store.registry import require_free
from varstar_dash.store.spectra import SpectraCollection, publish_spectra, stored_span

MOST_FILES = 20_000
_LABELS = "labels.csv"
_READ_LIMIT = ONE_FILE.megabytes * 10**6 + 1  # one byte more than the reader accepts
CITATIONS = {
    "SDSS": "SDSS: York et al. 2000, AJ 120, 1579",
    "LAMOST": "LAMOST: Cui et al. 2012, RAA 12, 1197",
}


def import_spectra(
    path: Path | str,
    *,
    name: str,
    labels: Path | str | None = None,
    span: Range = PAPER_RANGE,
    air: bool = False,
    replace: bool = False,
    progress: Progress = silent,
    origin: Origin | None = None,
    left_out: Mapping[str, list[str]] | None = None,
) -> SpectraCollection:
    """Publish every usable spectrum under `path`; the manifest gives the reason for the others.

    Classes come from `labels`, else from each `labels.csv` among the files, else from headers.
    `air` takes wavelengths as measured in air where a file does not say. A download passes its
    own `origin`, and the files that it could not get as `left_out`.
    """
    path = Path(path)
    require_free(name, replace=replace)
    wavelength = grid(span)
    given: list[tuple[str, Source]] = []
    if labels is not None:
        given = [("", (Path(labels).name, Path(labels).read_bytes()))]
    rows, fluxes, files = [], [], []
    reasons = defaultdict(list, {reason: list(ids) for reason, ids in (left_out or {}).items()})
    for file, data in _files(path, labels, progress):
        if _is_labels(file):
            if labels is None:
                given.append((file[: -len(_LABELS)], (file, data)))
            continue
        files.append(file)
        try:
            spectrum = read_spectrum((file, data), air=air)
            flux = spectrum.on_grid(span, stored=stored_span(span))
        except VarstarError as error:
            reasons[str(error).removeprefix(file).lstrip(",: ").rstrip(".")].append(file)
            continue
        rows.append(_row(spectrum, wavelength))
        fluxes.append(flux.astype(np.float32))
    if not rows:
        causes = [f"{ids[0]} {reason}." for reason, ids in reasons.items()][:5]
        raise VarstarError("\n".join([f"{path} holds no spectrum that can be used.", *causes]))

    spectra = pd.DataFrame(rows)
    for folder, source in given:
        beside = [file for file in files if file.startswith(folder)]
        if beside and (missing := apply_labels(spectra, source, beside)):
            reasons["is in the labels, but there is no such file"] += missing
    spectra = spectra.sort_values("id")
    spectra["class"] = one_spelling(spectra["class"])
    spectra["object"] = group_objects(spectra)
    surveys = {kind.split()[0] for kind in spectra["format"]}
    citations = tuple(text for survey, text in CITATIONS.items() if survey in surveys)
    publish_spectra(
        name,
        spectra,
        [fluxes[row] for row in spectra.index],
        span=span,
        origin=origin or Origin({"Source": path.resolve().name}, citations),
        replace=replace,
        left_out=reasons,
    )
    return open_spectra(name)


def _row(spectrum: Spectrum, wavelength: np.ndarray) -> dict[str, object]:
    raw = spectrum.raw
    return {
        "id": spectrum.file,
        "class": raw.label,
        "subclass": raw.subclass,
        "object": raw.name,
        "label_source": "none" if raw.label == UNKNOWN else "header",
        "format": raw.format,
        "medium": spectrum.medium,
        "coverage": coverage(spectrum.wavelength, wavelength),
        "ra": raw.position[0],
        "dec": raw.position[1],
    }


def _files(
    path: Path, skipped: Path | str | None, progress: Progress
) -> Iterator[tuple[str, bytes]]:
    """Yield each file's relative name and content. Nothing is unpacked to disk."""
    if not path.is_dir():
        yield from _members(path, progress)
        return
    files = (found for found in path.rglob("*") if found.is_file())
    names = [
        found.relative_to(path).as_posix()
        for found in files
        if not (skipped and found.samefile(skipped))
    ]
    names = sorted(filter(_visible, names))
    _require_few(path, names)
    for done, name in enumerate(names, 1):
        with (path / name).open("rb") as file:
            yield name, file.read(_READ_LIMIT)
        progress("Reading spectra", done, len(names))


def _members(path: Path, progress: Progress) -> Iterator[tuple[str, bytes]]:
    size = path.stat().st_size
    seen = set()
    try:
        with path.open("rb") as raw, tarfile.open(fileobj=raw) as archive:
            progress("Counting spectra", 0, 1)
            _require_few(path, (name for name, _ in _listed(archive)))
            progress("Counting spectra", 1, 1)
            for name, member in _listed(archive):
                if name in seen:
                    raise VarstarError(f"{path} holds {name} twice. Pack it again.")
                seen.add(name)
                if content := archive.extractfile(member):
                    yield name, content.read(_READ_LIMIT)
                progress("Reading spectra", raw.tell(), size)
            # tarfile takes a cut-off or damaged header for the end of the archive.
            archive.fileobj.seek(archive.offset)
            if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError
            archive.fileobj.read(2**20)  # reaches the checksum of a compressed archive
    except (tarfile.TarError, EOFError, KeyError, zlib.error, lzma.LZMAError) as error:
        raise VarstarError(
            f"{path} is not a whole tar archive. Give a folder of spectra, or download it again."
        ) from error
    progress("Reading spectra", size, size)


def _listed(archive: tarfile.TarFile) -> Iterator[tuple[str, tarfile.TarInfo]]:
    for member in archive:
        name = PurePosixPath(member.name).as_posix()
        if (member.isfile() or member.islnk()) and _visible(name):
            yield name, member


def _require_few(path: Path, names: Iterable[str]) -> None:
    """Count the files before any is read."""
    spectra = (name for name in names if not _is_labels(name))
    if any(islice(spectra, MOST_FILES, None)):
        raise VarstarError(f"{path} holds more than {MOST_FILES:,} files. Import it in parts.")


def _is_labels(name: str) -> bool:
    return PurePosixPath(name).name.casefold() == _LABELS


def _visible(name: str) -> bool:
    return not any(map(is_hidden, PurePosixPath(name).parts))
