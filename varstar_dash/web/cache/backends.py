"""flask-caching back ends that hold plain bytes and never fail a request.

The stock ones unpickle whatever they find, count entries instead of bytes, and raise when Redis
is away.
"""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from flask import Flask
from flask_caching.backends.base import BaseCache

from varstar_dash.errors import VarstarError
from varstar_dash.web.cache.folder import CacheFolder, age, write_whole

LIFETIME = 24 * 3600
"""Seconds for which an unused entry is kept."""

_MOST_ENTRIES = 16_384
_REDIS_PATIENCE = 1.0
_REDIS_REST = 15.0

logger = logging.getLogger(__name__)


class DiskBackend(BaseCache):
    """One file an entry, within `limit` bytes. The least recently used go first."""

    def __init__(self, folder: CacheFolder, name: str, limit: int) -> None:
        super().__init__()
        self._folder = folder
        self._name = name
        self._limit = limit
        self._unswept = 0

    @classmethod
    def factory(
        cls, app: Flask, config: dict[str, Any], args: list[Any], kwargs: dict[str, Any]
    ) -> "DiskBackend":
        return cls(*args)

    def has(self, key: str) -> bool:
        """Say whether the disk holds an entry, which counts as a use of it."""
        with suppress(OSError):
            if age(path := self._path(key)) < LIFETIME:
                os.utime(path)
                return True
        return False

    def get(self, key: str) -> bytes | None:
        with suppress(OSError):
            if self.has(key):
                return self._path(key).read_bytes()
        return None

    def set(self, key: str, value: bytes, timeout: Any = None) -> bool:
        if len(value) > self._limit // 2:
            return False
        # Listing the folder at every write would be slow. A sweep leaves an eighth free, which
        # is room for 32 processes to write this much each before they look again.
        self._unswept += self._charge(len(value))
        try:
            if self._unswept > self._limit // 256:
                self.sweep(room=len(value))
            write_whole(self._path(key), value)
        except OSError as error:
            logger.warning("A cache entry was not stored: %s", error)
            return False
        return True

    def sweep(self, room: int = 0) -> None:
        """Delete expired entries, and the oldest others until `room` more bytes fit."""
        self._unswept = 0
        entries = []
        for entry in os.scandir(self._folder.subfolder(self._name)):
            with suppress(FileNotFoundError):
                entries.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
        free = self._limit * 7 // 8 - room
        for used, size, path in sorted(entries, reverse=True):
            free -= self._charge(size)
            if free < 0 or time.time() - used > LIFETIME:
                Path(path).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return self._folder.subfolder(self._name) / key

    def _charge(self, size: int) -> int:
        return max(size, self._limit // _MOST_ENTRIES)


class RedisBackend(DiskBackend):
    """Entries in Redis. While it does not answer, the disk stands in."""

    def __init__(self, folder: CacheFolder, name: str, limit: int, url: str) -> None:
        super().__init__(folder, name, limit)
        try:
            from redis import Redis, RedisError
            from redis.backoff import NoBackoff
            from redis.retry import Retry
        except ImportError as error:
            raise VarstarError(
                "VARSTAR_REDIS_URL is set, but the Redis client is not installed. "
                "In the checkout, run: pip install '.[redis]'"
            ) from error
        try:
            self._redis = Redis.from_url(
                url,
                socket_connect_timeout=_REDIS_PATIENCE,
                socket_timeout=_REDIS_PATIENCE,
                retry=Retry(NoBackoff(), 0),
            )
        except ValueError as error:
            raise VarstarError(
                "VARSTAR_REDIS_URL is not a Redis address. Give one like redis://localhost:6379/0."
            ) from error
        self._errors = (RedisError, OSError)
        self._rest_until = 0.0

    def get(self, key: str) -> bytes | None:
        return self._ask(self._redis.getex, key) or super().get(key)

    def set(self, key: str, value: bytes, timeout: Any = None) -> bool:
        return bool(self._ask(self._redis.set, key, value)) or super().set(key, value)

    def _ask(self, command: Callable[..., Any], key: str, *args: bytes) -> Any:
        if time.monotonic() < self._rest_until:
            return None
        try:
            return command(f"varstar:{key}", *args, ex=LIFETIME)
        except self._errors as error:
            logger.warning("Redis failed, so the disk cache stands in for a while: %s", error)
            self._rest_until = time.monotonic() + _REDIS_REST
            return None
