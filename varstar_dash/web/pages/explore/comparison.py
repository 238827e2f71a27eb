"""The Compare tab: two groups at equal period, and the columns that shape follows."""

from contextlib import suppress
from typing import Any

import pandas as pd
from dash import Dash, Output, html, no_update

from varstar_dash.analysis.shapes.comparison import Comparison, compare
from varstar_dash.analysis.shapes.correlations import (
    correlations,
    unranked,
    written,
)
from varstar_dash.analysis.shapes.two_groups import group_labels
from varstar_dash.errors import VarstarError
from varstar_dash.formats.table_export import Export
from varstar_dash.store.collection import Collection
from varstar_dash.store.columns.description import COMPONENT
from varstar_dash.store.sample import Sample
from varstar_dash.web.cache.shelves import cached, cached_with
from varstar_dash.web.pages.explore.comparison_figure import comparison_figure
from varstar_dash.web.pages.explore.export import exported
from varstar_dash.web.pages.explore.view import FORM, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.downloads import arguments, register_table, table_menu
from varstar_dash.web.parts.panels import panel, plot_panel, sentence, table
from varstar_dash.web.selection import (
    FIT,
    STARS,
    Fit,
    enclosed,
    fitted,
    read_lasso,
    sample_of,
    stamp,
)

_SELECTION, _REST = "(selection)", "(the rest)"
_OF_SHAPE = ("cluster", "r21", "phi21", "r31", "phi31")
_SHOWN = 15
_MENUS = {
    "by": ("Compare by", "The column that holds the two groups, or the lassoed stars."),
    "first": ("First group", "The group whose mean curve the other's is taken from."),
    "second": ("Second group", "The group to compare it with, or all the other stars."),
}
_FIELDS = [*STARS, "seed", "lasso", *_MENUS]


def comparison_tab(view: View) -> html.Div:
    """An empty menu stands for the choice that it shows in grey."""
    menus = [
        controls.select(
            FORM.bind(view, name),
            label,
            {value: value for value in [getattr(view, name)] if value},
            help=help,
            labelled=False,
        )
        for name, (label, help) in _MENUS.items()
    ]
    curves = table_menu(FORM.id("means"), "Curves", help="Download the mean curves and the band.")
    ranks = table_menu(FORM.id("correlations"), "Correlations", help="Download all of them.")
    panels = [
        panel(
            "Two groups",
            html.Div(id=FORM.id("comparison"), className="waits"),
            tools=[*menus, curves],
        ),
        panel(
            "Rank correlations at fixed period and class",
            html.Div(id=FORM.id("correlation-table"), className="waits"),
            tools=[ranks],
        ),
    ]
    return html.Div(panels, className="stack")


def comparison_lines(view: View) -> list[str]:
    """Return the Python for the tab, given `sample`, `result` and any `lasso`."""
    sample, lines = sample_of(view), ["print(vd.correlations(result))"]
    if not (by := _by(view, sample)):
        return lines
    call = "sample & lasso, sample"
    if by != _SELECTION:
        call = f"sample, {arguments(by=by, groups=_groups(view, sample, by))}"
    seed = f", seed={view.seed}" if view.seed else ""
    return [
        f"comparison = vd.compare({call}{seed})",
        "print(comparison, comparison.curves)",
        *lines,
    ]


def _groupings(view: View, sample: Sample) -> dict[str, str]:
    """Return the labels of whatever splits these stars, the likeliest to be wanted first."""
    columns = sample.collection.columns
    found = {_SELECTION: "Selection"} if view.lasso else {}
    for name in dict.fromkeys(["origin", "galaxy", "class", *columns]):
        column = columns.get(name)
        if column and column.offered and not column.is_numeric and not columns.follows_fit(name):
            with suppress(VarstarError):
                if len(group_labels(sample, name).cat.categories) > 1:
                    found[name] = column.label
    return found


def _by(view: View, sample: Sample) -> str:
    if view.by and (view.lasso or view.by != _SELECTION):
        return view.by
    groupings, named = list(_groupings(view, sample)), {view.first, view.second}
    having = (by for by in groupings if by == _SELECTION or named.intersection(_values(sample, by)))
    return next(having, groupings[0] if groupings else "")


def _values(sample: Sample, by: str) -> list[str]:
    """Return the groups, the largest first."""
    return group_labels(sample, by).value_counts().index.tolist()


def _groups(view: View, sample: Sample, by: str) -> list[str]:
    """Return the two that are chosen, or one to set against the rest."""
    spare = [value for value in _values(sample, by) if value not in (view.first, view.second)]
    chosen = [name or (spare.pop(0) if spare else _REST) for name in (view.first, view.second)]
    return [name for name in chosen if name != _REST]


