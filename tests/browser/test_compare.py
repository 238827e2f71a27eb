import pandas as pd

import varstar_dash as vd


def test_two_classes_are_compared_and_the_choice_is_in_the_address(visit, ogle):
    tab = visit("?collection=ogle&classes=FU,FO,T2").press("Compare")
    sample = ogle.select(classes=["FU", "FO", "T2"])
    assert "FU and FO differ" in tab.page.inner_text("#explore-comparison")

    tab.choose("explore-second", "T2")
    expected = vd.compare(sample, by="class", groups=["FU", "T2"])
    assert "second=T2" in tab.page.url
    assert expected.verdict in tab.page.inner_text("#explore-comparison")
    saved = pd.read_csv(tab.save("explore-means", "csv"))
    pd.testing.assert_frame_equal(saved, expected.curves)
    assert tab.save("explore-groups", "pdf").read_bytes().startswith(b"%PDF")

    names = {}
    exec(tab.python(), names)
    assert names["comparison"].curves.equals(expected.curves)
    strongest = vd.correlations(names["result"]).correlation[0]
    assert f"{strongest:+.2f}" in tab.page.inner_text("#explore-correlation-table tbody tr")

    other = visit(tab.page.url.removeprefix(tab.url))
    assert expected.verdict in other.page.inner_text("#explore-comparison")
    tab.page.go_back()
    assert "FU and FO differ" in tab.settle().page.inner_text("#explore-comparison")


def test_a_selection_faces_the_rest_and_one_drawn_on_shape_says_so(visit, demo):
    tab = visit("?collection=demo&galaxies=LMC&classes=FU&tab=compare&tool=box")
    assert "only one group" in tab.page.inner_text("#explore-comparison")
    (left, right), (_, top) = (
        tab.plot("explore-plot1", f"plot.layout.{a}axis.range") for a in "xy"
    )
    tab.drag("explore-plot1", (left + 0.05, 0.9 * top), (right - 0.05, 0))
    shown = tab.page.inner_text("#explore-comparison")
    assert "the selection and the rest" in shown
    assert "chosen by shape" in shown
    names = {}
    exec(tab.python(), names)
    assert names["comparison"].verdict in shown
    assert "Simulated data" in tab.words("explore-groups")
