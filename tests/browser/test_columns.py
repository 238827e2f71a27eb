"""Any survey's columns on Explore: joined, defined, filtered and counted."""

import shutil

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

import varstar_dash as vd
from tests.serving.processes import serving

PLOTS = [f"explore-plot{number}" for number in (1, 2, 3, 4)]


@pytest.fixture(scope="module")
def own_home(tmp_path_factory):
    return tmp_path_factory.mktemp("columns")


@pytest.fixture(scope="module")
def url(own_home, demo):
    """A server whose collections may be given columns."""
    shutil.copytree(demo.folder.parent, own_home / "collections" / "demo")
    with serving("--workers", 1, VARSTAR_HOME=own_home) as served:
        yield served.url


@pytest.fixture(autouse=True)
def at_home(own_home, monkeypatch, demo):
    monkeypatch.setenv("VARSTAR_HOME", str(own_home))


def enter(tab, id, text):
    tab.page.fill(f"#{id}", text)
    tab.page.keyboard.press("Enter")
    return tab.settle()


def test_a_survey_in_ugriz_opens_on_four_plots_and_shows_every_band(visit, url, real_data):
    folder = real_data / "surveys" / "stripe82"
    stripe = vd.import_curves(folder / "stars.csv", folder / "points.parquet", name="stripe82")
    tab = visit("?collection=stripe82&star=13350", url=url)
    titles = [tab.page.text_content(f"#explore-title{number}") for number in (1, 2, 3, 4)]
    assert titles == ["PCA", "ICA", "Colour–magnitude", "Bailey diagram"]
    for plot in PLOTS:
        assert tab.plot(plot, "plot.data.flatMap((trace) => trace.hovertext).length") == len(stripe)
    assert tab.page.input_value("#explore-x3") == "g − r"
    values = vd.open_star(stripe, "13350").values
    for band in "ugriz":
        assert f"{values[band]:.3f}" in tab.page.text_content("#explore-details")
    names = tab.press("Bands").plot("explore-detail-plot", "plot.data.map((trace) => trace.name)")
    assert names == list("ugriz")


def test_a_dropped_gaia_table_colours_filters_and_is_exported(
    visit, url, own_home, ogle, real_data
):
    shutil.copytree(ogle.folder.parent, own_home / "collections" / "ogle")
    path = real_data / "tables" / "gaia_lmc_rrlyrae.csv"
    tab = visit("?collection=ogle", url=url)
    tab.page.set_input_files("input[type=file]", path)
    tab.page.wait_for_selector("#explore-join-report:has-text('matches 181 stars')")
    assert not vd.open_collection("ogle").columns.added
    tab.press("Keep these columns").page.keyboard.press("Escape")
    enter(tab.choose("explore-colour", "[Fe/H]"), "explore-where", "[Fe/H] < -1.5")

    colleague = visit(tab.page.url.removeprefix(url), url=url)
    assert colleague.page.locator("#explore-legend .ramp").count() == 1
    gaia = pd.read_csv(path, dtype={"source_id": str}).set_index("source_id")["[Fe/H]"]
    for kind, reader in ("fits", "fits"), ("ecsv", "ascii.ecsv"):
        table = Table.read(colleague.save("explore-scores", kind), format=reader)
        assert f"{len(table)} stars" in colleague.page.text_content("#explore-summary")
        assert table["[Fe/H]"].max() < -1.5
        np.testing.assert_array_equal(gaia[list(map(str, table["source_id"]))], table["[Fe/H]"])
    assert table.meta["parameters"]["where"] == "[Fe/H] < -1.5"


def test_a_defined_column_reaches_a_colleague_and_can_be_dropped(visit, url):
    tab, colleague = (visit("?collection=demo&classes=Mira", url=url) for _ in range(2))
    name = "<b>ratio"
    tab.press("Columns").page.fill("#explore-new-name", name)
    enter(tab, "explore-new-formula", "pc1 / amplitud")
    assert "▶amplitud◀" in tab.page.text_content("#explore-define-result")
    enter(tab, "explore-new-formula", "pc1 / amplitude")

    colleague.page.bring_to_front()
    colleague.page.wait_for_function(
        "JSON.stringify(dash_component_api.getLayout('explore-y1').props.data).includes('ratio')"
    )
    colleague.choose("explore-y1", name)
    table = vd.analyse(vd.open_collection("demo").select(classes=["Mira"])).table
    shown = colleague.plot(PLOTS[0], "plot._fullData.flatMap((trace) => [...trace.y])")
    np.testing.assert_allclose(shown, table.pc1 / table.amplitude, atol=1e-4)
    assert name in colleague.page.text_content(f"#{PLOTS[0]} .ytitle")

    tab.page.on("dialog", lambda question: question.accept())
    tab.press("Drop")
    colleague.page.wait_for_selector(f"#{PLOTS[0]} .annotation:has-text('no column')")


def test_a_histogram_counts_every_star_and_a_drag_takes_a_range(visit, url, demo):
    tab = visit("?collection=demo&classes=FU,FO&tool=lasso", url=url).choose(
        "explore-y1", "Histogram"
    )
    stars = demo.select(classes=["FU", "FO"]).stars
    heights = tab.plot(PLOTS[0], "plot._fullData.map((trace) => [...trace.y])")
    assert sorted(sum(one) / 2 for one in heights) == sorted(stars["class"].value_counts()[:2])
    listed = pd.read_csv(tab.drag(PLOTS[0], (0.3, 5), (0.6, 6)).save("explore-list", "csv"))
    log_period = np.log10(stars.period)
    assert set(stars.id[log_period.between(0.31, 0.59)]) <= set(listed.id)
    assert set(listed.id) <= set(stars.id[log_period.between(0.29, 0.61)])
    assert "Stars" in tab.save(PLOTS[0], "svg").read_text()


def test_a_wesenheit_index_takes_any_two_bands_and_a_coefficient(visit, url, demo):
    tab = visit("?collection=demo&classes=FU&galaxies=LMC&tab=relations", url=url)
    tab.choose("explore-index-red", "I").choose("explore-index-blue", "V")
    tab.page.fill("#explore-index-ratio", "1.3")
    tab.press("Fit it")
    sample = demo.select(classes=["FU"], galaxies=["LMC"])
    (slope,) = vd.period_luminosity(sample, vd.wesenheit("I", "V", 1.3)).table.slope
    assert f"{-slope:.3f}" in tab.page.text_content("#explore-relation-tables")
    assert tab.plot(PLOTS[2], "plot.layout.yaxis.title.text") == "I - 1.3 * (V - I) (mag)"
