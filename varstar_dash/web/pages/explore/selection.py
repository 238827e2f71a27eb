"""What can be done with the stars in a lasso."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from dash import Dash, Output, html
from numpy.typing import NDArray

from varstar_dash.errors import VarstarError
from varstar_dash.store.sample import Sample
from varstar_dash.web.pages.explore.view import FORM, View
from varstar_dash.web.parts.controls import button, sets
from varstar_dash.web.selection import FIT, STARS, enclosed, fitted, read_lasso
from varstar_dash.web.views import to_query


def selected(view: View) -> Sample:
    """Return the fitted stars that are in the lasso, or all of them if there is none."""
    sample = fitted(view).sample
    return sample & enclosed(sample.collection, view.lasso) if view.lasso else sample


def selection_mask(view: View) -> NDArray[np.bool_]:
    """Mark the `selected` stars among the fitted ones."""
    return np.isin(fitted(view).sample.rows, selected(view).rows, kind="table")


def sparse_link() -> html.A:
    help = "Run sparse PCA on these stars, to see which phases carry the variance."
    return html.A("Sparse phases", id=FORM.id("sparse"), className="button route", title=help)


def _undo_refit(within: str) -> html.Button:
    """Go back to the stars that the selection was drawn among, with it still lit."""
    try:
        before = {"within": read_lasso(within)[0].within, "lasso": within}
    except VarstarError:
        before = {"within": ""}
    label = "Back one step" if before["within"] else "Back to all"
    return button(label, help="Undo the last refit, and keep its selection.", **sets(before))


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
        buttons.append(_undo_refit(view.within))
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
        query = to_query(replace(view, within=view.lasso or view.within), [*STARS, "method"])
        return _actions(view), f"spectra?{query}"
