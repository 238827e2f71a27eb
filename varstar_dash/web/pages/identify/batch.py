"""All the files at once: their table, its download, and the Python that gives it."""

from typing import Any

from dash import Dash, Output, State, html

from varstar_dash.analysis.identify.files import table_of_rows
from varstar_dash.analysis.identify.identification import NO_PERIOD, percent, period_text
from varstar_dash.errors import VarstarError
from varstar_dash.formats.table_export import Export
from varstar_dash.store.opening import open_collection
from varstar_dash.web.jobs.polling import Job, poll
from varstar_dash.web.pages.identify import results
from varstar_dash.web.pages.identify.snippet import snippet
from varstar_dash.web.pages.identify.uploads import ALL_EDITS, FILES, uploads_of, with_edits
from varstar_dash.web.pages.identify.view import FORM, SETUP, Edits, Setup, View
from varstar_dash.web.parts.downloads import register_python, register_table
from varstar_dash.web.parts.panels import attributes
from varstar_dash.web.parts.progress import job_box, register_job
from varstar_dash.web.views import defaults


def batch_table() -> html.Div:
    listing = html.Div(id=FORM.id("listing"), className="table")
    return html.Div([job_box(FORM.id("batch")), listing], className="panel batch")


def register_batch(app: Dash) -> None:
    def start(view: View, files: Any, _: Any) -> Job | None:
        # Edits stay out of the job, so that changing one file never waits for the others.
        unedited = [(upload, Edits()) for upload in uploads_of(files)]
        if len(unedited) < 2:
            return None
        return poll(results.rows, unedited, results.part(Setup, view), results.versions())

    def show(view: View, _: Any, files: Any, edits: Any) -> html.Table:
        head = html.Tr([html.Th(text) for text in ("File", "Class", "Period", "Notes")])
        body = [_line(number, row) for number, row in enumerate(_rows(view, files, edits), 1)]
        return html.Table([html.Thead(head), html.Tbody(body)])

    register_job(
        app,
        FORM,
        FORM.id("batch"),
        Output(FORM.id("listing"), "children"),
        on=SETUP,
        extra=[FILES, ALL_EDITS],
        start=start,
        show=show,
    )
    held = [State(store.component_id, "data") for store in (FILES, ALL_EDITS)]
    register_table(app, FORM, FORM.id("results"), SETUP, _exported, held)
    register_python(app, FORM, list(defaults(View)), snippet, held)


def _rows(view: View, files: Any, edits: Any) -> list[dict[str, Any]]:
    return results.rows(with_edits(files, edits), results.part(Setup, view), results.versions())


def _line(number: int, row: dict[str, Any]) -> html.Tr:
    name, period = row.get("class"), row.get("period")
    note = row.get("error") or ("Unlike anything in the reference" if row.get("unlike") else "")
    cells = [
        html.Button(row["file"], title=f"Show {row['file']}."),
        f"{name} {percent(row[f'p_{name}'])}" if name else "–",
        period_text(period, row["period_error"]) if period else "–",
        note or (NO_PERIOD if "period" in row and not period else ""),
    ]
    kind = "failed" if "error" in row else None
    return html.Tr(list(map(html.Td, cells)), className=kind, **attributes(data_file=number))


def _exported(view: View, files: Any, edits: Any) -> Export:
    rows = _rows(view, files, edits)
    if not rows:
        raise VarstarError("There are no results yet. Drop a file first.")
    names = dict.fromkeys(row["reference"] for row in rows if "reference" in row)
    used = [open_collection(name).manifest for name in names]
    parameters = {
        "references": list(names),
        "content_ids": [manifest.content_id for manifest in used],
        "shortest": view.shortest,
        "longest": view.longest,
    }
    return Export.of(table_of_rows(rows), parameters, *used, stem="identified")
