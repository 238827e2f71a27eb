"""Work of more than a second or two, run in the background and polled by the page.

Any worker can answer a poll. The worker that holds a job's lock runs it; if that worker dies the
lock is freed, and the next poll starts the job again.
"""

import logging
import pickle
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from flask import Flask, current_app

from varstar_dash.errors import VarstarError
from varstar_dash.web.cache.folder import Lock
from varstar_dash.web.cache.shelves import MISSING, Caches
from varstar_dash.web.http.access import visitor
from varstar_dash.web.jobs.board import JobBoard
from varstar_dash.web.jobs.process import UNEXPECTED, JobProcess
from varstar_dash.web.settings import Settings

COMPUTING = "Computing…"
CANCELLED = "The computation was cancelled."

_PROCESSES = 2
_MOST_JOBS = 32
_TICK = 0.1
# Seconds without a poll after which a job is dropped. A hidden tab may poll only once a minute,
# so the short limit applies only while another job waits for a process.
_PATIENCE = 150.0
_PATIENCE_WHEN_BUSY = 3.0

logger = logging.getLogger(__name__)


class Unfinished(VarstarError):
    """A result is wanted from a job that is still running. A download that meets this waits."""


@dataclass(frozen=True)
class Job:
    """`task` and `fraction` tell of a running job, `result` of a done one, `message` of others."""

    key: str
    state: Literal["running", "done", "failed", "cancelled"]
    fraction: float = 0.0
    task: str = ""
    result: Any = None
    message: str = ""


def poll(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Job:
    """Say how `function(*args, progress=..., **kwargs)` stands, starting it if nobody has.

    This never waits. Call it again, a few times a second, until the state is not "running". The
    function must be importable and its arguments are those that `cached` takes.
    """
    return _current_jobs().poll(function, args, kwargs)


def leave(key: str | None) -> None:
    """Stop waiting for a job. It ends unless another browser is waiting for it too."""
    if board := _board(key):
        board.leave(visitor())


def cancel(key: str | None) -> None:
    """Leave a job, and answer this browser's polls with "cancelled" until it calls `resume`."""
    if board := _board(key):
        board.cancel(visitor())


def resume(key: str | None) -> None:
    """Let the next poll start a job that this browser cancelled, or that has just failed."""
    if board := _board(key):
        board.resume(visitor())


def serve_leaving(server: Flask, url_prefix: str) -> None:
    """Let a page that is closing `leave` its jobs, which it can do only by a plain request."""

    def left(key: str) -> tuple[str, int]:
        leave(key)
        return "", 204

    server.add_url_rule(f"{url_prefix}_leave/<key>", "leave", left, methods=["POST"])


def finished(job: Job) -> Any:
    """Return a job's result, or raise the reason why there is none."""
    if job.state == "running":
        raise Unfinished(COMPUTING)
    if job.state != "done":
        raise VarstarError(job.message)
    return job.result


class Jobs:
    """One worker's jobs: a thread looks after each, and a few processes do the work."""

    def __init__(self, server: Flask, settings: Settings, caches: Caches) -> None:
        self.caches = caches
        self._settings = settings
        self._slots = threading.Semaphore(_PROCESSES)
        self._owned: set[str] = set()
        self._processes: list[JobProcess] = []
        self._idle: list[JobProcess] = []
        self._guard = threading.Lock()
        self._closed = False
        server.extensions["varstar.jobs"] = self

    def poll(self, function: Callable[..., Any], args: tuple, kwargs: dict[str, Any]) -> Job:
        key = self.caches.key(function, args, kwargs)
        if (result := self.caches.results.get(key)) is not MISSING:
            return Job(key, "done", 1.0, result=result)
        board = JobBoard(self.caches.folder, key)
        try:
            if board.cancelled_by(visitor()):
                return Job(key, "cancelled", message=CANCELLED)
            if message := board.failure():
                return Job(key, "failed", message=message)
            board.watch(visitor())
            if len(self._owned) < _MOST_JOBS and (lock := self.caches.folder.lock(key, wait=False)):
                self._start(key, board, lock, (function, args, kwargs))
        except OSError as error:
            message = f"The server cannot write to its cache folder: {error.strerror}."
            return Job(key, "failed", message=message)
        task, fraction = board.progress()
        return Job(key, "running", fraction, task)

    def warm(self, modules: tuple[str, ...]) -> None:
        """Have a process ready, with `modules` imported, before the first job."""
        if not self._closed:
            self._give_back(self._take(modules))

    def close(self) -> None:
        """End the processes. Unfinished jobs pass to whichever worker is polled next."""
        with self._guard:
            self._closed = True
        for process in self._processes:
            process.kill()

    def _start(self, key: str, board: JobBoard, lock: Lock, call: tuple) -> None:
        try:
            board.report("Starting", 0.0)
            args = (key, board, lock, pickle.dumps(call, pickle.HIGHEST_PROTOCOL))
        except BaseException:
            lock.release()
            raise
        self._owned.add(key)
        threading.Thread(target=self._look_after, args=args, daemon=True).start()

    def _look_after(self, key: str, board: JobBoard, lock: Lock, call: bytes) -> None:
        try:
            # Another worker may have ended it between this poll's look and its taking the lock.
            ended = self.caches.results.get(key) is not MISSING or board.failure()
            if not ended and self._wait_for_slot(board):
                try:
                    self._run(key, board, call)
                finally:
                    self._slots.release()
        except Exception:
            if not self._closed:
                logger.exception("A job could not be run")
                board.fail(UNEXPECTED)
        finally:
            self._owned.discard(key)
            lock.release()

    def _wait_for_slot(self, board: JobBoard) -> bool:
        while not self._slots.acquire(timeout=_TICK):
            if self._unwanted(board):
                return False
            board.report("Waiting for other computations to finish", 0.0)
        return True

    def _run(self, key: str, board: JobBoard, call: bytes) -> None:
        process = self._take()
        try:
            process.begin(call)
            while not self._unwanted(board):
                match process.receive(_TICK):
                    case "progress", (task, fraction):
                        board.report(task, fraction)
                    case "done", result:
                        self.caches.results.put(key, result)
                        return
                    case "failed", message if not self._closed:
                        board.fail(message)
                        return
            process.stop()
        except BaseException:
            process.kill()
            raise
        finally:
            self._give_back(process)

    def _unwanted(self, board: JobBoard) -> bool:
        patience = _PATIENCE_WHEN_BUSY if len(self._owned) > _PROCESSES else _PATIENCE
        return self._closed or board.unwatched_for() > patience

    def _take(self, modules: tuple[str, ...] = ()) -> JobProcess:
        with self._guard:
            if self._closed:
                raise RuntimeError("The server is stopping.")
            self._processes = [process for process in self._processes if process.alive]
            self._idle = [process for process in self._idle if process in self._processes]
            if self._idle:
                return self._idle.pop()
            self._processes.append(JobProcess(self._settings, modules))
            return self._processes[-1]

    def _give_back(self, process: JobProcess) -> None:
        with self._guard:
            self._idle.append(process)


def _current_jobs() -> Jobs:
    return current_app.extensions["varstar.jobs"]


def _board(key: str | None) -> JobBoard | None:
    """`key` may be anything that a browser sent."""
    valid = re.fullmatch(r"[0-9a-f]{64}", str(key))
    return JobBoard(_current_jobs().caches.folder, valid[0]) if valid else None
