"""Keeping each open page on one state of the data.

A tab holds the *edition* of every collection: its content id, and a digest of what else can change.
`editions.js` asks for them regularly. When that of a collection in view changes, every callback
that read it runs again, and an answer worked out from other stars than the tab's is never shown.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from dash import dcc, set_props
from flask import Flask, jsonify

from varstar_dash.errors import VarstarError
from varstar_dash.store import pointer
from varstar_dash.store.columns.workspace import Workspace
from varstar_dash.store.home import home
from varstar_dash.web.cache.keys import digest

EDITIONS, REFRESH = "editions", "refresh"
"""The ids of two stores: the tab's editions, and what changes to make the page read again."""

_GONE = ["", ""]


def edition_stores() -> list[dcc.Store]:
    return [dcc.Store(id=EDITIONS), dcc.Store(id=REFRESH)]


def serve_editions(server: Flask, url_prefix: str) -> None:
    server.add_url_rule(f"{url_prefix}_editions", EDITIONS, lambda: jsonify(editions()))


def editions() -> dict[str, list[str]]:
    """Return them by name, in lower case."""
    return {name.lower(): _edition(name) for name in pointer.names()}


def is_outdated(held: Any, names: Iterable[Any]) -> bool:
    """Tell whether the tab shows other stars under any of `names`. If so, or if it lacks
    added columns, send it the editions of this moment.
    """
    if not isinstance(held, dict):
        return False
    pairs = [(held.get(str(name).lower(), _GONE), _edition(name)) for name in names if name]
    if any(theirs != ours for theirs, ours in pairs):
        set_props(EDITIONS, {"data": editions()})
    return any(not isinstance(theirs, list) or theirs[:1] != ours[:1] for theirs, ours in pairs)


def _edition(name: str) -> list[str]:
    with suppress(VarstarError, OSError):
        folder = pointer.read_pointer(pointer.place(name)).folder
        rest = digest(folder.name, Workspace(home(), name).state())
        return [folder.name.partition(".")[0], rest[:16]]
    return _GONE
