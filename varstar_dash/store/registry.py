"""Publishing, listing, verifying and removing collections of any kind.

Every change to what is published is one rename or one unlink of a pointer, so a crash at any
moment leaves the old state or the new one. What it leaves besides, the next change sweeps away.
"""

import errno
import hashlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import orjson
from filelock import FileLock, Timeout

from varstar_dash import __version__
from varstar_dash.errors import VarstarError
from varstar_dash.progress import Progress, silent
from varstar_dash.store import pointer as pointers
from varstar_dash.store.home import make_home, workspace_folder
from varstar_dash.store.manifest import FORMAT, Kind, Manifest, Origin
from varstar_dash.store.pointer import (
    MANIFEST,
    POINTER,
    README,
    Pointer,
    read_manifest,
    read_pointer,
)

_BUILDING = "building"
_BUILD_LOCK = "building.lock"

T = TypeVar("T")


@dataclass(frozen=True)
class Stage:
    """A private folder in which to write a collection's files."""

    folder: Path

    def publish(
        self,
        *,
        kind: Kind,
        origin: Origin,
        counts: Mapping[str, int],
        left_out: Mapping[str, Sequence[str]],
        digests: Mapping[str, str] | None = None,
    ) -> Manifest:
        """Make the files durable, then make them the collection of this name.

        The content id covers each data file's checksum. For a file whose bytes depend on more
        than the data, `digests` gives what to cover instead.
        """
        place = self.folder.parent
        if origin.readme:
            (self.folder / README).write_bytes(origin.readme.encode())
        files = sorted(self.folder.iterdir())
        with ThreadPoolExecutor() as pool:
            flushed = pool.map(_flush, files)
            checksums = dict(zip((f.name for f in files), pool.map(_checksum, files), strict=True))
            list(flushed)
        reasons = {reason: sorted(ids) for reason, ids in sorted(left_out.items()) if ids}
        content = [
            FORMAT,
            kind,
            origin.simulated,
            origin.citations,
            {file: one for file, one in checksums.items() if file != README} | dict(digests or {}),
        ]
        manifest = Manifest(
            name=place.name,
            kind=kind,
            format=FORMAT,
            content_id=hashlib.sha256(orjson.dumps(content)).hexdigest()[:16],
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            size=sum(file.stat().st_size for file in files),
            simulated=origin.simulated,
            provenance={**origin.provenance, "Built by": f"varstar-dash {__version__}"},
            citations=tuple(origin.citations),
            counts={name: int(count) for name, count in counts.items()},
            left_out=reasons,
            checksums=checksums,
        )
        (self.folder / MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
        # The suffix lets a sound copy replace a damaged one of the same content.
        folder = place / f"{manifest.content_id}.{secrets.token_hex(4)}"
        pointer = Pointer(folder, _checksum(self.folder / MANIFEST))
        (self.folder / POINTER).write_bytes(pointer.to_json())
        for path in (self.folder / MANIFEST, self.folder / POINTER, self.folder):
            _flush(path)
        with _changing():
            self.folder.rename(folder)
            _flush(place)
            (folder / POINTER).replace(place / POINTER)
            _flush(place)
        return manifest


def require_free(name: str, *, replace: bool = False) -> None:
    """Refuse a name that is not valid, or is taken and not to be replaced."""
    place = pointers.place(name)
    if not replace and (place / POINTER).exists():
        raise VarstarError(
            f"There is already a collection named {place.name!r}. Choose another name, or add "
            "--replace to overwrite it."
        )


@contextmanager
def staging(name: str, *, replace: bool = False) -> Iterator[Stage]:
    """Reserve `name` and yield an empty stage. Unless it is published, nothing changes."""
    require_free(name, replace=replace)
    try:
        with _changing():
            _sweep()
            require_free(name, replace=replace)
            place = pointers.place(name)
            place.mkdir(exist_ok=True)
            lock = _reserve(place)
        try:
            (place / _BUILDING).mkdir()
            yield Stage(place / _BUILDING)
        finally:
            shutil.rmtree(place / _BUILDING, ignore_errors=True)
            with _changing():
                lock.release()
                _sweep()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise VarstarError(
            f"There is no room for {name!r} in {pointers.root()} ({os.strerror(error.errno)}). "
            "Free some space, or set VARSTAR_HOME to a larger disk. No collection was changed."
        ) from error


def read_current(name: str, read: Callable[[Pointer], T]) -> T:
    """Return `read` of the name's pointer, starting again if it is replaced meanwhile."""
    place = pointers.place(name)
    while True:
        pointer = read_pointer(place)
        try:
            return read(pointer)
        except (OSError, ValueError) as error:
            if read_pointer(place) != pointer:
                continue
            if isinstance(error, VarstarError | PermissionError):
                raise
            raise pointers.damaged(place.name, "one of its files cannot be read") from error


def listing() -> dict[str, Manifest]:
    """Return the manifest of each collection that can be read, by name."""
    return {name: found for name, found in _survey().items() if isinstance(found, Manifest)}


def unreadable() -> dict[str, str]:
    """Return why each collection that `listing` omits cannot be read, by name."""
    return {name: found for name, found in _survey().items() if isinstance(found, str)}


def verify(name: str, *, progress: Progress = silent) -> Manifest:
    """Check every byte of a collection against its checksums, and raise if any has changed."""

    def check(pointer: Pointer) -> Manifest:
        manifest = read_manifest.__wrapped__(pointer)
        faults, done = [], 0
        for file, checksum in manifest.checksums.items():
            path = pointer.folder / file
            if not path.is_file():
                faults.append(f"{file} is missing")
                continue
            if _checksum(path) != checksum:
                faults.append(f"{file} has changed")
            done += path.stat().st_size
            progress("Verifying", done, manifest.size)
        if faults:
            raise pointers.damaged(manifest.name, ", ".join(faults))
        return manifest

    return read_current(name, check)


def readme(name: str) -> str:
    """Return the description that came with a collection's source."""

    def read(pointer: Pointer) -> str:
        if README not in read_manifest(pointer).checksums:
            raise VarstarError(f"No README was kept with {name!r}.")
        return (pointer.folder / README).read_text(encoding="utf-8")

    return read_current(name, read)


def remove(name: str) -> None:
    """Delete a collection, even a damaged one, and its added columns.

    Whoever has it open can go on reading it.
    """
    pointer = pointers.published(name)
    with _changing():
        pointer.unlink(missing_ok=True)
        # Another collection of this name might have other stars under the same ids.
        shutil.rmtree(workspace_folder(pointer.parents[2], name), ignore_errors=True)
        _sweep()


def _survey() -> dict[str, Manifest | str]:
    found: dict[str, Manifest | str] = {}
    for name in pointers.names():
        try:
            found[name] = read_current(name, read_manifest)
        except (VarstarError, PermissionError) as error:
            found[name] = str(error)
    return found


def _changing() -> FileLock:
    make_home()
    pointers.root().mkdir(exist_ok=True)
    return FileLock(pointers.root() / ".lock")


def _reserve(place: Path) -> FileLock:
    """Take the lock that marks a live build. The system frees it when its holder dies."""
    lock = FileLock(place / _BUILD_LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise VarstarError(
            f"Another import is building {place.name!r}. Wait for it, or choose another name."
        ) from None
    return lock


def _sweep() -> None:
    """Delete dead builds and folders that no pointer names. The caller holds `_changing`."""
    for place in filter(Path.is_dir, pointers.root().iterdir()):
        # What an unreadable pointer names is unknown, so its folders are all kept.
        with suppress(VarstarError, OSError):
            current = read_pointer(place).folder if (place / POINTER).exists() else None
            for folder in place.iterdir():
                if folder != current and pointers.VERSION_FOLDER.fullmatch(folder.name):
                    shutil.rmtree(folder)
        with suppress(VarstarError, OSError):
            _reserve(place).release()
            shutil.rmtree(place / _BUILDING, ignore_errors=True)
            (place / _BUILD_LOCK).unlink(missing_ok=True)
            place.rmdir()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
