"""The private folder through which the server's processes share results, uploads and locks."""

import fcntl
import os
import secrets
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from varstar_dash.errors import VarstarError

_SECRET_BYTES = 32


@dataclass(frozen=True)
class Lock:
    """A held lock. The system releases it when its process dies, however that happens."""

    path: Path
    descriptor: int

    def release(self) -> None:
        self.path.unlink(missing_ok=True)
        os.close(self.descriptor)


class CacheFolder:
    """A folder under `parent` that only this user can enter. It may be deleted at any time."""

    def __init__(self, parent: Path) -> None:
        self._root = parent.absolute() / f"varstar-dash-{os.getuid()}"
        try:
            self.secret = self._read_secret()
        except OSError as error:
            raise VarstarError(
                f"The cache cannot be kept in {self._root}: {error.strerror}. "
                "Set VARSTAR_CACHE_DIR to a folder that you can write to."
            ) from error

    def subfolder(self, name: str) -> Path:
        """Return the folder `name`, making it if need be."""
        path = self._root / name
        if not path.is_dir():
            self._make_private()
            path.mkdir(exist_ok=True)
        return path

    def lock(self, name: str, *, wait: bool) -> Lock | None:
        """Take a lock that excludes other threads and processes; None if busy and not `wait`."""
        while True:
            path = self.subfolder("locks") / name
            descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except OSError as error:
                os.close(descriptor)
                if isinstance(error, BlockingIOError):
                    return None
                raise
            if os.fstat(descriptor).st_nlink:
                return Lock(path, descriptor)
            os.close(descriptor)  # the last holder removed this file while we waited on it

    @contextmanager
    def holding(self, name: str) -> Iterator[None]:
        """Wait for a lock that only saves work: on a full disk the body runs without it."""
        lock = None
        with suppress(OSError):
            lock = self.lock(name, wait=True)
        try:
            yield
        finally:
            if lock:
                lock.release()

    def _make_private(self) -> None:
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = self._root.lstat()
        if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode):
            raise PermissionError(0, "it is a link or belongs to another user")
        self._root.chmod(0o700)

    def _read_secret(self) -> bytes:
        self._make_private()
        path = self._root / "secret"
        with path.open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            secret = file.read()
            if len(secret) != _SECRET_BYTES:
                secret = secrets.token_bytes(_SECRET_BYTES)
                file.truncate(0)
                file.write(secret)
        return secret


def write_whole(path: Path, data: bytes) -> None:
    """Replace `path` so that a reader sees the old bytes or the new, never a part."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix="draft-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
        Path(draft).replace(path)
    except OSError:
        Path(draft).unlink(missing_ok=True)
        raise


def age(path: Path) -> float:
    """Seconds since `path` was written or touched; infinite if it is not there."""
    with suppress(FileNotFoundError):
        return time.time() - path.stat().st_mtime
    return float("inf")
