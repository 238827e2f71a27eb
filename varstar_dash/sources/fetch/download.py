"""Downloads that are polite to an archive and survive a poor connection."""

import shutil
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from http.client import responses
from itertools import chain
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import requests
import urllib3
from rich.filesize import decimal

from varstar_dash import __version__
from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import is_web_page
from varstar_dash.progress import Progress, silent

CONNECTIONS = 3
ATTEMPTS = 6
FIRST_PAUSE = 0.5  # seconds; it doubles with each attempt
_LONGEST_PAUSE = 120
_TIMEOUT = (15, 60)  # to connect, and between bytes
_BUSY = {408, 425, 429, 500, 502, 503, 504}
_FAILURES_IN_A_ROW = 10  # files; then the server is taken to be down

T = TypeVar("T")


@dataclass(frozen=True)
class Remote:
    """A file to get from the first of `urls` that has it. `is_whole` checks what arrived."""

    urls: tuple[str, ...]
    path: Path
    is_whole: Callable[[Path], bool] | None = None


@dataclass(frozen=True)
class FetchFailure:
    """Why a file did not arrive. An `absent` one is to be looked for elsewhere."""

    reason: str
    absent: bool = False


NOT_FOUND = FetchFailure("not on the server", absent=True)


class _Setback(Exception):
    """An attempt failed, and another may work."""

    def __init__(
        self, failure: FetchFailure, *, pause: float = 0, attempts: int = ATTEMPTS
    ) -> None:
        self.failure, self.pause, self.attempts = failure, pause, attempts


def public_address(url: str) -> str:
    """Check a web address, and return it without any password, for messages and provenance."""
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in {"http", "https"} or not parts.hostname:
        raise VarstarError(f"{url!r} is not a web address. Give one such as https://host/folder/.")
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def require_space(folder: Path, needed: float) -> None:
    """Refuse to start work that the disk of `folder` cannot hold."""
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise VarstarError(
            f"This needs about {decimal(int(needed))} in {folder}, where {decimal(free)} are free. "
            "Make room, choose less, or set VARSTAR_HOME to a folder on a larger disk."
        )


