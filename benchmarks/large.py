"""Ten times the paper's scale: `make bench-large`. It needs about 16 GB of disk."""

import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

import varstar_dash as vd
from benchmarks.bench_page import (
    CLICKS,
    App,
    click_a_cepheid,
    explore,
    lasso_about,
    plain,
    side_by_side,
)
from benchmarks.harness import Row, median_times
from tests.browser.driving import chromium
from tests.support import COMMAND

SIZES = {"tenth": 144_000, "large": 1_440_000}


@contextmanager
def watching(processes: Callable[[], list[psutil.Process]]) -> Iterator[list[int]]:
    """Yield a list whose one item is the most bytes any process has held beyond mapped files."""
    peak, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            with suppress(psutil.Error):
                for memory in (process.memory_info() for process in processes()):
                    peak[0] = max(peak[0], memory.rss - memory.shared)

    threading.Thread(target=watch).start()
    try:
        yield peak
    finally:
        done.set()


def scaling() -> None:
    print("| Stars | Simulate and import | Its memory | Refit |\n|--:|--:|--:|--:|")
    for name, stars in SIZES.items():
        subprocess.run([*COMMAND, "remove", name], capture_output=True)
        start = time.perf_counter()
        command = [*COMMAND, "demo", "--stars", str(stars), "--name", name]
        build = psutil.Popen(command, stdout=subprocess.DEVNULL)
        with watching(lambda build=build: [build]) as peak:
            assert build.wait() == 0
        elapsed = time.perf_counter() - start
        os.sync()
        sample = vd.open_collection(name).select()
        (refit,) = median_times(lambda sample=sample: vd.analyse(sample), repeats=3)
        print(f"| {stars:,} | {elapsed:.0f} s | {peak[0] / 1e6:,.0f} MB | {refit:.2f} s |")


def page() -> None:
    stars = vd.open_collection("large").stars
    query = "classes=" + ",".join(stars["class"].unique())
    print("\n| Wait | varstar-dash | Baseline | Ratio | Target |\n|---|--:|--:|--:|---|")
    with (
        chromium() as browser,
        explore(browser, "large", query) as ours,
        watching(ours.server.workers) as peak,
    ):
        print(Row("Class changed → plots painted", *side_by_side([ours], App.change_class)))
        click = click_a_cepheid(stars[stars.galaxy == "LMC"])
        with plain(browser, "large") as theirs:
            times = side_by_side([ours, theirs], click, CLICKS)
        print(Row("Star clicked → curve painted", *times, target=1 / 1.5))
        print(Row("Lasso of half → plots lit", *side_by_side([ours], lasso_about(stars, 720_000))))
        tab = ours.tab
        for name, action in {
            "Similar curves": lambda: tab.press("Similar"),
            "Oddest curves of that half": lambda: tab.press("Oddest"),
            "Diagnostics": lambda: tab.press("Diagnostics"),
            "Every star as CSV": lambda: tab.save("explore-scores", "csv"),
            "A plot of every star as PDF": lambda: tab.save("explore-plot1", "pdf"),
        }.items():
            start = time.perf_counter()
            action()
            print(Row(name, time.perf_counter() - start), flush=True)
    print(f"\nThe larger worker held at most {peak[0] / 1e6:,.0f} MB beyond mapped files.")


if __name__ == "__main__":
    scaling()
    page()
