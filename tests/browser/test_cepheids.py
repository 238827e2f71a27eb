import re

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

import varstar_dash as vd
from tests.serving.processes import serving
from tests.support import run_command

TRENDS, PROGRESSION = "cepheids-trends", "cepheids-progression"


def panels(visitor):
    """The number of stars drawn in each panel."""
    return visitor.plot(TRENDS, "plot._fullData.filter((t) => t.hovertext).map((t) => t.x.length)")


def test_real_cepheids_show_their_breaks_and_a_click_inspects_a_star(visit, ogle):
    visitor = visit("cepheids?collection=ogle")
    page, result = visitor.page, vd.breaks(ogle.select(galaxies=["LMC"], classes=["FU"]))
    strongest = result.table.iloc[0]
    first_row = page.locator("#cepheids-found-table tbody tr").first.inner_text()
    assert f"{strongest['low']:.3f} to {strongest['high']:.3f}" in first_row
    assert first_row.endswith(strongest["sharpest"])
    rules = visitor.plot(
        TRENDS, "plot.layout.shapes.filter((s) => s.type == 'line').map((s) => s.x0)"
    )
    assert {strongest["log_period"], 1.0} <= set(rules)

    star = result.analysis.table.nlargest(1, "period").iloc[0]
    visitor.click_at(TRENDS, np.log10(star["period"]), star["pc1"])
    assert page.inner_text("#cepheids-star-name") == star["id"]
    assert page.locator(f"#{TRENDS} .ring").count() == 3

    names = {}
    exec(visitor.python(), names)
    pd.testing.assert_frame_equal(names["result"].table, result.table)
    saved = pd.read_csv(visitor.save("cepheids-breaks", "csv"), comment="#")
    assert list(saved["log_period"]) == pytest.approx(list(result.table["log_period"]))

    visitor.press("Paper's figure 3")
    assert panels(visitor) == [2429, 2429]
    pc1 = visitor.plot(TRENDS, "Array.from(plot._fullData[0].y)")
    assert np.var(pc1, ddof=1) == pytest.approx(5.604, abs=0.002)  # Table 2 has 5.615
    drawing = visitor.save(TRENDS, "svg").read_text()
    assert "<image" not in drawing
    assert all(f">{label}<" in drawing for label in ("PC1", "IC1", "log P (days)"))
    assert len(re.findall("<use ", drawing)) >= 2 * 2429


def test_galaxies_get_columns_and_the_address_restores_the_view(visit, demo):
    visitor = visit("cepheids?collection=demo", size=(1280, 720), theme="dark")
    visitor.press("Figure 4")
    counts = [len(demo.select([galaxy], ["FO"])) for galaxy in ("LMC", "SMC", "MW")]
    assert panels(visitor) == list(np.repeat(counts, 2))
    assert "Simulated" in visitor.save(TRENDS, "svg").read_text()

    visitor.press("SMC", within=".controls").press("Hertzsprung progression")
    visitor.open(visitor.page.url.removeprefix(visitor.url))
    stack = vd.progression(demo.select(["SMC"], ["FO"]), method="linear")
    assert visitor.plot(PROGRESSION, "plot.data.map((t) => t.hovertext[0])") == list(
        stack.table["id"]
    )
    x, y = visitor.plot(PROGRESSION, "[plot._fullData[3].x[100], plot._fullData[3].y[100]]")
    visitor.click_at(PROGRESSION, x, y)
    assert visitor.page.inner_text("#cepheids-star-name") == stack.table["id"][3]
    names = {}
    exec(visitor.python(), names)
    assert np.array_equal(names["result"].curves, stack.curves)


def test_choices_that_leave_little_or_nothing_explain_themselves(visit):
    visitor = visit("cepheids?collection=demo&mode=T2&components=3&pc=pc4")
    assert "There is no PC4" in visitor.words(TRENDS)
    assert panels(visitor)  # the other rows are still drawn
    assert "SMC: This selection has 30 stars" in visitor.page.inner_text("#cepheids-found-table")

    visitor.page.fill("#cepheids-shortest", "5000")
    visitor.page.wait_for_url(re.compile("shortest=5000"))
    assert "no T2 stars" in visitor.settle().words(TRENDS)
    assert visitor.page.locator("#cepheids-found-table table").count() == 0


