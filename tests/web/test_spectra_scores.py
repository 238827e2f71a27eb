import varstar_dash as vd
from varstar_dash.web.figures.base import untyped
from varstar_dash.web.pages.spectra import scores as page


def test_a_thinned_plot_names_each_point_by_its_own_star(demo, monkeypatch):
    monkeypatch.setattr(page, "BUDGET", 40)
    fit = vd.sparse(demo.select(classes=["FU"]).subset(range(120)), components=2)
    scores = fit.scores()
    (trace,) = page.scores_figure(fit, scores, "spc")["data"]
    named = scores.set_index("id").loc[trace["hovertext"], "spc1"]
    assert 0 < len(named) <= 40
    assert untyped(trace["x"]).tolist() == named.astype("float32").tolist()
