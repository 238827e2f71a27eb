"""Importable stand-ins for pages and computations, which leave a count of their runs."""

import os
import time
from pathlib import Path

from dash import Dash, html

from varstar_dash.errors import VarstarError
from varstar_dash.web.app.server import create_server
from varstar_dash.web.cache.shelves import cached, recall
from varstar_dash.web.jobs.polling import poll
from varstar_dash.web.settings import Settings


def small_page(server, url_prefix):
    dashboard = Dash(__name__, server=server, url_base_pathname=url_prefix)
    dashboard.layout = html.P("light curves " * 100)
    return dashboard


def runs(log):
    """The process id of each run."""
    return list(map(int, Path(log).read_text().split())) if Path(log).exists() else []


def _note(log):
    with Path(log).open("a") as file:
        print(os.getpid(), file=file)


def echo(log, value, seconds=0.0):
    _note(log)
    time.sleep(seconds)
    return value


def refuse(log):
    _note(log)
    raise VarstarError("Too few stars.")


def gated(log, gate, *, progress, reports=True):
    """Runs until the file `gate` exists."""
    _note(log)
    progress("Fitting", 1, 4)
    while not Path(gate).exists():
        time.sleep(0.01)
        if reports:
            progress("Fitting", 1, 4)
    return Path(gate).name


def failing(how, *, progress):
    if how == "exit":
        os._exit(1)
    raise VarstarError("Too few stars.") if how == "refuse" else KeyError("/private/path")


def from_upload(log, key, *, progress):
    return cached(echo, log, recall(key))


def be_a_worker(cache_dir, log, gate):
    """Start a job and wait to be killed."""
    with create_server(Settings(cache_dir=Path(cache_dir)), mount=small_page).app_context():
        poll(gated, Path(log), Path(gate))
    time.sleep(120)
