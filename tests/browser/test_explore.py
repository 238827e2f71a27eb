"""The Explore page, on the demo and on the real collection."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from matplotlib.path import Path

import varstar_dash as vd
from tests.browser.driving import Visitor
from tests.serving.processes import serving, wait_until
from tests.support import ROOT, program
from varstar_dash.web.figures.palette import VERMILION

PLOTS = [f"explore-plot{number}" for number in (1, 2, 3, 4)]
TRIANGLE = [(0.45, 15.4), (1.3, 13.0), (0.45, 13.0)]


def drawn(tab, plot=PLOTS[0]):
    return tab.plot(plot, "plot.data.flatMap((trace) => trace.hovertext ?? [])")


def summary(tab):
    return tab.page.text_content("#explore-summary")


def run(code):
    names = {}
    exec(code, names)
    return names


@pytest.mark.parametrize("name", ["demo", "ogle"])
def test_pick_click_lasso_export_and_reload(visit, request, name):
    collection = request.getfixturevalue(name)
    tab = visit(f"?collection={name}")
    assert ("Simulated data" in tab.page.text_content("#explore-banner")) == collection.simulated
    assert f"{len(collection.stars):,} stars" in summary(tab)

    tab.press("LMC", "#explore-galaxies").press("FU", "#explore-classes")
    result = vd.analyse(collection.select(galaxies=["LMC"], classes=["FU"]))
    stars = result.table.assign(
        log_period=np.log10(result.table.period), W=vd.quantity(result, "W")
    )
    assert sorted(drawn(tab)) == sorted(stars.id)

    star = stars.dropna(subset="W").nlargest(1, "period").iloc[0]
    tab.drag(
        PLOTS[0], (star.log_period - 0.5, star.pc1 - 1), (star.log_period + 0.02, star.pc1 + 1)
    )
    zoom = tab.plot(PLOTS[0], "plot._fullLayout.xaxis.range")
    assert zoom[0] == pytest.approx(star.log_period - 0.5, abs=0.02)
    tab.plot(PLOTS[0], "void plot.on('plotly_afterplot', () => (plot.redrawn = true))")
    tab.click_at(PLOTS[0], star.log_period, star.pc1)
    assert tab.page.text_content("#explore-star-name") == star.id
    assert f"{star.period} d" in tab.page.text_content("#explore-details")
    assert tab.page.locator(".ring").count() == 4
    ring = tab.page.locator(f"#{PLOTS[2]} .ring").bounding_box()
    centre = [ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2]
    assert centre == pytest.approx(tab.pixels(PLOTS[2], star.log_period, star.W), abs=1)
    assert not tab.plot(PLOTS[0], "plot.redrawn")

    tab.press("Lasso").drag(PLOTS[2], *TRIANGLE)
    assert tab.page.locator("canvas.lit").count() == 4
    listed = pd.read_csv(tab.save("explore-list", "csv"))
    expected = stars.id[Path(TRIANGLE).contains_points(stars[["log_period", "W"]])]
    assert len(listed) > 10
    assert len(set(listed.id) ^ set(expected)) < 0.03 * len(expected) + 2  # the mouse is in pixels
    assert ("simulated" in listed) == collection.simulated

    table = Table.read(tab.save("explore-scores", "ecsv"), format="ascii.ecsv")
    np.testing.assert_allclose(table["ic1"], result.ics[:, 0], atol=1e-5)
    assert table.meta["parameters"]["classes"] == ["FU"]
    vector = tab.save(PLOTS[2], "svg").read_text()
    assert "<image" not in vector
    assert "Not selected" in vector
    assert ("Simulated" in vector) == collection.simulated

    tab.open(tab.page.url.removeprefix(tab.url))
    assert f"of {len(listed):,}" in tab.page.text_content("#explore-listed")
    assert tab.page.text_content("#explore-star-name") == star.id
    assert tab.plot(PLOTS[0], "plot._fullLayout.xaxis.range") == pytest.approx(zoom, abs=1e-5)
    assert tab.page.locator("canvas.lit").count() == 4


def test_a_selection_keeps_its_stars_through_refits_and_back_undoes_them(visit, demo):
    tab = visit("?collection=demo&classes=FU,FO&tool=box")
    everything = summary(tab)
    tab.drag(PLOTS[0], (0.3, -2), (1.0, 2))
    chosen = set(pd.read_csv(tab.save("explore-list", "csv")).id)
    tab.press("Refit")
    assert set(drawn(tab)) == chosen
    tab.press("Linear (paper)", ".controls")
    assert set(drawn(tab)) == chosen

    names = run(tab.python())
    assert set(names["result"].table.id) == chosen
    shown = tab.plot(PLOTS[0], "plot._fullData.flatMap((trace) => [...trace.y])")
    np.testing.assert_allclose(sorted(shown), sorted(names["result"].pcs[:, 0]), atol=1e-5)

    for _ in range(2):
        tab.page.go_back()
        tab.settle()
    assert summary(tab) == everything
    assert tab.page.locator("canvas.lit").count() == 4


def test_arrow_keys_step_through_a_sorted_list_and_turn_its_pages(visit, demo):
    tab = visit("?collection=demo&classes=T2")
    tab.press("P (d)", "#explore-table")
    ids = list(demo.select(classes=["T2"]).stars.sort_values("period", kind="stable").id)
    tab.page.locator("#explore-gallery .thumb").last.click()
    tab.settle()
    for key, expected in (("ArrowRight", 12), ("ArrowRight", 13), ("ArrowLeft", 12)):
        tab.page.keyboard.press(key)
        assert tab.settle().page.text_content("#explore-star-name") == ids[expected]


def test_a_colleague_opens_one_of_the_oddest_rr_lyrae_stars(visit, ogle):
    tab = visit("?collection=ogle&classes=RRab,RRc").press("Oddest")
    ranked = ogle.stars.id[vd.oddest(ogle.select(classes=["RRab", "RRc"]), 10).index]
    listed = tab.page.locator("#explore-table tbody td:first-child").all_text_contents()
    assert listed[:10] == list(ranked)
    for _ in range(3):  # the keys step through the stars, not through the buttons just pressed
        tab.page.keyboard.press("ArrowRight")
    colleague = visit(tab.settle().page.url.removeprefix(tab.url))
    assert colleague.page.text_content("#explore-star-name") == ranked.iloc[2]


def test_the_inspector_finds_a_star_and_shows_each_of_its_views(visit, ogle):
    tab = visit("?collection=ogle&classes=FU&components=3")
    tab.page.fill("#explore-search", "04:31:47 -69:49:09")
    tab.page.keyboard.press("Enter")
    assert tab.settle().page.text_content("#explore-star-name") == "OGLE-LMC-CEP-0002"
    names = tab.plot("explore-folded", "plot.data.map((trace) => trace.name)")
    assert {"Linear", "Smooth", "3 PCs"} <= set(names)
    picture = imread(io.BytesIO(tab.page.locator("#explore-folded").screenshot()))
    assert (np.abs(picture[..., :3] - to_rgb(VERMILION)).max(axis=2) < 0.1).sum() > 500  # points
    assert "67.94604" in tab.page.get_attribute("a:text('SIMBAD')", "href")
    assert "<path" in tab.save("explore-folded", "svg").read_text()
    for label, title in (("Series", "I (mag)"), ("Bands", "Magnitude"), ("Residuals", "power")):
        tab.press(label, ".side")
        assert title in tab.plot("explore-detail-plot", "plot.layout.yaxis.title.text")
    assert tab.press("Similar").page.locator(".side .thumb").count() == 12


def test_diagnostics_and_relations_show_the_numbers_that_python_gives(visit, ogle):
    tab = visit("?collection=ogle&classes=FU,FO&colour=paper").press("Diagnostics")
    code = tab.python()
    assert "result.ari_classes" in code
    result = run(code)["result"]
    assert f"{result.eigenvalues[0]:.4f}" in tab.page.text_content("#explore-variances")
    assert f"{result.ari_classes:.3f}" in tab.page.text_content("#explore-membership")
    assert f"K = {result.distortion().suggested}" in tab.words("explore-distortion")
    tab.press("Period–luminosity fits")
    for intercept in run(tab.python())["relations"].table.intercept:
        assert f"{intercept:.3f}" in tab.page.text_content("#explore-relation-tables")


def test_a_double_click_zooms_out_and_keeps_the_star(visit, demo):
    star = demo.select(classes=["Mira"]).stars.iloc[5]
    zoomed = "?collection=demo&classes=Mira&y3=I&zoom3=2,3,20,8&star=SIM-LMC-T2-001"
    tab = visit(zoomed)
    for tool in ("zoom", "lasso"):
        left, top = tab.follow(f"{zoomed}&tool={tool}").pixels(
            PLOTS[2], np.log10(star.period), star.i_mag
        )
        tab.page.mouse.move(left, top)
        tab.settle().page.mouse.dblclick(left, top, delay=60)
        assert "zoom3" not in tab.settle().page.url
        assert tab.page.text_content("#explore-star-name") == "SIM-LMC-T2-001"


def test_the_collection_and_the_method_follow_from_page_to_page(visit, ogle):
    tab = visit("data").follow("?collection=ogle&classes=T2&clusters=3")
    assert "method=smooth" in tab.page.url
    assert "collection=ogle" in tab.press("Cepheids", "nav").page.url
    tab.press("Linear (paper)", ".controls").press("Explore", "nav")
    assert tab.page.url.endswith("?collection=ogle&classes=T2&method=linear&clusters=3")
    tab.choose("explore-collection", "demo (simulated)").press("Cepheids", "nav")
    assert tab.page.url.endswith("?collection=demo&method=linear")


def test_the_fourth_plot_can_show_the_sky(visit, demo):
    tab = visit("?collection=demo&classes=Mira")
    tab.page.click("#explore-title4")
    tab.press("Sky")
    assert tab.page.text_content("#explore-title4") == "Sky"
    west, east = sorted(tab.plot(PLOTS[3], "plot._fullLayout.xaxis.range"))
    assert tab.plot(PLOTS[3], "plot._fullLayout.xaxis.range") == [east, west]
    tab.choose("explore-y4", "IC2").choose("explore-colour", "R₂₁")
    assert "y4=ic2" in tab.page.url
    assert tab.page.locator("#explore-legend .ramp").count() == 1


BAD_REQUESTS = [
    ("classes=Mira&clusters=90", "cannot form 90 clusters"),
    ("shortest=90000", "stars"),
    ("collection=demo&galaxies=MW&classes=T2&y3=M_I", "for want of I or a distance"),
    ("classes=Mira&star=<script>nobody", "<script>nobody"),
    ("classes=Mira&seed=x&%zz=1", "Part of this address was ignored"),
    ("classes=Mira&lasso=x%3Dpc1", "selection in this address is damaged"),
    ("classes=Mira&seed=" + "9" * 20, "it is too large"),
    ("classes=Mira&where=perod>1", "Did you mean period?"),
    ("classes=Mira&y1=pc40", "There is no PC40"),
]


def test_a_bad_request_gets_a_sentence(visit, ogle):
    tab = visit("?collection=ogle&classes=Mira")
    for query, words in BAD_REQUESTS:
        tab.follow(f"?collection=ogle&{query}")
        said = [tab.words(graph) for graph in (*PLOTS, "explore-folded")]
        assert words in " ".join([tab.page.inner_text("body"), *said]).replace("&lt;", "<")
        for graph in PLOTS:
            assert drawn(tab, graph) or tab.words(graph), query


def test_nothing_offers_to_send_a_figure_to_the_cloud(visit):
    tab = visit("?collection=demo&classes=Mira")
    assert tab.plot(PLOTS[0], "plot._context.showSendToCloud") is False
    buttons = tab.page.locator(f"#{PLOTS[0]} .modebar-btn")
    assert buttons.evaluate_all("(all) => all.map((b) => b.dataset.title)") == [
        "Zoom",
        "Pan",
        "Autoscale",
    ]


def test_a_browser_without_webgl_still_gets_points(browser, server):
    without = browser.browser_type.launch(
        executable_path=program("chromium"), args=["--disable-3d-apis"]
    )
    tab = Visitor(without, server).open("?collection=demo&classes=Mira")
    assert tab.page.locator(f"#{PLOTS[0]} .scatterlayer .point").count() == len(drawn(tab)) > 0
    assert tab.faults == []
    without.close()


def test_the_search_box_speaks_only_of_the_star_in_view(visit, demo):
    tab = visit("?collection=demo&classes=Mira")
    first, second = demo.select(classes=["Mira"]).stars.id[:2]
    tab.page.fill("#explore-search", "no such star")
    tab.page.keyboard.press("Enter")
    assert "No star" in tab.settle().page.text_content("#explore-search-result")
    tab.page.fill("#explore-search", second)  # typed, and never entered
    tab.page.locator("#explore-gallery .thumb").first.click()
    assert tab.settle().page.text_content("#explore-star-name") == first
    assert tab.page.input_value("#explore-search") == ""
    assert tab.page.text_content("#explore-search-result") == ""
    saved = tab.save("explore-folded", "svg").read_text()
    assert f"{first}, Mira, P = {vd.open_star(demo, first).values['period']} d" in saved


def test_a_long_fit_is_a_job_that_can_be_cancelled(visit, demo):
    tab = visit("?collection=demo&classes=FU&method=linear")
    tab.page.evaluate("varstar.set({components: 100, clusters: 60})")
    tab.page.click("#long-job-cancel")
    assert "cancelled" in tab.settle().words(PLOTS[0])
    tab.page.fill("#explore-components", "13")
    tab.page.wait_for_function("location.search.includes('components=13')")
    tab.page.wait_for_selector("#explore-summary:has-text('13 components')")
    assert "K = 60" in summary(tab.settle())
    assert tab.page.locator("#explore-gallery .thumb").count() == 12
    assert tab.page.inner_text("#long-fits") == ""


def test_plotly_still_has_the_private_fields_that_one_script_reads(visit, demo):
    tab = visit("?collection=demo&classes=Mira&y1=amplitude&zoom1=2,3,0,4")
    star = demo.select(classes=["Mira"], period=(100, 900)).stars.nlargest(1, "period").iloc[0]
    frame = tab.page.locator(f"#{PLOTS[0]} .nsewdrag").bounding_box()
    axes = tab.plot(
        PLOTS[0],
        "varstar.plotly.axes(plot)"
        ".map((a) => [a.name, a.length, a.pixel(2.5), a.value(0), a.offset])",
    )
    whole = tab.page.locator(f"#{PLOTS[0]} .js-plotly-plot").bounding_box()
    width, height = frame["width"], frame["height"]
    assert axes == [
        pytest.approx(["xaxis", width, width / 2, 2, frame["x"] - whole["x"]], abs=0.1),
        pytest.approx(["yaxis", height, height * 3 / 8, 4, frame["y"] - whole["y"]], abs=0.1),
    ]
    assert tab.plot(PLOTS[0], "varstar.plotly.traces(plot)[0].x.length") == len(drawn(tab))
    tab.page.mouse.move(*tab.pixels(PLOTS[0], np.log10(star.period), star.amplitude))
    assert tab.settle().plot(PLOTS[0], "varstar.plotly.hovered(plot).hovertext") == star.id
    others = [path for path in (ROOT / "assets").glob("*.js") if path.name != "plotly_fields.js"]
    assert [path.name for path in others if re.search(r"\._[a-z]", path.read_text())] == []


def test_a_long_fit_stops_when_its_page_goes(visit, demo, tmp_path):
    with serving("--workers", 1, VARSTAR_CACHE_DIR=tmp_path) as served:
        tab = visit("?collection=demo&classes=Mira", url=served.url)
        tab.page.evaluate(
            "varstar.set({classes: [], method: 'linear', components: 100, clusters: 100})"
        )
        tab.page.wait_for_selector("#long-job-task:has-text('Fitting')")
        key = tab.page.evaluate("dash_component_api.getLayout('long-job-key').props.data")
        assert list(tmp_path.glob(f"*/locks/{key}"))
        tab.page.goto("about:blank")
        wait_until(lambda: not list(tmp_path.glob(f"*/locks/{key}")))
        assert not list(tmp_path.glob(f"*/results/*{key}*"))
