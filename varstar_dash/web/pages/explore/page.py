"""Puts the Explore page together."""

from dash import Dash, html

from varstar_dash.analysis.cepheids.luminosity import parse_moduli
from varstar_dash.web.page import Page
from varstar_dash.web.pages.explore.added import columns_button, register_added
from varstar_dash.web.pages.explore.comparison import comparison_tab, register_comparison
from varstar_dash.web.pages.explore.diagnostics import diagnostics_tab, register_diagnostics
from varstar_dash.web.pages.explore.export import exported
from varstar_dash.web.pages.explore.menus import register_menus
from varstar_dash.web.pages.explore.overlays import overlay_stores, register_overlays
from varstar_dash.web.pages.explore.plots import colour_picker, plot_grid, register_plots
from varstar_dash.web.pages.explore.relations import register_relations, relations_tab
from varstar_dash.web.pages.explore.selection import register_selection, sparse_link
from varstar_dash.web.pages.explore.sidebar import register_sidebar, sidebar
from varstar_dash.web.pages.explore.snippet import snippet
from varstar_dash.web.pages.explore.stars import register_stars, stars_tab
from varstar_dash.web.pages.explore.view import FORM, ZOOMS, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.downloads import (
    python_button,
    register_python,
    register_table,
    table_menu,
)
from varstar_dash.web.parts.inspector import inspector, register_inspector
from varstar_dash.web.parts.panels import tabs, workspace
from varstar_dash.web.selection import FIT, fitted
from varstar_dash.web.views import defaults


def layout(view: View) -> html.Div:
    tool = controls.segments(
        FORM.bind(view, "tool"),
        "What a drag does",
        {"zoom": "Zoom", "lasso": "Lasso", "box": "Box"},
        help="What a drag in a plot does. When zooming, Shift pans and a double click zooms out.",
        labelled=False,
    )
    first_row = [
        html.Div(id=FORM.id("summary"), className="push waits", role="status"),
        columns_button(),
        sparse_link(),
        table_menu(FORM.id("scores"), "Table", help="Download every fitted star with its scores."),
        python_button(FORM),
    ]
    second_row = [
        colour_picker(view),
        html.Div(id=FORM.id("legend"), className="legend waits"),
        html.Div(id=FORM.id("actions"), className="toolbar"),
        tool,
    ]
    panes = {
        "stars": ("Stars", stars_tab(view)),
        "diagnostics": ("Diagnostics", diagnostics_tab()),
        "relations": ("Period–luminosity fits", relations_tab(view)),
        "compare": ("Compare", comparison_tab(view)),
    }
    centre = [
        html.Div(first_row, className="toolbar"),
        html.Div(second_row, className="toolbar keyed"),
        plot_grid(view),
        html.Div(id=FORM.id("notes"), className="stack"),
        tabs(FORM.bind(view, "tab"), panes, mounted=False),
        FORM.hidden(view, "within", "lasso", "page", *ZOOMS),
        overlay_stores(),
    ]
    return workspace(sidebar(view), centre, inspector(FORM, view))


def register(app: Dash) -> None:
    for part in (
        register_plots,
        register_menus,
        register_added,
        register_overlays,
        register_selection,
        register_sidebar,
        register_stars,
        register_diagnostics,
        register_relations,
        register_comparison,
    ):
        part(app)
    register_inspector(app, FORM, FIT, lambda view, star: fitted(view), after=["plots"])
    register_python(app, FORM, list(defaults(View)), snippet)
    register_table(
        app,
        FORM,
        FORM.id("scores"),
        [*FIT, "moduli"],
        lambda view: exported(
            view, fitted(view).table_of(slice(None), moduli=parse_moduli(view.moduli)), "stars"
        ),
    )


PAGE = Page("Explore", FORM, layout, register, kinds=("curves",))
