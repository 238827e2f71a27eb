"""Saving tables, figures and the Python that reproduces a view."""

from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update

from varstar_dash.errors import VarstarError
from varstar_dash.formats.table_export import FORMATS, Export
from varstar_dash.web.figures.base import Figure
from varstar_dash.web.form import Form
from varstar_dash.web.http.outbox import offer
from varstar_dash.web.parts.controls import button
from varstar_dash.web.parts.panels import attributes, menu

_Writer = Callable[[BinaryIO], object]


def register_downloads(app: Dash) -> None:
    """Have the browser fetch each address that a callback puts in the store `download`."""
    app.clientside_callback(ClientsideFunction("save", "collect"), Input("download", "data"))


def _register_file(
    app: Dash,
    form: Form[Any],
    id: str,
    reads: Sequence[str],
    formats: Sequence[str],
    prepare: Callable[..., tuple[str, _Writer]],
    extra: Sequence[State] = (),
) -> None:
    @form.callback(
        app,
        Output("download", "data", allow_duplicate=True),
        reads=reads,
        extra=[Input(f"{id}-save", "data"), *extra],
        prevent_initial_call=True,
        running=[(Output("saving", "hidden"), False, True)],
    )
    def save(view: Any, request: Any, *rest: Any) -> Any:
        if request is None:
            return no_update
        kind = request.get("format", "") if isinstance(request, dict) else ""
        if kind not in formats:
            raise VarstarError(f"Choose one of the formats {', '.join(formats)}.")
        stem, write = prepare(view, kind, *rest)
        return offer(stem, kind, write)


def table_menu(id: str, label: str, *, help: str) -> html.Div:
    """Return a menu of table formats, served by `register_table`."""
    items = [
        html.Button(kind.upper(), **attributes(data_save=kind, data_table=id)) for kind in FORMATS
    ]
    return html.Div([menu(f"↓ {label}", items, help=help), dcc.Store(id=f"{id}-save")])


def register_table(
    app: Dash,
    form: Form[Any],
    id: str,
    reads: Sequence[str],
    export: Callable[..., Export],
    extra: Sequence[State] = (),
) -> None:
    """Serve a `table_menu` with the table that `export(view, *extra)` returns."""

    def prepare(view: Any, kind: str, *rest: Any) -> tuple[str, _Writer]:
        table = export(view, *rest)
        return table.stem, lambda file: table.write(file, kind)

    _register_file(app, form, id, reads, FORMATS, prepare, extra)


def register_figure(
    app: Dash,
    form: Form[Any],
    id: str,
    reads: Sequence[str],
    draw: Callable[[Any], tuple[str, Figure]],
) -> None:
    """Serve a `redrawn` plot: `draw(view)` returns the file's stem and the unthinned figure."""

    def prepare(view: Any, kind: str) -> tuple[str, _Writer]:
        from varstar_dash.web.figures.journal import figure_bytes  # matplotlib is slow to import

        stem, figure = draw(view)
        return stem, lambda file: file.write(figure_bytes(figure, kind))

    _register_file(app, form, id, reads, ("svg", "pdf", "png"), prepare)


def python_button(form: Form[Any]) -> html.Div:
    """Return the "Copy as Python" button and its dialog, served by `register_python`."""
    code = form.id("python-code")
    dialog = dmc.Modal(
        [
            html.Pre(id=code, className="code", tabIndex=0),
            button("Copy", help="Copy this code.", **attributes(data_copy=code)),
        ],
        id=form.id("python-dialog"),
        title="This view in Python",
        size="xl",
        keepMounted=True,
        closeButtonProps=attributes(aria_label="Close"),
    )
    help = "Show Python code that computes the numbers in this view."
    return html.Div([button("Copy as Python", help=help, id=form.id("python")), dialog])


def register_python(
    app: Dash,
    form: Form[Any],
    reads: Sequence[str],
    snippet: Callable[..., str],
    extra: Sequence[State] = (),
) -> None:
    """Serve a `python_button`: `snippet(view, *extra)` returns code that runs as it stands."""

    @form.callback(
        app,
        Output(form.id("python-code"), "children"),
        reads=reads,
        extra=[Input(form.id("python"), "n_clicks"), *extra],
        prevent_initial_call=True,
        running=[(Output(form.id("python-dialog"), "opened"), True, True)],
    )
    def show(view: Any, clicks: int, *rest: Any) -> str:
        return snippet(view, *rest)


def arguments(**named: Any) -> str:
    """Write keyword arguments as Python, leaving out those that are None."""
    return ", ".join(f"{name}={value!r}" for name, value in named.items() if value is not None)


def opening_lines(collection: str) -> list[str]:
    """Return the lines with which every snippet begins."""
    return ["import varstar_dash as vd", "", f"collection = vd.open_collection({collection!r})"]
