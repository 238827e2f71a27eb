"""Saving tables, figures and the Python that reproduces a view."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, ctx, html, no_update
from pydantic import ValidationError

from varstar_dash.errors import VarstarError
from varstar_dash.formats.table_export import FORMATS, Export
from varstar_dash.store.opening import open_collection
from varstar_dash.web.figures.base import Figure
from varstar_dash.web.figures.screen import Screen
from varstar_dash.web.form import Form
from varstar_dash.web.http.outbox import offer
from varstar_dash.web.jobs.polling import Unfinished
from varstar_dash.web.parts.controls import button
from varstar_dash.web.parts.panels import FIGURE_FORMATS, attributes, menu, save_stores
from varstar_dash.web.views import defaults, to_query


@dataclass(frozen=True)
class _Download:
    """Its name is the stem and then the content ids, so that even a CSV can be traced."""

    stem: str
    content_ids: Sequence[str]
    write: Callable[[BinaryIO], object]


def _register_file(
    app: Dash,
    form: Form[Any],
    id: str,
    reads: Sequence[str],
    formats: Sequence[str],
    prepare: Callable[..., _Download],
    extra: Sequence[State] = (),
) -> None:
    """Answer each request that `save.js` puts in the `save_stores` of `id`.

    The answer has the file's `address`, or the `reason` why there is none, or else the `settings`
    with which to ask again, for a job is still running.
    """
    store, answers = f"{id}-save", f"{id}-saved"

    def answer(**parts: str) -> dict[str, Any]:
        request = ctx.inputs[f"{store}.data"]
        return {"answer": parts, "to": request.get("number") if isinstance(request, dict) else None}

    @form.callback(
        app,
        Output(answers, "data"),
        reads=reads,
        extra=[Input(store, "data"), *extra],
        failed=lambda reason: [answer(reason=reason)],
        prevent_initial_call=True,
        running=[(Output("saving", "hidden"), False, True)],
    )
    def save(view: Any, request: Any, *rest: Any) -> Any:
        if request is None:
            return no_update
        kind = request.get("format", "") if isinstance(request, dict) else ""
        if kind not in formats:
            raise VarstarError(f"Choose one of the formats {', '.join(formats)}.")
        settings = to_query(view, reads)
        if request.get("settings", settings) != settings:
            raise VarstarError("A setting was changed before it was ready. Ask for it again.")
        try:
            file = prepare(view, request, *rest)
        except Unfinished:
            return answer(settings=settings)
        name = "-".join([file.stem[:100], *file.content_ids])
        return answer(address=offer(name, kind, file.write))

    app.clientside_callback(
        ClientsideFunction("save", "collect"),
        Input(answers, "data"),
        State(store, "id"),
        prevent_initial_call=True,
    )


def table_menu(id: str, label: str, *, help: str) -> html.Div:
    """Return a menu of table formats, served by `register_table`."""
    items = [
        html.Button(kind.upper(), **attributes(data_save=kind, data_table=id)) for kind in FORMATS
    ]
    return html.Div([menu(f"↓ {label}", items, help=help), save_stores(id)])


def register_table(
    app: Dash,
    form: Form[Any],
    id: str,
    reads: Sequence[str],
    export: Callable[..., Export],
    extra: Sequence[State] = (),
) -> None:
    """Serve a `table_menu` with the table that `export(view, *extra)` returns.

    Its header gains `view`, the settings and selection as the page's address gives them.
    """

    def prepare(view: Any, request: dict[str, Any], *rest: Any) -> _Download:
        table = export(view, *rest)
        table = replace(table, parameters={**table.parameters, "view": to_query(view, reads)})
        ids = _content_ids(table.parameters)
        if not ids and view.collection:
            ids = [open_collection(view.collection).key]
        return _Download(table.stem, ids, lambda file: table.write(file, request["format"]))

    _register_file(app, form, id, reads, FORMATS, prepare, extra)


def _content_ids(parameters: Mapping[str, Any]) -> list[str]:
    """Return those that a header names: a table may have come from several collections."""
    single = [value for name, value in parameters.items() if name.endswith("content_id")]
    return list(dict.fromkeys([*single, *parameters.get("content_ids", ())]))


def screen_store(form: Form[Any]) -> html.Div:
    """Return what a page's layout needs for `register_screen`."""
    return save_stores(form.id("screen"))


def register_screen(app: Dash, form: Form[Any]) -> None:
    """Serve all of a page's plots that are not `redrawn`: the browser sends the figure."""

    def draw(view: Any, screen: Screen) -> tuple[str, Figure]:
        if not screen.figure or not screen.figure.get("data"):
            raise VarstarError("This plot is empty.")
        title = (screen.figure["layout"].get("meta") or {}).get("title", "")
        subject = title.replace(" · ", ",").partition(",")[0] or view.collection
        return f"{subject[:60]}-{screen.graph.removeprefix(form.id(''))}", screen.figure

    _register_drawing(app, form, form.id("screen"), list(defaults(form.view)), draw)


def register_figure(
    app: Dash,
    form: Form[Any],
    id: str,
    reads: Sequence[str],
    draw: Callable[[Any], tuple[str, Figure]],
) -> None:
    """Serve a `redrawn` plot: `draw(view)` returns the file's stem and the unthinned figure."""
    _register_drawing(app, form, id, reads, lambda view, _: draw(view))


def _register_drawing(
    app: Dash,
    form: Form[Any],
    id: str,
    reads: Sequence[str],
    draw: Callable[[Any, Screen], tuple[str, Figure]],
) -> None:
    """The file names the view's collection and method, unless `layout.meta` gives others."""

    def prepare(view: Any, request: dict[str, Any]) -> _Download:
        # matplotlib is slow to import.
        from varstar_dash.web.figures.journal.sheet import figure_bytes

        try:
            screen = Screen.model_validate(request)
        except ValidationError as error:
            raise VarstarError("The plot's axes could not be read. Reload the page.") from error
        stem, figure = draw(view, screen)
        meta = figure["layout"].get("meta") or {}
        manifest = open_collection(meta.get("collection") or view.collection).manifest
        of_curves = manifest.kind == "curves" and hasattr(view, "method")
        method = meta.get("method", f"{view.method} curves" if of_curves else "")
        record = {
            **manifest.identity(),
            "simulated": manifest.simulated,
            "method": method,
            "page": form.name,
            "parameters": {name: getattr(view, name) for name in reads},
            "ranges": screen.ranges,
            "citations": manifest.citations,
        }
        words = [f"{manifest.name}, content id {manifest.content_id}", method]
        drawing = figure_bytes(
            screen.framed(figure),
            request["format"],
            small_print=" · ".join(filter(None, words)),
            record=record,
        )
        return _Download(stem, [manifest.content_id], lambda file: file.write(drawing))

    _register_file(app, form, id, reads, FIGURE_FORMATS, prepare)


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
