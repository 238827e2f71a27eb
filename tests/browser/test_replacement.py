"""Open pages follow a collection that is replaced or removed, each as a whole."""

import re

import numpy as np

import varstar_dash as vd
from tests.browser.identifying import curve_file, drop, star_class
from tests.serving.processes import serving
from varstar_dash.store.manifest import Origin
from varstar_dash.store.registry import remove
from varstar_dash.store.spectra import publish_spectra, stored_span


def publish(spectra, rows):
    table, flux = spectra.spectra.iloc[rows], spectra.flux(stored_span(spectra.span))[rows]
    settings = {"span": spectra.span, "origin": Origin(simulated=True), "left_out": {}}
    publish_spectra("spectra", table.reset_index(drop=True), flux, replace=True, **settings)
    return vd.open_collection("spectra")


def words(tab):
    return tab.settle().page.inner_text("#page")


def told(tab, text):
    tab.page.bring_to_front()
    tab.page.wait_for_selector(f"#alert:has-text('{text}')")
    return words(tab)


def test_every_open_page_moves_to_the_new_data_and_then_says_that_they_are_gone(
    visit, demo_spectra, own_demo, empty_home, tmp_path
):
    publish(demo_spectra, np.arange(0, len(demo_spectra), 2))
    old_fu = len(own_demo.select(classes=["FU"], galaxies=["LMC"]))
    vd.export(own_demo, tmp_path / "all.parquet")
    # The new collection has half the FU stars, and calls the RRab stars something else.
    stars = own_demo.select(galaxies=["LMC"], classes=["FU", "FO", "RRab"]).stars[::2]
    stars = stars[["id", "galaxy", "period"]].assign(type=stars["class"].astype(str))
    stars.replace("RRab", "Renamed").to_csv(tmp_path / "new.csv", index=False)

    with serving("--workers", 1, VARSTAR_HOME=empty_home) as served:
        explore, cepheids, spectra, identify, data = tabs = [
            visit(path, url=served.url)
            for path in (
                "?collection=demo&classes=FU&galaxies=LMC",
                "cepheids?collection=demo&galaxies=LMC",
                "spectra?collection=spectra&tab=scores",
                "identify?collection=demo&spectra=spectra",
                "data?collection=demo",
            )
        ]
        assert star_class(drop(identify, curve_file("lyrae.csv", 0.57))) == "RRab"
        assert words(explore).count(f"{old_fu:,}") >= 3  # the heading, the sidebar and the list
        old_path = spectra.plot("spectra-eigenspectra", "JSON.stringify(plot.data[0].y)")

        files = tmp_path / "new.csv", tmp_path / "all.parquet"
        new = vd.import_curves(*files, name="demo", replace=True)
        new_spectra = publish(demo_spectra, np.arange(1, len(demo_spectra), 3))
        new_fu = len(new.select(classes=["FU"]))

        shown = told(explore, new.key)
        assert shown.count(f"{new_fu:,}") >= 3
        assert f"{old_fu:,}" not in shown
        told(cepheids, new.key)
        assert f"FU, {new_fu:,} stars" in cepheids.words("cepheids-trends")
        assert f"{old_fu:,}" not in words(cepheids)
        told(spectra, new_spectra.key)
        assert spectra.plot("spectra-eigenspectra", "JSON.stringify(plot.data[0].y)") != old_path
        points = spectra.plot("spectra-spc", "plot.data.flatMap((one) => one.hovertext ?? [])")
        assert set(points) == set(new_spectra.spectra.id)
        assert not re.search(r"(?<!-)RRab", told(identify, "now holds other data"))  # but in ids
        assert star_class(identify) == "Renamed"
        assert own_demo.key not in told(data, new.key)

        remove("demo")
        remove("spectra")
        for tab in tabs:
            shown = told(tab, "has been removed")
            assert "There is no collection" in shown
            assert "Renamed" not in shown
            drawn = tab.page.locator(".js-plotly-plot:visible").evaluate_all(
                "(plots) => plots.filter((p) => p.data.length).map((p) => p.parentNode.id)"
            )
            assert drawn == [], tab.page.url
