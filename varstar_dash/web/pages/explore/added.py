"""The Columns dialog: join a table, define a column, and drop them again."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, no_update
from pydantic import TypeAdapter, ValidationError

from varstar_dash.analysis.columns.join import Join, keep_join, match_table
from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import ONE_FILE
from varstar_dash.store.collection import Collection
from varstar_dash.store.columns.adding import define, drop_columns
from varstar_dash.store.opening import open_curves
from varstar_dash.web.cache.shelves import cached_with
from varstar_dash.web.http.uploads import Upload
from varstar_dash.web.pages.explore.view import FORM, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.panels import attributes, sentence
from varstar_dash.words import counted

_MATCHING = [("table-file", "data"), ("match-by", "value"), ("radius", "value")]


def columns_button() -> html.Div:
    help = "Join a table of your own to these stars, or work out a new column."
    dialog = dmc.Modal(
        [
            html.P(
                "Everyone who opens this collection sees the columns added here.", className="quiet"
            ),
            _join_form(),
            _define_form(),
            html.Div([html.H3("Added columns"), html.Div(id=FORM.id("drop-result"))]),
            html.Div(id=FORM.id("added"), className="waits"),
            *(dcc.Store(id=FORM.id(name)) for name in ("table-file", "unwanted")),
        ],
        id=FORM.id("columns-dialog"),
        title="Columns",
        size="xl",
        classNames={"body": "columns-dialog"},
        closeButtonProps=attributes(aria_label="Close"),
    )
    limit = attributes(data_file_mb=ONE_FILE.megabytes)
    return html.Div([controls.button("Columns", help=help, id=FORM.id("columns"), **limit), dialog])


def _join_form() -> html.Div:
    zone = html.Button(
        [
            html.B("Drop a table anywhere on the page, or click to choose"),
            html.Span("CSV, ECSV, FITS, VOTable, Parquet or a journal's table", className="quiet"),
        ],
        className="drop",
    )
    by = controls.segments(
        {"id": FORM.id("match-by"), "value": "either"},
        "Match by",
        {"either": "Id, or else position", "id": "Id", "position": "Position"},
        help="A column of the table is taken for ids if it holds this collection's.",
    )
    radius = controls.number(
        {"id": FORM.id("radius"), "value": 1},
        "Radius (″)",
        help="How far a row may lie from its star, in arcseconds.",
        min=0,
        hideControls=True,
    )
    keep = controls.button(
        "Keep these columns", help="Add them to the collection.", id=FORM.id("keep"), disabled=True
    )
    report = html.Div(id=FORM.id("join-report"), className="waits", role="status")
    return html.Div([html.H3("Join a table"), zone, report, controls.row(by, radius, keep)])


def _define_form() -> html.Div:
    name = controls.text(
        {"id": FORM.id("new-name")},
        "Name",
        help="What menus will call it.",
        placeholder="such as J_K",
    )
    formula = controls.text(
        {"id": FORM.id("new-formula")},
        "Expression",
        help="Columns, numbers, + - * / ^, and functions such as log10, sqrt and abs. Put a name "
        "with spaces or brackets in quotes.",
        placeholder="such as J - Ks, log10(period) or pc1 / pc2",
    )
    add = controls.button("Add", help="Add this column to the collection.", id=FORM.id("define"))
    result = html.Div(id=FORM.id("define-result"))
    return html.Div([html.H3("Work out a column"), controls.row(name, formula, add), result])


def _matched(collection: Collection, file: Any, by: Any, radius: Any) -> Join:
    try:
        upload = TypeAdapter(Upload).validate_python(file)
    except ValidationError as error:
        raise VarstarError("Drop the table again.") from error
    upload.check()
    if not isinstance(radius, int | float):
        raise VarstarError("Give the radius in arcseconds.")
    way = by if by in ("id", "position") else None
    return cached_with(collection.columns.state.decode(), _match, collection, upload, way, radius)


def _match(collection: Collection, upload: Upload, by: Any, radius: float) -> Join:
    return match_table(collection, upload.source(), by=by, radius=radius)


def _added(collection: Collection) -> Any:
    columns = collection.columns

    def drop(label: str, name: str) -> html.Button:
        return controls.button(
            label, help=f"Drop {name}, for everyone.", **attributes(data_drop=name)
        )

    rows, tables = [], set()
    for name, added in columns.added.items():
        column = columns.get(name, added.column) if name not in columns.broken else added.column
        if added.file and column.origin not in tables:
            tables.add(column.origin)
            heading = html.Th(column.origin, colSpan=3, scope="colgroup")
            rows.append(html.Tr([heading, html.Td(drop("Drop all", column.origin))]))
        if name in columns.broken:
            state = columns.broken[name]
        elif columns.follows_fit(name):
            state = "follows the fit"
        else:
            state = counted(int(columns.read(name).notna().sum()), "star")
        about = f"= {column.formula}" if column.formula else column.unit
        rows.append(html.Tr([html.Td(cell) for cell in (name, about, state, drop("Drop", name))]))
    return html.Table(html.Tbody(rows)) if rows else html.P("None yet.", className="quiet")


def register_added(app: Dash) -> None:
    @FORM.callback(
        app,
        Output(FORM.id("added"), "children"),
        on=["collection"],
        extra=[Input(FORM.id("columns-dialog"), "opened")],
    )
    def list_added(view: View, opened: Any) -> Any:
        return _added(open_curves(view.collection)) if opened else None

    @FORM.callback(
        app,
        Output(FORM.id("join-report"), "children"),
        Output(FORM.id("keep"), "disabled"),
        on=["collection"],
        extra=[Input(FORM.id(name), prop) for name, prop in _MATCHING],
    )
    def report(view: View, file: Any, *how: Any) -> tuple[Any, bool]:
        if not file:
            return None, True
        if isinstance(file, str):  # what the last table left behind
            return sentence(file, "note"), True
        join = _matched(open_curves(view.collection), file, *how)
        first, *rest = join.report
        return [html.P(html.B(first)), *map(html.P, rest)], not join.matched

    @FORM.callback(
        app,
        Output(FORM.id("table-file"), "data"),
        reads=["collection"],
        extra=[Input(FORM.id("keep"), "n_clicks"), *(State(FORM.id(n), p) for n, p in _MATCHING)],
        failed=lambda text: [text],
        prevent_initial_call=True,
    )
    def keep(view: View, _: Any, *matching: Any) -> str:
        collection = open_curves(view.collection)
        join = keep_join(collection, _matched(collection, *matching))
        return (
            f"Kept {counted(len(join.columns), 'column')} for {counted(join.matched, 'star')}. "
            f"Every menu now lists them under {join.columns[0].origin}."
        )

    name, formula = FORM.id("new-name"), FORM.id("new-formula")

    @FORM.callback(
        app,
        Output(FORM.id("define-result"), "children"),
        Output(name, "value"),
        Output(formula, "value"),
        reads=["collection"],
        extra=[
            Input(FORM.id("define"), "n_clicks"),
            Input(formula, "n_submit"),
            State(name, "value"),
            State(formula, "value"),
        ],
        prevent_initial_call=True,
    )
    def add(view: View, _: Any, __: Any, given: Any, expression: Any) -> tuple[Any, Any, Any]:
        if not (given or expression):
            return None, no_update, no_update
        column = define(open_curves(view.collection), str(given or ""), str(expression or ""))
        return sentence(f"Every menu now lists {column.name}, under Defined.", "note"), "", ""

    @FORM.callback(
        app,
        Output(FORM.id("drop-result"), "children"),
        reads=["collection"],
        extra=[Input(FORM.id("unwanted"), "data")],
        prevent_initial_call=True,
    )
    def drop(view: View, request: Any) -> None:
        if isinstance(request, dict):
            drop_columns(open_curves(view.collection), str(request.get("name")))
