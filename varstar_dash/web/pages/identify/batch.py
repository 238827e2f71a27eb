"""All the files at once: their table, its download, and the Python that gives it."""

from collections.abc import Sequence
from dataclasses import dataclass

from dash import Dash, Output, State, html
from dash.development.base_component import Component

from varstar_dash.analysis.identify.files import table_of_rows
from varstar_dash.analysis.identify.identification import Identification, percent, period_text
from varstar_dash.analysis.identify.pipeline import Failure, Pipeline
from varstar_dash.errors import VarstarError
from varstar_dash.formats.table_export import Export
from varstar_dash.progress import Progress, silent
from varstar_dash.store.stored import Stored
from varstar_dash.web.cache.shelves import cached
from varstar_dash.web.jobs.polling import Job, poll
from varstar_dash.web.pages.identify.results import identified, pipeline_of
from varstar_dash.web.pages.identify.snippet import snippet
from varstar_dash.web.pages.identify.uploads import FILES, EditedFile, files_of
from varstar_dash.web.pages.identify.view import FORM, SETUP, View
from varstar_dash.web.parts.downloads import register_python, register_table
from varstar_dash.web.parts.panels import attributes
from varstar_dash.web.parts.progress import job_box, register_job
from varstar_dash.web.views import defaults


@dataclass(frozen=True)
class FileSummary:
    """A file's row of the download, and its cells on the page."""

    row: dict[str, object]
    star_class: str = "–"
    period: str = "–"
    notes: tuple[str, ...] = ()


def batch_table() -> html.Div:
    listing = html.Div(id=FORM.id("listing"), className="waits")
    return html.Div([job_box(FORM.id("batch")), listing], className="panel batch")


def register_batch(app: Dash) -> None:
    def start(view: View, stored: object) -> Job | None:
        # Edits stay out of the job, so that changing one file never waits for the others.
        unedited = [EditedFile(file.upload) for file in files_of(stored)]
        return poll(summaries, pipeline_of(view), unedited) if len(unedited) > 1 else None

    def show(view: View, _: object, stored: object) -> list[Component]:
        return _listing(summaries(pipeline_of(view), files_of(stored)))

    listing = Output(FORM.id("listing"), "children")
    register_job(
        app, FORM, FORM.id("batch"), listing, on=SETUP, extra=[FILES], start=start, show=show
    )
    held = [State(FILES.component_id, "data")]
    register_table(app, FORM, FORM.id("results"), SETUP, _exported, held)
    register_python(app, FORM, list(defaults(View)), snippet, held)


def summaries(
    pipeline: Pipeline, files: Sequence[EditedFile], *, progress: Progress = silent
) -> list[FileSummary]:
    found = []
    for done, file in enumerate(files):
        progress(f"Identifying file {done + 1} of {len(files)}", done, len(files))
        try:
            file.upload.check()
            found.append(cached(_summary, pipeline, file))
        except VarstarError as error:
            found.append(_failed(file, error))
    return found


def _summary(pipeline: Pipeline, file: EditedFile) -> FileSummary:
    try:
        result = identified(pipeline, file)
    except VarstarError as error:
        return _failed(file, error)
    name, period = result.star_class, "–"
    if isinstance(result, Identification) and result.period:
        period = period_text(result.period, result.period_error)
    star_class = f"{name} {percent(result.probabilities[name])}" if name else "–"
    return FileSummary(result.as_row(), star_class, period, result.notes)


def _failed(file: EditedFile, error: VarstarError) -> FileSummary:
    return FileSummary(Failure(file.upload.name, str(error)).as_row(), notes=(str(error),))


def _listing(files: Sequence[FileSummary]) -> list[Component]:
    """A caution that holds for every result is given once, under the table."""
    notes = [file.notes for file in files if "error" not in file.row]
    shared = [n for n in notes[0] if all(n in own for own in notes)] if len(notes) > 1 else []

    def line(number: int, file: FileSummary) -> html.Tr:
        name = str(file.row["file"])
        own = " ".join(note for note in file.notes if note not in shared)
        cells = [html.Td(html.Button(name, title=f"Show {name}."))]
        cells += map(html.Td, (file.star_class, file.period, own))
        kind = "failed" if "error" in file.row else None
        return html.Tr(cells, className=kind, **attributes(data_file=number))

    head = html.Thead(html.Tr([html.Th(text) for text in ("File", "Class", "Period", "Notes")]))
    body = html.Tbody([line(number, file) for number, file in enumerate(files, start=1)])
    footer = f"{len(files)} files"
    footer += f", of which {len(files) - len(notes)} failed." if len(notes) < len(files) else "."
    if shared:
        footer += f" For every result: {' '.join(shared)}"
    return [html.Div(html.Table([head, body]), className="table"), html.P(footer)]


def _exported(view: View, stored: object) -> Export:
    pipeline, files = pipeline_of(view), files_of(stored)
    if not files:
        raise VarstarError("There are no results yet. Drop a file first.")
    rows = [summary.row for summary in summaries(pipeline, files)]
    names = {row.get("reference") for row in rows}
    references = pipeline.curves, pipeline.spectra
    used = [one for one in references if isinstance(one, Stored) and one.name in names]
    parameters = {
        "references": [one.name for one in used],
        "content_ids": [one.key for one in used],
        "shortest": view.shortest,
        "longest": view.longest,
        "edits": [{"file": file.upload.name, **file.options()} for file in files if file.options()],
    }
    manifests = (one.manifest for one in used)
    return Export.of(table_of_rows(rows), parameters, *manifests, stem="identified")
