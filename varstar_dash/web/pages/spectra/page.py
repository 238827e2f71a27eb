"""Puts the Spectra page together."""

from functools import partial

from dash import Dash, html

from varstar_dash.web.page import Page
from varstar_dash.web.pages.spectra.classifier import classifier_tab, register_classifier
from varstar_dash.web.pages.spectra.export import TABLES, exported, snippet
from varstar_dash.web.pages.spectra.scores import register_scores, scores_tab, spectrum_panel
from varstar_dash.web.pages.spectra.sidebar import register_sidebar, sidebar
from varstar_dash.web.pages.spectra.slider import (
    eigenspectra_panel,
    path_tab,
    register_slider,
    slider_bar,
)
from varstar_dash.web.pages.spectra.sweeps import register_sweeps, sweeps_tab
from varstar_dash.web.pages.spectra.view import FIT, FORM, View
from varstar_dash.web.parts.downloads import (
    python_button,
    register_python,
    register_table,
    table_menu,
)
from varstar_dash.web.parts.panels import panel, tabs, workspace
from varstar_dash.web.parts.progress import job_box
from varstar_dash.web.views import defaults


def layout(view: View) -> html.Div:
    toolbar = [
        html.Div(id=FORM.id("summary"), className="push", role="status"),
        table_menu(FORM.id("loadings"), "Eigenvectors", help="Download the vectors as drawn."),
        table_menu(FORM.id("scores"), "Scores", help="Download the scores on these vectors."),
        python_button(FORM),
    ]
    panes = {
        "path": ("Sparsity", path_tab()),
        "scores": ("Scores", scores_tab()),
        "classifier": ("Classifier and its misses", classifier_tab(view)),
        "sweeps": ("Accuracy curves", sweeps_tab(view)),
    }
    centre = [
        html.Div(toolbar, className="toolbar"),
        html.Div([job_box(FORM.id("fit")), slider_bar(view)], className="pinned"),
        eigenspectra_panel(),
        tabs(FORM.bind(view, "tab"), panes),
        FORM.hidden(view, "within", "steps", "star"),
    ]
    surviving = panel(
        "What survives",
        html.Div(id=FORM.id("features"), className="table features", tabIndex=0),
        html.P(
            [
                "Shares of squared weight.",
                html.Span(" Lines reach ±40\u00a0Å.", className="spectral"),
            ],
            className="caption",
        ),
    )
    return workspace(sidebar(view), centre, [*spectrum_panel(), surviving])


def register(app: Dash) -> None:
    for part in (
        register_slider,
        register_sidebar,
        register_scores,
        register_classifier,
        register_sweeps,
    ):
        part(app)
    register_python(app, FORM, list(defaults(View)), snippet)
    for name in TABLES:
        register_table(app, FORM, FORM.id(name), [*FIT, "steps"], partial(exported, name))


PAGE = Page("Spectra", FORM, layout, register, kinds=("spectra", "curves"))
