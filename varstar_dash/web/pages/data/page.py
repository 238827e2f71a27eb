"""The Data page's layout and callbacks."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, Input, Output, html

from varstar_dash.formats.table_export import Export
from varstar_dash.store.collection import Collection
from varstar_dash.store.manifest import Manifest
from varstar_dash.store.opening import open_collection
from varstar_dash.store.pointer import read_manifest
from varstar_dash.store.registry import read_current, unreadable
from varstar_dash.web.cache.shelves import cached
from varstar_dash.web.editions import EDITIONS
from varstar_dash.web.page import Page
from varstar_dash.web.pages.data import details
from varstar_dash.web.pages.data.overview import collections_table, commands
from varstar_dash.web.pages.data.view import FORM, View
from varstar_dash.web.parts.collection import collections_of
from varstar_dash.web.parts.controls import button, helped
from varstar_dash.web.parts.downloads import register_table, table_menu
from varstar_dash.web.parts.panels import attributes, panel, workspace

_KINDS = "curves", "spectra"
_CHANGED = Input(EDITIONS, "data")


def layout(view: View) -> html.Div:
    search = dmc.TextInput(
        size="xs",
        placeholder="Find an id or a reason",
        debounce=250,
        **attributes(aria_label="Find among those left out"),
        **FORM.bind(view, "find"),
    )
    left_out = panel(
        "Left out",
        html.Div(id="data-left-out", className="waits"),
        tools=[
            helped(search, "Show only the entries whose id or reason holds this text."),
            table_menu("data-left-out-table", "List", help="Save each id listed, with its reason."),
        ],
    )
    copy = button("Copy", help="Copy the citations.", **attributes(data_copy="data-citations"))
    cite = panel(
        "Please cite",
        html.Ul(id="data-citations", className="citations waits"),
        tools=[copy],
        id="data-cite",
    )
    counts = panel("Counts", html.Div(id="data-counts", className="waits", tabIndex=0))
    provenance = panel("Provenance", html.Div(id="data-provenance", className="waits"))
    columns = [
        html.Div(pair, className="stack") for pair in ([counts, left_out], [provenance, cite])
    ]
    centre = [
        panel("Collections", html.Div(id="data-collections", tabIndex=0)),
        html.Div(id="data-heading", className="toolbar"),
        html.Div(columns, id="data-details", className="details", hidden=True),
        FORM.hidden(view, "collection"),
    ]
    return workspace([commands()], centre)


def _name(view: View) -> str:
    """Return the collection that the view names, or else the first."""
    return view.collection or next(iter(collections_of(_KINDS)), "")


def _manifest(view: View) -> Manifest:
    return read_current(_name(view), read_manifest)


def register(app: Dash) -> None:
    @FORM.callback(app, Output("data-collections", "children"), on=["collection"], extra=[_CHANGED])
    def overview(view: View, _: Any) -> Any:
        return collections_table(collections_of(_KINDS), unreadable(), _name(view))

    @FORM.callback(
        app,
        Output("data-heading", "children"),
        Output("data-counts", "children"),
        Output("data-provenance", "children"),
        Output("data-citations", "children"),
        Output("data-cite", "hidden"),
        Output("data-details", "hidden"),
        on=["collection"],
        extra=[_CHANGED],
    )
    def describe(view: View, _: Any) -> tuple[Any, ...]:
        if not (name := _name(view)):
            return None, None, None, None, True, True
        collection = open_collection(name)
        manifest = collection.manifest
        if isinstance(collection, Collection):
            counts = cached(details.census, collection)
        else:
            counts = details.spectra_census(manifest)
        return (
            details.heading(manifest),
            details.counts_table(counts),
            details.provenance(manifest),
            details.citations(manifest),
            not manifest.citations,
            False,
        )

    fields = ["collection", "find"]

    @FORM.callback(app, Output("data-left-out", "children"), on=fields, extra=[_CHANGED])
    def left_out(view: View, _: Any) -> Any:
        return details.left_out_table(_manifest(view), view.find) if _name(view) else None

    register_table(app, FORM, "data-left-out-table", fields, _left_out_file)


def _left_out_file(view: View) -> Export:
    manifest = _manifest(view)
    found = details.matching(manifest.left_out, view.find)
    rows = [(entry, reason) for reason, ids in found.items() for entry in ids]
    frame = pd.DataFrame(rows, columns=["id", "reason"], dtype="str")
    return Export.of(frame, manifest.identity(), manifest, stem=f"{manifest.name}-left-out")


PAGE = Page("Data", FORM, layout, register)
