"""Explore beside a plain Dash app, in one Chromium, from the input to the painted frame."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from benchmarks.harness import Row, collection
from tests.browser.driving import Visitor, chromium
from tests.serving.processes import Served, free_port, listening, serving

REPEATS = 5
CLICKS = 21  # a click is short enough for one garbage collection to matter

# Reading a pixel waits for the GPU, and a timer set in a frame runs after that frame is painted.
_STOPWATCH = """([ids, lit]) => {
    const plots = ids.map((id) => document.querySelector(`#${id} .js-plotly-plot`));
    const before = plots.map((plot) => plot._fullData);
    const done = (plot, i) => lit ? plot.querySelector("canvas.lit") : plot._fullData !== before[i];
    const frame = () => new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
    window.elapsed = (async () => {
        const {timeStamp: start} = await new Promise((next) =>
            addEventListener("mouseup", next, {capture: true, once: true}));
        await new Promise((next) => {
            const look = () => plots.every(done) ? next() : setTimeout(look, 1);
            look();
        });
        for (const plot of plots) {
            const gl = plot.querySelector(".gl-canvas-context")?.getContext("webgl");
            gl?.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
        }
        await frame();
        return (performance.now() - start) / 1000;
    })();
}"""


@dataclass(frozen=True)
class App:
    """The same parts in either application."""

    tab: Visitor
    plots: list[str]
    luminosity: str
    curve: str
    seed: str
    server: Served | None = None
    """None for the plain app."""

    def time(self, graphs: list[str], action: Callable[[], object], *, lit: bool = False) -> float:
        self.tab.page.evaluate(_STOPWATCH, [graphs, lit])
        action()
        elapsed = self.tab.page.evaluate("window.elapsed")
        self.tab.settle()
        return elapsed

    def change_class(self, repeat: int) -> float:
        """Tick the Miras back in, under a seed that nothing has been cached for."""
        box = self.tab.page.locator("label", has_text="Mira")
        box.click()
        self.tab.settle().page.fill(self.seed, str(repeat + 1))
        self.tab.page.keyboard.press("Tab")
        self.tab.page.wait_for_timeout(500)
        self.tab.settle()
        return self.time(self.plots, box.click)

    def click_star(self, log_period: float, mag: float) -> float:
        mouse = self.tab.page.mouse
        left, top = self.tab.pixels(self.luminosity, log_period, mag)
        mouse.move(left - 1, top)
        self.tab.page.wait_for_timeout(200)
        mouse.move(left, top)
        self.tab.page.wait_for_timeout(300)
        mouse.down()
        self.tab.settle()
        return self.time([self.curve], mouse.up)

    def lasso(self, corners: list[tuple[float, float]]) -> float:
        mouse = self.tab.page.mouse
        if self.server:
            self.tab.page.evaluate("varstar.set({tool: 'lasso', lasso: ''})")
        self.tab.settle()
        first, *rest = [self.tab.pixels(self.luminosity, *corner) for corner in corners]
        mouse.move(*first)
        mouse.down()
        for corner in rest:
            mouse.move(*corner)
        self.tab.page.wait_for_timeout(1500)
        others = [plot for plot in self.plots if plot != self.luminosity]
        return self.time(others, mouse.up, lit=bool(self.server))


@contextmanager
def explore(browser, name: str, query: str = "") -> Iterator[App]:
    with tempfile.TemporaryDirectory() as cache, serving(VARSTAR_CACHE_DIR=cache) as served:
        tab = Visitor(browser, served.url).open(f"?collection={name}&components=5&y3=I&{query}")
        plots = [f"explore-plot{number}" for number in (1, 2, 3, 4)]
        yield App(tab, plots, plots[2], "explore-folded", "#explore-seed", served)
        tab.context.close()


@contextmanager
def plain(browser, name: str) -> Iterator[App]:
    port = free_port()
    command = [sys.executable, "-m", "benchmarks.plain_app", name, port]
    with listening(command, port, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        tab = Visitor(browser, f"http://127.0.0.1:{port}/")
        tab.page.goto(tab.url)
        tab.page.wait_for_selector(".gl-canvas")
        plots = ["components", "luminosity", "colour"]
        yield App(tab.settle(), plots, plots[1], "curve", "#seed")
        tab.context.close()


def side_by_side(
    apps: list[App], measure: Callable[[App, int], float], repeats: int = REPEATS
) -> list[float]:
    """Alternate between the applications, and leave out each one's first run."""
    times = [[measure(app, repeat) for app in apps] for repeat in range(repeats + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def click_a_cepheid(stars) -> Callable[[App, int], float]:
    cepheids = stars[stars["class"] == "FU"].sort_values("period")
    targets = cepheids.iloc[(np.linspace(0.02, 0.999, CLICKS + 1) * len(cepheids)).astype(int)]
    return lambda app, i: app.click_star(np.log10(targets.period.iloc[i]), targets.i_mag.iloc[i])


def lasso_about(stars, count: int) -> Callable[[App, int], float]:
    """Enclose the stars of shortest period, by a slightly different outline each time."""
    log_period = np.sort(np.log10(stars.period))
    left, right = log_period[0], log_period[count]
    bright, faint = stars.i_mag.min(), stars.i_mag.max()

    def measure(app: App, repeat: int) -> float:
        top = bright + 0.2 * (repeat + 1)
        return app.lasso([(right, top), (right, faint), (left, faint), (left, top)])

    return measure


def rows() -> Iterator[Row]:
    with chromium() as browser:
        for name in ("ogle", "paper"):
            stars = collection(name).select(galaxies=["LMC"]).stars
            query = "galaxies=LMC&classes=" + ",".join(stars["class"].unique())
            size = f"{len(stars):,} stars"
            with explore(browser, name, query) as ours, plain(browser, name) as theirs:
                apps = [ours, theirs]
                times = side_by_side(apps, App.change_class)
                yield Row(f"Class changed → plots painted, {size}", *times, target=2)
                times = side_by_side(apps, click_a_cepheid(stars), CLICKS)
                yield Row(f"Star clicked → curve painted, {size}", *times, target=1 / 1.5)
                if name == "paper":
                    times = side_by_side(apps, lasso_about(stars, 50_000))
                    yield Row("Lasso of 50,000 → other plots lit", *times, target=3)
