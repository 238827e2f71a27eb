"""The memory that a large light curve takes on the Identify page, and in the command.

Run it as `python -m benchmarks.identify_memory`, with the demo in $VARSTAR_HOME. It needs Linux.
Given words, it drops instead the files of `benchmarks.oversized` that have one in their name.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

from benchmarks.oversized import FILES
from tests.browser.driving import Visitor, chromium
from tests.browser.identifying import curve_file, drop, period
from tests.reference.periods import sawtooth
from tests.serving.processes import serving
from tests.support import COMMAND

POINTS = 1_500_000


def megabytes(process, field):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) / 1000


def cost(served, action, *args):
    """Return the seconds, CPU seconds and peak megabytes that `action` adds to the server."""
    processes = psutil.Process(served.process.pid).children(recursive=True)

    def cpu():
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    for process in processes:
        Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # forget the peak so far
    before, used, start = sum(megabytes(p, "VmRSS") for p in processes), cpu(), time.monotonic()
    action(*args)
    peak = sum(megabytes(process, "VmHWM") for process in processes)
    return f"{time.monotonic() - start:.1f} s, {cpu() - used:.1f} s of CPU, +{peak - before:.0f} MB"


def drop_path(tab, path):
    tab.page.set_input_files("input[type=file]", path)
    tab.page.locator("#identify-read h2").get_by_text(path.name, exact=True).wait_for()
    return tab.settle()


def command_peak(path):
    command = [*COMMAND, "identify", str(path), "--reference", "demo"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    return os.wait4(process.pid, 0)[2].ru_maxrss / 1000


@contextmanager
def warm_page(folder):
    """Yield a server with one worker and a tab that has already identified an ordinary file."""
    with serving("--workers", 1, VARSTAR_CACHE_DIR=folder) as served, chromium() as browser:
        tab = Visitor(browser, served.url).open("identify?collection=demo")
        drop(tab, curve_file("ordinary.csv", 0.57)).press("Remove all")
        time.sleep(15)  # the worker's warm-up
        yield served, tab


def large_file(folder):
    small, large = folder / "small.csv", folder / "large.csv"
    small.write_bytes(curve_file(small.name, 0.57)[1])
    rng = np.random.default_rng(0)
    days = np.sort(rng.uniform(5000, 6000, POINTS))
    mag = 15 + sawtooth(days / 0.57) + rng.normal(0, 0.02, POINTS)
    columns = np.c_[days, mag, np.full(POINTS, 0.02)]
    np.savetxt(large, columns, "%.5f,%.3f,%.3f", header="time,mag,err", comments="")
    print(f"{POINTS:,} simulated points in {large.stat().st_size / 1e6:.0f} MB")
    usual, peak = command_peak(small), command_peak(large)
    print(f"Command: {peak:.0f} MB, which is +{peak - usual:.0f} MB")
    with warm_page(folder) as (served, tab):
        print("Drop:", cost(served, drop_path, tab, large), period(tab))
        for _ in range(2):
            print("Refold:", cost(served, tab.press, "× 2"), period(tab))


def oversized_files(folder, words):
    with warm_page(folder) as (served, tab):
        for number, name in enumerate(n for n in FILES if any(word in n for word in words)):
            (path := folder / f"file{number}").write_bytes(FILES[name]())
            spent = cost(served, drop_path, tab, path)
            print(f"{name}: {spent}. {tab.page.inner_text('#identify-read > :last-child')[:90]}")
            tab.press("Remove all")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:]:
            oversized_files(Path(scratch), sys.argv[1:])
        else:
            large_file(Path(scratch))
