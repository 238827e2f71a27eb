"""Puts the Cepheids page together."""

from dash import Dash, html

from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.analysis.star import Star
from varstar_dash.errors import VarstarError
from varstar_dash.web.page import Page
from varstar_dash.web.pages.cepheids.fit import column_fit, samples
from varstar_dash.web.pages.cepheids.progression import progression_panel, register_progression
from varstar_dash.web.pages.cepheids.scores import register_scores, scores_panels
from varstar_dash.web.pages.cepheids.sidebar import register_sidebar, sidebar
from varstar_dash.web.pages.cepheids.snippet import snippet
from varstar_dash.web.pages.cepheids.trends import register_trends, trends_panel
from varstar_dash.web.pages.cepheids.view import FIT, FORM, View
from varstar_dash.web.parts.downloads import python_button, register_python
from varstar_dash.web.parts.inspector import inspector, register_inspector
from varstar_dash.web.parts.panels import tabs, workspace


def layout(view: View) -> html.Div:
    panes = {
        "trends": ("Resonances", html.Div([trends_panel(), *scores_panels()], className="stack")),
        "progression": ("Hertzsprung progression", progression_panel(view)),
    }
    centre = html.Div(
        [tabs(FORM.bind(view, "picture"), panes), python_button(FORM)], className="pictures"
    )
    zooms = FORM.hidden(view, "zoom", "stack_zoom")
    return workspace([*sidebar(view), zooms], [centre], inspector(FORM, view))


def register(app: Dash) -> None:
    for part in (register_trends, register_scores, register_progression, register_sidebar):
        part(app)
    register_inspector(app, FORM, FIT, _fit_of_its_column)
    register_python(app, FORM, [*FIT, "picture", "steps"], snippet)


def _fit_of_its_column(view: View, star: Star) -> Analysis:
    sample = samples(view).get(star.values["galaxy"])
    if sample is None or sample.position(star.row) is None:
        raise VarstarError(f"{view.star} is in none of the columns.")
    return column_fit(view, star.values["galaxy"])


PAGE = Page("Cepheids", FORM, layout, register, kinds=("curves",))