def ranges(visitor, id=TRENDS):
    """The ends of the first panel's axes."""
    return visitor.plot(id, "[...plot.layout.xaxis.range, ...plot.layout.yaxis.range]")


def test_a_zoom_survives_a_link_back_and_saving_but_not_a_change_of_scale(visit):
    visitor = visit("cepheids?collection=demo&galaxies=LMC,SMC")
    whole, window = ranges(visitor), pytest.approx([0.8, 1.1, -6, 1], abs=0.1)
    visitor.drag(TRENDS, (0.8, 1), (1.1, -6))
    assert ranges(visitor) == window
    link = visitor.page.url.removeprefix(visitor.url)
    assert ranges(visit(link)) == window
    drawing = visitor.save(TRENDS, "svg").read_text()
    assert ">10 d<" in drawing
    assert drawing.count(">20 d<") == 0  # the LMC's label, which is now outside its panel

    for change in (
        lambda: visitor.press("Linear (paper)"),
        lambda: visitor.choose("cepheids-pc", "PC2"),
    ):
        change()
        assert "zoom=" not in visitor.page.url
        assert ranges(visitor)[:2] == pytest.approx(whole[:2])
        visitor.page.go_back()
        assert ranges(visitor.settle()) == window

    visitor.page.mouse.dblclick(*visitor.pixels(TRENDS, 0.85, -5))
    assert ranges(visitor.settle()) == pytest.approx(whole)
    visitor.press("Hertzsprung progression").drag(PROGRESSION, (0, 1.2), (1, 0.7))
    visitor.open(visitor.page.url.removeprefix(visitor.url))
    assert ranges(visitor, PROGRESSION) == pytest.approx([0, 1, 0.7, 1.2], abs=0.02)


def test_a_filter_reaches_the_counts_the_python_and_the_tables(visit, demo):
    visitor = visit("cepheids?collection=demo&galaxies=LMC&where=period>4")
    sample = demo.select(["LMC"], ["FU"], where="period>4")
    assert panels(visitor)[0] == len(sample)
    assert f"LMC\n{len(sample)}" in visitor.page.inner_text("#cepheids-galaxies").replace(
        "\n\n", "\n"
    )
    names = {}
    exec(visitor.python(), names)
    assert np.array_equal(names["sample"].rows, sample.rows)
    saved = Table.read(visitor.save("cepheids-probes", "ecsv"), format="ascii.ecsv")
    expected = {"content_id": demo.key, "method": "smooth", "LMC_where": "period>4"}
    assert expected.items() <= saved.meta["parameters"].items()
    assert list(saved["verdict"]) == ["break", "no power", "no power"]
    assert visitor.page.inner_text("#cepheids-quoted-table tbody").count("no power") == 2


def test_a_collection_without_fundamental_cepheids_opens_on_a_class_that_it_has(visit, empty_home):
    rng = np.random.default_rng(0)
    stars = pd.DataFrame({"id": range(30), "period": rng.uniform(0.4, 0.7, 30)})
    stars["class"] = ["RRab"] * 4 + ["RRc"] * 26
    points = stars.loc[stars.index.repeat(60)].assign(time=rng.uniform(0, 500, 1800))
    points["mag"] = 18 + 0.3 * np.sin(2 * np.pi * points["time"] / points["period"])
    points["mag"] += rng.normal(0, 0.03, 1800)
    catalogue, curves = empty_home.with_name("stars.csv"), empty_home.with_name("points.csv")
    stars.to_csv(catalogue, index=False)
    points[["id", "time", "mag"]].to_csv(curves, index=False)
    run_command(
        "import", "curves", catalogue, "--photometry", curves, "--name", "rr", home=empty_home
    )
    with serving("--workers", 1) as served:
        visitor = visit("cepheids?collection=rr", url=served.url)
        assert panels(visitor)[0] == 26
        assert visitor.page.input_value("#cepheids-mode") == "RRc"
        assert "at least 50" in visitor.page.inner_text("#cepheids-found-table")
        assert panels(visitor.choose("cepheids-mode", "RRab"))[0] == 4
        assert panels(visitor.choose("cepheids-mode", "RRc"))[0] == 26
        visitor.context.close()  # before its server goes
