"""The column of controls, and the counts in it."""

from typing import Any

from dash import Dash, Input, Output, html

from varstar_dash.analysis.shapes.options import MOST_CLUSTERS
from varstar_dash.store.opening import open_curves
from varstar_dash.web.pages.explore.menus import features_select
from varstar_dash.web.pages.explore.view import FORM, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.collection import collection_picker, name_picker, star_boxes
from varstar_dash.web.parts.panels import section
from varstar_dash.web.selection import STARS


def sidebar(view: View) -> list[Any]:
    return [_stars(view), _components(view), _clusters(view), _relations(view)]


def _stars(view: View) -> html.Div:
    return section(
        "Stars",
        collection_picker(FORM, view),
        name_picker(FORM, view, "galaxies", "Galaxies", help="MW is the bulge and the disk."),
        name_picker(FORM, view, "classes", "Classes", help="The catalogue's classes to fit."),
        controls.period_range(FORM, view),
        controls.filter_box(FORM, view),
    )


def _components(view: View) -> html.Div:
    standardise = controls.toggle(
        FORM.bind(view, "standardise"),
        "Standardise each phase",
        help="PCA of the correlation matrix. The paper's Table 2 uses the covariance matrix.",
    )
    method = controls.method_switch(FORM.bind(view, "method"))
    return section("PCA and ICA", method, controls.components_and_seed(FORM, view), standardise)


def _clusters(view: View) -> html.Div:
    recipe = controls.select(
        FORM.bind(view, "recipe"),
        "Recipe",
        {"paper": "The paper's: shape alone", "groups": "Groups: shape and period"},
        help="Shape alone mixes RR Lyrae stars with Cepheids. The groups recipe also uses "
        "the period, and never sees a label.",
    )
    count = controls.whole_number(
        FORM.bind(view, "clusters"),
        "K",
        help="The number of clusters. Diagnostics shows which K the distortion curve suggests.",
        min=1,
        max=MOST_CLUSTERS,
        placeholder=str(View.clusters),
    )
    scores = controls.segments(
        FORM.bind(view, "cluster_on"),
        "Cluster on",
        {"ic": "ICs", "pc": "PCs"},
        help="ICs weigh all components alike, as in the paper. PCs weigh each by its variance.",
    )
    return section("Clusters", recipe, controls.row(count, scores), features_select(view))


def _relations(view: View) -> html.Div:
    return section(
        "Period–luminosity",
        controls.toggle(
            FORM.bind(view, "relations"),
            "Draw the fitted relations",
            help="One line per galaxy and class, clipped at 3σ.",
        ),
        controls.toggle(
            FORM.bind(view, "all_classes"),
            "Fit every class",
            help="Also fit Miras and binaries, which follow no single straight line.",
        ),
        controls.text(
            FORM.bind(view, "moduli"),
            "Distance moduli",
            help="Moduli for absolute magnitudes. The LMC's and SMC's are built in; "
            "Milky Way stars have one only if you give it.",
            placeholder="such as MW=14.5",
        ),
    )


def register_sidebar(app: Dash) -> None:
    app.clientside_callback(
        "(recipe) => Array(2).fill(recipe !== 'paper')",
        Output(FORM.id("cluster_on"), "disabled"),
        Output(FORM.id("features"), "disabled"),
        Input(FORM.id("recipe"), "value"),
    )

    @FORM.callback(
        app,
        Output(FORM.id("galaxies"), "children"),
        Output(FORM.id("classes"), "children"),
        on=STARS,
        after=["plots"],
    )
    def count(view: View) -> tuple[list[Any], list[Any]]:
        return star_boxes(open_curves(view.collection), view)
