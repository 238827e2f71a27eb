"""Results shared between workers and computed once, and uploads kept for a day.

Every value that comes from here may be in use by another request: read it, never change it.
"""

import hmac
import logging
import os
import pickle
import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sized
from typing import Any, ParamSpec, TypeVar

from flask import Flask, current_app
from flask_caching import Cache

from varstar_dash.errors import VarstarError
from varstar_dash.store.home import home
from varstar_dash.web.cache.backends import DiskBackend, RedisBackend
from varstar_dash.web.cache.folder import CacheFolder
from varstar_dash.web.cache.keys import code_version, digest
from varstar_dash.web.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

MISSING: Any = object()
"""What a shelf gives for a key that it does not hold. None is a value like any other."""

_EXPIRED = "This upload has expired. Drop the file again."
_SIGNATURE_BYTES = 32
_SMALL_SAMPLE = 20_000
# A result in memory keeps its collection's files mapped, even after they are deleted.
_MEMORY_SECONDS = 1800

logger = logging.getLogger(__name__)


def cached(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Return `function(*args, **kwargs)`, computed by whichever worker is asked first.

    Call it in a request or a job. Arguments may be collections, samples or anything else with a
    `key`, dataclasses, arrays, scalars, and containers of these. Errors are not cached.
    """
    return cached_with("", function, *args, **kwargs)


def cached_with(stamp: str, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Do `cached` for a call that also reads the added columns of which this is the `stamp`."""
    caches = current_caches()
    key = caches.key(function, (*args, stamp) if stamp else args, kwargs)
    if (value := caches.results.get(key)) is not MISSING:
        return value
    with caches.folder.holding(key):
        if (value := caches.results.get(key)) is MISSING:
            value = function(*args, **kwargs)
            caches.results.put(key, value)
    return value


def in_turn(function: Callable[..., T], sample: Sized, /, *args: Any, **kwargs: Any) -> T:
    """Call `function(sample, …)`. Large samples take turns, to bound a worker's memory."""
    if len(sample) <= _SMALL_SAMPLE:
        return function(sample, *args, **kwargs)
    with current_caches().folder.holding(f"turn-{os.getpid()}"):
        return function(sample, *args, **kwargs)


def keep(value: Any) -> str:
    """Store an upload and return the unguessable key that alone can `recall` it."""
    key = secrets.token_urlsafe(24)
    if not current_caches().uploads.put(digest(key), value):
        raise VarstarError(
            "The server has no room for this upload. Try fewer or smaller files, or ask whoever "
            "runs it to free disk space or raise VARSTAR_CACHE_MB."
        )
    return key


def recall(key: str) -> Any:
    """Return what `keep` stored. `key` may be anything that a browser sent."""
    value = current_caches().uploads.get(digest(str(key)))
    if value is MISSING:
        raise VarstarError(_EXPIRED)
    return value


def check_kept(key: str) -> None:
    """Raise as `recall` would, without loading the upload."""
    if not current_caches().uploads.has(digest(str(key))):
        raise VarstarError(_EXPIRED)


class Shelf:
    """Values in a flask-caching cache, with the most recent also kept in this process.

    Each pickle is signed together with its key. A damaged, misplaced or foreign entry fails that
    check and counts as absent, so it is never unpickled.
    """

    def __init__(self, cache: Cache, secret: bytes, memory_bytes: int) -> None:
        self._backend: Any = cache.cache
        self._secret = secret
        self._memory_bytes = memory_bytes
        self._memory: OrderedDict[str, tuple[Any, int, float]] = OrderedDict()
        self._guard = threading.Lock()

    def get(self, key: str) -> Any:
        with self._guard:
            if key in self._memory:
                self._memory.move_to_end(key)
                return self._memory[key][0]
        entry = memoryview(self._backend.get(key) or b"")
        signature, pickled = entry[:_SIGNATURE_BYTES], entry[_SIGNATURE_BYTES:]
        if not hmac.compare_digest(signature, self._sign(key, pickled)):
            return MISSING
        try:
            value = pickle.loads(pickled)
        except Exception as error:  # such as a reference to a collection that has gone
            logger.info("A cache entry no longer loads: %s", error)
            return MISSING
        self._remember(key, value, len(pickled))
        return value

    def has(self, key: str) -> bool:
        return self._backend.has(key) or key in self._memory

    def put(self, key: str, value: Any) -> bool:
        """Store `value` and say whether other processes can see it."""
        pickled = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        self._remember(key, value, len(pickled))
        return self._backend.set(key, self._sign(key, pickled) + pickled)

    def sweep(self) -> None:
        """Drop what has expired."""
        with self._guard:
            for key, (_, _, since) in list(self._memory.items()):
                if time.time() - since > _MEMORY_SECONDS:
                    del self._memory[key]
        self._backend.sweep()

    def _sign(self, key: str, pickled: bytes | memoryview) -> bytes:
        signature = hmac.new(self._secret, key.encode(), "sha256")
        signature.update(pickled)
        return signature.digest()

    def _remember(self, key: str, value: Any, size: int) -> None:
        # The floor bounds the number of entries, which can grow lazily after they are pickled.
        charge = max(size, self._memory_bytes // 128)
        with self._guard:
            self._memory[key] = value, charge, time.time()
            self._memory.move_to_end(key)
            excess = sum(entry[1] for entry in self._memory.values()) - self._memory_bytes
            while excess > 0 and len(self._memory) > 1:
                excess -= self._memory.popitem(last=False)[1][1]


class Caches:
    """The shelves of one server. Uploads stay on this machine's disk even when Redis is set."""

    def __init__(self, server: Flask, settings: Settings) -> None:
        self.folder = CacheFolder(settings.cache_dir)
        self._salt = digest(self.folder.secret, code_version())
        quarter = settings.cache_mb * 250_000

        def shelf(backend: type[DiskBackend], *args: Any, memory_mb: int) -> Shelf:
            config = {
                "CACHE_TYPE": f"{backend.__module__}.{backend.__name__}",
                "CACHE_ARGS": [self.folder, *args],
            }
            cache = Cache(server, with_jinja2_ext=False, config=config)
            with server.app_context():
                return Shelf(cache, self.folder.secret, memory_mb * 10**6)

        if url := settings.redis_url:
            self.results = shelf(RedisBackend, "results", 3 * quarter, url, memory_mb=100)
        else:
            self.results = shelf(DiskBackend, "results", 3 * quarter, memory_mb=100)
        self.uploads = shelf(DiskBackend, "uploads", quarter, memory_mb=40)
        server.extensions["varstar.caches"] = self

    def key(self, function: Callable[..., Any], args: tuple, kwargs: dict[str, Any]) -> str:
        """Name a call. Without the server's secret nobody can work the name out."""
        return digest(self._salt, home(), function, args, kwargs)


def current_caches() -> Caches:
    return current_app.extensions["varstar.caches"]
