"""What can be done with the stars in a lasso."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from dash import Dash, Output, html

from varstar_dash.errors import VarstarError
from varstar_dash.web.explore.fit import selected
from varstar_dash.web.explore.view import FIT, FORM, View
from varstar_dash.web.parts.controls import button, sets
from varstar_dash.web.views import to_query

_SAMPLE = ("collection", "galaxies", "classes", "shortest", "longest", "within", "method")


def sparse_link() -> html.A:
    help = "Run sparse PCA on these stars, to see which phases carry the variance."
    return html.A("Sparse phases", id=FORM.id("sparse"), className="button route", title=help)


def _actions(view: View) -> list[Any]:
    buttons = []
    if view.lasso:
        with suppress(VarstarError):  # a selection that is at fault can still be cleared
            show = {**sets({"tab": "stars"}), "id": FORM.id("reveal")}
            count = f"{len(selected(view)):,} selected ↓"
            buttons.append(button(count, help="Scroll to the selected stars.", **show))
            refit = sets({"within": view.lasso, "lasso": ""})
            buttons.append(button("Refit", help="Fit the selected stars by themselves.", **refit))
        buttons.append(button("Clear", help="Forget the selection.", **sets({"lasso": ""})))
    if view.within:
        back = sets({"within": ""})
        buttons.append(button("Back to all", help="Stop fitting a selection by itself.", **back))
    return buttons


def register_selection(app: Dash) -> None:
    @FORM.callback(
        app,
        Output(FORM.id("actions"), "children"),
        Output(FORM.id("sparse"), "href"),
        on=[*FIT, "lasso"],
        after=["lit"],
    )
    def offer(view: View) -> tuple[list[Any], str]:
        query = to_query(replace(view, within=view.lasso or view.within), _SAMPLE)
        return _actions(view), f"spectra?{query}"
