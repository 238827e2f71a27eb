"""Commands from start to exit, and pages from a link to their last plot, on the real data."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial

from benchmarks.harness import HOME, Row, collection, median_times
from tests.browser.driving import Visitor, chromium
from tests.serving.processes import serving
from tests.support import REAL_DATA, run_command

COMMANDS = {
    "--help": ["--help"],
    "list": ["list"],
    "verify ogle": ["verify", "ogle"],
    "analyse ogle": ["analyse", "ogle"],
    "breaks ogle --classes FU": ["breaks", "ogle", "--classes", "FU"],
    "sparse sdss": ["sparse", "sdss"],
    "identify": [
        *("identify", "--reference", "ogle"),
        REAL_DATA / "lightcurve-files" / "ztf_irsa_dde60_zr.csv",
    ],
}
PAGES = {
    "Explore, in a new browser": "?collection=ogle",
    "Cepheids, with its breaks": "cepheids?collection=ogle",
    "Spectra": "spectra?collection=sdss",
    "Identify, with training": "identify?collection=ogle",
    "Data": "data?collection=ogle",
}


def rows() -> Iterator[Row]:
    for name in ("ogle", "sdss"):
        collection(name)
    for name, arguments in COMMANDS.items():
        yield Row(
            f"`{name}`", *median_times(partial(run_command, *arguments, home=HOME), repeats=3)
        )
    with (
        tempfile.TemporaryDirectory() as cache,
        serving(VARSTAR_CACHE_DIR=cache) as served,
        chromium() as browser,
    ):
        tab = Visitor(browser, served.url)
        time.sleep(12)  # the workers warm up
        for index, (name, path) in enumerate(PAGES.items()):
            start = time.perf_counter()
            (tab.follow if index else tab.open)(path)
            yield Row(f"First visit to {name}", time.perf_counter() - start)
