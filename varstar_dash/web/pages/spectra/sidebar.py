"""The column of controls. Half of them are for spectra and half for light curves."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Output, html

from varstar_dash.store.opening import open_collection
from varstar_dash.store.spectra import CV, SpectraCollection
from varstar_dash.web.figures.palette import colours
from varstar_dash.web.pages.spectra.view import FORM, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.collection import collection_picker, name_boxes, name_picker, star_boxes
from varstar_dash.web.parts.panels import section
from varstar_dash.web.selection import STARS


def sidebar(view: View) -> list[Any]:
    classes = controls.helped(
        dmc.CheckboxGroup([], label="Classes to fit", size="xs", **FORM.bind(view, "classes")),
        "The eigenvectors are fitted to these classes. Spectra of all classes get scores.",
    )
    start = controls.select(
        FORM.bind(view, "start"),
        "Start vector",
        {"uniform": "Equal everywhere", "blue": "Equal over the first 28%", "pca": "PCA's vector"},
        help="Where the iteration starts. The first two are those of the paper's figure 2; a "
        "pixel that starts at zero stays there.",
    )
    return [
        section(
            "Sample",
            collection_picker(FORM, view),
            classes,
            html.Span(id=FORM.id("unticked"), className="quiet hint"),
        ),
        html.Div(_for_spectra(view), id=FORM.id("for-spectra")),
        html.Div(_for_curves(view), id=FORM.id("for-curves"), hidden=True),
        section("DCPCA", start, html.Div(id=FORM.id("notes"), className="stack hint")),
    ]


def _for_spectra(view: View) -> html.Div:
    normalisation = controls.select(
        FORM.bind(view, "normalisation"),
        "Normalisation",
        {"unit": "Unit norm", "median": "Unit median", "continuum": "Continuum removed"},
        help="How spectra are put on one scale. Removing the continuum, a running median, leaves "
        "the lines alone.",
    )
    ends = [
        controls.number(
            FORM.bind(view, name),
            label,
            help=f"The {name} vacuum wavelength to use.",
            hideControls=True,
        )
        for name, label in (("bluest", "From (Å)"), ("reddest", "to (Å)"))
    ]
    return section("Spectra", normalisation, controls.row(*ends))


def _for_curves(view: View) -> html.Div:
    galaxies = name_picker(FORM, view, "galaxies", "Galaxies", help="MW is the bulge and the disk.")
    return section(
        "Light curves",
        galaxies,
        controls.period_range(FORM, view),
        controls.filter_box(FORM, view),
        controls.method_switch(FORM.bind(view, "method")),
        html.Div(
            controls.button(
                "Drop the selection from Explore",
                help="Only stars selected on the Explore page are fitted. Fit all instead.",
                **controls.sets({"within": ""}),
            ),
            id=FORM.id("selection"),
            hidden=True,
        ),
    )


def register_sidebar(app: Dash) -> None:
    @FORM.callback(
        app,
        Output(FORM.id("classes"), "children"),
        Output(FORM.id("galaxies"), "children"),
        Output(FORM.id("unticked"), "children"),
        Output(FORM.id("for-spectra"), "hidden"),
        Output(FORM.id("for-curves"), "hidden"),
        Output(FORM.id("selection"), "hidden"),
        Output(FORM.id("bluest"), "placeholder"),
        Output(FORM.id("reddest"), "placeholder"),
        on=STARS,
    )
    def describe(view: View) -> tuple[Any, ...]:
        collection = open_collection(view.collection)
        if isinstance(collection, SpectraCollection):
            counts = collection.manifest.counts
            classes = name_boxes(counts, view.classes, colours(list(counts)))
            usual = "the CVs" if CV in counts else "all"
            ends = (f"{end:g}" for end in collection.span)
            return classes, [], f"None ticked: {usual}.", False, True, True, *ends
        galaxies, classes = star_boxes(collection, view)
        return classes, galaxies, "None ticked: all.", True, False, not view.within, "", ""
