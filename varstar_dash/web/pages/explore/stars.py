"""The selected stars, a page at a time, as thumbnails and as a table."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, Output, html

from varstar_dash.analysis.cepheids.luminosity import parse_moduli
from varstar_dash.analysis.discovery import misfits, oddest
from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.errors import VarstarError
from varstar_dash.formats.table_export import Export
from varstar_dash.store.columns.description import Column
from varstar_dash.store.columns.reading import Columns
from varstar_dash.web.cache.shelves import cached, in_turn
from varstar_dash.web.pages.explore.export import exported
from varstar_dash.web.pages.explore.menus import column_select
from varstar_dash.web.pages.explore.selection import selected
from varstar_dash.web.pages.explore.view import FORM, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.downloads import register_table, table_menu
from varstar_dash.web.parts.gallery import thumbnails
from varstar_dash.web.parts.panels import attributes, table
from varstar_dash.web.selection import FIT, fitted

RANKED = 120
RANKINGS = {"odd": oddest, "misfit": misfits}

_PER_PAGE = 12
_FIELDS = [*FIT, "lasso", "ranking", "sort", "descending", "moduli"]
_MOST_BANDS = 5
_RANKED_COLUMNS = {
    "score": Column("score", label="Score", format=".2f"),
    "neighbours_class": Column("neighbours_class", "text", label="Neighbours"),
}


def stars_tab(view: View) -> html.Div:
    ranking = controls.segments(
        FORM.bind(view, "ranking"),
        "Which stars to list",
        {"all": "All", "odd": "Oddest", "misfit": "Misfits"},
        help="Oddest: shapes farthest from any other; a score under 1 may be mere noise. "
        "Misfits: stars whose nearest neighbours belong to another class.",
        labelled=False,
    )
    order = column_select(
        view,
        "sort",
        "Sort by",
        help="The order of the thumbnails and the table. A click on a heading sorts too.",
        placeholder="Sort by",
    )
    tools = [
        html.Div(id=FORM.id("listed"), className="push toolbar"),
        ranking,
        order,
        controls.toggle(FORM.bind(view, "descending"), "Reverse", help="Reverse the order."),
        table_menu(FORM.id("list"), "List", help="Download every star in this list, in its order."),
    ]
    parts = [
        html.Div(tools, className="toolbar"),
        html.Div(id=FORM.id("gallery"), className="gallery waits"),
        html.Div(id=FORM.id("table"), className="panel waits"),
    ]
    return html.Div(parts, className="stack paged")


def _listing(view: View, result: Analysis) -> tuple[np.ndarray, pd.DataFrame]:
    """Return the listed stars' positions in the fit, in order, and their ranking if any."""
    sample = selected(view)
    ranks = pd.DataFrame()
    rows = sample.rows
    if view.ranking in RANKINGS and len(sample):
        ranks = cached(in_turn, RANKINGS[view.ranking], sample, RANKED).filter(
            list(_RANKED_COLUMNS)
        )
        rows = ranks.index.to_numpy()
    at = np.searchsorted(result.sample.rows, rows)
    if view.sort and (view.sort in ranks or view.sort not in _RANKED_COLUMNS):
        column = (
            ranks[view.sort]
            if view.sort in ranks
            else result.column(view.sort, moduli=parse_moduli(view.moduli), at=at)
        )
        order = column.reset_index(drop=True).sort_values(
            ascending=not view.descending, kind="stable"
        )
        return at[order.index], ranks
    return (at[::-1] if view.descending else at), ranks


def _shown(view: View, columns: Columns) -> list[Column]:
    """Return the usual columns, the bands, and those that the view sorts, colours or filters by."""
    usual = sorted((c for c in columns.values() if c.listed), key=lambda column: column.listed)
    names = [column.name for column in usual if column.offered or column.name == "id"]
    at = names.index("period") + 1
    names[at:at] = columns.stored.bands[:_MOST_BANDS]
    for text in (
        view.sort,
        view.colour,
        *(columns.names_in(view.where) if view.where.strip() else ()),
    ):
        with suppress(VarstarError):  # not every word is a column
            names.append(columns.describe(text).name)
    return [columns.describe(name) for name in dict.fromkeys(names)]


def _sheet(view: View, result: Analysis, at: np.ndarray, ranks: pd.DataFrame) -> html.Div:
    cells = {}
    for column in _shown(view, result.sample.collection.columns):
        with suppress(VarstarError):  # the plots say what is wrong with a colour
            cells[column] = result.column(column.name, moduli=parse_moduli(view.moduli), at=at)
    cells |= {_RANKED_COLUMNS[name]: ranks[name].loc[result.sample.rows[at]] for name in ranks}
    texts = pd.DataFrame(
        [list(map(column.text, values.array)) for column, values in cells.items()]
    ).T
    texts.columns = pd.Index([f"{c.label} (d)" if c.unit == "d" else c.label for c in cells])
    names = attributes(data_columns=json.dumps([column.name for column in cells]))
    return html.Div(table(texts), className="star-table", **names)


def _pager(page: int, count: int) -> list[Any]:
    first, last = (page - 1) * _PER_PAGE + 1, min(page * _PER_PAGE, count)

    def turn(label: str, by: int, which: str, possible: bool) -> html.Button:
        help = f"Show the {which} stars. The arrow keys step through them one by one."
        marks = attributes(data_turn=by, aria_label=help)
        return controls.button(
            label, help=help, disabled=not possible, **marks, **controls.sets({"page": page + by})
        )

    return [
        turn("‹", -1, "previous", page > 1),
        turn("›", 1, "next", last < count),
        html.Span(f"{first:,}–{last:,} of {count:,}"),
    ]


def register_stars(app: Dash) -> None:
    @FORM.callback(
        app,
        Output(FORM.id("table"), "children"),
        Output(FORM.id("gallery"), "children"),
        Output(FORM.id("listed"), "children"),
        on=[*_FIELDS, "page", "tab", "colour"],
        after=["lit"],
    )
    def show(view: View) -> tuple[Any, ...]:
        if view.tab != "stars":
            return None, None, None
        result = fitted(view)
        at, ranks = _listing(view, result)
        if not len(at):
            raise VarstarError(
                "No star here has neighbours of another class."
                if len(selected(view))
                else "The selection holds none of the stars in view. Clear it or draw another."
            )
        page = min(view.page, (len(at) - 1) // _PER_PAGE + 1)
        here = at[(page - 1) * _PER_PAGE : page * _PER_PAGE]
        gallery = thumbnails(result.sample.collection, result.sample.rows[here])
        return _sheet(view, result, here, ranks), gallery, _pager(page, len(at))

    def list_file(view: View) -> Export:
        result = fitted(view)
        at, ranks = _listing(view, result)
        frame = result.table_of(at, moduli=parse_moduli(view.moduli)).join(ranks)
        return exported(view, frame, "list", lasso=view.lasso, ranking=view.ranking)

    register_table(app, FORM, FORM.id("list"), _FIELDS, list_file)
