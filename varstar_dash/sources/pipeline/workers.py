"""Running the chunks of an import on this machine's cores or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from varstar_dash import __version__
from varstar_dash.cores import usable_cores
from varstar_dash.errors import VarstarError
from varstar_dash.sources.pipeline.chunks import Chunk, Ephemerides, Fitted, fit_chunk

_MOST_THREADS = 16
"""Each thread has two chunks in memory, and beyond this they only wait for the reader."""
_PATIENCE = 20
"""Seconds to wait for a scheduler to answer, and for a worker when it has none."""


class _Pool(NamedTuple):
    """`submit` returns a future, and `result` waits for one."""

    submit: Callable[[Chunk], Any]
    result: Callable[[Any], Fitted]
    workers: int


def fit_chunks(
    chunks: Iterable[Chunk], ephemerides: Ephemerides, *, scheduler: str | None = None
) -> Generator[Fitted, None, None]:
    """Yield each chunk's result in order, reading only a few chunks ahead."""
    pool = _threads(ephemerides) if scheduler is None else _cluster(ephemerides, scheduler)
    with pool as (submit, result, workers):
        waiting: deque[Any] = deque()
        for chunk in chunks:
            waiting.append(submit(chunk))
            while waiting and (len(waiting) > 2 * workers or waiting[0].done()):
                yield result(waiting.popleft())
        while waiting:
            yield result(waiting.popleft())


@contextmanager
def _threads(ephemerides: Ephemerides) -> Iterator[_Pool]:
    """Threads suffice, as the parser and the fits release the interpreter's lock."""
    workers = min(usable_cores(), _MOST_THREADS)
    pool = ThreadPoolExecutor(workers)
    try:
        yield _Pool(
            lambda chunk: pool.submit(fit_chunk, chunk, ephemerides), Future.result, workers
        )
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(ephemerides: Ephemerides, address: str) -> Iterator[_Pool]:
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

    def require_worker(fault: str) -> None:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise VarstarError(
                f"The scheduler at {address} {fault}. Start some with `dask worker`, and import "
                "again."
            ) from None

    def result(future: distributed.Future) -> Fitted:
        """Dask itself would wait for ever for new workers."""
        seconds = 1
        while future.status != "error":
            with suppress(TimeoutError):
                return future.result(timeout=seconds)
            require_worker("has lost all its workers")
            seconds *= 2  # a timeout also breaks off the result's transfer, which may be slow
        return future.result()

    with client:
        require_worker("has no workers")
        # As the result of a task, unlike scattered data, it is rebuilt if its worker dies.
        shared = client.submit(_received, ephemerides, __version__, pure=False)
        try:
            yield _Pool(
                lambda chunk: client.submit(fit_chunk, chunk, shared, pure=False),
                result,
                sum(client.nthreads().values()),
            )
        except distributed.KilledWorker as error:
            raise VarstarError(
                "Workers died repeatedly on one chunk. Give them more memory and import again."
            ) from error
        except (
            CancelledError,
            distributed.client.ClosedClientError,
            distributed.comm.CommClosedError,
        ) as error:
            raise VarstarError(
                f"The scheduler at {address} has stopped answering. Start it, and import again."
            ) from error


def _received(ephemerides: Ephemerides, version: str) -> Ephemerides:
    if version != __version__:
        raise VarstarError(
            f"A worker has varstar-dash {__version__} and this machine has {version}. Install "
            "the same release on both."
        )
    return ephemerides
