"""What every worker can see of one job: how far it is, and which browsers wait for it."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from varstar_dash.web.cache.backends import LIFETIME
from varstar_dash.web.cache.folder import CacheFolder, age, write_whole

# Long enough for the polls already on their way to hear the news. A later poll starts afresh.
_FAILED_FOR = 5.0


class JobBoard:
    """A folder of small files, one for each fact."""

    def __init__(self, folder: CacheFolder, key: str) -> None:
        self._folder = folder
        self._key = key

    def watch(self, visitor: str) -> None:
        self._file(f"watching-{visitor}").touch()

    def leave(self, visitor: str) -> None:
        (self._place / f"watching-{visitor}").unlink(missing_ok=True)

    def cancel(self, visitor: str) -> None:
        with suppress(FileNotFoundError):
            (self._place / f"cancelled-{visitor}").touch()
        self.leave(visitor)

    def cancelled_by(self, visitor: str) -> bool:
        return (self._place / f"cancelled-{visitor}").exists()

    def resume(self, visitor: str) -> None:
        for name in f"cancelled-{visitor}", "failure":
            (self._place / name).unlink(missing_ok=True)

    def unwatched_for(self) -> float:
        """Seconds since the last poll by a browser that has not cancelled."""
        return min(map(age, self._place.glob("watching-*")), default=float("inf"))

    def report(self, task: str, fraction: float) -> None:
        with suppress(OSError):
            write_whole(self._file("progress"), json.dumps([task, fraction]).encode())

    def progress(self) -> tuple[str, float]:
        with suppress(OSError, ValueError):
            task, fraction = json.loads((self._place / "progress").read_bytes())
            return task, fraction
        return "Starting", 0.0

    def fail(self, message: str) -> None:
        write_whole(self._file("failure"), message.encode(errors="replace"))

    def failure(self) -> str | None:
        path = self._place / "failure"
        return path.read_text("utf-8") if age(path) < _FAILED_FOR else None

    @property
    def _place(self) -> Path:
        return self._folder.subfolder("jobs") / self._key

    def _file(self, name: str) -> Path:
        self._place.mkdir(exist_ok=True)
        return self._place / name


def sweep_boards(folder: CacheFolder) -> None:
    """Remove the boards of old jobs, and the locks that killed workers left."""
    for board in folder.subfolder("jobs").iterdir():
        if age(board) > LIFETIME:
            shutil.rmtree(board, ignore_errors=True)
    for path in folder.subfolder("locks").iterdir():
        if age(path) > LIFETIME and (lock := folder.lock(path.name, wait=False)):
            lock.release()
