"""The four linked plots, with their legend and the line that sums up the fit."""

from functools import partial
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update

from varstar_dash.analysis.cepheids.luminosity import BANDS
from varstar_dash.analysis.columns.quantities import QUANTITIES
from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.errors import VarstarError
from varstar_dash.web.cache.keys import digest
from varstar_dash.web.figures.base import Figure, message_figure
from varstar_dash.web.pages.explore.colouring import NAMED, legend
from varstar_dash.web.pages.explore.diagnostics import agreements
from varstar_dash.web.pages.explore.scatter import Plane, scatter_figure
from varstar_dash.web.pages.explore.view import AXES, FORM, PLOTS, View, graph_id
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.downloads import register_figure
from varstar_dash.web.parts.panels import menu, plot_panel, sentence
from varstar_dash.web.selection import FIT, fitted
from varstar_dash.web.views import to_query

_PRESETS = {
    "PCA": ("log_period", "pc1"),
    "ICA": ("log_period", "ic1"),
    "Fourier": ("log_period", "phi21"),
    "Period–luminosity": ("log_period", "W"),
    "P–L residuals": ("log_period", "residual"),
    "Colour–magnitude": ("colour", "I"),
    "Bailey diagram": ("log_period", "amplitude"),
    "Sky": ("ra", "dec"),
}
_LABELS = {name: quantity.label for name, quantity in QUANTITIES.items()}


def _menu(value: str, others: dict[str, str]) -> dict[str, str]:
    """A select's first choices; `explore.js` adds the components once they are fitted."""
    return others if value in others else {value: value.upper(), **others}


def colour_picker(view: View) -> html.Div:
    return controls.select(
        FORM.bind(view, "colour"),
        "Colour by",
        _menu(view.colour, NAMED | _LABELS),
        help="What colours the points. “Class + cluster” is the paper's view: a marker a cluster.",
        labelled=False,
    )


def plot_grid(view: View) -> html.Div:
    stores = [FORM.gate("plots"), dcc.Store(id=FORM.id("drawn"))]
    return html.Div([*(_plot(view, plot) for plot in PLOTS), *stores], className="plots")


def _plot(view: View, plot: int) -> html.Div:
    presets = [
        html.Button(title, **controls.sets({f"x{plot}": x, f"y{plot}": y}))
        for title, (x, y) in _PRESETS.items()
    ]
    title = html.Span(id=FORM.id(f"title{plot}"))
    y, x = (
        controls.select(
            FORM.bind(view, f"{axis}{plot}"),
            f"{direction} axis of plot {plot}",
            _menu(getattr(view, f"{axis}{plot}"), _LABELS),
            help=f"The quantity on the {direction.lower()} axis.",
            labelled=False,
        )
        for axis, direction in (("y", "Vertical"), ("x", "Horizontal"))
    )
    return plot_panel(
        graph_id(plot),
        menu(title, presets, help="Choose what this plot shows: the sky, the Bailey diagram…"),
        tools=[y, html.Span("vs", className="quiet"), x],
        linked=True,
        redrawn=True,
    )


def _title(plane: Plane) -> str:
    """Name a plot by the preset that it is a variant of."""
    y = {"pc": "pc1", "ic": "ic1", "ph": "phi21", "r2": "phi21", "r3": "phi21"}.get(plane.y[:2])
    x = "log_period" if y or plane.x == "period" else plane.x
    y = y or (plane.y if plane.y not in BANDS else "I" if x == "colour" else "W")
    return next((title for title, axes in _PRESETS.items() if axes == (x, y)), "Custom")


def _fields(plot: int) -> list[str]:
    """Everything that one plot depends on."""
    own = (f"{name}{plot}" for name in ("x", "y", "zoom"))
    return [*FIT, *own, "colour", "relations", "all_classes", "moduli"]


def _summary(view: View, result: Analysis) -> list[Any]:
    count, share = result.components, result.explained[: result.components].sum()
    words = (
        f" · {count} component{'s' * (count > 1)} ({share:.1%}) · K = {len(result.cluster_names)}"
    )
    for against, ari in list(agreements(result).items())[:1]:
        words += f" · ARI {ari:.2f} with the {against}"
    return [html.B(f"{len(result.sample):,} {'selected ' * bool(view.within)}stars"), words]


def _figure_or_reason(view: View, result: Analysis, plot: int) -> Figure:
    try:
        return scatter_figure(view, result, plot)
    except VarstarError as error:
        return message_figure(str(error))


def register_plots(app: Dash) -> None:
    @FORM.callback(
        app,
        Output(FORM.id("notes"), "children"),
        Output(FORM.id("summary"), "children"),
        Output(FORM.id("legend"), "children"),
        Output(FORM.id("drawn"), "data"),
        *(Output(graph_id(plot), "figure") for plot in PLOTS),
        on=list(dict.fromkeys(name for plot in PLOTS for name in _fields(plot))),
        extra=[State(FORM.id("drawn"), "data")],
        failed=lambda text: [None, None, None, None, *[message_figure(text)] * len(PLOTS)],
    )
    def draw(view: View, before: Any) -> list[Any]:
        """Answer in one piece, leaving alone each plot that already shows what is asked."""
        result = fitted(view)
        content = result.sample.collection.key
        wanted = {f"plot{plot}": digest(content, to_query(view, _fields(plot))) for plot in PLOTS}
        shown = before if isinstance(before, dict) else {}
        return [
            [sentence(note, "note") for note in result.notes],
            _summary(view, result),
            legend(view, result),
            {"components": result.components, **wanted},
            *(
                no_update if shown.get(name) == key else _figure_or_reason(view, result, plot)
                for plot, (name, key) in zip(PLOTS, wanted.items(), strict=True)
            ),
        ]

    @FORM.callback(app, *(Output(FORM.id(f"title{plot}"), "children") for plot in PLOTS), on=AXES)
    def name(view: View) -> list[str]:
        return [_title(Plane.of(view, plot)) for plot in PLOTS]

    FORM.hold(app, "plots", Input(FORM.id("drawn"), "data"))
    app.clientside_callback(
        ClientsideFunction("explore", "offerComponents"),
        *(Output(FORM.id(name), "data") for name in ("colour", *AXES)),
        Input(FORM.id("drawn"), "data"),
        *(State(FORM.id(name), prop) for prop in ("value", "data") for name in ("colour", *AXES)),
        prevent_initial_call=True,
    )
    for plot in PLOTS:
        register_figure(
            app, FORM, graph_id(plot), [*_fields(plot), "lasso"], partial(_for_file, plot)
        )


def _for_file(plot: int, view: View) -> tuple[str, Figure]:
    plane = Plane.of(view, plot)
    figure = scatter_figure(view, fitted(view), plot, whole=True)
    return f"{view.collection}-{plane.y}-{plane.x}", figure
