"""Drives the dashboard in Chromium, as a user would. Benchmarks use it too."""

import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from tests.support import program

_FLAGS = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-quic"]
_BUSY = "[data-dash-is-loading=true], .dash-graph--pending, .job:not([hidden])"
_TO_PIXELS = """([id, x, y]) => {
    const plot = document.querySelector(`#${id} .js-plotly-plot`);
    const {xaxis, yaxis} = plot._fullLayout, frame = plot.getBoundingClientRect();
    return [frame.left + xaxis._offset + xaxis.c2p(x), frame.top + yaxis._offset + yaxis.c2p(y)];
}"""


@contextmanager
def chromium(*flags):
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*_FLAGS, *flags])


class Visitor:
    """One browser tab. `faults` collects console errors and requests to any other host."""

    def __init__(self, browser, url, size=(1440, 900), theme="light"):
        self.url = url
        self.context = browser.new_context(
            viewport={"width": size[0], "height": size[1]}, color_scheme=theme
        )
        self.context.set_default_timeout(90_000)
        self.page = self.context.new_page()
        self.faults, self.requests, self._waiting = [], [], set()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._logged)
        self.page.on("request", self._requested)
        self.page.on("requestfinished", lambda request: self._waiting.discard(request))
        self.page.on("requestfailed", lambda request: self._waiting.discard(request))

    def _logged(self, message):
        # The watch on collections goes on after a test has stopped its server.
        if message.type == "error" and not message.location["url"].endswith("/_editions"):
            self.faults.append(message.text)

    def _requested(self, request):
        address = urlsplit(request.url)
        is_watch = request.url == f"{self.url}_editions"  # which goes on whatever the user does
        if is_watch or address.scheme in {"data", "blob"}:
            return
        self.requests.append(request)
        self._waiting.add(request)
        if address.netloc != urlsplit(self.url).netloc:
            self.faults.append(f"request to {request.url}")

    def open(self, path=""):
        """Load `path`, such as "cepheids?collection=ogle", and wait for it to be drawn."""
        self._waiting.clear()
        self.page.goto(self.url + path)
        self.page.wait_for_selector("#page > *")
        return self.settle()

    def follow(self, path):
        """Go to `path` as a link within the dashboard does, without loading it again."""
        self.page.evaluate(
            """(href) => {
                const link = Object.assign(document.createElement("a"), {href, className: "route"});
                document.body.appendChild(link).click();
                link.remove();
            }""",
            self.url + path,
        )
        return self.settle()

    def settle(self):
        """Wait until nothing is loading, computing or being drawn."""
        deadline, calm = time.monotonic() + 180, 0
        while calm < 4:
            assert time.monotonic() < deadline, "the page never settled"
            count = len(self.requests)
            self.page.wait_for_timeout(40)
            busy = self.page.evaluate("(busy) => !!document.querySelector(busy)", _BUSY)
            calm = 0 if busy or self._waiting or count != len(self.requests) else calm + 1
        return self

    def plot(self, id, expression):
        """Evaluate JavaScript on a graph's element, called `plot`."""
        return self.page.locator(f"#{id} .js-plotly-plot").evaluate(f"(plot) => {expression}")

    def words(self, id):
        """Return a graph's notes, or the sentence shown in its place."""
        notes = self.plot(id, "plot.layout.annotations.map((note) => note.text)")
        return " ".join(notes).replace("<br>", " ")

    def pixels(self, id, x, y):
        """Return where a point of a graph's first axes is on the screen."""
        return self.page.evaluate(_TO_PIXELS, [id, float(x), float(y)])

    def click_at(self, id, x, y):
        left, top = self.pixels(id, x, y)
        self.page.mouse.move(left - 1, top)
        self.page.wait_for_timeout(80)  # Plotly throttles hovering, and a click needs a hover
        self.page.mouse.click(left, top)
        return self.settle()

    def drag(self, id, *corners):
        """Drag through points given in a graph's own units."""
        first, *rest = [self.pixels(id, x, y) for x, y in corners]
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for corner in rest:
            self.page.mouse.move(*corner, steps=3)
        self.page.mouse.up()
        return self.settle()

    def press(self, text, within="body"):
        """Click the visible button, tab, box or segment with this text."""
        self.page.locator(within).get_by_text(text, exact=True).locator(
            "visible=true"
        ).first.click()
        return self.settle()

    def choose(self, id, label):
        """Pick from a drop-down list."""
        self.page.click(f"#{id}")
        self.page.get_by_role("option", name=label, exact=True).click()
        return self.settle()

    def ask_for(self, id, format):
        """Choose a format in the menu that saves a graph or a table."""
        item = self.page.locator(f"[data-save={format}]:is([data-graph={id}], [data-table={id}])")
        item.locator("xpath=ancestor::details/summary").click()
        item.click()

    def save(self, id, format):
        """Download a graph or a table through its menu, and return the file."""
        with self.page.expect_download() as download:
            self.ask_for(id, format)
        return Path(download.value.path())

    def python(self):
        """Return the code behind "Copy as Python"."""
        self.press("Copy as Python")
        code = self.page.text_content(".code")
        self.page.keyboard.press("Escape")
        return code
