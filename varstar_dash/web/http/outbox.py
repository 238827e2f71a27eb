"""Files on their way to a browser: written to the cache folder, sent once, then deleted.

In a callback's reply, a table of a million stars would be held in memory several times over.
"""

import os
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from flask import Flask, Response, request, send_file, url_for

from varstar_dash.errors import VarstarError
from varstar_dash.web.cache.folder import CacheFolder, age
from varstar_dash.web.cache.shelves import current_caches
from varstar_dash.web.http.refusals import refuse

_FOLDER = _ENDPOINT = "downloads"
_TICKET = re.compile(r"[0-9a-f]{32}-([A-Za-z0-9_.-]{1,160})")
_SECONDS = 300  # a browser comes for its file at once, or never
_MOST_BYTES = 4 * 10**9


def offer(stem: str, suffix: str, write: Callable[[BinaryIO], object]) -> str:
    """Keep what `write` writes, and return the unguessable address that gives it once."""
    folder = current_caches().folder
    name = f"{re.sub(r'[^A-Za-z0-9_.-]+', '_', stem)[:150]}.{suffix}"
    ticket = f"{secrets.token_hex(16)}-{name}"
    try:
        if sweep_outbox(folder) > _MOST_BYTES:
            raise VarstarError("The server is preparing too many files. Try again in five minutes.")
        _write_new(folder.subfolder(_FOLDER) / ticket, write)
    except OSError as error:
        raise VarstarError(
            f"The server cannot write {name} to its cache folder: {error.strerror or error}. Ask "
            "whoever runs it to free some space."
        ) from error
    return url_for(_ENDPOINT, ticket=ticket)


def serve_outbox(server: Flask, url_prefix: str) -> None:
    """Answer at the addresses that `offer` gives."""
    server.add_url_rule(f"{url_prefix}downloads/<ticket>", _ENDPOINT, _send)


def sweep_outbox(folder: CacheFolder) -> int:
    """Delete the files that nobody came for, and return the bytes in the others."""
    size = 0
    for path in folder.subfolder(_FOLDER).iterdir():
        with suppress(FileNotFoundError):
            if age(path) > _SECONDS:
                path.unlink()
            else:
                size += path.stat().st_size
    return size


def _write_new(path: Path, write: Callable[[BinaryIO], object]) -> None:
    try:
        with path.open("xb") as file:
            write(file)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def _send(ticket: str) -> Response:
    if valid := _TICKET.fullmatch(ticket):
        path = current_caches().folder.subfolder(_FOLDER) / ticket
        with suppress(FileNotFoundError):
            file = path.open("rb")  # the response closes it, and only then is its space freed
            if request.method == "GET":
                path.unlink(missing_ok=True)
            response = send_file(
                file, "application/octet-stream", as_attachment=True, download_name=valid[1]
            )
            response.content_length = os.fstat(file.fileno()).st_size
            return response
    return refuse(
        404, "This file has been sent already, or has expired. Save it from the page again."
    )
