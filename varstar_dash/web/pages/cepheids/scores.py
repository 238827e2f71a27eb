"""The tables of breaks, filled by a background search, and their downloads."""

from functools import partial
from typing import Any

import pandas as pd
from dash import Dash, Output, dcc, html

from varstar_dash.analysis.cepheids.breaks import FAMILIES, NO_POWER, QUOTED_MARGIN, Breaks
from varstar_dash.errors import VarstarError
from varstar_dash.formats.table_export import Export
from varstar_dash.science.breaks.search import DRAWS, FALSE_ALARM, PLAIN_CHANGE, PLAIN_WIDTH
from varstar_dash.store.columns.description import standard_column
from varstar_dash.web.jobs.polling import finished
from varstar_dash.web.pages.cepheids.fit import class_shown, fit_options, search_job
from varstar_dash.web.pages.cepheids.view import FIT, FORM, View
from varstar_dash.web.parts.downloads import register_table, table_menu
from varstar_dash.web.parts.panels import panel, table
from varstar_dash.web.parts.progress import job_box, register_job
from varstar_dash.web.views import to_query

Results = dict[str, Breaks | str]

_FOUND = (
    "A break is a jump or a bend that a smooth trend cannot follow. p is the chance of one so "
    f"strong at any period; those with p ≤ {FALSE_ALARM} are listed, strongest first. A method "
    "scores √Δχ² in whichever of its series shows the break best."
)
_QUOTED = (
    f"The best place within {QUOTED_MARGIN} in log P of each quoted period. Here p allows for that "
    f"window alone. “No power” means that a change of {PLAIN_CHANGE:g} times the stars' scatter, "
    f"over {PLAIN_WIDTH} in log P, could have been missed, or that a break fits better elsewhere."
)


def scores_panels() -> list[Any]:
    found = panel(
        "Breaks found, and how sharply each method shows them",
        job_box(FORM.id("search-job")),
        html.Div(id=FORM.id("found-table")),
        tools=[
            table_menu(FORM.id("breaks"), "Table", help="Download the breaks and their scores.")
        ],
    )
    quoted = panel(
        "Periods quoted in the literature",
        html.Div(id=FORM.id("quoted-table")),
        tools=[table_menu(FORM.id("probes"), "Table", help="Download these tests.")],
    )
    return [found, quoted, dcc.Store(id=FORM.id("searched"))]


def register_scores(app: Dash) -> None:
    def show(view: View, results: Results) -> tuple[Any, Any, str]:
        return _found(results), _quoted(results), to_query(view, FIT)

    register_job(
        app,
        FORM,
        FORM.id("search-job"),
        Output(FORM.id("found-table"), "children"),
        Output(FORM.id("quoted-table"), "children"),
        Output(FORM.id("searched"), "data"),
        on=FIT,
        start=search_job,
        show=show,
    )
    register_table(app, FORM, FORM.id("breaks"), FIT, partial(_exported, "breaks"))
    register_table(app, FORM, FORM.id("probes"), FIT, partial(_exported, "quoted"))


def _searchable(results: Results) -> dict[str, Breaks]:
    return {galaxy: result for galaxy, result in results.items() if isinstance(result, Breaks)}


def _found(results: Results) -> list[Any]:
    rows = [
        {
            "Galaxy": galaxy,
            "log P": _signed(row.log_period),
            "95% interval": f"{_signed(row.low)} to {_signed(row.high)}",
            "P (d)": f"{row.period:#.3g}".rstrip("."),
            **_scores(row),
        }
        for galaxy, result in _searchable(results).items()
        for row in result.table.itertuples()
    ]
    remarks = []
    for galaxy, result in results.items():
        if isinstance(result, str):
            remarks.append(f"{galaxy}: {result}")
        else:
            remarks.append(" ".join([f"{galaxy}:", result.conclusion, *result.notes]))
    captions = [html.P(text, className="caption") for text in (*remarks, _FOUND)]
    return [table(pd.DataFrame(rows)), *captions] if rows else captions


def _quoted(results: Results) -> list[Any]:
    rows = [
        {"Galaxy": galaxy, "Quoted": row.label, "Verdict": row.verdict}
        | ({} if row.verdict == NO_POWER else {"log P": _signed(row.log_period), **_scores(row)})
        for galaxy, result in _searchable(results).items()
        for row in result.quoted.itertuples()
    ]
    if not rows:
        return [html.P("No quoted period can be tested on these stars.", className="caption")]
    quoted = pd.concat(result.quoted for result in _searchable(results).values())
    quoted = quoted.drop_duplicates("label").sort_values("log_period_min")
    sources = " ".join(f"{row.label}: {row.source}." for row in quoted.itertuples())
    captions = [html.P(text, className="caption") for text in (_QUOTED, sources)]
    return [table(pd.DataFrame(rows)), *captions]


def _signed(value: float) -> str:
    return f"{value:.3f}".replace("-", "−")


def _scores(row: Any) -> dict[str, str]:
    floor = "≤ " if row.p_value <= 1 / (DRAWS + 1) else ""
    cells = {
        label: f"{getattr(row, key):.1f} in {standard_column(getattr(row, f'{key}_best')).label}"
        for key, label in FAMILIES.items()
    }
    return {"p": f"{floor}{row.p_value:.3f}", **cells, "Sharpest": row.sharpest}


def _exported(which: str, view: View) -> Export:
    everything: Results = finished(search_job(view))
    results = _searchable(everything)
    if not results:
        raise VarstarError(str(next(iter(everything.values()))))
    tables = {
        galaxy: result.quoted if which == "quoted" else result.table
        for galaxy, result in results.items()
    }
    manifest = next(iter(results.values())).analysis.sample.collection.manifest
    parameters: dict[str, object] = {**manifest.identity(), **fit_options(view)}
    for galaxy, result in everything.items():
        own = {"conclusion": result} if isinstance(result, str) else result.parameters()
        parameters |= {
            f"{galaxy}_{name}": value
            for name, value in own.items()
            if parameters.get(name) != value
        }
    frame = pd.concat(tables, names=["galaxy"]).reset_index("galaxy")
    return Export.of(
        frame, parameters, manifest, stem=f"{view.collection}-{class_shown(view)}-{which}"
    )
