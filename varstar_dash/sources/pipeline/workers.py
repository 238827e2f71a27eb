"""Running the chunks of an import on this machine's cores or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from varstar_dash import __version__
from varstar_dash.cores import usable_cores
from varstar_dash.errors import VarstarError
from varstar_dash.sources.pipeline.chunks import Chunk, Ephemerides, Fitted, fit_chunk

_MOST_THREADS = 16
"""Each thread has two chunks in memory, and beyond this they only wait for the reader."""
_PATIENCE = 20
"""Seconds to wait for a scheduler to answer, and for its first worker."""


def fit_chunks(
    chunks: Iterable[Chunk], ephemerides: Ephemerides, *, scheduler: str | None = None
) -> Generator[Fitted, None, None]:
    """Yield each chunk's result in order, reading only a few chunks ahead."""
    pool = _threads(ephemerides) if scheduler is None else _cluster(ephemerides, scheduler)
    with pool as (submit, workers):
        waiting: deque[Any] = deque()
        for chunk in chunks:
            waiting.append(submit(chunk))
            while waiting and (len(waiting) > 2 * workers or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


@contextmanager
def _threads(ephemerides: Ephemerides) -> Iterator[tuple[Callable[[Chunk], Any], int]]:
    """Threads suffice, as the parser and the fits release the interpreter's lock."""
    workers = min(usable_cores(), _MOST_THREADS)
    pool = ThreadPoolExecutor(workers)
    try:
        yield (lambda chunk: pool.submit(fit_chunk, chunk, ephemerides)), workers
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(
    ephemerides: Ephemerides, address: str
) -> Iterator[tuple[Callable[[Chunk], Any], int]]:
    try:
        import distributed
    except ImportError:
        raise VarstarError(
            "--scheduler needs Dask. Install it with `pip install 'varstar-dash[dask]'`."
        ) from None
    try:
        distributed.comm.get_address_host(address)  # Client would hang on a malformed one
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise VarstarError(
            f"No Dask scheduler answers at {address} ({error}). Check the address that "
            "`dask scheduler` printed."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise VarstarError(
                f"The scheduler at {address} has no workers. Start some with `dask worker`."
            ) from None
        # As the result of a task, unlike scattered data, it is rebuilt if its worker dies.
        shared = client.submit(_received, ephemerides, __version__, pure=False)
        try:
            yield (
                lambda chunk: client.submit(fit_chunk, chunk, shared, pure=False),
                sum(client.nthreads().values()),
            )
        except distributed.KilledWorker as error:
            raise VarstarError(
                "Workers died repeatedly on one chunk. Give them more memory and import again."
            ) from error


def _received(ephemerides: Ephemerides, version: str) -> Ephemerides:
    if version != __version__:
        raise VarstarError(
            f"A worker has varstar-dash {__version__} and this machine has {version}. Install "
            "the same release on both."
        )
    return ephemerides
