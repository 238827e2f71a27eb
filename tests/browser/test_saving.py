import io
import json
from contextlib import suppress
from itertools import takewhile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import psutil
import pytest
from astropy.table import Table
from PIL import Image

from tests.serving.processes import serving

WAITING = "document.body.classList.contains('awaiting')"


def read_svg(path):
    """Return the words in a saved figure, and what its metadata say."""
    root = ElementTree.parse(path).getroot()
    words = [text.text for text in root.findall(".//{*}text")]
    return words, json.loads(root.find(".//{*}description").text)


@pytest.mark.parametrize("page", ["?tab=diagnostics&detail=residuals&", "cepheids?detail=series&"])
def test_every_plot_is_saved_with_its_data_and_settings(visit, demo, page):
    star = demo.select(classes=["FU"]).column("id").iloc[0]
    tab = visit(f"{page}collection=demo&galaxies=LMC&method=linear&star={star}")
    ids = tab.page.locator(".graph:visible").evaluate_all("(all) => all.map(({id}) => id)")
    assert len(ids) >= 3
    for id in ids:
        assert tab.page.locator(f"[data-graph={id}]").all_text_contents() == ["SVG", "PDF", "PNG"]
        words, record = read_svg(tab.save(id, "svg"))
        assert f"demo, content id {demo.key} · linear curves" in words
        assert any("Simulated data" in word for word in words)
        assert (record["content_id"], record["parameters"]["galaxies"]) == (demo.key, ["LMC"])
    assert demo.key.encode() in tab.save(ids[-1], "pdf").read_bytes()


def test_a_zoom_on_the_screen_is_in_the_file(visit, demo):
    star = demo.select(classes=["FU"]).column("id").iloc[0]
    tab = visit(f"cepheids?collection=demo&galaxies=LMC&ic=none&fourier=none&star={star}")
    for id, low, high in ("cepheids-trends", 0.81, 0.89), ("cepheids-folded", 1.31, 1.39):
        level = np.mean(tab.plot(id, "varstar.plotly.axes(plot)[1].range"))
        words, record = read_svg(tab.drag(id, (low, level), (high, level)).save(id, "svg"))
        shown = tab.plot(id, "varstar.plotly.axes(plot)[0].range")
        assert record["ranges"]["xaxis"] == shown != [0, 2]
        ticks = [float(word) for word in takewhile(lambda word: word[0].isdigit(), words)]
        assert len(ticks) >= 3
        assert shown[0] <= min(ticks) < max(ticks) <= shown[1]


def test_a_zoomed_relation_is_the_size_of_a_column(visit, demo):
    tab = visit("?collection=demo&classes=FU&galaxies=LMC&zoom3=0.6,0.62,14,13.8")
    width, height = Image.open(io.BytesIO(tab.save("explore-plot3", "png").read_bytes())).size
    assert max(width, height) / 400 < 4.5


def test_a_table_is_named_for_its_data_and_carries_the_view(visit, demo):
    tab = visit("spectra?collection=demo&classes=T2&longest=20")
    with tab.page.expect_download() as download:
        tab.ask_for("spectra-scores", "csv")
    assert download.value.suggested_filename == f"demo-scores-{demo.key}.csv"
    header = Table.read(tab.save("spectra-scores", "ecsv"), format="ascii.ecsv").meta["parameters"]
    assert {"classes=T2", "longest=20.0"} <= set(header["view"].split("&"))


def test_an_empty_plot_says_why_there_is_no_file(visit, demo):
    tab = visit("cepheids?collection=demo&galaxies=LMC")
    tab.ask_for("cepheids-folded", "pdf")
    assert "No file was saved. Click a point" in tab.settle().page.inner_text("#alert")


def test_a_file_waits_for_its_job_and_cancel_ends_all_waiting(visit, demo_spectra, tmp_path):
    with serving("--workers", 1, VARSTAR_CACHE_DIR=tmp_path) as served:
        tab = visit("spectra?collection=demo-spectra&tab=scores&reddest=4400", url=served.url)
        page, files = tab.page, []
        page.on("download", lambda download: files.append(download))

        def stall(reddest):
            """Start a fit that cannot end, and ask for three files."""
            processes = served.workers()[0].children()
            for process in processes:
                process.suspend()
            page.evaluate(f"varstar.set({{reddest: {reddest}}})")
            page.wait_for_selector("#spectra-fit-cancel:visible")
            for id, format in ("loadings", "csv"), ("loadings", "fits"), ("kept", "svg"):
                tab.ask_for(f"spectra-{id}", format)
            page.wait_for_function(WAITING)
            return processes

        stalled = stall(4401)
        try:
            page.click("#spectra-fit-cancel")
            page.wait_for_selector("#alert:has-text('No file was saved. The computation was can')")
            page.wait_for_function(f"!{WAITING}")
            tab.press("Sparsity").press("Scores")
            assert "Computing" not in page.inner_text("#page")
            assert "cancelled" in tab.words("spectra-spc")
        finally:
            let_go(stalled)
        tab.press("Start again")
        assert tab.plot("spectra-spc", "plot.data.length") > 1
        assert page.is_hidden("#spectra-fit-again")
        assert files == []

        let_go(stall(4500))
        while len(files) < 3:
            page.wait_for_event("download")
        saved = {file.suggested_filename.split(".")[-1]: file.path() for file in files}
        assert pd.read_csv(saved["csv"])["wavelength"].max() == pytest.approx(4500, abs=1.1)
        assert len(Table.read(saved["fits"], format="fits")) == len(pd.read_csv(saved["csv"]))
        assert read_svg(saved["svg"])[1]["parameters"]["reddest"] == 4500
        page.close()  # before its server, which it would go on asking


def let_go(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.resume()
