"""One step of a drag of the ρ slider, from the mouse's move to the painted frame, in Chromium."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Row, collection
from tests.browser.driving import Visitor, chromium
from tests.serving.processes import free_port, listening, serving

# A timer set in a frame runs after that frame is painted.
_STOPWATCH = """(id) => {
    const plot = document.querySelector(`#${id} .js-plotly-plot`);
    const once = (listen) => new Promise(listen);
    const options = {capture: true, once: true};
    window.elapsed = (async () => {
        const start = await once((next) =>
            addEventListener("pointermove", () => next(performance.now()), options));
        const changes = {subtree: true, attributeFilter: ["d"]};
        await once((next) => new MutationObserver((_, watch) => (watch.disconnect(), next()))
            .observe(plot.querySelector(".cartesianlayer"), changes));
        await once((next) => requestAnimationFrame(() => setTimeout(next)));
        return (performance.now() - start) / 1000;
    })();
}"""


def drag(tab: Visitor, track: str, graph: str) -> float:
    """Drag from the densest end to the sparsest, and return the median time of a step."""
    box, mouse = tab.page.locator(track).bounding_box(), tab.page.mouse
    first, *places = box["x"] + box["width"] * np.linspace(0.02, 0.9, 30)
    middle, times = box["y"] + box["height"] / 2, []
    mouse.move(first, middle)
    mouse.down()
    for place in places:
        tab.settle().page.evaluate(_STOPWATCH, graph)
        mouse.move(place, middle)
        times.append(tab.page.evaluate("window.elapsed"))
    mouse.up()
    tab.context.close()
    return statistics.median(times)


def rows() -> Iterator[Row]:
    collection("sdss")
    port = free_port()
    command = [sys.executable, "-m", "benchmarks.plain_slider", port]
    with chromium() as browser:
        with tempfile.TemporaryDirectory() as cache, serving(VARSTAR_CACHE_DIR=cache) as served:
            tab = Visitor(browser, served.url).open("spectra?collection=sdss")
            tab.page.wait_for_timeout(8000)  # the server finishes warming up
            ours = drag(tab, "#spectra-slider input", "spectra-eigenspectra")
        with listening(command, port, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            tab = Visitor(browser, f"http://127.0.0.1:{port}/")
            tab.page.goto(tab.url)
            tab.page.wait_for_selector(".js-line")
            peer = drag(tab.settle(), "#rho .dash-slider-track", "eigenspectra")
    yield Row("ρ slider step", ours, peer, 5)
