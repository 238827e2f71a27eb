"""Deleting expired uploads, results and downloads, even when nobody visits."""

import logging
import threading
import time
import weakref

from varstar_dash.web.cache.shelves import Caches
from varstar_dash.web.http.outbox import sweep_outbox
from varstar_dash.web.jobs.board import sweep_boards

_SECONDS = 600


def tidy_regularly(caches: Caches) -> None:
    """Sweep now, and again every few minutes for as long as `caches` exists."""
    threading.Thread(target=_tidy, args=(weakref.ref(caches),), daemon=True).start()


def _tidy(reference: "weakref.ref[Caches]") -> None:
    while caches := reference():
        try:
            caches.uploads.sweep()
            caches.results.sweep()
            sweep_boards(caches.folder)
            sweep_outbox(caches.folder)
        except OSError as error:
            logging.getLogger(__name__).warning("The cache could not be tidied: %s", error)
        del caches
        time.sleep(_SECONDS)
