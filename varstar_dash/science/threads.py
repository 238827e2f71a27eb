"""Parallel work whose result does not depend on the number of threads.

A threaded BLAS splits its sums by the number of threads, which moves the last digits, and ICA and
K-means can turn those into another answer. So BLAS is held to one thread, and the cores share
pieces of work whose bounds are fixed.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import numpy as np  # noqa: F401  # loads the BLAS that the controller looks for
from threadpoolctl import ThreadpoolController

Piece = TypeVar("Piece")
Result = TypeVar("Result")


class _BlasLimit:
    """BLAS has one setting per process: the first thread in lowers it, the last out restores it."""

    def __init__(self) -> None:
        self._blas = ThreadpoolController().select(user_api="blas")
        self._lock = threading.Lock()
        self._restore = ExitStack()
        self._holders = 0
        self._cores = 1

    def __enter__(self) -> int:
        with self._lock:
            if self._holders == 0:
                self._cores = max((lib["num_threads"] for lib in self._blas.info()), default=1)
                self._restore.enter_context(self._blas.limit(limits=1))
            self._holders += 1
            return self._cores

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._holders -= 1
            if self._holders == 0:
                self._restore.close()


_LIMIT = _BlasLimit()


@contextmanager
def serial_blas() -> Iterator[int]:
    """Hold BLAS to one thread, and give the number it was allowed. Also a decorator."""
    with _LIMIT as cores:
        yield cores


def in_parallel(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """Return `work` of each piece, in order, using as many threads as BLAS is allowed."""
    with serial_blas() as cores:
        if min(cores, len(pieces)) <= 1:
            return [work(piece) for piece in pieces]
        with ThreadPoolExecutor(cores) as pool:
            return list(pool.map(work, pieces))
