"""Imports that meet with accidents, each in a process forked from a warm server."""

import multiprocessing
import os
import resource
import signal
import sys

import numpy as np

from varstar_dash.errors import VarstarError
from varstar_dash.formats.ogle.photometry import read_photometry
from varstar_dash.science.photometry import Photometry
from varstar_dash.science.shape import fit_shape
from varstar_dash.sources.ogle.importing import import_ogle

NO_ROOM = 28

# The server loads the compiled code once, for all its children.
read_photometry(b"1 2 3", "")
fit_shape(Photometry(np.arange(20.0), np.arange(20.0)), 3.3)


def start(folder, name, **accident):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    home = os.environ["VARSTAR_HOME"]
    process = context.Process(target=_run, args=(home, folder, name), kwargs=accident)
    process.start()
    return process


def finish(folder, name, **accident):
    process = start(folder, name, **accident)
    process.join()
    return process.exitcode


def _run(home, folder, name, *, fatal_step=None, largest_file=None):
    os.environ["VARSTAR_HOME"] = home
    steps = []

    def die_at_step(event, args):
        if event in ("os.mkdir", "os.rename", "os.remove", "os.rmdir"):
            steps.append(event)
            if len(steps) == fatal_step:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(die_at_step)
    if largest_file is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    try:
        import_ogle(folder, name=name, replace=True)
    except VarstarError as error:
        sys.exit(NO_ROOM if "no room" in str(error) else 1)
