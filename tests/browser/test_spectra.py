import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe

import varstar_dash as vd

SLIDER = "#spectra-slider input"


@pytest.fixture(scope="module", params=["demo_spectra", "sdss"])
def fit(request):
    return vd.sparse(request.getfixturevalue(request.param))


def address(fit):
    return f"spectra?collection={fit.collection.name}"


def drawn(tab):
    """The wavelengths at which each sparse trace is not zero."""
    traces = """[3, 4, 5]
        .map((n) => Array.isArray(plot.data[n].x) ? plot.data[n] : varstar.plotly.traces(plot)[n])
        .map((trace) => Array.from(trace.x).filter((_, i) => trace.y[i]))"""
    return tab.plot("spectra-eigenspectra", traces)


def assert_shows(tab, fit, steps):
    for shown, vector in zip(drawn(tab), fit.components(steps), strict=True):
        np.testing.assert_allclose(shown, fit.axis[vector != 0], rtol=1e-6)
    readout = tab.page.inner_text("#spectra-readout")
    for sparsity, explained in fit.summary(steps)[["sparsity", "explained"]].to_numpy():
        assert f"{sparsity:.3f}" in readout
        assert f"variance\n{explained:.1%}" in readout


def steps_of(tab):
    return tab.page.evaluate("varstar.get('steps')")


def test_the_traces_redraw_during_a_drag_without_the_server(visit, fit):
    tab = visit(address(fit))
    assert_shows(tab, fit, None)
    box, mouse = tab.page.locator(SLIDER).bounding_box(), tab.page.mouse
    outline = "[...plot.querySelectorAll('.js-line')].map((path) => path.getAttribute('d')).join()"
    outlines, requests = {tab.plot("spectra-eigenspectra", outline)}, len(tab.requests)
    mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    mouse.down()
    for share in 0.8, 0.3, 0:
        mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=3)
        outlines.add(tab.settle().plot("spectra-eigenspectra", outline))
    assert len(outlines) == 4
    assert len(tab.requests) == requests
    assert_shows(tab, fit, [0, 0, 0])

    mouse.up()
    assert "steps=0,0,0" in tab.settle().page.url
    assert_shows(tab.press("Optimum"), fit, None)
    assert "steps" not in tab.page.url

    tab.page.press(SLIDER, "End")
    tab.settle().choose("spectra-start", "PCA's vector").page.press(SLIDER, "End")
    assert_shows(tab.settle().choose("spectra-start", "Equal everywhere"), fit, None)

    tab.page.evaluate("varstar.set({bluest: 9100})")
    assert "must rise" in tab.settle().words("spectra-eigenspectra")
    assert tab.page.is_disabled(SLIDER)
    assert tab.page.inner_text("#spectra-readout") == ""
    tab.page.go_back()
    assert_shows(tab.settle(), fit, None)


def test_clicks_and_keys_move_one_component_and_the_later_ones_follow(visit, fit):
    _, second, third = fit.summary()["step"]
    tab = visit(f"{address(fit)}&moved=1&steps=70,{second},{third}")
    assert_shows(tab, fit, [70, second, third])
    tab.page.press(SLIDER, "ArrowLeft")
    assert steps_of(tab.settle()) == [69, second, third]
    tab.click_at("spectra-sparsity", fit.paths[0].rho[90], -np.log10(1 - fit.paths[0].sparsity[90]))
    assert steps_of(tab) == [90, second, third]
    tab.click_at("spectra-survival", 6000, 40)
    steps = steps_of(tab)
    assert steps == pytest.approx([40, second, third], abs=2)
    assert_shows(tab, fit, steps)

    saved = pd.read_csv(tab.save("spectra-loadings", "csv"))
    np.testing.assert_allclose(saved[["spc1", "spc2", "spc3"]].T, fit.components(steps))
    for name in "eigenspectra", "sparsity", "survival", "kept":
        drawing = tab.save(f"spectra-{name}", "svg").read_text()
        assert f"{fit.collection.key} · DCPCA of CV" in drawing
        for rho in fit.summary(steps)["rho"] if name in {"eigenspectra", "kept"} else ():
            assert f"ρ = {rho:.2e}" in drawing

    # These steps are on neither of the next two tracks until the server sends them.
    assert_shows(tab.press("All", within=".rho-bar"), fit, steps)
    assert_shows(tab.press("2", within=".rho-bar"), fit, steps)
    tab.page.press(SLIDER, "Home")
    assert_shows(tab.settle(), fit, [steps[0], 0, third])
    assert_shows(tab.press("Optimum"), fit, None)

    path = fit.paths[0]
    tab.press("All", within=".rho-bar")
    tab.click_at("spectra-sparsity", path.rho[100], -np.log10(1 - path.sparsity[100]))
    assert_shows(tab, fit, [100, second, third])
    assert "moved=1" in tab.page.url


def test_the_slider_runs_from_pca_to_a_few_phases_of_filtered_light_curves(
    visit, demo_spectra, demo
):
    tab = visit("spectra?collection=demo-spectra&moved=1")
    tab.page.evaluate(
        "varstar.set({collection: 'demo', classes: ['FU'], longest: 10, moved: 'all'})"
    )
    tab.settle().page.fill("#spectra-where", "amplitude > 0.5")
    tab.page.press("#spectra-where", "Enter")
    names = {}
    exec(tab.settle().python(), names)
    assert len(names["sample"]) == len(
        demo.select(classes=["FU"], period=(None, 10), where="amplitude > 0.5")
    )
    assert "nearest" not in tab.page.inner_text("#page")
    tab.page.press(SLIDER, "End")
    assert_shows(tab.settle(), names["fit"], [100, 100, 100])
    assert len(drawn(tab)[0]) < 5
    tab.page.press(SLIDER, "Home")
    assert_shows(tab.settle(), names["fit"], [0, 0, 0])
    assert "Simulated" in tab.words("spectra-eigenspectra")


def test_a_new_user_finds_the_lines_of_cvs_and_the_cvs_that_are_missed(visit, fit):
    tab = visit(address(fit), theme="dark")
    lines = tab.page.inner_text("#spectra-features")
    for name in "Hα", "Hβ", "Hγ", "Hδ":
        assert f"{name}\t{fit.features().loc[name, 'spc1']:.0%}" in lines

    point = fit.scores().nlargest(1, "spc1").iloc[0]
    tab.press("Scores").click_at("spectra-spc", point["spc1"], point["spc2"])
    assert tab.page.inner_text("#spectra-star-name") == point["id"]

    tab.press("Classifier and its misses").page.locator(".misses button").first.click()
    assert "CV" in tab.settle().page.inner_text("#spectra-facts")
    violations = Axe().run(tab.page).response["violations"]
    assert [v["id"] for v in violations if v["impact"] in {"serious", "critical"}] == []

    names = {}
    exec(tab.python(), names)
    tested = names["fit"].classification
    assert (
        tab.page.inner_text("#spectra-star-name")
        == tested.misclassified().query("target")["id"].iloc[0]
    )
    for accuracy in tested.scores["accuracy"]:
        assert f"{accuracy:.3f} ±" in tab.page.inner_text("#spectra-verdict")
