"""Where a download waits until it has been imported, so that it can be resumed."""

import hashlib
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from varstar_dash.errors import VarstarError
from varstar_dash.sources.fetch.download import NOT_FOUND, FetchFailure, Remote
from varstar_dash.store.home import make_home
from varstar_dash.store.pointer import names
from varstar_dash.words import first_few

_SHELF_LIFE = 14 * 86400  # seconds; archives revise their files in place


@dataclass(frozen=True)
class Download:
    """A folder of fetched files, and why the others are not in it."""

    folder: Path
    failures: dict[str, FetchFailure] = field(default_factory=dict)

    @property
    def incomplete(self) -> bool:
        """Whether another run could bring more."""
        return any(failure != NOT_FOUND for failure in self.failures.values())

    def record(self, failures: Mapping[Remote, FetchFailure]) -> None:
        for remote, failure in failures.items():
            self.failures[remote.path.relative_to(self.folder).as_posix()] = failure

    def spare(self, name: str) -> None:
        """Refuse to put a download with gaps in the place of the collection `name`."""
        if self.incomplete and name.casefold() in map(str.casefold, names()):
            raise VarstarError(
                f"{name!r} was not replaced, as files are missing: {self.missing()} Run the same "
                "command again to get the rest, or choose another name."
            )

    def missing(self) -> str:
        """Say which files did not arrive, and why."""
        by_reason: dict[str, list[str]] = {}
        for file, failure in self.failures.items():
            by_reason.setdefault(failure.reason, []).append(file)
        return " ".join(f"{first_few(files, 6)}: {reason}." for reason, files in by_reason.items())

    def provenance(self) -> dict[str, str]:
        """Describe the gaps, for the manifest."""
        notes = {"Not downloaded": self.missing()} if self.failures else {}
        if self.incomplete:
            notes["Incomplete"] = "Run the same fetch with --replace to get only what is missing."
        return notes


@contextmanager
def resumable(*request: object) -> Iterator[Download]:
    """Yield the folder of this `request`. It is deleted once its files are all imported."""
    root = make_home() / "downloads"
    root.mkdir(exist_ok=True)
    for old in root.glob("*/"):
        if time.time() - old.stat().st_mtime > _SHELF_LIFE:
            shutil.rmtree(old, ignore_errors=True)
    folder = root / hashlib.sha256(repr(request).encode()).hexdigest()[:12]
    folder.mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise VarstarError("Another fetch is downloading the same files. Wait for it.") from None
    with lock:
        download = Download(folder)
        try:
            yield download
        except VarstarError as error:
            if not any(path.is_file() for path in folder.rglob("*") if path.name != ".lock"):
                shutil.rmtree(folder)
                raise
            raise VarstarError(f"{error}\nWhat has arrived is kept in {folder}.") from error
        if not download.incomplete:
            shutil.rmtree(folder)
