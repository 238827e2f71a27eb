"""What a lasso or a box takes, how it is shown, and how it is undone."""

import io
import re

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.image import imread

import varstar_dash as vd
from varstar_dash.web.figures.palette import SCALE

PLOT = "explore-plot1"
ALL = "lasso=x%3Dlog_period%26y%3Damplitude%26outline%3D-9_-9_9_-9_9_9_-9_9"
_LIT = "plot.querySelector('canvas.lit')"


def listed(tab):
    return set(pd.read_csv(tab.save("explore-list", "csv")).id)


def test_selected_stars_keep_their_colours_on_a_scale(visit, demo):
    tab = visit(f"?collection=demo&classes=Mira&colour=log_period&{ALL}")
    picture = imread(io.BytesIO(tab.page.locator(f"#{PLOT} canvas.lit").screenshot()))[..., :3]
    for end in SCALE[0], SCALE[-1]:
        assert (np.abs(picture - to_rgb(end)).max(axis=2) < 0.04).sum() > 5


def test_selected_stars_keep_the_markers_of_their_clusters(visit, demo):
    tab = visit(f"?collection=demo&classes=Mira&{ALL}")
    circles = tab.plot(PLOT, f"{_LIT}.toDataURL()")
    tab.choose("explore-colour", "Class + cluster")
    layers = tab.page.evaluate("dash_component_api.getLayout('explore-lit').props.data")[PLOT]
    in_plot = tab.plot(PLOT, "plot.data.map((trace) => trace.marker.symbol)")
    assert [layer["symbol"] for layer in layers] == in_plot
    assert len(set(in_plot)) == 4
    assert tab.plot(PLOT, f"{_LIT}.toDataURL()") != circles


def test_going_back_undoes_one_refit_and_the_sidebar_counts_the_fitted_stars(visit, demo):
    tab = visit("?collection=demo&classes=FU&tool=box&y1=amplitude")
    first = listed(tab.drag(PLOT, (0.3, 0.2), (1.2, 0.8)))
    second = listed(tab.press("Refit").drag(PLOT, (0.5, 0.3), (0.9, 0.6)))
    assert set() < second < first
    tab.press("Refit")
    counts = re.findall(r"\d[\d,]*", tab.page.inner_text("#explore-galaxies"))
    assert sum(int(count.replace(",", "")) for count in counts) == len(second)
    assert listed(tab.press("Back one step")) == second
    assert f"{len(first):,} selected stars" in tab.page.text_content("#explore-summary")
    assert listed(tab.press("Back to all")) == first


def test_a_box_stops_at_the_frame_and_a_zoom_ends_with_its_scale(visit, demo):
    tab = visit("?collection=demo&classes=FU&tool=box&zoom1=0.4,0.6,-1,1")
    chosen = listed(tab.drag(PLOT, (0.5, 0), (0.7, -2)))
    table = vd.analyse(demo.select(classes=["FU"])).table.set_index("id").loc[list(chosen)]
    assert len(table) > 3
    assert np.log10(table.period).max() < 0.601
    assert table.pc1.min() > -1.01
    assert "zoom1" not in tab.press("Standardise each phase").page.url