class Downloader:
    """A few connections, through the proxies that the environment names."""

    def __init__(self, progress: Progress = silent) -> None:
        self._progress = progress
        self._stop = threading.Event()
        self._failures_in_a_row = 0
        self._answered = threading.Event()
        self._session = requests.Session()
        self._session.hooks["response"].append(lambda *_, **__: self._answered.set())
        # Byte ranges count the file's own bytes only if the server does not compress them.
        self._session.headers.update(
            {"User-Agent": f"varstar-dash/{__version__}", "Accept-Encoding": "identity"}
        )

    def close(self) -> None:
        self._session.close()

    def sizes(self, urls: Sequence[str]) -> list[int | FetchFailure]:
        """Ask how many bytes each file has: 0 where the server does not say."""
        return self._each(self._size, urls, lambda done: None)

    def get(
        self, remotes: Sequence[Remote], task: str | None = None, *, size: int | None = None
    ) -> dict[Remote, FetchFailure]:
        """Download what is not yet on disk, and return the files that could not be had.

        Progress counts bytes if the total `size` is known, and files otherwise.
        """

        def report(done: int) -> None:
            if task is None:
                return
            if size and done < len(remotes):
                self._progress(task, min(sum(map(_bytes_held, remotes)), size), size)
            else:
                self._progress(task, size or done, size or len(remotes))

        results = self._each(self._get, remotes, report) if remotes else []
        return {remote: why for remote, why in zip(remotes, results, strict=True) if why}

    def _each(self, work: Callable[..., T], items: Sequence, report: Callable) -> list[T]:
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            futures = [pool.submit(work, item) for item in items]
            try:
                for done, future in enumerate(futures):
                    report(done)
                    while not wait([future], timeout=0.2).done:
                        report(done)
                    future.result()
                report(len(futures))
            except BaseException:
                self._stop.set()
                pool.shutdown(cancel_futures=True)
                raise
        return [future.result() for future in futures]

    def _persist(
        self, url: str, attempt: Callable[[], T], held: Callable[[], int]
    ) -> T | FetchFailure:
        """Repeat `attempt` with growing pauses. One that gains bytes does not count."""
        failed, most = 0, held()
        while not self._stop.is_set():
            try:
                result = attempt()
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                setback = _Setback(FetchFailure(_in_words(error)))
            except _Setback as error:
                setback = error
            else:
                self._failures_in_a_row = 0
                return result
            failed, most = (0, held()) if held() > most else (failed + 1, most)
            if failed >= setback.attempts:
                self._count(url, setback.failure)
                return setback.failure
            pause = max(setback.pause, FIRST_PAUSE * 2 ** (failed - 1))
            self._stop.wait(min(pause, _LONGEST_PAUSE))
        return FetchFailure("stopped")

    def _count(self, url: str, failure: FetchFailure) -> None:
        self._failures_in_a_row = 0 if failure.absent else self._failures_in_a_row + 1
        if self._failures_in_a_row >= _FAILURES_IN_A_ROW or not self._answered.is_set():
            raise VarstarError(
                f"{urlsplit(url).hostname} keeps failing: {failure.reason}. Check the network and "
                "any proxy (https_proxy), then run the same command again to carry on from here."
            )

    def _size(self, url: str) -> int | FetchFailure:
        def attempt() -> int:
            answer = self._session.head(url, timeout=_TIMEOUT, allow_redirects=True)
            if answer.status_code in {403, 405, 501}:  # some servers answer only GET
                return 0
            _check_status(answer)
            length = answer.headers.get("Content-Length", "")
            is_page = "html" in answer.headers.get("Content-Type", "")
            return int(length) if length.isdecimal() and not is_page else 0

        return self._persist(url, attempt, lambda: 0)

    def _get(self, remote: Remote) -> FetchFailure | None:
        if remote.path.exists():
            return None
        remote.path.parent.mkdir(parents=True, exist_ok=True)
        worst = NOT_FOUND
        for url in remote.urls:
            attempt = partial(self._transfer, url, remote)
            failure = self._persist(url, attempt, partial(_bytes_held, remote))
            if failure is None or not failure.absent:
                return failure
            worst = worst if failure == NOT_FOUND else failure
        return worst

    def _transfer(self, url: str, remote: Remote) -> None:
        part, stamp = _part(remote), _part(remote).with_suffix(".version")
        # The rest of a file fits its beginning only while the server holds the same version.
        held = part.stat().st_size if part.exists() and stamp.exists() else 0
        version = stamp.read_text() if held else ""
        headers = {"Range": f"bytes={held}-", "If-Range": version} if version else {}
        with self._session.get(url, headers=headers, stream=True, timeout=_TIMEOUT) as answer:
            resumed = answer.status_code == 206
            fits = answer.headers.get("Content-Range", "").startswith(f"bytes {held}-")
            same = _version(answer) in ("", version)
            if answer.status_code == 416 or (resumed and not (fits and same)):
                part.unlink(missing_ok=True)
                raise _Setback(FetchFailure("the server cannot resume the file"))
            _check_status(answer)
            # Some servers label a .gz file as compressed in transit.
            blocks = answer.raw.stream(1 << 16, decode_content=remote.path.suffix != ".gz")
            first = next(blocks, b"")
            if not resumed and is_web_page(first):
                failure = FetchFailure("the server sent a web page in its place", absent=True)
                raise _Setback(failure, attempts=3)
            with part.open("ab" if resumed else "wb") as file:
                if not resumed:
                    stamp.write_text(_version(answer))
                for block in chain([first], blocks):
                    file.write(block)
                    if self._stop.is_set():
                        raise _Setback(FetchFailure("stopped"))
        stamp.unlink()
        if not part.stat().st_size or (remote.is_whole and not remote.is_whole(part)):
            part.unlink()
            raise _Setback(FetchFailure("it arrives damaged or cut short"), attempts=3)
        part.replace(remote.path)


def _part(remote: Remote) -> Path:
    return remote.path.with_name(f".{remote.path.name}.part")


def _bytes_held(remote: Remote) -> int:
    for path in _part(remote), remote.path:
        with suppress(FileNotFoundError):
            return path.stat().st_size
    return 0


def _version(answer: requests.Response) -> str:
    tag = answer.headers.get("ETag", "")
    return tag if tag.startswith('"') else answer.headers.get("Last-Modified", "")


def _check_status(answer: requests.Response) -> None:
    status = answer.status_code
    if status in {404, 410}:
        raise _Setback(NOT_FOUND, attempts=0)
    if status >= 300:
        failure = FetchFailure(f"the server answers {status} {responses.get(status, '')}".strip())
        pause = 0.0
        with suppress(urllib3.exceptions.InvalidHeader):
            pause = urllib3.Retry().parse_retry_after(answer.headers.get("Retry-After", "0"))
        raise _Setback(failure, pause=pause, attempts=ATTEMPTS if status in _BUSY else 0)


def _in_words(error: Exception) -> str:
    causes = {
        requests.exceptions.ProxyError: "the proxy cannot be reached or refuses",
        requests.exceptions.SSLError: "its certificate cannot be verified (see REQUESTS_CA_BUNDLE)",
        requests.Timeout: "no answer in time",
        requests.TooManyRedirects: "it redirects without end",
        requests.ConnectionError: "no connection",
        ValueError: "its address or the proxy's is not a valid HTTP address",
    }
    known = (words for kind, words in causes.items() if isinstance(error, kind))
    return next(known, "the connection keeps breaking")