def _comparison(view: View) -> Comparison:
    sample = sample_of(view)
    if not (by := _by(view, sample)):
        raise VarstarError(
            "These stars make only one group. Choose another galaxy or class too, lasso some "
            "stars, or define a column from a condition such as amplitude > 0.5."
        )
    if by == _SELECTION:
        lassoed = sample & enclosed(sample.collection, view.lasso)
        return cached(compare, lassoed, sample, seed=view.seed)
    added, groups = sample.collection.columns.stamp(by), _groups(view, sample, by)
    return cached_with(added, compare, sample, by=by, groups=groups, seed=view.seed)


def _is_circular(view: View, comparison: Comparison) -> bool:
    """Tell whether the groups were themselves chosen by shape."""
    texts = [comparison.by] if comparison.by else []
    if not texts:
        lasso, _ = read_lasso(view.lasso)
        texts = [lasso.x, lasso.y]
    used = comparison.sample.collection.columns.reads(*texts)
    return any(COMPONENT.fullmatch(name) or name in _OF_SHAPE for name in used)


def _all_correlations(collection: Collection, fit: Fit) -> pd.DataFrame:
    return correlations(fitted(fit))


def _correlations(view: View) -> pd.DataFrame:
    collection = fitted(view).sample.collection
    added = stamp(collection, view, *collection.columns.added)
    return cached_with(added, _all_correlations, collection, Fit.of(view))


def _ranking(view: View) -> list[Any]:
    found, columns = _correlations(view), fitted(view).sample.collection.columns
    ranked = found.dropna()
    shown = written(ranked[:_SHOWN])
    for name in ("column", "component"):
        shown[name] = [columns[one].label for one in shown[name]]
    shown.columns = pd.Index(["Column", "Component", "Correlation", "N", "p", "Corrected p"])
    words = (
        f"The strongest {len(shown)} of {len(ranked):,}. The corrected p allows for all of them."
    )
    if not len(shown):
        return [html.P(" ".join(unranked(found)), className="caption")]
    return [table(shown), html.P(" ".join([words, *unranked(found)]), className="caption")]


def register_comparison(app: Dash) -> None:
    @FORM.callback(
        app,
        *(Output(FORM.id(name), prop) for prop in ("data", "placeholder") for name in _MENUS),
        *(Output(FORM.id(name), "disabled") for name in ("first", "second")),
        on=[*_FIELDS, "tab"],
        after=["lit"],
        failed=lambda _: [no_update] * 8,
    )
    def offer(view: View) -> list[Any]:
        if view.tab != "compare":
            return [no_update] * 8
        sample = sample_of(view)
        by, groupings = _by(view, sample), _groupings(view, sample)
        values, shown = [], ["the selection", _REST] if by else ["", ""]
        if by and by != _SELECTION:
            with suppress(VarstarError):  # the result says what is wrong
                values, shown = _values(sample, by), [*_groups(view, sample, by), _REST]
        offered = groupings, {one: one for one in values}, {one: one for one in [*values, _REST]}
        # A menu would forget a choice that it did not list.
        menus = [
            controls.options({chosen: chosen} | menu if chosen and chosen not in menu else menu)
            for menu, chosen in zip(offered, (view.by, view.first, view.second), strict=True)
        ]
        return [*menus, groupings.get(by, by), *shown[:2], not values, not values]

    @FORM.callback(
        app, Output(FORM.id("comparison"), "children"), on=[*_FIELDS, "tab"], after=["lit"]
    )
    def show(view: View) -> list[Any] | None:
        if view.tab != "compare":
            return None
        comparison = _comparison(view)
        notes = html.P(" ".join(comparison.notes), className="caption")
        if comparison.p_value is None:
            return [sentence(comparison.verdict, "note"), notes]
        parts = [html.P(comparison.verdict, className="sentence", role="status")]
        if _is_circular(view, comparison):
            parts.append(
                sentence("These groups were chosen by shape, so p proves nothing.", "note")
            )
        plot = comparison_figure(comparison)
        return [
            *parts,
            plot_panel(FORM.id("groups"), "Mean curves at equal period", height=420, figure=plot),
            notes,
        ]

    @FORM.callback(
        app, Output(FORM.id("correlation-table"), "children"), on=[*FIT, "tab"], after=["lit"]
    )
    def rank(view: View) -> list[Any] | None:
        return _ranking(view) if view.tab == "compare" else None

    def curves_file(view: View) -> Export:
        comparison = _comparison(view)
        if comparison.p_value is None:
            raise VarstarError(comparison.verdict)
        manifest, stem = comparison.sample.collection.manifest, f"{view.collection}-comparison"
        return Export.of(comparison.curves, comparison.parameters(), manifest, stem=stem)

    def correlations_file(view: View) -> Export:
        return exported(view, _correlations(view), "correlations")

    register_table(app, FORM, FORM.id("means"), _FIELDS, curves_file)
    register_table(app, FORM, FORM.id("correlations"), FIT, correlations_file)
