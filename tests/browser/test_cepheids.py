import re

import numpy as np
import pandas as pd
import pytest

import varstar_dash as vd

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
    stack = vd.progression(demo.select(["SMC"], ["FO"]))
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
