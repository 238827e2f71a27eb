"""The four linked plots, with their legend and the line that sums up the fit."""

from functools import partial
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.errors import VarstarError
from varstar_dash.store.collection import Collection
from varstar_dash.store.columns.reading import Columns
from varstar_dash.store.opening import open_curves
from varstar_dash.web.cache.keys import digest
from varstar_dash.web.figures.base import Figure, message_figure
from varstar_dash.web.pages.explore.colouring import legend
from varstar_dash.web.pages.explore.diagnostics import agreements
from varstar_dash.web.pages.explore.menus import column_select, menu_store
from varstar_dash.web.pages.explore.planes import Plane, presets
from varstar_dash.web.pages.explore.scatter import plot_figure
from varstar_dash.web.pages.explore.view import AXES, FORM, HISTOGRAM, PLOTS, View, graph_id
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.downloads import register_figure
from varstar_dash.web.parts.panels import menu, plot_panel, sentence
from varstar_dash.web.selection import FIT, fitted, stamp
from varstar_dash.web.views import to_query
from varstar_dash.words import counted


def colour_picker(view: View) -> html.Div:
    return column_select(
        view,
        "colour",
        "Colour by",
        help="What colours the points. “Class + cluster” is the paper's view: a marker a cluster.",
    )


def plot_grid(view: View) -> html.Div:
    stores = [FORM.gate("plots"), dcc.Store(id=FORM.id("drawn")), menu_store()]
    return html.Div([*(_plot(view, plot) for plot in PLOTS), *stores], className="plots")


def _plot(view: View, plot: int) -> html.Div:
    kinds = html.Div(id=FORM.id(f"presets{plot}"))
    title = html.Span(id=FORM.id(f"title{plot}"))
    y, x = (
        column_select(
            view,
            f"{axis}{plot}",
            f"{direction} axis of plot {plot}",
            help=f"The column on the {direction.lower()} axis.",
        )
        for axis, direction in (("y", "Vertical"), ("x", "Horizontal"))
    )
    return plot_panel(
        graph_id(plot),
        menu(title, [kinds], help="Choose what this plot shows: the sky, the Bailey diagram…"),
        tools=[y, html.Span("vs", className="quiet"), x],
        linked=True,
        redrawn=True,
    )


def _presets(columns: Columns, plot: int) -> list[html.Button]:
    kinds = {name: {f"x{plot}": x, f"y{plot}": y} for name, (x, y) in presets(columns).items()}
    kinds["Histogram"] = {f"y{plot}": HISTOGRAM}
    return [html.Button(name, **controls.sets(axes)) for name, axes in kinds.items()]


def _identity(view: View, collection: Collection, plot: int) -> str:
    """Return what changes whenever a plot would."""
    plane = Plane.of(view, collection.columns, plot)
    added = stamp(collection, view, plane.x, plane.y, view.colour)
    return digest(collection.key, added, to_query(view, _fields(plot)))


def _fields(plot: int) -> list[str]:
    """Everything that one plot depends on."""
    own = (f"{name}{plot}" for name in ("x", "y", "zoom"))
    return [*FIT, *own, "colour", "relations", "all_classes", "moduli"]


def _summary(view: View, result: Analysis) -> list[Any]:
    count, share = result.components, result.explained[: result.components].sum()
    words = f" · {counted(count, 'component')} ({share:.1%}) · K = {len(result.cluster_names)}"
    for against, ari in list(agreements(result).items())[:1]:
        words += f" · ARI {ari:.2f} with the {against}"
    return [html.B(counted(len(result.sample), "selected star" if view.within else "star")), words]


def _require_column(columns: Columns, name: str) -> None:
    """What is no expression either was the name of a column that has been dropped."""
    try:
        columns.describe(name)
    except VarstarError:
        columns.named(name)


def _figure_or_reason(view: View, result: Analysis, plot: int) -> Figure:
    columns = result.sample.collection.columns
    try:
        plane = Plane.of(view, columns, plot)
        for name in {plane.x, plane.y} - {HISTOGRAM}:
            _require_column(columns, name)
        return plot_figure(view, result, plot)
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
        wanted = {f"plot{plot}": _identity(view, result.sample.collection, plot) for plot in PLOTS}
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

    @FORM.callback(
        app,
        *(
            Output(FORM.id(f"{part}{plot}"), "children")
            for part in ("title", "presets")
            for plot in PLOTS
        ),
        on=["collection", *AXES],
        failed=lambda _: [*["Plot"] * len(PLOTS), *[None] * len(PLOTS)],
    )
    def name(view: View) -> list[Any]:
        columns = open_curves(view.collection).columns
        titles = [Plane.of(view, columns, plot).title(columns) for plot in PLOTS]
        return [*titles, *(_presets(columns, plot) for plot in PLOTS)]

    FORM.hold(app, "plots", Input(FORM.id("drawn"), "data"))
    for plot in PLOTS:
        register_figure(
            app, FORM, graph_id(plot), [*_fields(plot), "lasso"], partial(_for_file, plot)
        )


def _for_file(plot: int, view: View) -> tuple[str, Figure]:
    result = fitted(view)
    plane = Plane.of(view, result.sample.collection.columns, plot)
    figure = plot_figure(view, result, plot, whole=True)
    return f"{view.collection}-{plane.y}-{plane.x}", figure
