"""A process that runs one job after another for a worker.

A thread would not do: it would share the interpreter lock with every click, and could not be
stopped in the middle of a fit.
"""

import logging
import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, Literal

from flask import Flask

from varstar_dash.errors import VarstarError
from varstar_dash.web.cache.shelves import Caches
from varstar_dash.web.jobs.tidying import tidy_regularly
from varstar_dash.web.settings import Settings

Message = tuple[Literal["progress", "done", "failed", "stopped"], Any]

UNEXPECTED = "This computation failed unexpectedly. The server's log has the details."

_NICENESS = 10
_REPORT_INTERVAL = 0.1
_STOP_PATIENCE = 1.0

logger = logging.getLogger(__name__)


class JobProcess:
    """The worker's end. `modules` are imported ahead of the first job."""

    def __init__(self, settings: Settings, modules: tuple[str, ...] = ()) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        args = (far_end, settings, modules)
        self._process = context.Process(target=_work, args=args, daemon=True)
        self._process.start()
        far_end.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def begin(self, call: bytes) -> None:
        """Start a pickled (function, args, kwargs)."""
        with suppress(OSError):  # `receive` reports a dead process
            self._pipe.send_bytes(call)

    def receive(self, timeout: float) -> Message | None:
        try:
            return self._pipe.recv() if self._pipe.poll(timeout) else None
        except (EOFError, OSError):
            self.kill()
            return "failed", "This computation was ended by the system, perhaps for lack of memory."

    def stop(self) -> None:
        """End the job at its next progress report, or else by ending the process."""
        self.begin(b"")
        deadline = time.monotonic() + _STOP_PATIENCE
        while message := self.receive(max(0, deadline - time.monotonic())):
            if message[0] != "progress":
                return
        self.kill()

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


class _Stopped(BaseException):
    """Not an `Exception`, so that a job which skips its bad items cannot skip this."""


def _work(pipe: Connection, settings: Settings, modules: tuple[str, ...]) -> None:
    os.nice(_NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # Jobs may call `cached` and `recall`.
    server = Flask(__name__)
    tidy_regularly(Caches(server, settings))
    for module in modules:
        import_module(module)
    with suppress(EOFError, OSError):
        while True:
            if call := pipe.recv_bytes():  # an empty one is a stop that came too late
                with server.app_context():
                    pipe.send_bytes(_run(call, pipe))


def _run(call: bytes, pipe: Connection) -> bytes:
    try:
        function, args, kwargs = pickle.loads(call)
        return pickle.dumps(("done", function(*args, progress=_reporter(pipe), **kwargs)))
    except _Stopped:
        return pickle.dumps(("stopped", None))
    except VarstarError as error:
        return pickle.dumps(("failed", str(error)))
    except Exception:
        logger.exception("A job failed")
        return pickle.dumps(("failed", UNEXPECTED))


def _reporter(pipe: Connection) -> Callable[[str, float, float], None]:
    guard = threading.Lock()
    last = ("", 0.0)

    def report(task: str, done: float, total: float) -> None:
        nonlocal last
        with guard:
            if task == last[0] and time.monotonic() - last[1] < _REPORT_INTERVAL:
                return
            if pipe.poll():
                raise _Stopped
            last = task, time.monotonic()
            pipe.send(("progress", (task, min(1.0, float(done / total)) if total else 0.0)))

    return report


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
