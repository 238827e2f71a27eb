"""Running the server under gunicorn.

The master imports the code, so that workers share it and a replacement starts at once, but it
never computes: OpenMP does not survive a fork.
"""

import ctypes
import gc
import logging
import signal
import socket
import threading
from collections.abc import Callable
from importlib import import_module
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from varstar_dash.web.app.server import create_server
from varstar_dash.web.app.warmup import warm_up
from varstar_dash.web.cache.shelves import Caches
from varstar_dash.web.settings import Settings

# Most threads only wait, for a lock or a slow network, so there are many more than cores.
_THREADS = 64
_M_ARENA_MAX = -8


class Workers(BaseApplication):
    """`run()` serves on the bound `listener` until a signal ends it."""

    def __init__(
        self, settings: Settings, listener: socket.socket, count: int, ready: Callable[[], None]
    ) -> None:
        # A bad cache setting should be one sentence from the master, not a crash of each worker.
        Caches(Flask(__name__), settings)
        import_module("varstar_dash.web.app.dashboard")
        self._settings = settings
        self._ready = ready
        self._under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        self._options = {
            "bind": f"fd://{listener.detach()}",
            "workers": count,
            "worker_class": "gthread",
            "threads": _THREADS,
            "keepalive": 75,
            "timeout": 120,
            "graceful_timeout": 5,
            "limit_request_line": 8190,
            "loglevel": "warning",
            "control_socket_disable": True,
            "when_ready": self._when_ready,
            "worker_exit": _close,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        server = create_server(self._settings)
        threading.Thread(target=warm_up, args=(server,), daemon=True).start()
        return server

    def run(self) -> None:
        logging.basicConfig(format="[%(asctime)s] [%(process)d] [%(levelname)s] %(message)s")
        # Keeps the collector from walking, and so copying, everything imported so far.
        gc.freeze()
        _share_one_heap()
        super().run()

    def _when_ready(self, arbiter: Any) -> None:
        # gunicorn reloads on a hang-up, which would leave it running when its terminal is closed.
        signal.signal(signal.SIGHUP, signal.SIG_IGN if self._under_nohup else _terminate)
        self._ready()


def _share_one_heap() -> None:
    """glibc gives threads heaps of their own, and each keeps what its largest request freed."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def _terminate(*_: object) -> None:
    signal.raise_signal(signal.SIGTERM)


def _close(arbiter: Any, worker: Any) -> None:
    if server := getattr(worker, "wsgi", None):
        server.extensions["varstar.jobs"].close()
