"""What a worker does as it starts, so that its first visitor does not wait for it."""

import logging
import time
from contextlib import suppress

from flask import Flask

from varstar_dash.analysis.star import open_star
from varstar_dash.errors import VarstarError
from varstar_dash.web.app.kernels import load_kernels
from varstar_dash.web.cache.shelves import current_caches
from varstar_dash.web.pages.explore.scatter import plot_figure
from varstar_dash.web.pages.explore.view import PLOTS, View
from varstar_dash.web.parts.collection import collections_of
from varstar_dash.web.selection import fitted

# The first page should not have to share the cores with a job process's imports.
_JOBS_DELAY = 8.0


def warm_up(server: Flask) -> None:
    """Compute the landing view, load the compiled kernels, and start a job process."""
    try:
        with server.app_context(), suppress(VarstarError):  # the page will say what is wrong
            if name := next(iter(collections_of(["curves"])), None):
                _warm_explore(View(collection=name))
        time.sleep(_JOBS_DELAY)
        server.extensions["varstar.jobs"].warm(("varstar_dash.web.app.dashboard",))
    except Exception:
        logging.getLogger(__name__).exception("Warming up failed")


def _warm_explore(view: View) -> None:
    # Workers take turns, so that after an install one compiles and the others load its work.
    with current_caches().folder.holding("warm-up"):
        result = fitted(view)
        for plot in PLOTS:
            plot_figure(view, result, plot)
        load_kernels()  # the fit may have come from the cache
        open_star(result.sample.collection, result.sample.column("id").iloc[0]).rebuilt(result)
