"""The selected stars, a page at a time, as thumbnails and as a table."""

from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, Output, html

from varstar_dash.analysis.discovery import misfits, oddest
from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.errors import VarstarError
from varstar_dash.formats.table_export import Export
from varstar_dash.web.cache.shelves import cached
from varstar_dash.web.pages.explore.export import exported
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
_FIELDS = [*FIT, "lasso", "ranking", "sort", "descending"]
_COLUMNS = {
    "id": ("Star", ""),
    "class": ("Class", ""),
    "subtype": ("Subtype", ""),
    "galaxy": ("Galaxy", ""),
    "period": ("P (d)", ""),
    "i_mag": ("I", ".3f"),
    "v_mag": ("V", ".3f"),
    "amplitude": ("Amplitude", ".3f"),
    "pc1": ("PC1", ".2f"),
    "ic1": ("IC1", ".2f"),
    "cluster": ("Cluster", ""),
}
_RANKED_COLUMNS = {"score": ("Score", ".2f"), "neighbours_class": ("Neighbours", "")}


def stars_tab(view: View) -> html.Div:
    ranking = controls.segments(
        FORM.bind(view, "ranking"),
        "Which stars to list",
        {"all": "All", "odd": "Oddest", "misfit": "Misfits"},
        help="Oddest: shapes farthest from any other; a score under 1 may be mere noise. "
        "Misfits: stars whose nearest neighbours belong to another class.",
        labelled=False,
    )
    order = controls.select(
        {**FORM.bind(view, "sort"), "placeholder": "Sort by", "clearable": False},
        "Sort by",
        {name: label for name, (label, _) in _COLUMNS.items()},
        help="The order of the thumbnails and the table. A click on a heading sorts too.",
        labelled=False,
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
        ranks = cached(RANKINGS[view.ranking], sample, RANKED).filter(list(_RANKED_COLUMNS))
        rows = ranks.index.to_numpy()
    at = np.searchsorted(result.sample.rows, rows)
    if view.sort and view.sort not in _COLUMNS | _RANKED_COLUMNS:
        raise VarstarError(f"Stars cannot be sorted by “{view.sort}”. Choose another column.")
    if view.sort in _COLUMNS or view.sort in ranks:
        column = ranks[view.sort] if view.sort in ranks else result.column(view.sort).iloc[at]
        order = column.reset_index(drop=True).sort_values(
            ascending=not view.descending, kind="stable"
        )
        return at[order.index], ranks
    return (at[::-1] if view.descending else at), ranks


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
        on=[*_FIELDS, "page", "tab"],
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
        frame = result.table_of(at[(page - 1) * _PER_PAGE : page * _PER_PAGE]).join(ranks)
        columns = {
            name: spec for name, spec in (_COLUMNS | _RANKED_COLUMNS).items() if name in frame
        }
        cells = frame[list(columns)].set_axis([label for label, _ in columns.values()], axis=1)
        sheet = html.Div(
            table(cells, dict(columns.values())),
            className="star-table",
            **attributes(data_columns=",".join(columns)),
        )
        return sheet, thumbnails(result.sample.collection, frame.index), _pager(page, len(at))

    def list_file(view: View) -> Export:
        result = fitted(view)
        at, ranks = _listing(view, result)
        frame = result.table_of(at).join(ranks)
        return exported(view, frame, "list", lasso=view.lasso, ranking=view.ranking)

    register_table(app, FORM, FORM.id("list"), _FIELDS, list_file)
